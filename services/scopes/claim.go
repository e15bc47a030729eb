package scopes

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

// claimRecheck ends the wait of an endpoint whose revocation it did not hear.
const claimRecheck = 10 * time.Second

// claim is one endpoint's wish for todos.
type claim struct {
	queue               queueKey
	endpoint            uuid.UUID
	count, leaseSeconds int
}

// claimed is a claim's share of a batch.
type claimed struct {
	todos []store.LeaseTodosRow
	// crowdedOut is set if it got nothing because the batch had no room for more bytes.
	crowdedOut bool
}

type claimCall = coalesce.Call[claim, claimed]

func (s *scopes) claimTodos(ctx context.Context, caller *auth.Caller, in *api.TodoClaim) (*api.ClaimedTodos, error) {
	if err := requireQueue(caller, in.Queue); err != nil {
		return nil, err
	}
	wish := claim{
		queue: queueKey{caller.Account.ID, in.Queue}, endpoint: caller.CredentialID,
		count: cmp.Or(in.Max, 1), leaseSeconds: cmp.Or(in.LeaseSeconds, int(api.DefaultTodoLease.Seconds())),
	}
	share, paused, err := s.awaitTodos(ctx, caller, wish, time.Duration(in.WaitSeconds)*time.Second)
	if err != nil {
		return nil, err
	}
	answer := &api.ClaimedTodos{Paused: paused, Items: make([]api.ClaimedTodo, len(share.todos))}
	for i, todo := range share.todos {
		payload, err := s.openPayload(todo.ID, todo.Format, todo.Payload)
		if err != nil {
			return nil, err
		}
		answer.Items[i] = api.ClaimedTodo{
			ID: todo.ID, LeaseToken: todo.LeaseToken.String(), LeaseExpiresAt: todo.DueAt, Attempt: int(todo.Attempt), Event: todo.Event, TodoPayload: payload,
		}
	}
	return answer, nil
}

func (s *scopes) awaitTodos(ctx context.Context, caller *auth.Caller, wish claim, patience time.Duration) (share claimed, paused bool, err error) {
	wait := bus.Wait{For: patience, Topics: []string{bus.SettingsTopic}, Every: claimRecheck}
	if patience > 0 {
		var leave func()
		wait.Also, leave = s.waiters.join(s.Signals, wish.queue)
		defer leave()
	}
	looks := 0
	err = s.Signals.Poll(ctx, caller, wait, func(caller *auth.Caller) (done bool, err error) {
		looks, paused = looks+1, caller.Paused
		for again := !paused; again; again = share.crowdedOut {
			share, err = s.claims.Do(ctx, wish)
		}
		return len(share.todos) > 0, err
	})
	if patience > 0 && err != nil || looks > 1 && len(share.todos) == wish.count {
		// It may have used up a signal and left todos behind.
		// Waking two for one lets a burst of todos reach many claims in a few rounds.
		s.Signals.Notify(wish.queue.topic(), wish.queue.topic())
	}
	return share, paused, err
}

// claimBatch gives each claim the next ready todos of its queue, in order of arrival.
func (s *scopes) claimBatch(ctx context.Context, calls []*claimCall) error {
	wanted, calls := lineUp(calls)
	rows, err := store.New(s.DB.With(pg.As(wanted.OwnerIds...))).LeaseTodos(ctx, wanted)
	var passedOver []queueKey
	cut := false
	for _, todo := range rows {
		if call := calls[todo.Place]; todo.Attempt > 0 {
			call.Out.todos = append(call.Out.todos, todo)
		} else {
			passedOver, cut = append(passedOver, call.In.queue), cut || !todo.Fits
		}
	}
	for _, call := range calls {
		call.Out.crowdedOut = cut && len(call.Out.todos) == 0
	}
	// Another replica's claim may have skipped these while they were locked here.
	s.wake(passedOver)
	return err
}

// lineUp puts the claims on each queue side by side, and numbers a slot for each todo that they ask for.
func lineUp(calls []*claimCall) (wanted store.LeaseTodosParams, ordered []*claimCall) {
	wanted.MaxAttempts, wanted.MaxBytes = api.MaxTodoAttempts, api.MaxClaimBytes
	byQueue := map[queueKey][]*claimCall{}
	for _, call := range calls {
		byQueue[call.In.queue] = append(byQueue[call.In.queue], call)
	}
	var slot int32
	for _, first := range calls {
		queue, start := first.In.queue, slot
		if byQueue[queue][0] != first {
			continue
		}
		for _, call := range byQueue[queue] {
			ordered, wanted.ClaimStarts = append(ordered, call), append(wanted.ClaimStarts, slot)
			wanted.EndpointIds, wanted.LeaseSeconds = append(wanted.EndpointIds, call.In.endpoint), append(wanted.LeaseSeconds, small(call.In.leaseSeconds))
			slot += small(call.In.count)
		}
		wanted.OwnerIds, wanted.Queues = append(wanted.OwnerIds, queue.owner), append(wanted.Queues, queue.name)
		wanted.QueueStarts, wanted.Counts = append(wanted.QueueStarts, start), append(wanted.Counts, slot-start)
	}
	return wanted, ordered
}
