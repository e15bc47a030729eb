package console

import (
	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/platform/wording"
)

// stepRow is a step as a page lists it.
type stepRow struct {
	route.Numbered
	// OwnID is the id that the route gave the step, if any.
	OwnID   string
	IsWrite bool
	// Progress is what is known of its writes, for all items together, in a task that stopped. MadeFor counts the items.
	Progress wording.Progress
	MadeFor  int
	Failed   bool
	Failures int64
	ThenRows []*stepRow
	ElseRows []*stepRow
	EachRows []*stepRow
}

// stepRows returns the rows of the outermost steps. annotate, unless it is nil, is called for every row.
func stepRows(steps []api.Step, annotate func(*stepRow)) []*stepRow {
	numbered := route.Flatten(steps)
	// take makes rows of the next steps at one depth. The steps inside each come straight after it.
	var take func(count int) []*stepRow
	take = func(count int) []*stepRow {
		rows := make([]*stepRow, count)
		for i := range rows {
			step := numbered[0]
			numbered = numbered[1:]
			row := &stepRow{Numbered: step, OwnID: route.OwnID(step.Step), IsWrite: route.IsWrite(step.Step)}
			row.ThenRows = take(len(step.Then))
			row.ElseRows = take(len(step.Else))
			row.EachRows = take(len(step.Steps))
			if annotate != nil {
				annotate(row)
			}
			rows[i] = row
		}
		return rows
	}
	return take(len(steps))
}
