package authz

import (
	"context"
	"slices"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/authz/internal/store"
)

func (s *authz) readRetention(ctx context.Context, _ *auth.Caller, _ *api.Empty) (*api.Batch[api.Retention], error) {
	settings, err := retentionIn(ctx, store.New(s.DB.With(pg.Access{})))
	return &api.Batch[api.Retention]{Items: settings}, err
}

// retentionIn returns every kind's setting, or its default.
func retentionIn(ctx context.Context, q *store.Queries) ([]api.Retention, error) {
	settings := api.DefaultRetention()
	rows, err := q.ListRetention(ctx)
	for _, row := range rows {
		if i := placeOf(api.DataKind(row.Kind), settings); i >= 0 {
			settings[i] = api.Retention{Kind: settings[i].Kind, Forever: row.Days == nil}
			if row.Days != nil {
				settings[i].Days = int(*row.Days)
			}
		}
	}
	return settings, err
}

func placeOf(kind api.DataKind, settings []api.Retention) int {
	return slices.IndexFunc(settings, func(setting api.Retention) bool { return setting.Kind == kind })
}

// daysOf is a setting as it is stored and audited, with nil for ever.
func daysOf(setting api.Retention) *int32 {
	if setting.Forever {
		return nil
	}
	return new(int32(setting.Days)) //nolint:gosec // The operation's schema bounds it.
}

func (s *authz) setRetention(ctx context.Context, caller *auth.Caller, in *api.RetentionChange) (*api.Retention, error) {
	if in.Forever == (in.Days != nil) {
		return nil, api.Invalid("days", "give either days or forever")
	}
	wanted := api.Retention{Kind: in.Kind, Forever: in.Forever}
	if in.Days != nil {
		wanted.Days = *in.Days
	}
	// With 0, a todo would be gone before an agent could claim it, and a replayed delivery would be taken again.
	if !in.Forever && wanted.Days == 0 && (in.Kind == api.KeptWaitingTodos || in.Kind == api.KeptDeliveryMarks) {
		return nil, api.Invalid("days", "must be at least 1 for %s", in.Kind)
	}
	return &wanted, s.DB.Tx(ctx, pg.Access{}, func(tx *pg.Tx) error {
		if _, err := store.New(tx).LockSettings(ctx); err != nil {
			return err
		}
		settings, err := retentionIn(ctx, store.New(tx))
		if err != nil {
			return err
		}
		tx.AfterCommit(func() { s.Signals.Notify(bus.RetentionTopic) })
		before := settings[placeOf(in.Kind, settings)]
		if before == wanted {
			return nil
		}
		if err := store.New(tx.Later()).SaveRetention(ctx, store.SaveRetentionParams{Kind: string(in.Kind), Days: daysOf(wanted)}); err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Entry{
			Type:    audit.RetentionUpdated,
			Actor:   caller.Account.ID,
			Subject: string(in.Kind),
			Data:    audit.Data{"days": audit.Change{Before: daysOf(before), After: daysOf(wanted)}},
		})
	})
}

// readStorage adds the settings to what authz stores, so that the gateway has them from the same round of calls.
func (s *authz) readStorage(ctx context.Context, caller *auth.Caller, in *api.Empty) (*api.Storage, error) {
	report, err := s.ReadStorage(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	settings, err := retentionIn(ctx, store.New(s.DB.With(pg.Access{})))
	for _, setting := range settings {
		report.Kinds = append(report.Kinds, api.StoredData{Retention: setting})
	}
	return report, err
}
