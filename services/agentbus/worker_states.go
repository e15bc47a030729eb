package agentbus

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/store"
)

func (s *agentBus) listCredentials(ctx context.Context, caller *auth.Caller, page *api.Page) (*api.List[api.WorkerCredential], error) {
	return s.readCredentials(ctx, caller, *page, nil)
}

func (s *agentBus) getCredential(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.WorkerCredential, error) {
	list, err := s.readCredentials(ctx, caller, api.Page{}, &in.ID)
	if err != nil {
		return nil, err
	}
	if len(list.Items) == 0 {
		return nil, api.NotFound
	}
	return &list.Items[0], nil
}

func (s *agentBus) readCredentials(ctx context.Context, caller *auth.Caller, page api.Page, only *uuid.UUID) (*api.List[api.WorkerCredential], error) {
	rows, err := s.with(pg.As(caller.Account.ID)).ListCredentials(ctx, store.ListCredentialsParams{
		AccountID: caller.Account.ID, Generation: caller.Account.Generation, OnlyID: only, Before: paging.Before(page.Cursor), RowLimit: paging.RowLimit(page.Limit),
	})
	if err != nil {
		return nil, err
	}
	employee := internalapi.Standing{Principal: caller.Account, Paused: caller.Paused}
	return paging.NewList(page, rows, func(row store.ListCredentialsRow) (api.WorkerCredential, uuid.UUID, error) {
		shown := api.WorkerCredential{
			ID: row.ID, Name: row.Name, CreatedAt: row.CreatedAt.UTC(), LastSeenAt: row.SeenAt,
			State: workerState(row, employee, s.Config.WorkerStaleAfter),
		}
		if l := (lease{WorkerLease: row.WorkerLease}); l.belongsTo(row.ID) {
			shown.TaskID = row.RunningID
			if row.SeenAt == nil || l.SeenAt.After(*row.SeenAt) {
				shown.LastSeenAt = &l.SeenAt
			}
		}
		return shown, row.ID, nil
	})
}

// workerState needs no sweep to be right. patience is how long silence or idleness may last.
func workerState(row store.ListCredentialsRow, employee internalapi.Standing, patience time.Duration) api.WorkerState {
	l := lease{row.WorkerLease, row.Now, row.ServiceNow}
	long := func(since time.Time) bool { return l.now.Sub(since) > patience }
	holds := l.belongsTo(row.ID) && l.fresh()
	refused := row.Refusal != "" && !long(*row.SeenAt)
	switch {
	case holds && !l.signedInAs(employee), !holds && refused && api.Code(row.Refusal) == api.ERPMismatch:
		return api.WorkerMismatched
	case !holds && refused:
		return api.WorkerStandby
	case !holds:
		return api.WorkerOffline
	case row.RunningID == nil && !employee.Paused && long(row.QueuedSince) && long(l.FreeSince),
		row.RunningID != nil && api.RouteKind(*row.RunningKind) == api.RoutePlaybook && long(*row.RunningSince):
		return api.WorkerStalled
	case row.RunningID != nil:
		return api.WorkerWorking
	}
	return api.WorkerIdle
}
