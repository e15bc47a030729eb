//go:build full

package agentbus_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestABatchTakesTenThousandRowsAndNoMore(t *testing.T) {
	o := newOffice(t)
	b := o.mia.sendFile(stockList("bolts", api.MaxBatchRows))
	equal(t, len(b.Rows), api.MaxBatchRows)
	equal(t, o.mia.goOn(api.BatchConfirmation{ID: b.ID}).ToRun(), api.MaxBatchRows)
	equal(t, ambittest.Value[int64](o.Stack, "select count(*) from agentbus.tasks"), 1)
	page := ambittest.Call(t, o.mia.Client, api.GetBatch, api.BatchQuery{ID: b.ID, FromRow: 9000, Limit: 2})
	equal(t, fmt.Sprint(page.Rows[0].Params["count"], " ", page.NextRow), "8999 9002")
	ambittest.Refused(t, api.TooLarge, o.mia.Client, api.CreateBatch, api.NewBatch{Route: "restock", Body: []byte(stockList("nuts", api.MaxBatchRows+1))})

	// A token that cannot read batches gets the first page.
	sender := o.PersonalToken(o.mia.Person, api.TaskWrite)
	partial := ambittest.Call(t, sender, api.CreateBatch, api.NewBatch{Route: "restock", Body: []byte(stockList("pins", 1001))})
	equal(t, partial.NextRow, 1002)

	// A page of large rows ends early.
	large := o.mia.sendFile(stockList(strings.Repeat("x", 8000), 600))
	equal(t, len(large.Rows), 600)
	large = ambittest.Call(t, o.mia.Client, api.GetBatch, api.BatchQuery{ID: large.ID, Limit: 600})
	rest := ambittest.Call(t, o.mia.Client, api.GetBatch, api.BatchQuery{ID: large.ID, FromRow: large.NextRow})
	equal(t, large.NextRow > 0 && rest.NextRow == 0, true)
	equal(t, len(large.Rows)+len(rest.Rows), 600)
}
