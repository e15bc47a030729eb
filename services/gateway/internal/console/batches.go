package console

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
)

// batchesPath takes a file's bytes, with the form's other fields in the address.
const batchesPath = "/batches"

const batchPageRows = 100

// batchView is a batch with what its pages work out from it.
type batchView struct{ api.TaskBatch }

type rowCount struct {
	Status api.RowStatus
	Count  int
}

// Tally lists the counts that are not zero.
func (b batchView) Tally() (tally []rowCount) {
	for _, status := range api.RowStatuses {
		if b.Counts[status] > 0 {
			tally = append(tally, rowCount{status, b.Counts[status]})
		}
	}
	return tally
}

// Count is how many rows have a status.
func (b batchView) Count(status api.RowStatus) int { return b.Counts[status] }

// Valid is how many rows may become tasks.
func (b batchView) Valid() int { return b.Total - b.Counts[api.RowInvalid] - b.Counts[api.RowSkipped] }

// Done is how many of those have run.
func (b batchView) Done() int {
	return b.Valid() - b.ToRun() - b.Count(api.RowStatus(api.TaskCancelled))
}

func viewBatches(batches []api.TaskBatch) (views []batchView) {
	for _, b := range batches {
		views = append(views, batchView{b})
	}
	return views
}

func showBatches(v *visit) error {
	var calls errgroup.Group
	routes := startAll(&calls, v, api.ListRoutes, api.Page{})
	batches := start(&calls, v, api.ListBatches, api.BatchListQuery{Page: v.page()})
	if err := calls.Wait(); err != nil {
		return err
	}
	sortRoutes(routes.Items)
	return v.show("batches", v.t("Batches"), view{
		"Batches": viewBatches(batches.Items), "Pager": v.pager(batches.NextCursor),
		"Playbooks": slices.DeleteFunc(routes.Items, func(route api.Route) bool { return route.Kind != api.RoutePlaybook }),
	})
}

func createBatch(v *visit) error {
	content, err := io.ReadAll(http.MaxBytesReader(v.w, v.r.Body, api.MaxBatchFileBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return reword(api.TooLarge, api.TooLarge, v.t("A file may have at most {1} MiB.", api.MaxBatchFileBytes>>20))
	}
	if api.AsError(err) != nil {
		return err
	}
	if err != nil {
		return api.InvalidRequest.Errorf("the file did not arrive whole")
	}
	batch, err := call(v, api.CreateBatch, api.NewBatch{
		Route: v.field("route"), Name: fmt.Sprintf("%.150s", v.field("file")), Sheet: v.field("sheet"), Encoding: v.field("encoding"),
		Again: v.field("again") != "", Limit: 1, Body: content,
	})
	if err != nil {
		return reword(err, api.TooLarge, v.t("A batch takes at most {1} rows and {2} MiB of text. Split the file.", count(api.MaxBatchRows), api.MaxBatchTextBytes>>20))
	}
	notice := v.t("Check the rows, then confirm.")
	if batch.SentBefore {
		notice = v.t("You sent this file before. It is still waiting here.")
	}
	return v.doneAt(nil, "/batches/"+batch.ID.String(), notice)
}

func showBatch(v *visit) error {
	from, err := v.number("from")
	if err != nil {
		return err
	}
	batch, err := call(v, api.GetBatch, api.BatchQuery{ID: v.id(), FromRow: from, Limit: batchPageRows, Status: v.field("status")})
	if err != nil {
		return err
	}
	var links pager
	if from != 0 {
		links.First = v.link("from", "")
	}
	if batch.NextRow != 0 {
		links.Next = v.link("from", strconv.Itoa(batch.NextRow))
	}
	return v.show("batch", batch.RouteTitle, view{"Batch": batchView{*batch}, "Steps": stepRows(batch.Steps, nil), "Pager": links})
}

func confirmBatch(v *visit) error {
	seen, err := v.number("version")
	if err != nil {
		return err
	}
	_, err = call(v, api.ConfirmBatch, api.BatchConfirmation{
		ID: v.id(), Version: int64(seen), SkipRepeats: v.field("skip_repeats") != "", RetryFailed: v.field("retry_failed") != "",
	})
	return v.done(err, v.t("The batch is on its way."))
}

func pauseBatch(v *visit) error {
	_, err := call(v, api.PauseBatch, api.ByID{ID: v.id()})
	return v.done(err, v.t("The batch starts no further row."))
}

func cancelBatch(v *visit) error {
	_, err := call(v, api.CancelBatch, api.ByID{ID: v.id()})
	return v.done(err, v.t("The batch starts no further row."))
}

func deleteBatch(v *visit) error {
	_, err := call(v, api.DeleteBatch, api.ByID{ID: v.id()})
	return v.doneAt(err, "/batches", v.t("The batch was deleted."))
}

// valueLines returns a value as a page shows it: one line, or for a list a line for each item.
func valueLines(values api.Params, p api.Param) (lines []string) {
	items, isList := values.List(p.Name)
	if !isList {
		return []string{values.Text(p.Name)}
	}
	for _, item := range items {
		var fields []string
		for _, field := range p.Fields {
			fields = append(fields, item.Text(field.Name))
		}
		lines = append(lines, strings.Join(fields, " · "))
	}
	return lines
}
