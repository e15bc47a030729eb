package agentbus_test

import (
	"bytes"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/pg"
)

func TestTasksAreTheirEmployeesAlone(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	id := o.mia.ask()
	noah := o.hire("noah")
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
	w := o.mia.start()
	sent := message("key of bolts", "restock 12 of bolts")
	sent.Sender = "buyer of bolts"
	id := o.mia.do(api.ConfirmTask, ambittest.Call(t, bot, api.SendMessage, sent).ID).ID
	is(t, w.write(w.gets(id)), nil)
	w.failWithScreenshot(id)
	is(t, w.reportSent(id, api.TaskFailed, receiptOf("a box of bolts")), nil)
	equal(t, len(o.mia.task(id).Receipt), 1)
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
