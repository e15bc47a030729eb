package browsergrants

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
)

const meterInterval = 500 * time.Millisecond

// meters gathers the owners whose grants were spent. Their screens need to count
// along, but a signal for every action would cost more than the action.
type meters struct {
	mu     sync.Mutex
	owners map[uuid.UUID]bool
}

func (m *meters) moved(owners []uuid.UUID) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.owners == nil {
		m.owners = map[uuid.UUID]bool{}
	}
	for _, owner := range owners {
		m.owners[owner] = true
	}
}

func (s *server) announceSpending(context.Context) error {
	s.meters.mu.Lock()
	owners := s.meters.owners
	s.meters.owners = nil
	s.meters.mu.Unlock()
	s.Signals.NotifyAccounts(slices.Collect(maps.Keys(owners)))
	return nil
}
