package audit

import (
	"context"
	"time"

	"github.com/ambitworks/ambit/internal/platform/audit/internal/store"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
)

const pruneRows = 10_000

// Prune deletes the events before a time that have been relayed, and records each
// batch that it deletes. Only the schema's owner may, so the log must have been opened with that login.
func (l *Log) Prune(ctx context.Context, before time.Time) (total int64, err error) {
	for {
		var deleted int64
		err := l.db.Tx(ctx, pg.Access{}, func(tx *pg.Tx) (err error) {
			if err := tx.RunAsLogin(ctx); err != nil {
				return err
			}
			deleted, err = store.New(tx).PruneEvents(ctx, store.PruneEventsParams{Before: firstIDAt(before), RowLimit: pruneRows})
			if err != nil || deleted == 0 {
				return err
			}
			return l.Record(ctx, tx, Entry{Type: AuditPruned[l.service], Subject: string(l.service), Data: Data{"before": before.UTC(), "events": deleted}})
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

// Gauges measures how far the stream is behind the log.
func (l *Log) Gauges(ctx context.Context) ([]telemetry.Gauge, error) {
	backlog, err := store.New(l.db.With(readAccess)).ReadBacklog(ctx)
	return []telemetry.Gauge{
		{Name: "ambit_audit_unrelayed_events", Help: "Audit events that JetStream has not acknowledged.", Value: float64(backlog.Events)},
		{Name: "ambit_audit_relay_lag_seconds", Help: "Age of the oldest of those events.", Value: backlog.Seconds},
	}, err
}
