package agentbus_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func receiptOf(amount string) []api.SentRequest {
	return []api.SentRequest{{
		Step: submitStep, Method: "POST", URL: originOf("stock") + "/restock", Status: 200,
		Fields: []api.SentField{{Name: "amount", Value: amount}, {Name: "csrf_token", Value: "left in by mistake"}},
	}}
}

func (w *worker) reportSent(id uuid.UUID, outcome api.TaskStatus, receipt []api.SentRequest) error {
	_, err := send(w, api.WorkerResult, api.ResultRequest{Lease: w.lease, TaskID: id, Outcome: outcome, Receipt: receipt, Screenshot: []byte("picture")})
	return err
}

// tryAgain says that a task of unknown outcome failed, and resumes it.
func (e *employee) tryAgain(id uuid.UUID) *api.Task {
	e.t.Helper()
	ambittest.Call(e.t, e.Client, api.ReconcileTask, api.TaskReconciliation{ID: id, Outcome: api.TaskFailed})
	return e.do(api.ResumeTask, id)
}

func TestOnlyTheEmployeeSeesReceiptsAndDeletingErasesThem(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.start()
	_, channel := o.mia.channel()
	id := ambittest.Call(t, channel, api.SendMessage, message("1", "restock 12 of bolts")).ID
	w.gets(o.mia.do(api.ConfirmTask, id).ID)
	is(t, w.write(id), nil)
	o.mia.do(api.CancelTask, id)
	is(t, w.reportSent(id, api.TaskFailed, receiptOf("first-run")), api.TaskNotRunning)
	task := o.mia.task(id)
	equal(t, [2]api.SentField(task.Receipt[0].Fields), [2]api.SentField{{Name: "amount", Value: "first-run"}, {Name: "csrf_token", Secret: true}})
	equal(t, len(task.LateResults[0].Receipt), 1)
	equal(t, len(o.mia.tryAgain(id).Receipt), 1)

	w.gets(o.mia.do(api.ConfirmTask, id).ID)
	is(t, w.write(id), nil)
	is(t, w.reportSent(id, api.TaskSucceeded, receiptOf("second-run")), nil)
	task = o.mia.task(id)
	equal(t, task.Receipt[0].Fields[0].Value, "second-run")
	equal(t, task.EarlierReceipts[0].Attempt, 1)
	equal(t, task.EarlierReceipts[0].Receipt[0].Fields[0].Value, "first-run")
	equal(t, string(ambittest.Call(t, o.mia.Client, api.GetTaskScreenshot, api.ByID{ID: id}).Body), "picture")

	for who, seen := range map[string]any{
		"a channel":          ambittest.Call(t, channel, api.GetChannelTask, api.TaskWatch{ID: id}),
		"a channel's repeat": ambittest.Call(t, channel, api.SendMessage, message("1", "restock 12 of bolts")),
		"a team lead":        ambittest.Call(t, o.Add(api.RoleTeamLead, "lead").Client, api.GetDashboard, api.DashboardQuery{}),
		"an administrator":   ambittest.Call(t, o.Admin.Client, api.ListAudit, api.AuditQuery{}),
		"whoever deleted it": o.mia.do(api.DeleteTask, id),
	} {
		if encoded, _ := api.Marshal(seen); bytes.Contains(encoded, []byte("-run")) {
			t.Errorf("%s sees a receipt: %s", who, encoded)
		}
	}
	ambittest.Refused(t, api.NotFound, o.mia.Client, api.GetTaskScreenshot, api.ByID{ID: id})
}

func TestNoResultIsRefusedForItsReceiptOrItsText(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.start()
	id := w.gets(o.mia.queue())
	huge := api.SentRequest{Step: -1, Fields: slices.Repeat([]api.SentField{{Name: "note", Value: strings.Repeat("长", 600)}}, 4)}
	is(t, w.reportSent(id, api.TaskSucceeded, slices.Repeat([]api.SentRequest{huge}, 250)), nil)
	receipt := o.mia.task(id).Receipt
	if encoded, _ := api.Marshal(receipt); len(encoded) > api.MaxReceiptBytes || len(receipt) != api.MaxReceiptRequests {
		t.Errorf("kept %d requests in %d bytes", len(receipt), len(encoded))
	}
	equal(t, receipt[len(receipt)-1].Error, "51 more requests are not listed")

	id = w.gets(o.mia.queue())
	body := fmt.Sprintf(`{"instance_id":%q,"epoch":%d,"task_id":%q,"outcome":"failed","error":"cut \ud83d","receipt":[{"url":"\udc00!"}]}`,
		w.lease.InstanceID, w.lease.Epoch, id)
	_, err := w.conn.Request(api.WorkerSubject(w.credential.ID.String(), "result"), []byte(body), ambittest.Patience)
	is(t, err, nil)
	task := o.mia.task(id)
	equal(t, task.Error, "cut \ufffd")
	equal(t, task.Receipt[0].URL, "\ufffd!")
}

func TestAReceiptMayFollowItsResult(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.start()
	id := w.gets(o.mia.queue())
	is(t, w.report(id, api.TaskSucceeded), nil)
	is(t, w.reportSent(id, api.TaskSucceeded, receiptOf("12")), nil)
	is(t, w.reportSent(id, api.TaskSucceeded, receiptOf("13")), nil)
	equal(t, o.mia.task(id).Receipt[0].Fields[0].Value, "12")
}

func TestATaskFailsOnceItHasLostThreeWorkers(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.start()
	id, next := o.mia.queue(), o.mia.queue()
	for range api.MaxWorkerLosses {
		w.gets(id)
		w.goodbye()
		is(t, w.beat(), nil)
		w.gets(id)
		o.silence()
		w.lease.InstanceID = uuid.NewString()
		is(t, w.beat(), nil)
	}
	task := o.mia.task(id)
	if task.Status != api.TaskFailed || task.Cause != api.CauseWorkerLost || task.Error == "" {
		t.Fatalf("got %+v", task)
	}
	is(t, w.report(w.gets(next), api.TaskSucceeded), nil)
	w.gets(o.mia.do(api.ResumeTask, id).ID)
	o.silence()
	o.mia.await(id, api.TaskQueued)
}

func TestWritesAreNumberedInTheOrderInWhichTheyHappen(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.start()
	id := w.gets(o.mia.queue())
	for _, c := range []struct {
		step  int
		write *int
		want  error
	}{
		{2, new(1), api.Conflict}, {1, nil, nil}, {1, new(0), nil}, {2, new(1), nil}, {2, new(2), nil}, {2, new(2), nil}, {2, nil, nil},
		{1, nil, api.Conflict}, {2, new(1), api.Conflict}, {1, new(2), api.Conflict}, {1, new(3), nil},
	} {
		_, err := send(w, api.WorkerStep, api.StepRequest{Lease: w.lease, TaskID: id, Step: c.step, Write: c.write})
		is(t, err, c.want)
	}
	writes := func() (got string) {
		for _, write := range o.mia.task(id).Writes {
			got += fmt.Sprintf("%d@%d ", write.Write, write.Step)
		}
		return got
	}
	equal(t, writes(), "0@1 1@2 2@2 3@1 ")
	o.Exec(`update agentbus.tasks set history = regexp_replace(history::text, '"write":\d+,', '', 'g')::json where id = $1`, id)
	equal(t, writes(), "0@1 1@2 2@2 3@1 ")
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
