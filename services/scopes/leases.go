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
	// defaultSeconds asks for the usual time: the back-off after a failure, or the lease's length on a heartbeat.
	defaultSeconds = -1
)

// leaseUpdate is what an endpoint does with a leased todo: complete it, fail it, release it or extend
// the lease. The statement UpdateLeases applies it, if the lease is still held.
type leaseUpdate struct {
	caller  *auth.Caller
	todo    uuid.UUID
	token   uuid.UUID
	verb    string
	state   string
	seconds int
	note    []byte
}

func newLeaseUpdate(caller *auth.Caller, todo uuid.UUID, leaseToken, verb, state string) leaseUpdate {
	parsed, _ := uuid.Parse(leaseToken) // A malformed token becomes the nil id, which matches no lease.
	return leaseUpdate{caller: caller, todo: todo, token: parsed, verb: verb, state: state}
}

func (s *scopes) completeTodo(ctx context.Context, caller *auth.Caller, in *api.TodoCompletion) (*api.TodoStatus, error) {
	update := newLeaseUpdate(caller, in.ID, in.LeaseToken, api.CompleteTodo.Verb, api.TodoDone)
	update.note = s.sealNote(in.ID, in.Result)
	return s.updateLease(ctx, update)
}

func (s *scopes) failTodo(ctx context.Context, caller *auth.Caller, in *api.TodoFailure) (*api.TodoStatus, error) {
	update := newLeaseUpdate(caller, in.ID, in.LeaseToken, api.FailTodo.Verb, api.TodoPending)
	update.note = s.sealNote(in.ID, in.Error)
	switch {
	case in.Permanent:
		update.state = api.TodoDead
	case in.RetryAfterSeconds != nil:
		update.seconds = *in.RetryAfterSeconds
	default:
		update.seconds = defaultSeconds
	}
	return s.updateLease(ctx, update)
}

func (s *scopes) releaseTodo(ctx context.Context, caller *auth.Caller, in *api.TodoLease) (*api.TodoStatus, error) {
	return s.updateLease(ctx, newLeaseUpdate(caller, in.ID, in.LeaseToken, api.ReleaseTodo.Verb, api.TodoPending))
}

func (s *scopes) heartbeatTodo(ctx context.Context, caller *auth.Caller, in *api.TodoHeartbeat) (*api.TodoStatus, error) {
	update := newLeaseUpdate(caller, in.ID, in.LeaseToken, api.HeartbeatTodo.Verb, api.TodoLeased)
	update.seconds = cmp.Or(in.LeaseSeconds, defaultSeconds)
	return s.updateLease(ctx, update)
}

func (s *scopes) completeTodos(ctx context.Context, caller *auth.Caller, in *api.TodoCompletions) (*api.Batch[api.CompletedTodo], error) {
	updates := make([]leaseUpdate, len(in.Items))
	for i, item := range in.Items {
		updates[i] = newLeaseUpdate(caller, item.ID, item.LeaseToken, api.CompleteTodo.Verb, api.TodoDone)
	}
	_, refusals, err := s.updateLeases(ctx, updates)
	if err != nil {
		return nil, err
	}
	answer := &api.Batch[api.CompletedTodo]{Items: make([]api.CompletedTodo, len(updates))}
	for i, refusal := range refusals {
		answer.Items[i] = api.CompletedTodo{ID: updates[i].todo, Completed: refusal == "", Code: refusal}
	}
	return answer, nil
}

func (s *scopes) updateLease(ctx context.Context, update leaseUpdate) (*api.TodoStatus, error) {
	statuses, refusals, err := s.updateLeases(ctx, []leaseUpdate{update})
	if err != nil {
		return nil, err
	}
	if refusals[0] != "" {
		return nil, refusals[0]
	}
	return statuses[0], nil
}

