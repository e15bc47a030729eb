package scopes

import (
	"context"
	"encoding/hex"
	"maps"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

// queueKey identifies a queue. Two owners may use the same name.
type queueKey struct {
	owner uuid.UUID
	name  string
}

// topic is signalled when the queue may have a todo to claim.
func (q queueKey) topic() string {
	return "queue." + q.owner.String() + "." + hex.EncodeToString([]byte(q.name))
}

// waiters knows the queues on which this replica's claims wait. The claims on a queue share one
// watch, so a signal wakes one of them and not all. If that claim may have left todos behind, it
// signals again: see awaitTodos.
type waiters struct {
	mu      sync.Mutex
	watches map[queueKey]*sharedWatch
}

type sharedWatch struct {
	signalled <-chan struct{}
	stop      func()
	claims    int
}

func (w *waiters) join(signals *bus.Signals, queue queueKey) (signalled <-chan struct{}, leave func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	watch := w.watches[queue]
	if watch == nil {
		watch = &sharedWatch{}
		watch.signalled, watch.stop = signals.Watch(queue.topic())
		w.watches[queue] = watch
	}
	watch.claims++
	return watch.signalled, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		watch.claims--
		if watch.claims == 0 {
			watch.stop()
			delete(w.watches, queue)
		}
	}
}

func (w *waiters) queues() []queueKey {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.watches))
}

// wake signals each of the queues once.
func (s *scopes) wake(queues []queueKey) {
	woken := map[queueKey]bool{}
	for _, queue := range queues {
		if !woken[queue] {
			woken[queue] = true
			s.Signals.Notify(queue.topic())
		}
	}
}

// wakeReady signals each awaited queue that has a ready todo. That covers lost signals, and the end
// of a back-off or a lease, which involves no write and so sends none.
func (s *scopes) wakeReady(ctx context.Context) error {
	awaited := store.QueuesWithReadyTodosParams{MaxAttempts: api.MaxTodoAttempts}
	for _, queue := range s.waiters.queues() {
		awaited.OwnerIds = append(awaited.OwnerIds, queue.owner)
		awaited.Queues = append(awaited.Queues, queue.name)
	}
	if len(awaited.Queues) == 0 {
		return nil
	}
	ready, err := store.New(s.DB.With(sweeping)).QueuesWithReadyTodos(ctx, awaited)
	for _, row := range ready {
		s.Signals.Notify(queueKey{row.OwnerID, row.Queue}.topic())
	}
	return err
}
