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

// claimRecheck is how often a waiting claim checks its token, in case the signal of a revocation was lost.
const claimRecheck = 10 * time.Second

// claim is one endpoint's request for todos.
type claim struct {
	queue        queueKey
	endpoint     uuid.UUID
	count        int
	leaseSeconds int
}

// claimResult is what one claim got from a batch.
type claimResult struct {
	todos []store.LeaseTodosRow
	// crowdedOut is set if it got nothing because the batch had no room for more bytes.
	crowdedOut bool
}

type claimCall = coalesce.Call[claim, claimResult]

func (s *scopes) claimTodos(ctx context.Context, caller *auth.Caller, in *api.TodoClaim) (*api.ClaimedTodos, error) {
	if err := requireQueue(caller, in.Queue); err != nil {
		return nil, err
	}
	request := claim{
		queue:        queueKey{caller.Account.ID, in.Queue},
		endpoint:     caller.CredentialID,
		count:        cmp.Or(in.Max, 1),
		leaseSeconds: cmp.Or(in.LeaseSeconds, int(api.DefaultTodoLease.Seconds())),
	}
	result, paused, err := s.awaitTodos(ctx, caller, request, time.Duration(in.WaitSeconds)*time.Second)
	if err != nil {
		return nil, err
	}
	answer := &api.ClaimedTodos{Paused: paused, Items: make([]api.ClaimedTodo, len(result.todos))}
	for i, todo := range result.todos {
		payload, err := s.openPayload(todo.ID, todo.Format, todo.Payload)
		if err != nil {
			return nil, err
		}
		answer.Items[i] = api.ClaimedTodo{
			ID:             todo.ID,
			LeaseToken:     todo.LeaseToken.String(),
			LeaseExpiresAt: todo.DueAt,
			Attempt:        int(todo.Attempt),
			Event:          todo.Event,
			TodoPayload:    payload,
		}
	}
	return answer, nil
}

// awaitTodos tries the claim, and again on each signal, until it gets todos or maxWait has passed.
func (s *scopes) awaitTodos(ctx context.Context, caller *auth.Caller, request claim, maxWait time.Duration) (result claimResult, paused bool, err error) {
	wait := bus.Wait{For: maxWait, Topics: []string{bus.SettingsTopic}, Every: claimRecheck}
	if maxWait > 0 {
		var leave func()
		wait.Also, leave = s.waiters.join(s.Signals, request.queue)
		defer leave()
	}
	tries := 0
	err = s.Signals.Poll(ctx, caller, wait, func(caller *auth.Caller) (done bool, err error) {
		tries++
		paused = caller.Paused
		if paused {
			return false, nil
		}
		result, err = s.claims.Do(ctx, request)
		for result.crowdedOut {
			result, err = s.claims.Do(ctx, request)
		}
		return len(result.todos) > 0, err
	})
	failedWhileWaiting := maxWait > 0 && err != nil
	filledAfterWaiting := tries > 1 && len(result.todos) == request.count
	if failedWhileWaiting || filledAfterWaiting {
		// A signal wakes only one claim, and this one may have left todos behind, so it wakes others.
		// Waking two lets a burst of todos reach many claims in a few rounds.
		s.Signals.Notify(request.queue.topic(), request.queue.topic())
	}
	return result, paused, err
}

// claimBatch gives each claim the next ready todos of its queue, in order of arrival.
func (s *scopes) claimBatch(ctx context.Context, calls []*claimCall) error {
	wanted, calls := groupByQueue(calls)
	rows, err := store.New(s.DB.With(pg.As(wanted.OwnerIds...))).LeaseTodos(ctx, wanted)
	var passedOver []queueKey
	batchFull := false
	for _, todo := range rows {
		if call := calls[todo.Place]; todo.Attempt > 0 {
			call.Out.todos = append(call.Out.todos, todo)
		} else {
			// Attempt 0 marks a todo that was locked and then not leased.
			passedOver = append(passedOver, call.In.queue)
			batchFull = batchFull || !todo.Fits
		}
	}
	for _, call := range calls {
		call.Out.crowdedOut = batchFull && len(call.Out.todos) == 0
	}
	// Another replica's claim may have skipped these while they were locked here.
	s.wake(passedOver)
	return err
}

// groupByQueue builds the parameters of LeaseTodos, and returns the calls in the order that those use.
// Every todo that is asked for gets a numbered slot. The claims on one queue get neighbouring slots,
// which the statement fills with that queue's ready todos.
func groupByQueue(calls []*claimCall) (wanted store.LeaseTodosParams, ordered []*claimCall) {
	wanted.MaxAttempts = api.MaxTodoAttempts
	wanted.MaxBytes = api.MaxClaimBytes
	byQueue := map[queueKey][]*claimCall{}
	for _, call := range calls {
		byQueue[call.In.queue] = append(byQueue[call.In.queue], call)
	}
	var slot int32
	for _, first := range calls {
		queue := first.In.queue
		start := slot
		if byQueue[queue][0] != first {
			continue
		}
		for _, call := range byQueue[queue] {
			ordered = append(ordered, call)
			wanted.ClaimStarts = append(wanted.ClaimStarts, slot)
			wanted.EndpointIds = append(wanted.EndpointIds, call.In.endpoint)
			wanted.LeaseSeconds = append(wanted.LeaseSeconds, toInt32(call.In.leaseSeconds))
			slot += toInt32(call.In.count)
		}
		wanted.OwnerIds = append(wanted.OwnerIds, queue.owner)
		wanted.Queues = append(wanted.Queues, queue.name)
		wanted.QueueStarts = append(wanted.QueueStarts, start)
		wanted.Counts = append(wanted.Counts, slot-start)
	}
	return wanted, ordered
}
