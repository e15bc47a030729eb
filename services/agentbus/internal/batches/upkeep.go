package batches

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/quota"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/agentbus/internal/batches/internal/store"
)

// sweep moves on the batches that a crash left without a task, and cancels those that waited too long.
func (s *server) sweep(ctx context.Context) error {
	sweeping := store.New(s.DB.With(pg.For("sweep")))
	stalled, err := sweeping.StalledBatches(ctx)
	failures := []error{err}
	for _, b := range stalled {
		failures = append(failures, s.advance(ctx, b.OwnerID, b.ID))
	}
	expired, err := sweeping.ExpiredBatches(ctx, store.ExpiredBatchesParams{WaitSeconds: api.TaskWaitLimit.Seconds(), PauseSeconds: api.MaxBatchPause.Seconds()})
	failures = append(failures, err)
	for _, found := range expired {
		_, err := s.change(ctx, found.OwnerID, found.ID, func(tx *pg.Tx, b *store.Batch) error {
			if b.Version != found.Version {
				return nil
			}
			return s.move(ctx, tx, b, api.BatchCancelled, api.BatchExpired, uuid.Nil)
		})
		failures = append(failures, err)
	}
	// A batch that is not found was deleted meanwhile.
	return errors.Join(slices.DeleteFunc(failures, func(err error) bool { return errors.Is(err, api.NotFound) })...)
}

// measure adds the batches that have ended to the size of finished tasks, but not to their number.
func measure(ctx context.Context, db *pg.DB) (quota.Amount, error) {
	size, err := store.New(db.With(service.Retaining)).MeasureBatches(ctx)
	return quota.Amount{Bytes: size}, err
}

// prune erases one old batch, which may be thousands of rows.
func (s *server) prune(ctx context.Context, tx *pg.Tx, age time.Duration) (int, error) {
	old, err := store.New(tx).OneEndedBatch(ctx, age.Seconds())
	if len(old) == 0 || err != nil {
		return 0, err
	}
	tx.SetAccess(pg.As(old[0].OwnerID))
	locked, err := store.New(tx).LockEndedBatch(ctx, store.LockEndedBatchParams{ID: old[0].ID, OwnerID: old[0].OwnerID, AgeSeconds: age.Seconds()})
	if len(locked) == 0 || err != nil {
		return 0, err
	}
	return 1, s.erase(ctx, tx, &locked[0], uuid.Nil)
}

// AfterRestore cancels each batch of which more rows may have run since the backup. tx is the schema owner's.
func AfterRestore(ctx context.Context, env *service.Env, tx *pg.Tx, report *restore.Report) error {
	cancelled, err := store.New(tx).CancelRestoredBatches(ctx)
	if err != nil {
		return err
	}
	events := make([]audit.Entry, len(cancelled))
	for i, b := range cancelled {
		events[i] = event(&b, audit.BatchMoved[api.BatchCancelled], uuid.Nil, audit.Data{"reason": b.Reason})
	}
	report.BatchesCancelled = len(cancelled)
	return env.Audit.Record(ctx, tx, events...)
}
