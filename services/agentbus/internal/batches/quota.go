package batches

import (
	"context"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/batches/internal/store"
)

func (s *server) reportQuota(ctx context.Context, owner uuid.UUID, report *api.Quotas) error {
	held, err := store.New(s.DB.With(pg.As(owner))).CountBatches(ctx, owner)
	report.Items = append(report.Items, api.Quota{
		Name:     api.QuotaBatches,
		Items:    held.Open,
		MaxItems: api.MaxOpenBatches,
		Bytes:    held.StoredBytes,
		MaxBytes: api.MaxStoredBatchBytes,
	})
	return err
}
