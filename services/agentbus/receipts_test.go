package agentbus_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/platform/seal"
	"github.com/ambitworks/ambit/internal/programs/server"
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

func TestReceiptsAndAppsSurviveANewKeyAndARestore(t *testing.T) {
	t.Parallel()
	oldKey := seal.NewKey()
	newKey := seal.NewKey()
	o := newOffice(t, func(c *config.Config) { c.EncryptionKeys = oldKey })
	o.saveApp(appAt("wiki"))
	ambittest.Call(t, o.Admin.Client, api.SetAppAccount, o.mia.named("wiki", "m.k"))
	w := o.mia.start()
	id := w.gets(o.mia.queue())
	is(t, w.write(id), nil)
	is(t, w.reportSent(id, api.TaskSucceeded, receiptOf("12")), nil)
	o.Restart(func(c *config.Config) { c.EncryptionKeys = newKey + "," + oldKey })

	backup := filepath.Join(t.TempDir(), "backup")
	is(t, restore.Dump(t.Context(), o.Config.DatabaseURL, backup, os.Getenv("AMBIT_POSTGRES_BIN"), false), nil)
	restored := o.Config
	restored.DatabaseURL = ambittest.EmptyDatabase(t)
	restored.EncryptionKeys = newKey
	_, err := server.Restore(t.Context(), restored, backup, false, slog.New(slog.DiscardHandler))
	is(t, err, nil)
	o.Restart(func(c *config.Config) {
		c.DatabaseURL = restored.DatabaseURL
		c.EncryptionKeys = newKey
	})

	o.mia.Person = o.SignIn("mia", ambittest.Password)
	o.Admin = o.SignIn("admin", ambittest.Password)
	equal(t, o.mia.task(id).Receipt[0].Fields[0].Value, "12")
	equal(t, string(ambittest.Call(t, o.mia.Client, api.GetTaskScreenshot, api.ByID{ID: id}).Body), "picture")
	equal(t, ambittest.Call(t, o.Admin.Client, api.GetApp, api.ByAppKey{Key: "wiki"}).Title, "The wiki")
	equal(t, o.mia.accountIn("wiki").Account, "m.k")
}
