package agentbus_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

// stockList is a file with this many rows, whose items begin with a word.
func stockList(word string, rows int) string {
	var file strings.Builder
	file.WriteString("item,count\n")
	for i := range rows {
		fmt.Fprintf(&file, "%s %d,%d\n", word, i, i+1)
	}
	return file.String()
}

func (e *employee) sendFile(file string) *api.TaskBatch {
	e.t.Helper()
	return ambittest.Call(e.t, e.Client, api.CreateBatch, api.NewBatch{Route: "restock", Name: "stock.csv", Body: []byte(file)})
}

func (e *employee) goOn(in api.BatchConfirmation) *api.TaskBatch {
	e.t.Helper()
	return ambittest.Call(e.t, e.Client, api.ConfirmBatch, in)
}

func (e *employee) startBatch(file string) uuid.UUID {
	e.t.Helper()
	return e.goOn(api.BatchConfirmation{ID: e.sendFile(file).ID}).ID
}

func (e *employee) batch(id uuid.UUID) *api.TaskBatch {
	e.t.Helper()
	return ambittest.Call(e.t, e.Client, api.GetBatch, api.BatchQuery{ID: id})
}

// stands checks a batch's status, reason and rows, and that its counts agree with the rows.
func (e *employee) stands(id uuid.UUID, want string) *api.TaskBatch {
	e.t.Helper()
	b := e.batch(id)
	got := strings.TrimSpace(fmt.Sprint(b.Status, " ", b.Reason)) + ":"
	counts := map[api.RowStatus]int{}
	for _, row := range b.Rows {
		got += " " + string(row.Status)
		counts[row.Status]++
	}
	if got != want || !maps.Equal(counts, b.Counts) {
		e.t.Fatalf("the batch is %q with %v, want %q", got, b.Counts, want)
	}
	return b
}

// work runs the next task to this end, and returns it.
func (w *worker) work(end api.TaskStatus) uuid.UUID {
	w.t.Helper()
	id, err := w.claim(0)
	if id == uuid.Nil {
		w.t.Fatalf("there is no task to claim: %v", err)
	}
	if end != api.TaskFailed {
		is(w.t, w.write(id), nil)
	}
	if end == api.TaskOutcomeUnknown {
		end = api.TaskFailed
	}
	is(w.t, w.report(id, end), nil)
	return id
}

func (o *office) changeRestock(change func(*api.RouteChange)) {
	o.t.Helper()
	changed := restock()
	change(&changed)
	ambittest.Call(o.t, o.Admin.Client, api.SaveRoute, changed)
}

func TestABatchFromPreviewToResults(t *testing.T) {
	o := newOffice(t)
	mia := o.mia
	w := mia.start()
	ambittest.Call(t, o.Admin.Client, api.UpdateSettings, api.SettingsChange{Locale: new("de-DE")})
	o.changeRestock(func(r *api.RouteChange) { r.Params[0] = api.Param{Name: "count", Type: api.ParamNumber} })
	const file = "Stock\n\nItem;Shelf;COUNT\nbolts;A;1,125\nnuts;B;many\n=SUM(A1);C;2\n;D;3\n"
	b := mia.sendFile(file)
	equal(t, fmt.Sprint(b.IgnoredColumns), "[Shelf]")
	equal(t, b.Rows[1].Row, 5)
	equal(t, b.Rows[3].Error, "item: is required, and its cell is empty")
	w.gets(uuid.Nil)

	// What was previewed is what runs, however numbers are written by then.
	ambittest.Call(t, o.Admin.Client, api.UpdateSettings, api.SettingsChange{Locale: new("en-US")})
	mia.goOn(api.BatchConfirmation{ID: b.ID})
	mia.goOn(api.BatchConfirmation{ID: b.ID})
	mia.stands(b.ID, "running: queued invalid waiting invalid")
	single := mia.queue()
	first := mia.task(w.work(api.TaskSucceeded))
	equal(t, first.Params["count"], "1.125")
	equal(t, *first.BatchID, b.ID)
	equal(t, w.work(api.TaskSucceeded), single)
	w.work(api.TaskSucceeded)
	mia.stands(b.ID, "finished: succeeded invalid succeeded invalid")

	results := string(ambittest.Call(t, mia.Client, api.ExportBatch, api.BatchExport{ID: b.ID}).Body)
	for _, line := range []string{"count,item,Read: receipt", `4,succeeded,1,,,"1,125",bolts,R-77`, "5,invalid,,", "'=SUM(A1)"} {
		if !strings.Contains(results, line) {
			t.Errorf("the results lack %q:\n%s", line, results)
		}
	}
	equal(t, len(o.Events(audit.BatchMoved[api.BatchRunning])), 1)

	mia.do(api.DeleteTask, first.ID)
	equal(t, len(mia.batch(b.ID).Rows[0].Params), 0)
	ambittest.Call(t, mia.Client, api.DeleteBatch, api.ByID{ID: b.ID})
	equal(t, ambittest.Value[int64](o.Stack, "select count(*) from agentbus.batch_rows"), 0)
}

