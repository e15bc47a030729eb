package browsergrants

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
)

const spendingSignalInterval = 500 * time.Millisecond

// recentSpenders gathers the owners whose grants were spent. Their consoles show the count, but a
// signal for every action would cost more than the action, so they get one each spendingSignalInterval.
type recentSpenders struct {
	mu     sync.Mutex
	owners map[uuid.UUID]bool
}

func (r *recentSpenders) add(owners []uuid.UUID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.owners == nil {
		r.owners = map[uuid.UUID]bool{}
	}
	for _, owner := range owners {
		r.owners[owner] = true
	}
}

func (s *server) signalSpending(context.Context) error {
	s.recentSpenders.mu.Lock()
	owners := s.recentSpenders.owners
	s.recentSpenders.owners = nil
	s.recentSpenders.mu.Unlock()
	s.Signals.NotifyAccounts(slices.Collect(maps.Keys(owners)))
	return nil
}
