package tasks

import (
	"context"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// epochLeap is added to every epoch at a restore, so that none repeats one that was given out after the backup.
const epochLeap = 1_000_000

// AfterRestore marks each task that may have run since the
// backup, and ends every lease. tx is the schema owner's.
func AfterRestore(ctx context.Context, env *service.Env, tx *pg.Tx, report *restore.Report) error {
	queries := store.New(tx)
	if err := queries.AdvanceEpochs(ctx, epochLeap); err != nil {
		return err
	}
	tokens, err := queries.ListLiveTokens(ctx)
	if err != nil {
		return err
	}
	for _, token := range tokens {
		report.Review("worker", token.ID, token.Name, token.AccountID, token.Generation)
	}
	doubted, err := queries.DoubtRunnableTasks(ctx, string(api.CauseBackupRestored))
	if err != nil {
		return err
	}
	var events []audit.Entry
	for _, row := range doubted {
		t := &task{Task: store.Task{ID: row.ID, Route: row.Route, AssigneeID: row.AssigneeID, Attempt: row.Attempt, Status: row.Status}}
		if t.status() == api.TaskFailed {
			report.FailedTasksMarked++
		}
		if t.Status != row.Was {
			facts := audit.Data{"from": row.Was, "to": t.Status, "cause": api.CauseBackupRestored, "unresolved": false}
			events = append(events, t.event(audit.TaskMoved[t.status()], uuid.Nil, facts))
		}
	}
	report.TasksUnknown = len(events)
	return env.Audit.Record(ctx, tx, events...)
}

// Gauges counts the fresh workers and the unfinished tasks.
func Gauges(ctx context.Context, db *pg.DB) ([]telemetry.Gauge, error) {
	work, err := store.New(db.With(sweeping)).CountWork(ctx)
	gauges := []telemetry.Gauge{{Name: "ambit_fresh_workers", Help: "Workers that hold a lease.", Value: float64(work.FreshWorkers)}}
	for status, count := range map[api.TaskStatus]int64{
		api.TaskAwaitingConfirmation: work.AwaitingConfirmation, api.TaskQueued: work.Queued, api.TaskRunning: work.Running, api.TaskBlocked: work.Blocked,
	} {
		gauges = append(gauges, telemetry.Gauge{Name: "ambit_tasks", Help: "Tasks that wait or run.", State: string(status), Value: float64(count)})
	}
	return gauges, err
}