// updateLeases gives each of one caller's updates a status or a refusal. An update that changed
// nothing still succeeds if it repeats the one that ended its lease, so that a retry is safe (promise 5).
func (s *scopes) updateLeases(ctx context.Context, updates []leaseUpdate) ([]*api.TodoStatus, []api.Code, error) {
	statuses, err := s.leaseUpdates.Do(ctx, updates)
	refusals := make([]api.Code, len(updates))
	if err != nil || !slices.Contains(statuses, nil) {
		return statuses, refusals, err
	}
	caller := updates[0].caller
	ids := make([]uuid.UUID, len(updates))
	for i, update := range updates {
		ids[i] = update.todo
	}
	todos, err := s.read(caller).GetTodos(ctx, store.GetTodosParams{OwnerID: caller.Account.ID, Ids: ids})
	for i, update := range updates {
		at := slices.IndexFunc(todos, func(todo store.Todo) bool { return todo.ID == update.todo && reachesQueue(caller, todo.Queue) })
		switch {
		case statuses[i] != nil:
		case at < 0:
			refusals[i] = api.NotFound
		case update.repeats(todos[at]):
			statuses[i] = &api.TodoStatus{ID: update.todo, State: todos[at].State, Attempt: int(todos[at].Attempt), DueAt: todos[at].DueAt}
		default:
			refusals[i] = api.LeaseLost
		}
	}
	return statuses, refusals, err
}

func (update leaseUpdate) repeats(todo store.Todo) bool {
	return todo.SettledBy == update.verb && todo.LeaseToken != nil && *todo.LeaseToken == update.token && idOrZero(todo.EndpointID) == update.caller.CredentialID
}

// pendingUpdate is an update, and where to put its status.
type pendingUpdate struct {
	leaseUpdate
	status **api.TodoStatus
}

// updateLeasesBatch applies updates in order of arrival. One statement changes a row only
// once, so a later update of the same todo waits for the next round.
func (s *scopes) updateLeasesBatch(ctx context.Context, calls []*coalesce.Call[[]leaseUpdate, []*api.TodoStatus]) error {
	var waiting []pendingUpdate
	for _, call := range calls {
		call.Out = make([]*api.TodoStatus, len(call.In))
		for i, update := range call.In {
			waiting = append(waiting, pendingUpdate{update, &call.Out[i]})
		}
	}
	for len(waiting) > 0 {
		round := make([]pendingUpdate, 0, len(waiting))
		inRound := make(map[[3]uuid.UUID]string, len(waiting))
		var later []pendingUpdate
		for _, update := range waiting {
			// Only one lease can hold a todo, so updates under different ones cannot collide.
			lease := [3]uuid.UUID{update.todo, update.token, update.caller.CredentialID}
			verb, taken := inRound[lease]
			switch {
			case !taken:
				inRound[lease] = update.verb
				round = append(round, update)
			case verb == update.verb && update.state != api.TodoLeased:
				// This repeats an update that ends the lease. updateLeases answers it from the row.
			default:
				later = append(later, update)
			}
		}
		waiting = later
		if err := s.applyRound(ctx, round); err != nil {
			return err
		}
	}
	return nil
}

func (s *scopes) applyRound(ctx context.Context, updates []pendingUpdate) error {
	args := store.UpdateLeasesParams{MaxAttempts: api.MaxTodoAttempts, FirstBackoffSeconds: api.FirstTodoBackoff.Seconds()}
	for _, update := range updates {
		args.OwnerIds = append(args.OwnerIds, update.caller.Account.ID)
		args.EndpointIds = append(args.EndpointIds, update.caller.CredentialID)
		args.Ids = append(args.Ids, update.todo)
		args.LeaseTokens = append(args.LeaseTokens, update.token)
		args.Verbs = append(args.Verbs, update.verb)
		args.States = append(args.States, update.state)
		args.Seconds = append(args.Seconds, toInt32(update.seconds))
		args.Notes = append(args.Notes, update.note)
	}
	rows, err := store.New(s.DB.With(pg.As(args.OwnerIds...))).UpdateLeases(ctx, args)
	var ready []queueKey
	for _, row := range rows {
		update := updates[row.Place]
		*update.status = &api.TodoStatus{ID: update.todo, State: row.State, Attempt: int(row.Attempt), DueAt: row.DueAt}
		if row.State == api.TodoPending && update.seconds == 0 {
			ready = append(ready, queueKey{update.caller.Account.ID, row.Queue})
		} else if row.State == api.TodoDead {
			s.Signals.Notify(bus.AccountTopic(update.caller.Account.ID))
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
