package files

import (
	"context"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/quota"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/agentbus/internal/files/internal/store"
)

// Measure counts everyone's files.
func Measure(ctx context.Context, db *pg.DB) (quota.Amount, error) {
	amount, err := store.New(db.With(service.Retaining)).MeasureFiles(ctx)
	return quota.Amount(amount), err
}

func (u *uploads) reportQuota(ctx context.Context, owner uuid.UUID, report *api.Quotas) error {
	usage, err := store.New(u.DB.With(pg.As(owner))).Usage(ctx, store.UsageParams{OwnerID: owner, MinCharge: api.MinFileCharge})
	report.Items = append(report.Items, api.Quota{Name: api.QuotaFiles, Items: usage.Files, Bytes: usage.Bytes, MaxBytes: api.MaxFileBytesPerOwner})
	return err
}
