package reports

import (
	"context"
	"time"

	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/reports/internal/store"
)

// What one row of each tally covers. Stored tallies depend on both.
const (
	routeSpan    = 15 * time.Minute
	employeeSpan = 24 * time.Hour
)

const (
	tallyBatch    = 50_000
	tallyInterval = 5 * time.Second
)

// tally adds finished tasks to the stored counts. It may lag: a report adds the changes that are not yet counted.
func (s *server) tally(ctx context.Context) (err error) {
	for taken := int64(tallyBatch); taken == tallyBatch && err == nil; {
		taken, err = s.queries(pg.For("tally")).TallyChanges(ctx, store.TallyChangesParams{
			RowLimit: tallyBatch, RouteSeconds: routeSpan.Seconds(), EmployeeSeconds: employeeSpan.Seconds(),
		})
	}
	return err
}

// tallied returns the part of the selected period that a tally's rows cover whole.
// It is empty if the tally is not usable, because it lacks a column that the report filters by.
func (sel *selection) tallied(span time.Duration, usable bool) (since, until time.Time) {
	since = sel.since().Add(span - 1).Truncate(span)
	until = sel.until().Truncate(span)
	if !usable || until.Before(since) {
		return sel.since(), sel.since()
	}
	return since, until
}
