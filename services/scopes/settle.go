package scopes

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

const (
	noteField = "note"
	// usualWait leaves a settlement's seconds to its verb: the back-off, or the length of the lease.
	usualWait = -1
)

// settlement is what an endpoint does with one lease. The statement SettleTodos holds the rule.
type settlement struct {
	caller  *auth.Caller
	todo    uuid.UUID
	token   uuid.UUID
	verb    string
	state   string
	seconds int
	note    []byte
}

func newSettlement(caller *auth.Caller, todo uuid.UUID, leaseToken, verb, state string) settlement {
	parsed, _ := uuid.Parse(leaseToken) // What does not parse holds no lease.
	return settlement{caller: caller, todo: todo, token: parsed, verb: verb, state: state}
}

func (s *scopes) completeTodo(ctx context.Context, caller *auth.Caller, in *api.TodoCompletion) (*api.TodoStatus, error) {
	act := newSettlement(caller, in.ID, in.LeaseToken, api.CompleteTodo.Verb, api.TodoDone)
	act.note = s.sealNote(in.ID, in.Result)
	return s.settleOne(ctx, act)
}

func (s *scopes) failTodo(ctx context.Context, caller *auth.Caller, in *api.TodoFailure) (*api.TodoStatus, error) {
	act := newSettlement(caller, in.ID, in.LeaseToken, api.FailTodo.Verb, api.TodoPending)
	act.note = s.sealNote(in.ID, in.Error)
	switch {
	case in.Permanent:
		act.state = api.TodoDead
	case in.RetryAfterSeconds != nil:
		act.seconds = *in.RetryAfterSeconds
	default:
		act.seconds = usualWait
	}
	return s.settleOne(ctx, act)
}

func (s *scopes) releaseTodo(ctx context.Context, caller *auth.Caller, in *api.TodoLease) (*api.TodoStatus, error) {
	return s.settleOne(ctx, newSettlement(caller, in.ID, in.LeaseToken, api.ReleaseTodo.Verb, api.TodoPending))
}

func (s *scopes) heartbeatTodo(ctx context.Context, caller *auth.Caller, in *api.TodoHeartbeat) (*api.TodoStatus, error) {
	act := newSettlement(caller, in.ID, in.LeaseToken, api.HeartbeatTodo.Verb, api.TodoLeased)
	act.seconds = cmp.Or(in.LeaseSeconds, usualWait)
	return s.settleOne(ctx, act)
}

func (s *scopes) completeTodos(ctx context.Context, caller *auth.Caller, in *api.TodoCompletions) (*api.Batch[api.CompletedTodo], error) {
	acts := make([]settlement, len(in.Items))
	for i, item := range in.Items {
		acts[i] = newSettlement(caller, item.ID, item.LeaseToken, api.CompleteTodo.Verb, api.TodoDone)
	}
	_, refusals, err := s.settle(ctx, acts)
	if err != nil {
		return nil, err
	}
	answer := &api.Batch[api.CompletedTodo]{Items: make([]api.CompletedTodo, len(acts))}
	for i, refusal := range refusals {
		answer.Items[i] = api.CompletedTodo{ID: acts[i].todo, Completed: refusal == "", Code: refusal}
	}
	return answer, nil
}

func (s *scopes) settleOne(ctx context.Context, act settlement) (*api.TodoStatus, error) {
	statuses, refusals, err := s.settle(ctx, []settlement{act})
	if err != nil {
		return nil, err
	}
	if refusals[0] != "" {
		return nil, refusals[0]
	}
	return statuses[0], nil
}

