package consents

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/services/agentbus/internal/consents/internal/bounds"
	"github.com/ambitworks/ambit/services/agentbus/internal/consents/internal/store"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
)

// Covering implements tasks.Consents.
func (s *server) Covering(ctx context.Context, owner, channel uuid.UUID, r *routes.Saved, values route.Values) (covering []uuid.UUID, _ error) {
	rows, err := s.queries(pg.As(owner)).ConsentsOfChannel(ctx, store.ConsentsOfChannelParams{OwnerID: owner, Route: r.Key, ChannelID: channel})
	if err != nil {
		return nil, err
	}
	settled, _, err := s.settle(ctx, rows...)
	for _, c := range settled {
		// The request's steps were filled in before the present was read, perhaps from an earlier revision.
		if !c.active() || c.basis.RouteRevision != r.Revision() {
			continue
		}
		if limits, err := bounds.Compile(c.Bounds, r.Parameters()); err == nil && limits.Outside(values) == "" {
			covering = append(covering, c.ID)
		}
	}
	return covering, err
}

// Spend implements tasks.Consents.
func (s *server) Spend(ctx context.Context, tx *pg.Tx, owner uuid.UUID, consents []uuid.UUID, task uuid.UUID) (*uuid.UUID, error) {
	for _, id := range consents {
		if spent, err := s.spend(ctx, tx, owner, id, audit.Data{"task_id": task}); spent || err != nil {
			return &id, err
		}
	}
	return nil, nil
}

// spend takes one task from a consent, if it is active and has one left. The task must be made in the same transaction.
func (s *server) spend(ctx context.Context, tx *pg.Tx, owner, id uuid.UUID, facts audit.Data) (bool, error) {
	row, err := store.New(tx).SpendConsent(ctx, store.SpendConsentParams{ID: id, OwnerID: owner})
	if errors.Is(err, api.NotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	facts["used"] = row.UsedTasks
	facts["max_tasks"] = row.MaxTasks
	return true, s.record(ctx, tx, row, audit.ConsentUsed, owner, facts)
}