func TestRowsThatWereSentBeforeAreNoticed(t *testing.T) {
	o := newOffice(t)
	mia := o.mia
	w := mia.start()
	file := stockList("bolts", 2)
	first := mia.sendFile(file)
	repeat := mia.sendFile(file)
	equal(t, repeat.ID, first.ID)
	equal(t, repeat.SentBefore, true)

	savedOtherwise := strings.ReplaceAll(file, ",", ";")
	twin := mia.sendFile(savedOtherwise)
	mia.goOn(api.BatchConfirmation{ID: first.ID})
	ambittest.Refused(t, api.DuplicateBatch, mia.Client, api.ConfirmBatch, api.BatchConfirmation{ID: twin.ID})
	ambittest.Refused(t, api.DuplicateBatch, mia.Client, api.CreateBatch, api.NewBatch{Route: "restock", Body: []byte(file)})
	equal(t, o.hire("noor").sendFile(file).Repeated, 0)
	w.work(api.TaskSucceeded)
	w.work(api.TaskFailed)

	longer := mia.sendFile(stockList("bolts", 3))
	equal(t, longer.Repeated, 1)
	mia.goOn(api.BatchConfirmation{ID: longer.ID, SkipRepeats: true})
	mia.stands(longer.ID, "running: skipped queued waiting")
	again := ambittest.Call(t, mia.Client, api.CreateBatch, api.NewBatch{Route: "restock", Again: true, Body: []byte(file)})
	equal(t, mia.goOn(api.BatchConfirmation{ID: again.ID}).Status, api.BatchRunning)
}

func TestRowsThatAnotherBatchTookOnSinceThePreviewAreNoticed(t *testing.T) {
	o := newOffice(t)
	o.changeRestock(func(r *api.RouteChange) { r.Params[0] = api.Param{Name: "count", Type: api.ParamNumber} })
	mia := o.mia
	shorter := mia.sendFile(stockList("nuts", 2))
	longer := mia.sendFile(stockList("nuts", 3))
	equal(t, longer.Repeated, 0)
	mia.goOn(api.BatchConfirmation{ID: shorter.ID})
	ambittest.Refused(t, api.Conflict, mia.Client, api.ConfirmBatch, api.BatchConfirmation{ID: longer.ID})
	mia.goOn(api.BatchConfirmation{ID: longer.ID, SkipRepeats: true})
	mia.stands(longer.ID, "running: skipped skipped queued")
	equal(t, mia.sendFile("item,count\nnuts 0,1.00\n").Repeated, 1)
}

func TestABatchPausesAndGoesOn(t *testing.T) {
	o := newOffice(t)
	mia := o.mia
	w := mia.start()
	id := mia.startBatch(stockList("bolts", 4))
	failed := w.work(api.TaskFailed)
	w.work(api.TaskOutcomeUnknown)
	w.work(api.TaskFailed)
	paused := mia.stands(id, "paused failures: failed outcome_unknown failed waiting")
	w.gets(uuid.Nil)

	// The repaired route is agreed to only by someone who has seen it.
	o.changeRestock(func(r *api.RouteChange) { r.Steps[2].Name = "Refill" })
	ambittest.Refused(t, api.Conflict, mia.Client, api.ConfirmBatch, api.BatchConfirmation{ID: id})
	ambittest.Refused(t, api.Conflict, mia.Client, api.ConfirmBatch, api.BatchConfirmation{ID: id, Version: paused.Version})
	goOn := func(retry bool) {
		mia.goOn(api.BatchConfirmation{ID: id, Version: mia.batch(id).Version, RetryFailed: retry})
	}
	goOn(true)
	mia.stands(id, "running: queued outcome_unknown waiting waiting")
	mia.cannot(api.Conflict, api.ResumeTask, failed)

	o.changeRestock(func(*api.RouteChange) {})
	equal(t, mia.task(w.work(api.TaskSucceeded)).Steps[2].Name, "Refill")
	mia.stands(id, "paused route_changed: succeeded outcome_unknown waiting waiting")
	goOn(false)

	mia.revokeRestock()
	w.gets(uuid.Nil)
	mia.stands(id, "paused grant_gone: succeeded outcome_unknown blocked waiting")
	ambittest.Refused(t, api.RouteDenied, mia.Client, api.ConfirmBatch, api.BatchConfirmation{ID: id})
	mia.grant("restock")
	goOn(false)

	ambittest.Call(t, o.Admin.Client, api.RevokeSessions, api.ByID{ID: mia.ID})
	mia.Person = o.SignIn("mia", ambittest.Password)
	w.work(api.TaskSucceeded)
	mia.stands(id, "paused credentials_ended: succeeded outcome_unknown succeeded waiting")
	goOn(false)
	ambittest.Call(t, mia.Client, api.CancelBatch, api.ByID{ID: id})
	mia.stands(id, "cancelled by_employee: succeeded outcome_unknown succeeded cancelled")
	w.gets(uuid.Nil)
}

