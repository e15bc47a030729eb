package batches

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/agentbus/internal/batches/internal/store"
)

// sweep moves on the batches that a crash left without a task, cancels those that waited too long, and erases old ones.
func (s *server) sweep(ctx context.Context) error {
	sweeping := store.New(s.DB.With(pg.For("sweep")))
	stalled, err := sweeping.StalledBatches(ctx)
	failures := []error{err}
	for _, b := range stalled {
		failures = append(failures, s.advance(ctx, b.OwnerID, b.ID))
	}
	old, err := sweeping.OldBatches(ctx, store.OldBatchesParams{WaitSeconds: api.TaskWaitLimit.Seconds(), RetentionSeconds: api.BatchRetention.Seconds()})
	failures = append(failures, err)
	for _, found := range old {
		_, err := s.change(ctx, found.OwnerID, found.ID, func(tx *pg.Tx, b *store.Batch) error {
			switch {
			case b.Version != found.Version:
				return nil
			case statusOf(b).Ended():
				return s.erase(ctx, tx, b, uuid.Nil)
			}
			return s.move(ctx, tx, b, api.BatchCancelled, api.BatchExpired, uuid.Nil)
		})
		failures = append(failures, err)
	}
	// A batch that is not found was deleted meanwhile.
	return errors.Join(slices.DeleteFunc(failures, func(err error) bool { return errors.Is(err, api.NotFound) })...)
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
