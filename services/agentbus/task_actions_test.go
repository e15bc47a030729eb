package agentbus_test

import (
	"slices"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func (w *worker) failWithScreenshot(id uuid.UUID) {
	w.t.Helper()
	_, err := send(w, api.WorkerResult, api.ResultRequest{
		Lease: w.lease, TaskID: id, Outcome: api.TaskFailed, FailedStep: new(1),
		Error: "no field for bolts\x00", Output: map[string]string{"seen": "bolts"}, Screenshot: []byte("picture of bolts"),
	})
	is(w.t, err, nil)
}

func TestAFailureIsExplainedResumedAndErased(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.start()
	mia := o.mia.Client
	id := w.gets(o.mia.queue())
	w.failWithScreenshot(id)
	if task := o.mia.task(id); task.Status != api.TaskFailed || task.Error != "no field for bolts\x00" || *task.FailedStep != 1 {
		t.Fatalf("got %+v", task)
	}
	equal(t, string(ambittest.Call(t, mia, api.GetTaskScreenshot, api.ByID{ID: id}).Body), "picture of bolts")

	o.mia.do(api.ArchiveTask, id)
	equal(t, o.mia.do(api.ResumeTask, id).Archived, false)
	w.gets(id)
	if task := o.mia.task(id); task.Error != "" || task.HasScreenshot || task.Attempt != 2 {
		t.Fatalf("got %+v", task)
	}
	o.mia.cannot(api.Conflict, api.ArchiveTask, id)
	w.failWithScreenshot(id)
	equal(t, ambittest.Call(t, o.Admin.Client, api.GetRouteFailures, api.ByRouteKey{Key: "restock"}).Steps[1], 2)

	equal(t, o.mia.do(api.DeleteTask, id).Text, "")
	o.mia.cannot(api.NotFound, api.ResumeTask, id)
	ambittest.Refused(t, api.NotFound, mia, api.GetTaskScreenshot, api.ByID{ID: id})
	var left int
	is(t, o.SQL().QueryRow(t.Context(), `select num_nonnulls(sealed_request, sealed_plan, sealed_report, request_digest)
		+ (select count(*) from agentbus.task_screenshots) from agentbus.tasks`).Scan(&left), nil)
	equal(t, left, 0)
}

func TestCancelAndExpiry(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.start()
	id := w.gets(o.mia.queue())
	equal(t, o.mia.do(api.CancelTask, id).Status, api.TaskCancelled)
	is(t, w.write(id), api.TaskNotRunning)
	o.mia.cannot(api.Conflict, api.ConfirmTask, id)

	written := w.gets(o.mia.queue())
	is(t, w.write(written), nil)
	equal(t, o.mia.do(api.CancelTask, written).Status, api.TaskOutcomeUnknown)

	waiting := o.mia.ask()
	queued := o.mia.queue()
	o.Exec(`update agentbus.tasks set waiting_since = now() - interval '24 hours 1 second'`)
	recent := o.mia.ask()
	equal(t, o.mia.await(waiting, api.TaskCancelled).Cause, api.CauseExpired)
	o.mia.await(queued, api.TaskCancelled)
	equal(t, o.mia.task(written).Status, api.TaskOutcomeUnknown)
	equal(t, o.mia.task(recent).Status, api.TaskAwaitingConfirmation)
}

func TestListsFilterAndPage(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.hire("noah").ask()
	waiting := o.mia.ask()
	queued := o.mia.queue()
	archived := o.mia.ask()
	cancelled := o.mia.ask()
	o.mia.do(api.CancelTask, archived)
	o.mia.do(api.CancelTask, cancelled)
	number := o.mia.do(api.ArchiveTask, archived).Number
	for query, want := range map[api.TaskQuery][]uuid.UUID{
		{Page: api.Page{Limit: 1}}: {cancelled, queued, waiting},
		{Status: "queued, awaiting_confirmation,queued", Route: "restock"}: {queued, waiting},
		{Archived: true}: {archived},
		{Number: number}: {archived},
		{Route: "other"}: nil,
	} {
		var got []uuid.UUID
		for task, err := range client.All(t.Context(), o.mia.Client, api.ListTasks, query) {
			is(t, err, nil)
			got = append(got, task.ID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+v: got %v, want %v", query, got, want)
		}
	}
	ambittest.Refused(t, api.InvalidRequest, o.mia.Client, api.ListTasks, api.TaskQuery{Status: "done"})
	equal(t, o.mia.do(api.RestoreTask, archived).Archived, false)
}

func TestAnAnswerToAnEarlierRoundIsRefused(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.start()
	id := o.mia.ask()
	runIntoDoubt := func(seen api.TaskConfirmation) int64 {
		for range 2 {
			equal(t, ambittest.Call(t, o.mia.Client, api.ConfirmTaskVersion, seen).Status, api.TaskQueued)
		}
		is(t, w.write(w.gets(id)), nil)
		is(t, w.report(id, api.TaskFailed), nil)
		return o.mia.task(id).Version
	}
	firstRound := api.TaskConfirmation{ID: id, Version: o.mia.task(id).Version}
	firstDoubt := runIntoDoubt(firstRound)
	resumed := o.mia.tryAgain(id)
	ambittest.Refused(t, api.Conflict, o.mia.Client, api.ConfirmTaskVersion, firstRound)
	secondDoubt := runIntoDoubt(api.TaskConfirmation{ID: id, Version: resumed.Version})
	ambittest.Refused(t, api.Conflict, o.mia.Client, api.ReconcileTask, api.TaskReconciliation{ID: id, Outcome: api.TaskFailed, Version: firstDoubt})
	ambittest.Call(t, o.mia.Client, api.ReconcileTask, api.TaskReconciliation{ID: id, Outcome: api.TaskFailed, Version: secondDoubt})
}
