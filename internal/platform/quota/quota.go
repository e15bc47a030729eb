// Package quota holds each owner to a quota, without a query for each thing that is stored.
//
// A replica counts an owner's rows now and then, and adds what it has let in since. So an owner may pass
// a quota by what other replicas let in between two counts, which is about a twentieth of it for each.
package quota

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
)

const (
	// recountShare is the part of a quota that is let in between two counts.
	recountShare = 20
	// A count of more than manyItems is reused for restFactor times as long as it took.
	manyItems  = 10_000
	restFactor = 10
	countTime  = 15 * time.Second
	// settleTime lets what was let in be stored, before a count is taken to include it.
	settleTime = 250 * time.Millisecond
)

// Amount is a number of things and their size.
type Amount struct{ Items, Bytes int64 }

// Meter is one quota.
type Meter struct {
	Name string
	// Limit leaves the items unlimited if they are 0.
	Limit Amount
	// Count reads what an owner has stored, by index. It runs on the connections for batches, so a caller may be in a transaction.
	Count func(ctx context.Context, owner uuid.UUID) (Amount, error)

	// accounts holds an *account for each owner.
	accounts sync.Map
}

type account struct {
	// counting is held during a count.
	counting sync.Mutex

	mu sync.Mutex
	// letIn is all that this replica has let in. The count that began at countedAt found counted, which includes covered of that.
	letIn, covered, counted Amount
	// recounting is set while a count is planned.
	recounting bool
	countedAt  time.Time
	took       time.Duration
}

func (m *Meter) accountOf(owner uuid.UUID) *account {
	entry, known := m.accounts.Load(owner)
	if !known {
		entry, _ = m.accounts.LoadOrStore(owner, &account{})
	}
	a, _ := entry.(*account)
	return a
}

// Take reports whether the owner may store one more thing of this size, and if so counts it.
// It asks the database only the first time, and when the quota seems full.
func (m *Meter) Take(ctx context.Context, owner uuid.UUID, bytes int) (bool, error) {
	a := m.accountOf(owner)
	if m.take(owner, a, int64(bytes)) {
		return true, nil
	}
	if err := m.refresh(ctx, owner, a); err != nil {
		return false, err
	}
	return m.take(owner, a, int64(bytes)), nil
}

func (m *Meter) take(owner uuid.UUID, a *account, bytes int64) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	letIn := Amount{a.letIn.Items + 1, a.letIn.Bytes + bytes}
	added := Amount{letIn.Items - a.covered.Items, letIn.Bytes - a.covered.Bytes}
	if a.countedAt.IsZero() || m.exceeds(Amount{a.counted.Items + added.Items, a.counted.Bytes + added.Bytes}) {
		return false
	}
	a.letIn = letIn
	if !a.recounting && m.exceeds(Amount{added.Items * recountShare, added.Bytes * recountShare}) {
		a.recounting = true
		time.AfterFunc(settleTime, func() { m.recount(owner, a, letIn) })
	}
	return true
}

// recount learns what other replicas have let in, and what has been taken away.
func (m *Meter) recount(owner uuid.UUID, a *account, covered Amount) {
	a.counting.Lock()
	defer a.counting.Unlock()
	_ = m.count(context.Background(), owner, a, covered) // The next Take plans another.
	a.mu.Lock()
	defer a.mu.Unlock()
	a.recounting = false
}

func (m *Meter) exceeds(amount Amount) bool {
	return amount.Bytes > m.Limit.Bytes || (m.Limit.Items > 0 && amount.Items > m.Limit.Items)
}

// Read returns how the owner stands. It waits for no count of many items: the last one serves until the next is done.
func (m *Meter) Read(ctx context.Context, owner uuid.UUID) (api.Quota, error) {
	a := m.accountOf(owner)
	if usage := m.usage(a); usage.Items > manyItems {
		go m.refresh(context.WithoutCancel(ctx), owner, a) //nolint:errcheck // The next Read tries again.
		return usage, nil
	}
	err := m.refresh(ctx, owner, a)
	return m.usage(a), err
}

func (m *Meter) usage(a *account) api.Quota {
	a.mu.Lock()
	defer a.mu.Unlock()
	return api.Quota{
		Name:     m.Name,
		Items:    a.counted.Items + a.letIn.Items - a.covered.Items,
		MaxItems: m.Limit.Items,
		Bytes:    a.counted.Bytes + a.letIn.Bytes - a.covered.Bytes,
		MaxBytes: m.Limit.Bytes,
	}
}

// refresh counts again, unless another count has begun since it was called, or the last was large and recent.
func (m *Meter) refresh(ctx context.Context, owner uuid.UUID, a *account) error {
	asked := time.Now()
	a.counting.Lock()
	defer a.counting.Unlock()
	if a.countedAt.After(asked) || (a.counted.Items > manyItems && time.Since(a.countedAt) < restFactor*a.took) {
		return nil
	}
	a.mu.Lock()
	covered := a.letIn
	a.mu.Unlock()
	return m.count(ctx, owner, a, covered)
}

func (m *Meter) count(ctx context.Context, owner uuid.UUID, a *account, covered Amount) error {
	ctx, cancel := context.WithTimeout(coalesce.MarkBatch(ctx), countTime)
	defer cancel()
	began := time.Now()
	counted, err := m.Count(ctx, owner)
	if err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.counted = counted
	a.covered = covered
	a.countedAt = began
	a.took = time.Since(began)
	return nil
}
