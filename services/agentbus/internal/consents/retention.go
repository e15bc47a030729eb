package consents

import (
	"context"
	"time"

	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/quota"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/agentbus/internal/consents/internal/store"
)

// measure adds the consents that have ended to the size of finished tasks, but not to their number.
func measure(ctx context.Context, db *pg.DB) (quota.Amount, error) {
	size, err := store.New(db.With(service.Retaining)).MeasureConsents(ctx)
	return quota.Amount{Bytes: size}, err
}

// prune deletes consents that ended long ago. Their terms hold values, so they are kept as long as tasks are.
func prune(ctx context.Context, tx *pg.Tx, age time.Duration) (int, error) {
	old, err := store.New(tx).OldConsents(ctx, store.OldConsentsParams{AgeSeconds: age.Seconds(), RowLimit: sweepRows})
	if len(old) == 0 || err != nil {
		return 0, err
	}
	var which store.DeleteConsentsParams
	for _, row := range old {
		which.Ids = append(which.Ids, row.ID)
		which.Owners = append(which.Owners, row.OwnerID)
	}
	tx.SetAccess(pg.As(which.Owners...))
	deleted, err := store.New(tx).DeleteConsents(ctx, which)
	return int(deleted), err
}
