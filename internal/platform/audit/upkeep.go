package audit

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/internal/platform/audit/internal/store"
	"github.com/ambitworks/ambit/internal/platform/auditproof"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
)

const pruneRows = 10_000

// Prune deletes the events before a time that have been relayed and logged, and records each
// batch that it deletes. Only the schema's owner may, so the log must have been opened with that login.
func (l *Log) Prune(ctx context.Context, before time.Time) (total int64, err error) {
	if err := l.awaitLogged(ctx, before); err != nil {
		return 0, err
	}
	for {
		var deleted int64
		err := l.db.Tx(ctx, pg.Access{}, func(tx *pg.Tx) error {
			if err := tx.RunAsLogin(ctx); err != nil {
				return err
			}
			batch, err := store.New(tx).PruneEvents(ctx, store.PruneEventsParams{Before: paging.FirstIDAt(before), RowLimit: pruneRows})
			if err != nil || batch.Events == 0 {
				return err
			}
			deleted = batch.Events
			pruning := auditproof.Pruning{Before: before.UTC(), Events: batch.Events, Through: batch.Through, LogSize: batch.LogSize}
			return l.Record(ctx, tx, Entry{Type: AuditPruned[l.service], Subject: string(l.service), Data: pruning})
		})
		if err != nil {
			return total, err
		}
		total += deleted
		if deleted < pruneRows {
			return total, nil
		}
	}
}

// awaitLogged gives a running service a moment to take the events before a time into its transparency log.
func (l *Log) awaitLogged(ctx context.Context, before time.Time) error {
	for end := time.Now().Add(2 * logInterval); time.Now().Before(end); time.Sleep(logInterval / 20) {
		if waiting, err := store.New(l.db.With(readAccess)).CountUnlogged(ctx, paging.FirstIDAt(before)); err != nil || waiting == 0 {
			return err
		}
	}
	return nil
}

// Gauges measures how far the stream and the transparency log are behind the events.
func (l *Log) Gauges(ctx context.Context) ([]telemetry.Gauge, error) {
	queries := store.New(l.db.With(readAccess))
	backlog, err := queries.ReadBacklog(ctx)
	if err != nil {
		return nil, err
	}
	unlogged, err := queries.CountUnlogged(ctx, uuid.Max)
	return []telemetry.Gauge{
		{Name: "ambit_audit_unrelayed_events", Help: "Audit events that JetStream has not acknowledged.", Value: float64(backlog.Events)},
		{Name: "ambit_audit_relay_lag_seconds", Help: "Age of the oldest of those events.", Value: backlog.Seconds},
		{Name: "ambit_audit_unlogged_events", Help: "Audit events that the transparency log has not taken in.", Value: float64(unlogged)},
	}, err
}