func TestOnlyABatchThatStandsStillMeetsTheWaitLimit(t *testing.T) {
	o := newOffice(t)
	mia := o.mia
	w := mia.start()
	moving := mia.startBatch(stockList("bolts", 3))
	unconfirmed := mia.sendFile(stockList("nuts", 1)).ID
	o.Exec("update agentbus.batches set created_at = now() - interval '3 days', updated_at = now() - interval '3 days'")
	w.work(api.TaskSucceeded)
	w.work(api.TaskSucceeded)
	o.Exec("update agentbus.tasks set waiting_since = now() - interval '25 hours' where status = 'queued'")
	o.Restart() // The sweeps run as it starts.
	ambittest.Eventually(t, "both batches are stopped", func() bool {
		return mia.batch(moving).Status == api.BatchPaused && mia.batch(unconfirmed).Status == api.BatchCancelled
	})
	mia.stands(moving, "paused expired: succeeded succeeded cancelled")
	mia.goOn(api.BatchConfirmation{ID: moving})
	mia.stands(moving, "running: succeeded succeeded queued")
}

// Whatever the worker reports and the employee presses, on two replicas: rows run in order, none
// writes twice, none is left out, and the batch pauses exactly at the third failure in a row.
func TestEveryRowOfABatchRunsOnce(t *testing.T) {
	o := newOffice(t)
	o.AddReplica(api.AgentBus)
	mia := o.mia
	w := mia.start()
	random := rand.New(rand.NewPCG(16, 3))
	const rows = 30
	id := mia.startBatch(stockList("bolts", rows))
	// ends holds how each row last ended, and "" for one that is to run.
	ends := make([]api.TaskStatus, rows)
	next := func() int {
		for i, end := range ends {
			if end == "" {
				return i
			}
		}
		return -1
	}
	for failures := 0; next() >= 0; {
		end := []api.TaskStatus{api.TaskSucceeded, api.TaskFailed, api.TaskFailed, api.TaskOutcomeUnknown}[random.IntN(4)]
		pausedByHand := random.IntN(8) == 0
		if pausedByHand {
			ambittest.Call(t, mia.Client, api.PauseBatch, api.ByID{ID: id})
		}
		equal(t, mia.task(w.work(end)).Params["item"], fmt.Sprint("bolts ", next()))
		ends[next()] = end
		failures++
		if end == api.TaskSucceeded {
			failures = 0
		}
		paused := pausedByHand || failures == api.MaxBatchFailures && next() >= 0
		equal(t, mia.batch(id).Status == api.BatchPaused, paused)
		if !paused {
			continue
		}
		w.gets(uuid.Nil)
		failures = 0
		again := api.BatchConfirmation{ID: id, RetryFailed: random.IntN(2) == 0}
		for i, end := range ends {
			if again.RetryFailed && end == api.TaskFailed {
				ends[i] = ""
			}
		}
		// A double click.
		done := make(chan error)
		go func() {
			_, err := client.Call(t.Context(), mia.Client, api.ConfirmBatch, again)
			done <- err
		}()
		mia.goOn(again)
		is(t, <-done, nil)
	}
	mia.stands(id, "finished: "+strings.Trim(fmt.Sprint(ends), "[]"))
}
