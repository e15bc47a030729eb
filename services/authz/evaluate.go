package authz

import (
	"cmp"
	"context"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/directory"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/token"
)

// queryFor turns an evaluation into a look-up. Ambit decides only whether an account may execute a
// route; any other question becomes a query that finds nothing, and so is denied (promise 9).
func queryFor(subject api.Entity, action api.AccessAction, resource api.Entity) internalapi.AccountQuery {
	if subject.Type != "account" || action.Name != "execute" || resource.Type != "route" {
		return internalapi.AccountQuery{}
	}
	query := directory.Named(subject.ID)
	query.Route = resource.ID
	return query
}

// evaluation is a question, and the token of whoever asks it.
type evaluation struct {
	token string
	query internalapi.AccountQuery
}

// evaluationResult is the answer, and who asked. The caller is nil if the token is not live.
type evaluationResult struct {
	caller  *auth.Caller
	granted bool
}

func (s *authz) evaluate(ctx context.Context, secret string, in *api.Evaluation) (*auth.Caller, *api.AccessDecision, error) {
	answer, err := s.evaluations.Do(ctx, evaluation{secret, queryFor(in.Subject, in.Action, in.Resource)})
	if err == nil && answer.caller == nil {
		err = api.Unauthenticated
	}
	return answer.caller, &api.AccessDecision{Decision: answer.granted}, err
}

// evaluateBatch resolves the callers' tokens and answers their questions in one round trip.
func (s *authz) evaluateBatch(ctx context.Context, calls []*coalesce.Call[evaluation, evaluationResult]) error {
	tokens, places := coalesce.Distinct(calls, func(e evaluation) string { return e.token })
	var callers []*auth.Caller
	db := s.DB.With(lookingUp).After(func(db pg.Querier) (err error) {
		callers, err = callersOf(ctx, db, token.HashAll(tokens))
		return err
	})
	states, err := statesOf(ctx, db, coalesce.Inputs(calls, func(e evaluation) internalapi.AccountQuery { return e.query }))
	if err != nil {
		return err
	}
	for i, call := range calls {
		call.Out = evaluationResult{callers[places[i]], states[i].Granted}
	}
	return nil
}

const incompleteEvaluation = "an evaluation needs a subject and a resource, each with a type and an id, and an action with a name"

// entityOf returns an item's subject or resource, or nil if that is incomplete. A missing type is taken from the
// batch. A missing id is not, or an item that lost its id by mistake would get the decision for another id.
func entityOf(own, batch *api.Entity) *api.Entity {
	entity := cmp.Or(own, batch)
	if entity != nil && entity.Type == "" && batch != nil {
		entity = &api.Entity{Type: batch.Type, ID: entity.ID}
	}
	if entity == nil || entity.Type == "" || entity.ID == "" {
		return nil
	}
	return entity
}

func (s *authz) evaluateMany(ctx context.Context, _ *auth.Caller, in *api.Evaluations) (*api.AccessDecisions, error) {
	// In AuthZEN, a request with no list is a single evaluation, and is answered as one.
	items := in.Evaluations
	if len(items) == 0 {
		items = []api.PartialEvaluation{{}}
	}
	queries := make([]internalapi.AccountQuery, len(items))
	decisions := make([]api.AccessDecision, len(items))
	for i, item := range items {
		subject := entityOf(item.Subject, in.Subject)
		action := cmp.Or(item.Action, in.Action)
		resource := entityOf(item.Resource, in.Resource)
		switch {
		case subject != nil && action != nil && action.Name != "" && resource != nil:
			queries[i] = queryFor(*subject, *action, *resource)
		case len(in.Evaluations) == 0:
			return nil, api.InvalidRequest.Errorf(incompleteEvaluation)
		default:
			decisions[i].Context = map[string]any{"error": map[string]any{"status": api.InvalidRequest.Info().Status, "message": incompleteEvaluation}}
		}
	}
	states, err := s.readAccountStates(coalesce.MarkBatch(ctx), queries)
	if err != nil {
		return nil, err
	}
	if len(in.Evaluations) == 0 {
		return &api.AccessDecisions{Decision: &states[0].Granted}, nil
	}
	for i, state := range states {
		decisions[i].Decision = state.Granted
		if endsList(in.Options.Semantic, state.Granted) {
			decisions = decisions[:i+1]
			break
		}
	}
	return &api.AccessDecisions{Evaluations: decisions}, nil
}

// endsList reports whether the request asked for no more answers after a decision like this one.
func endsList(semantic string, granted bool) bool {
	if granted {
		return semantic == "permit_on_first_permit"
	}
	return semantic == "deny_on_first_deny"
}
