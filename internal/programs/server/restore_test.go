package server_test

import (
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auditproof"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/platform/seal"
	"github.com/ambitworks/ambit/internal/programs/server"
)

var quiet = slog.New(slog.DiscardHandler)

// failedStart returns why a server of its own does not start with these settings.
func failedStart(t *testing.T, settings config.Config) error {
	t.Helper()
	settings.DataDir = t.TempDir()
	settings.NATSURL = ""
	settings.NATSWebSocketURL = ""
	settings.HTTPAddr = "127.0.0.1:0"
	settings.NATSAddr = "127.0.0.1:0"
	running, err := server.Start(t.Context(), server.Options{Config: settings, Log: quiet, Notices: io.Discard})
	if err == nil {
		running.Stop()
		t.Fatal("it started")
	}
	return err
}

func TestARestoreRepeatsNoWriteAndRevivesNothingUnseen(t *testing.T) {
	t.Parallel()
	b := startBusy(t)
	left := b.Employee("left")
	ambittest.Call(t, left.Client, api.VendEndpoint, api.NewEndpoint{Slug: "old", ScopeQueues: []string{"in"}})
	ambittest.Call(t, b.Admin.Client, api.UpdateAccount, api.AccountChange{ID: left.ID, Active: new(false)})
	request := api.NewTask{TaskRequest: api.TaskRequest{Text: "count the nuts"}}
	ambittest.Call(t, b.ida.Client, api.CreateTask, request)
	failed := ambittest.Call(t, b.ida.Client, api.CreateTask, request).ID
	b.Exec(`update agentbus.tasks set status = 'failed' where id = $1`, failed)
	checkpoints := ambittest.Call(t, b.Admin.Client, api.GetAuditCheckpoints, api.Empty{}).Items
	file := filepath.Join(t.TempDir(), "backup")
	binDir := os.Getenv("AMBIT_POSTGRES_BIN")
	if err := restore.Dump(t.Context(), b.Config.DatabaseURL, file, binDir, false); err != nil {
		t.Fatal(err)
	}
	if _, err := server.Restore(t.Context(), b.Config, file, false, quiet); err == nil || !strings.Contains(err.Error(), "stop Ambit first") {
		t.Fatalf("restoring over a running deployment: %v", err)
	}

	copied := b.Config
	copied.DatabaseURL = ambittest.EmptyDatabase(t)
	backup, err := restore.Check(t.Context(), file, binDir)
	must(t, err)
	must(t, restore.Load(t.Context(), copied.DatabaseURL, backup, false, func() error { return nil }))
	if err := failedStart(t, copied); !errors.Is(err, restore.ErrCopy) {
		t.Fatalf("serving a bare dump: %v", err)
	}
	if _, err := server.Restore(t.Context(), copied, file, false, quiet); err == nil || !strings.Contains(err.Error(), "already holds") {
		t.Fatalf("restoring over data: %v", err)
	}
	report, err := server.Restore(t.Context(), copied, "", false, quiet)
	if err != nil {
		t.Fatal(err)
	}
	var listed []string
	for _, token := range report.Tokens {
		listed = append(listed, token.Owner+" "+token.Kind)
	}
	if want := []string{"ida channel", "ida endpoint", "ida personal", "ida worker"}; !slices.Equal(listed, want) || report.TasksUnknown != 3 || report.FailedTasksMarked != 1 || report.GrantsEnded != 1 {
		t.Errorf("report %+v, want 3 and 1 tasks, 1 grant and %v", report, want)
	}

	b.Restart(func(c *config.Config) { c.DatabaseURL = copied.DatabaseURL })
	ambittest.Refused(t, api.Unauthenticated, b.ida.Client, api.GetMe, api.Empty{})
	b.ida = b.SignIn("ida", ambittest.Password)
	b.Admin = b.SignIn("admin", ambittest.Password)
	b.opens(t)
	if !ambittest.Call(t, b.Admin.Client, api.GetSettings, api.Empty{}).Paused || len(b.Events(audit.BackupRestored)) != 1 {
		t.Error("the restore is not paused and on record")
	}
	for _, service := range internalapi.StoringServices {
		if proof, err := auditproof.Verify(t.Context(), b.Admin.Client, service, checkpoints); err != nil || proof.ProblemCount > 0 {
			t.Errorf("the restored audit log: %+v, %v", proof, err)
		}
	}
	ambittest.Call(t, b.Admin.Client, api.UpdateSettings, api.SettingsChange{Paused: new(false)})
	for _, task := range ambittest.Call(t, b.ida.Client, api.ListTasks, api.TaskQuery{}).Items {
		if !task.MayHaveRunSinceBackup() || (task.Status == api.TaskOutcomeUnknown) == (task.ID == failed) {
			t.Errorf("task %d is %s after %+v", task.Number, task.Status, task.Timeline)
		}
	}
	if task := ambittest.Call(t, b.ida.Client, api.ResumeTask, api.ByID{ID: failed}); task.Status != api.TaskAwaitingConfirmation || !task.MayHaveRunSinceBackup() {
		t.Errorf("resumed, the failed task is %s after %+v", task.Status, task.Timeline)
	}
	if _, err := verb(t, b, "step", api.WorkerStep, api.StepRequest{Lease: b.lease, TaskID: b.running, Step: 1}); !errors.Is(err, api.StaleWorker) {
		t.Errorf("a write under the old lease: %v", err)
	}
	if epoch := b.beat(t).Epoch; epoch < b.lease.Epoch+1000 {
		t.Errorf("epoch %d may have been given out after the backup", epoch)
	}
	if decision := ambittest.Call(t, b.agent, api.AuthorizeAction, click("3", "Next")); decision.Decision != api.ActionAsk {
		t.Errorf("under the old grant: %s", decision.Decision)
	}
	if card := ambittest.Call(t, b.ida.Client, api.GetApproval, api.ApprovalWait{ID: b.card}); card.Status != api.ApprovalCancelled {
		t.Errorf("the old card is %s", card.Status)
	}
	ambittest.Call(t, b.ida.Client, api.ReconcileTask, api.TaskReconciliation{ID: b.queued, Outcome: api.TaskFailed})
	if task := ambittest.Call(t, b.ida.Client, api.ResumeTask, api.ByID{ID: b.queued}); task.Status != api.TaskAwaitingConfirmation {
		t.Errorf("resumed, the task is %s", task.Status)
	}
}

