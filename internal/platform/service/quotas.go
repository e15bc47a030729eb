package service

import (
	"context"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/quota"
)

// QuotaReader adds what it knows of an owner to the report.
type QuotaReader func(ctx context.Context, owner uuid.UUID, report *api.Quotas) error

// ReportQuotas has the owners told of what read finds. Call it while the service starts.
func (e *Env) ReportQuotas(read QuotaReader) { e.quotas = append(e.quotas, read) }

// ReportMeter has the owners told how they stand with a quota.
func (e *Env) ReportMeter(meter *quota.Meter) {
	e.ReportQuotas(func(ctx context.Context, owner uuid.UUID, report *api.Quotas) error {
		usage, err := meter.Read(ctx, owner)
		report.Items = append(report.Items, usage)
		return err
	})
}

func (e *Env) readQuotas(ctx context.Context, caller *auth.Caller, _ *api.Empty) (*api.Quotas, error) {
	report := &api.Quotas{LowDisk: e.Disk.Low()}
	if !caller.Account.IsEmployee() {
		return report, nil
	}
	for _, read := range e.quotas {
		if err := read(ctx, caller.Account.ID, report); err != nil {
			return nil, err
		}
	}
	return report, nil
}
