package agentbus_test

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/pg"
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
	w, mia := o.mia.start(), o.mia.Client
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

	waiting, queued := o.mia.ask(), o.mia.queue()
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
	waiting, queued, archived, cancelled := o.mia.ask(), o.mia.queue(), o.mia.ask(), o.mia.ask()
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

func TestTasksAreTheirEmployeesAlone(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	id, noah := o.mia.ask(), o.hire("noah")
	lead := o.Add(api.RoleTeamLead, "lena")
	for _, op := range []api.Op[api.ByID, api.Task]{api.ConfirmTask, api.CancelTask, api.ResumeTask, api.ArchiveTask, api.RestoreTask, api.DeleteTask} {
		noah.cannot(api.NotFound, op, id)
		ambittest.Refused(t, api.NotFound, lead.Client, op, api.ByID{ID: id})
		ambittest.Refused(t, api.Forbidden, o.Admin.Client, op, api.ByID{ID: id})
	}
	program := o.PersonalToken(o.mia.Person, api.TaskRead, api.TaskWrite)
	ambittest.Refused(t, api.Forbidden, program, api.ConfirmTask, api.ByID{ID: id})
	ambittest.Refused(t, api.Forbidden, program, api.CreateWorkerCredential, api.NewWorkerCredential{Name: "x"})

	// The second wall: a query that forgets its owner filter.
	db := o.Replicas[api.AgentBus].DB
	for owner, want := range map[uuid.UUID]int{noah.ID: 0, o.mia.ID: 1} {
		var seen int
		is(t, db.With(pg.As(owner)).QueryRow(t.Context(), `select count(*) from tasks`).Scan(&seen), nil)
		equal(t, seen, want)
	}
	if _, err := db.With(pg.As(o.mia.ID, noah.ID)).Exec(t.Context(), `update tasks set assignee_id = $1`, noah.ID); err == nil {
		t.Error("the assignee could be changed")
	}
}

func TestContentAndTokensAreNeverStoredInTheClear(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	_, bot := o.mia.channel()
	w, sent := o.mia.start(), message("key of bolts", "restock 12 of bolts")
	sent.Sender = "buyer of bolts"
	id := o.mia.do(api.ConfirmTask, ambittest.Call(t, bot, api.SendMessage, sent).ID).ID
	is(t, w.write(w.gets(id)), nil)
	w.failWithScreenshot(id)
	ambittest.Call(t, o.mia.Client, api.ReconcileTask, api.TaskReconciliation{ID: id, Outcome: api.TaskSucceeded, Note: "bolts arrived"})
	ambittest.Refused(t, api.RouteUnknown, bot, api.SendMessage, message("m-2", "sell bolts"))

	var dump bytes.Buffer
	conn := o.SQL()
	for _, table := range []string{"tasks", "task_screenshots", "channels", "worker_credentials", "worker_leases", "audit_events"} {
		tag, err := conn.PgConn().CopyTo(t.Context(), &dump, "copy agentbus."+table+" to stdout")
		if err != nil || tag.RowsAffected() == 0 {
			t.Fatalf("%s: %v, %v", table, tag, err)
		}
	}
	stored := dump.String() + o.Logs()
	for _, secret := range []string{"bolts", bot.Token, w.credential.Token} {
		if strings.Contains(stored, secret) || strings.Contains(stored, hex.EncodeToString([]byte(secret))) {
			t.Errorf("%s is readable", secret)
		}
	}
}
