// Package directory is how the other services ask authz whose a token is, and what an account may do now.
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
	Tokens        func(context.Context, [][]byte) ([]*auth.Caller, error)
	AccountStates func(context.Context, []internalapi.AccountQuery) ([]internalapi.AccountState, error)
}

// Directory gathers concurrent questions into batches.
type Directory struct {
	source Source
	tokens *coalesce.Coalescer[string, *auth.Caller]
	states *coalesce.Coalescer[internalapi.AccountQuery, internalapi.AccountState]
}

// New returns a directory that asks source.
func New(source Source) *Directory {
	resolve := func(ctx context.Context, tokens []string) ([]*auth.Caller, error) {
		return source.Tokens(ctx, token.HashAll(tokens))
	}
	return &Directory{source: source, tokens: coalesce.New(deduplicated(resolve)), states: coalesce.New(deduplicated(source.AccountStates))}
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

// Ask reads one account's state, in a batch with whoever else is asking.
func (d *Directory) Ask(ctx context.Context, query internalapi.AccountQuery) (internalapi.AccountState, error) {
	return d.states.Do(ctx, query)
}

// AskAll answers questions in order, for a caller that has a batch of its own.
func (d *Directory) AskAll(ctx context.Context, queries []internalapi.AccountQuery) (states []internalapi.AccountState, _ error) {
	const perCall = 2000
	for some := range slices.Chunk(queries, perCall) {
		answers, err := d.source.AccountStates(ctx, some)
		if err != nil {
			return nil, err
		}
		states = append(states, answers...)
	}
	return states, nil
}

// AccountState reads an account's state, and whether it holds the route, which may be empty.
func (d *Directory) AccountState(ctx context.Context, account uuid.UUID, route string) (internalapi.AccountState, error) {
	return d.Ask(ctx, internalapi.AccountQuery{AccountID: account, Route: route})
}

// AccountStates reads many accounts' state, for a caller that has a batch or a page of its own.
func (d *Directory) AccountStates(ctx context.Context, accounts []uuid.UUID) (map[uuid.UUID]internalapi.AccountState, error) {
	found := make(map[uuid.UUID]internalapi.AccountState, len(accounts))
	var queries []internalapi.AccountQuery
	for _, id := range accounts {
		if _, asked := found[id]; !asked {
			found[id] = internalapi.AccountState{}
			queries = append(queries, internalapi.AccountQuery{AccountID: id})
		}
	}
	states, err := d.AskAll(ctx, queries)
	for i, state := range states {
		found[queries[i].AccountID] = state
	}
	return found, err
}

// Named is the query for an account that is given by its id or its username.
func Named(idOrUsername string) internalapi.AccountQuery {
	const canonicalLength = 36
	if id, err := uuid.Parse(idOrUsername); err == nil && len(idOrUsername) == canonicalLength {
		return internalapi.AccountQuery{AccountID: id}
	}
	return internalapi.AccountQuery{Username: idOrUsername}
}