// settle gives each of one caller's acts a status or a refusal. An act that
// changed nothing still succeeds if it repeats the one that ended its lease.
func (s *scopes) settle(ctx context.Context, acts []settlement) ([]*api.TodoStatus, []api.Code, error) {
	statuses, err := s.settlements.Do(ctx, acts)
	refusals := make([]api.Code, len(acts))
	if err != nil || !slices.Contains(statuses, nil) {
		return statuses, refusals, err
	}
	caller, ids := acts[0].caller, make([]uuid.UUID, len(acts))
	for i, act := range acts {
		ids[i] = act.todo
	}
	todos, err := s.read(caller).GetTodos(ctx, store.GetTodosParams{OwnerID: caller.Account.ID, Ids: ids})
	for i, act := range acts {
		at := slices.IndexFunc(todos, func(todo store.Todo) bool { return todo.ID == act.todo && reachesQueue(caller, todo.Queue) })
		switch {
		case statuses[i] != nil:
		case at < 0:
			refusals[i] = api.NotFound
		case act.repeats(todos[at]):
			statuses[i] = &api.TodoStatus{ID: act.todo, State: todos[at].State, Attempt: int(todos[at].Attempt), DueAt: todos[at].DueAt}
		default:
			refusals[i] = api.LeaseLost
		}
	}
	return statuses, refusals, err
}

func (act settlement) repeats(todo store.Todo) bool {
	return todo.SettledBy == act.verb && todo.LeaseToken != nil && *todo.LeaseToken == act.token && orNil(todo.EndpointID) == act.caller.CredentialID
}

// pendingAct is a settlement and where its status goes.
type pendingAct struct {
	settlement
	status **api.TodoStatus
}

// settleBatch applies acts in order of arrival. One statement changes a row only
// once, so a later act on the same todo waits for the next round.
func (s *scopes) settleBatch(ctx context.Context, calls []*coalesce.Call[[]settlement, []*api.TodoStatus]) error {
	var waiting []pendingAct
	for _, call := range calls {
		call.Out = make([]*api.TodoStatus, len(call.In))
		for i, act := range call.In {
			waiting = append(waiting, pendingAct{act, &call.Out[i]})
		}
	}
	for len(waiting) > 0 {
		round := make([]pendingAct, 0, len(waiting))
		inRound := make(map[[3]uuid.UUID]string, len(waiting))
		waiting = slices.DeleteFunc(waiting, func(act pendingAct) bool {
			// Only one lease can hold a todo, so acts under different ones cannot collide.
			lease := [3]uuid.UUID{act.todo, act.token, act.caller.CredentialID}
			verb, taken := inRound[lease]
			if !taken {
				inRound[lease], round = act.verb, append(round, act)
			}
			// A repeat of an act that ends the lease is answered from the row afterwards.
			return !taken || verb == act.verb && act.state != api.TodoLeased
		})
		if err := s.settleRound(ctx, round); err != nil {
			return err
		}
	}
	return nil
}

func (s *scopes) settleRound(ctx context.Context, acts []pendingAct) error {
	args := store.SettleTodosParams{MaxAttempts: api.MaxTodoAttempts, FirstBackoffSeconds: api.FirstTodoBackoff.Seconds()}
	for _, act := range acts {
		args.OwnerIds, args.EndpointIds = append(args.OwnerIds, act.caller.Account.ID), append(args.EndpointIds, act.caller.CredentialID)
		args.Ids, args.LeaseTokens = append(args.Ids, act.todo), append(args.LeaseTokens, act.token)
		args.Verbs, args.States = append(args.Verbs, act.verb), append(args.States, act.state)
		args.Seconds, args.Notes = append(args.Seconds, small(act.seconds)), append(args.Notes, act.note)
	}
	rows, err := store.New(s.DB.With(pg.As(args.OwnerIds...))).SettleTodos(ctx, args)
	var ready []queueKey
	for _, row := range rows {
		act := acts[row.Place]
		*act.status = &api.TodoStatus{ID: act.todo, State: row.State, Attempt: int(row.Attempt), DueAt: row.DueAt}
		if row.State == api.TodoPending && act.seconds == 0 {
			ready = append(ready, queueKey{act.caller.Account.ID, row.Queue})
		} else if row.State == api.TodoDead {
			s.Signals.Notify(bus.AccountTopic(act.caller.Account.ID))
		}
	}
	s.wake(ready)
	return err
}

func (s *scopes) sealNote(todo uuid.UUID, note string) []byte {
	if note == "" {
		return nil
	}
	return s.Vault.Seal(todo, noteField, []byte(note))
}
