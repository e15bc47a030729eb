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

// question turns an evaluation into a look-up. One about anything but an account executing a route finds nothing.
func question(subject api.Entity, action api.AccessAction, resource api.Entity) internalapi.StandingQuery {
	if subject.Type != "account" || action.Name != "execute" || resource.Type != "route" {
		return internalapi.StandingQuery{}
	}
	query := directory.Named(subject.ID)
	query.Route = resource.ID
	return query
}

// evaluation is a question, and the token of whoever asks it.
type evaluation struct {
	token string
	query internalapi.StandingQuery
}

// evaluated has no caller if the token is not live.
type evaluated struct {
	caller  *auth.Caller
	granted bool
}

func (s *authz) evaluate(ctx context.Context, secret string, in *api.Evaluation) (*auth.Caller, *api.AccessDecision, error) {
	answer, err := s.evaluations.Do(ctx, evaluation{secret, question(in.Subject, in.Action, in.Resource)})
	if err == nil && answer.caller == nil {
		err = api.Unauthenticated
	}
	return answer.caller, &api.AccessDecision{Decision: answer.granted}, err
}

// evaluateAll reads who asks and what they ask about in one round trip.
func (s *authz) evaluateAll(ctx context.Context, calls []*coalesce.Call[evaluation, evaluated]) error {
	tokens, places := coalesce.Distinct(calls, func(e evaluation) string { return e.token })
	var callers []*auth.Caller
	db := s.DB.With(lookingUp).After(func(db pg.Querier) (err error) {
		callers, err = callersOf(ctx, db, token.HashAll(tokens))
		return err
	})
	standings, err := standingsOf(ctx, db, coalesce.Inputs(calls, func(e evaluation) internalapi.StandingQuery { return e.query }))
	if err != nil {
		return err
	}
	for i, call := range calls {
		call.Out = evaluated{callers[places[i]], standings[i].Granted}
	}
	return nil
}

const incomplete = "an evaluation needs a subject, an action and a resource"

func (s *authz) evaluateMany(ctx context.Context, _ *auth.Caller, in *api.Evaluations) (*api.AccessDecisions, error) {
	items := in.Evaluations
	if len(items) == 0 {
		items = []api.PartialEvaluation{{}}
	}
	queries, decisions := make([]internalapi.StandingQuery, len(items)), make([]api.AccessDecision, len(items))
	for i, item := range items {
		subject, action, resource := cmp.Or(item.Subject, in.Subject), cmp.Or(item.Action, in.Action), cmp.Or(item.Resource, in.Resource)
		switch {
		case subject != nil && action != nil && resource != nil:
			queries[i] = question(*subject, *action, *resource)
		case len(in.Evaluations) == 0:
			return nil, api.InvalidRequest.Errorf(incomplete)
		default:
			decisions[i].Context = map[string]any{"error": map[string]any{"status": api.InvalidRequest.Info().Status, "message": incomplete}}
		}
	}
	standings, err := s.readStandings(coalesce.MarkBatch(ctx), queries)
	if err != nil {
		return nil, err
	}
	if len(in.Evaluations) == 0 {
		return &api.AccessDecisions{Decision: &standings[0].Granted}, nil
	}
	stopsAt, stops := map[string]bool{"deny_on_first_deny": false, "permit_on_first_permit": true}[in.Options.Semantic]
	for i, standing := range standings {
		decisions[i].Decision = standing.Granted
		if stops && standing.Granted == stopsAt {
			decisions = decisions[:i+1]
			break
		}
	}
	return &api.AccessDecisions{Evaluations: decisions}, nil
}
