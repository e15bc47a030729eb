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

// AfterRestore marks as outcome_unknown each task that may have run since the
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
	doubted, err := queries.DoubtUnfinishedTasks(ctx, string(api.CauseBackupRestored))
	if err != nil {
		return err
	}
	events := make([]audit.Entry, len(doubted))
	for i, row := range doubted {
		t := &task{Task: row.Task}
		events[i] = t.event(audit.TaskMoved[t.status()], uuid.Nil, audit.Data{"from": row.Was, "to": t.Status, "cause": t.Cause, "unresolved": false})
	}
	report.TasksUnknown = len(doubted)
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
