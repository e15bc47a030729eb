package agentbus

import (
	"context"
	"time"

	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/store"
)

// What one row of each tally covers. Stored tallies depend on both.
const (
	routeSpan    = 15 * time.Minute
	employeeSpan = 24 * time.Hour
)

const tallyBatch = 50_000

// tally only makes reports quicker: they count the changes that it has not reached.
func (s *agentBus) tally(ctx context.Context) (err error) {
	for taken := int64(tallyBatch); taken == tallyBatch && err == nil; {
		taken, err = s.with(pg.For("tally")).TallyChanges(ctx, store.TallyChangesParams{
			RowLimit: tallyBatch, RouteSeconds: routeSpan.Seconds(), EmployeeSeconds: employeeSpan.Seconds(),
		})
	}
	return err
}

// tallied is the part of the selection that whole spans cover. It is empty
// unless the tally is of use, which it is not if it lacks a filter's column.
func (sel *selection) tallied(span time.Duration, ofUse bool) (since, until time.Time) {
	since, until = sel.since().Add(span-1).Truncate(span), sel.until().Truncate(span)
	if !ofUse || until.Before(since) {
		return sel.since(), sel.since()
	}
	return since, until
}
