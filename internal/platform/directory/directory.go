// Package directory is how the other services ask authz whose a token is, and what an account may do now (its "standing").
// Nothing is cached, and every answer is read after its question was asked, so a revocation takes effect at once.
package directory

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/token"
)

// Source answers batches of questions, in order.
type Source struct {
	// Tokens takes hashes, and gives nil for one that is not live.
	Tokens    func(context.Context, [][]byte) ([]*auth.Caller, error)
	Standings func(context.Context, []internalapi.StandingQuery) ([]internalapi.Standing, error)
}

// Directory gathers concurrent questions into batches.
type Directory struct {
	source    Source
	tokens    *coalesce.Coalescer[string, *auth.Caller]
	standings *coalesce.Coalescer[internalapi.StandingQuery, internalapi.Standing]
}

// New returns a directory that asks source.
func New(source Source) *Directory {
	resolve := func(ctx context.Context, tokens []string) ([]*auth.Caller, error) {
		return source.Tokens(ctx, token.HashAll(tokens))
	}
	return &Directory{source: source, tokens: coalesce.New(deduplicated(resolve)), standings: coalesce.New(deduplicated(source.Standings))}
}

// deduplicated asks each distinct question of a batch once.
func deduplicated[Q comparable, A any](ask func(context.Context, []Q) ([]A, error)) coalesce.Func[Q, A] {
	return func(ctx context.Context, calls []*coalesce.Call[Q, A]) error {
		questions, places := coalesce.Distinct(calls, func(question Q) Q { return question })
		answers, err := ask(ctx, questions)
		if err != nil {
			return err
		}
		if len(answers) != len(questions) {
			return fmt.Errorf("%d answers to %d questions", len(answers), len(questions))
		}
		for i, call := range calls {
			call.Out = answers[places[i]]
		}
		return nil
	}
}

// Authenticate resolves a sign-in or a personal token.
func (d *Directory) Authenticate(ctx context.Context, secret string) (*auth.Caller, error) {
	caller, err := d.tokens.Do(ctx, secret)
	if err == nil && caller == nil {
		return nil, api.Unauthenticated
	}
	return caller, err
}

// Ask reads one account's standing, in a batch with whoever else is asking.
func (d *Directory) Ask(ctx context.Context, query internalapi.StandingQuery) (internalapi.Standing, error) {
	return d.standings.Do(ctx, query)
}

// AskAll answers questions in order, for a caller that has a batch of its own.
func (d *Directory) AskAll(ctx context.Context, queries []internalapi.StandingQuery) (standings []internalapi.Standing, _ error) {
	const perCall = 2000
	for some := range slices.Chunk(queries, perCall) {
		answers, err := d.source.Standings(ctx, some)
		if err != nil {
			return nil, err
		}
		standings = append(standings, answers...)
	}
	return standings, nil
}

// Standing reads an account's standing, and whether it holds the route, which may be empty.
func (d *Directory) Standing(ctx context.Context, account uuid.UUID, route string) (internalapi.Standing, error) {
	return d.Ask(ctx, internalapi.StandingQuery{AccountID: account, Route: route})
}

// Standings reads many accounts' standing, for a caller that has a batch or a page of its own.
func (d *Directory) Standings(ctx context.Context, accounts []uuid.UUID) (map[uuid.UUID]internalapi.Standing, error) {
	found := make(map[uuid.UUID]internalapi.Standing, len(accounts))
	var queries []internalapi.StandingQuery
	for _, id := range accounts {
		if _, asked := found[id]; !asked {
			found[id] = internalapi.Standing{}
			queries = append(queries, internalapi.StandingQuery{AccountID: id})
		}
	}
	standings, err := d.AskAll(ctx, queries)
	for i, standing := range standings {
		found[queries[i].AccountID] = standing
	}
	return found, err
}

// Named is the query for an account that is given by its id or its username.
func Named(idOrUsername string) internalapi.StandingQuery {
	const canonicalLength = 36
	if id, err := uuid.Parse(idOrUsername); err == nil && len(idOrUsername) == canonicalLength {
		return internalapi.StandingQuery{AccountID: id}
	}
	return internalapi.StandingQuery{Username: idOrUsername}
}