func TestKeysRotateWhileReplicasRun(t *testing.T) {
	t.Parallel()
	older := seal.NewKey()
	newer := seal.NewKey()
	b := startBusy(t, func(c *config.Config) { c.EncryptionKeys = older + "," + newer })

	// A replica with the new key first rewraps, and seals under a data key that the others have not loaded.
	b.Config.EncryptionKeys = newer + "," + older
	rotated := b.AddReplica(internalapi.StoringServices...)
	for range 10 {
		ambittest.Call(t, b.ida.Client, api.CreateTask, api.NewTask{TaskRequest: api.TaskRequest{Text: "count the nuts"}})
	}
	rotated.Stop()
	if tasks := ambittest.Call(t, b.ida.Client, api.ListTasks, api.TaskQuery{}).Items; len(tasks) != 12 {
		t.Errorf("%d tasks open, want 12", len(tasks))
	}

	b.Restart(func(c *config.Config) { c.EncryptionKeys = newer })
	b.opens(t)
	stale := b.Config
	stale.EncryptionKeys = older
	if err := failedStart(t, stale); !errors.Is(err, seal.ErrWrongKey) {
		t.Errorf("with the retired key: %v", err)
	}
	stale.EncryptionKeys = ""
	if err := failedStart(t, stale); !strings.Contains(err.Error(), "AMBIT_ENCRYPTION_KEYS is required") {
		t.Errorf("with no key: %v", err)
	}
}
