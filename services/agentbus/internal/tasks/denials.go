package tasks

import (
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"github.com/ambitworks/ambit/api"
)

// denialInterval is how often a refused request is audited once an employee's free records are used up.
const denialInterval = 10 * time.Minute

// denials keeps a channel that passes on every message of a chat from filling the audit log, which only the operator can prune.
type denials struct {
	mu      sync.Mutex
	budgets map[denialKey]*denialBudget
}

// denialKey has the reason, so that a flood of unmatched messages cannot hide an attempt at a route that is not granted.
type denialKey struct {
	employee uuid.UUID
	reason   api.Code
}

type denialBudget struct {
	records    *rate.Limiter
	unrecorded int
}

// shouldRecord reports whether to audit a refusal, and if so how many were not since the last that was.
func (d *denials) shouldRecord(employee uuid.UUID, reason api.Code) (record bool, unrecorded int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.budgets == nil {
		d.budgets = map[denialKey]*denialBudget{}
	}
	key := denialKey{employee, reason}
	budget := d.budgets[key]
	if budget == nil {
		budget = &denialBudget{records: rate.NewLimiter(rate.Every(denialInterval), api.FreeDenialRecords)}
		d.budgets[key] = budget
	}
	if !budget.records.Allow() {
		budget.unrecorded++
		return false, 0
	}
	unrecorded = budget.unrecorded
	budget.unrecorded = 0
	return true, unrecorded
}
