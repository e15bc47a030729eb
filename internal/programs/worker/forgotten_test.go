package worker_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/internal/programs/server"
	"github.com/ambitworks/ambit/internal/programs/worker"
	"github.com/ambitworks/ambit/services/agentbus"
)

func TestADatabaseThatWasPutBackRepeatsNoWrite(t *testing.T) {
	o := newOffice(t)
	dir := t.TempDir()
	remembering := func(options *worker.Options) { options.ProofsDir = dir }
	id := o.queue("order 12 for Acme")
	// A file that was damaged must stop nothing.
	if err := os.WriteFile(filepath.Join(dir, id.String()), []byte("\x01\x00\x00 cut short"), 0o600); err != nil {
		t.Fatal(err)
	}
	copied := ambittest.Value[string](o.Stack, `select to_jsonb(t)::text from agentbus.tasks t`)
	stop := o.startWorker(remembering)
	o.await(id, api.TaskSucceeded)
	stop()

	o.Exec(`update agentbus.tasks set (status, cause, attempt, last_write, ever_wrote, reported, history) =
		(select status, cause, attempt, last_write, ever_wrote, reported, history from jsonb_populate_record(null::agentbus.tasks, $1::jsonb))`, copied)
	o.startWorker(remembering)
	task := o.await(id, api.TaskOutcomeUnknown)
	o.wantOrders(1)
	paused := ambittest.Call(t, o.Admin.Client, api.GetSettings, api.Empty{}).Paused
	if !task.MayHaveRunSinceBackup() || !paused || len(o.Events(audit.RollbackNoticed)) != 1 {
		t.Errorf("the task has the timeline %+v, and paused is %v", task.Timeline, paused)
	}

	// Once the employee has looked and agreed again, the old proof stands in nobody's way.
	ambittest.Call(t, o.Admin.Client, api.UpdateSettings, api.SettingsChange{Paused: new(false)})
	ambittest.Call(t, o.mia.Client, api.ReconcileTask, api.TaskReconciliation{ID: id, Outcome: api.TaskFailed})
	ambittest.Call(t, o.mia.Client, api.ResumeTask, api.ByID{ID: id})
	o.await(id, api.TaskAwaitingConfirmation)
	ambittest.Call(t, o.mia.Client, api.ConfirmTask, api.ByID{ID: id})
	o.await(id, api.TaskSucceeded)
	o.wantOrders(2)
}

// A batch or a schedule in a database that was put back makes its tasks again, under ids that no worker has seen.
func TestAForgottenTaskStopsOthersUntilARestore(t *testing.T) {
	o := newOffice(t)
	dir := t.TempDir()
	remembering := func(options *worker.Options) { options.ProofsDir = dir }
	stop := o.startWorker(remembering)
	deleted := o.await(o.queue("order 1 for Acme"), api.TaskSucceeded).ID
	ambittest.Call(t, o.mia.Client, api.DeleteTask, api.ByID{ID: deleted})
	forgotten := o.await(o.queue("order 2 for Acme"), api.TaskSucceeded).ID
	o.Exec(`delete from agentbus.task_screenshots where task_id = $1`, forgotten)
	o.Exec(`delete from agentbus.tasks where id = $1`, forgotten)
	for range 2 {
		o.await(o.queue("order 2 for Acme"), api.TaskOutcomeUnknown)
		ambittest.Call(t, o.Admin.Client, api.UpdateSettings, api.SettingsChange{Paused: new(false)})
	}
	o.wantOrders(2)

	stop()
	err := server.EachStore(t.Context(), o.Config, func(name api.Service, env *service.Env) error {
		return env.DB.Tx(t.Context(), pg.Access{}, func(tx *pg.Tx) error {
			if err := tx.RunAsLogin(t.Context()); err != nil || name != api.AgentBus {
				return err
			}
			return agentbus.AfterRestore(t.Context(), env, tx, &restore.Report{})
		})
	})
	if err != nil {
		t.Fatal(err)
	}
	o.startWorker(remembering)
	o.await(o.queue("order 3 for Acme"), api.TaskSucceeded)
}
