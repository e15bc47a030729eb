package tasks

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/profile"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// workerRow is a credential with its employee's lease. A worker's state is worked out
// from their times when it is read, so it is right even if no sweep has run.
type workerRow struct {
	store.ListCredentialsRow
	// staleAfter is how long silence or idleness may last.
	staleAfter time.Duration
}

func (row workerRow) lease() *lease { return &lease{row.WorkerLease, row.Now, row.ServiceNow} }

func (row workerRow) holdsLease() bool { return row.lease().belongsTo(row.ID) && row.lease().fresh() }

func (row workerRow) longAgo(moment time.Time) bool { return row.Now.Sub(moment) > row.staleAfter }

// refusal is why the worker's heartbeats are being refused, or "" if they are not.
func (row workerRow) refusal() api.Code {
	if row.Refusal == "" || row.longAgo(*row.SeenAt) {
		return ""
	}
	return api.Code(row.Refusal)
}

func (s *Service) readWorkers(ctx context.Context, caller *auth.Caller, page api.Page, only *uuid.UUID) ([]workerRow, error) {
	found, err := s.queries(pg.As(caller.Account.ID)).ListCredentials(ctx, store.ListCredentialsParams{
		AccountID: caller.Account.ID, Generation: caller.Account.Generation, OnlyID: only,
		Before: paging.Before(page.Cursor), RowLimit: paging.RowLimit(page.Limit),
	})
	rows := make([]workerRow, len(found))
	for i, row := range found {
		rows[i] = workerRow{row, s.Config.WorkerStaleAfter}
	}
	return rows, err
}

// checkerOf judges one of the caller's workers by its latest heartbeat, accepted or not. It also returns the apps that it watches.
func (s *Service) checkerOf(ctx context.Context, caller *auth.Caller, row workerRow) (profile.Checker, []api.WorkerApp, error) {
	checker := profile.Checker{
		Profile:  profile.Decode(row.ErpAccount, row.Profile),
		Employee: internalapi.AccountState{Principal: caller.Account, Paused: caller.Paused},
	}
	if row.holdsLease() {
		checker.Profile = profile.Decode(row.WorkerLease.ErpAccount, row.WorkerLease.Profile)
	}
	appSet, err := s.apps.AsOf(ctx, row.AppsVersion)
	if err != nil {
		return checker, nil, err
	}
	checker.AppAt = appSet.ByOrigin
	if !checker.KnowsApps() {
		return checker, nil, nil
	}
	work, err := s.readWorkload(ctx, appSet, checker.Employee)
	checker.Employee = work.employee
	return checker, work.watched.Apps, err
}

func (s *Service) listCredentials(ctx context.Context, caller *auth.Caller, page *api.Page) (*api.List[api.WorkerCredential], error) {
	rows, err := s.readWorkers(ctx, caller, *page, nil)
	if err != nil {
		return nil, err
	}
	return paging.NewList(*page, rows, func(row workerRow) (api.WorkerCredential, uuid.UUID, error) {
		shown, err := s.viewWorker(ctx, caller, row)
		return shown, row.ID, err
	})
}

func (s *Service) getCredential(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.WorkerCredential, error) {
	rows, err := s.readWorkers(ctx, caller, api.Page{}, &in.ID)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, api.NotFound
	}
	shown, err := s.viewWorker(ctx, caller, rows[0])
	return &shown, err
}

func (s *Service) viewWorker(ctx context.Context, caller *auth.Caller, row workerRow) (api.WorkerCredential, error) {
	shown := api.WorkerCredential{ID: row.ID, Name: row.Name, CreatedAt: row.CreatedAt.UTC(), LastSeenAt: row.SeenAt, State: api.WorkerOffline}
	if l := row.lease(); l.belongsTo(row.ID) {
		shown.TaskID = row.RunningID
		if row.SeenAt == nil || l.SeenAt.After(*row.SeenAt) {
			shown.LastSeenAt = &l.SeenAt
		}
	}
	if !row.holdsLease() && row.refusal() == "" {
		return shown, nil
	}
	checker, watched, err := s.checkerOf(ctx, caller, row)
	if err != nil {
		return shown, err
	}
	shown.Version = checker.Version
	shown.Apps = checker.SignIns(watched)
	switch {
	case !row.holdsLease() && row.refusal() == api.ERPMismatch:
		shown.State = api.WorkerMismatched
	case !row.holdsLease():
		shown.State = api.WorkerStandby
	case checker.Refusal != "" || checker.Mismatch(watched) != nil:
		shown.State = api.WorkerMismatched
	default:
		shown.State, err = s.holderState(ctx, row, checker)
	}
	return shown, err
}

// holderState says whether the worker that holds the lease is working, idle or stalled.
func (s *Service) holderState(ctx context.Context, row workerRow, checker profile.Checker) (api.WorkerState, error) {
	switch {
	case row.RunningID != nil && api.RouteKind(*row.RunningKind) == api.RoutePlaybook && row.longAgo(*row.RunningSince):
		return api.WorkerStalled, nil
	case row.RunningID != nil:
		return api.WorkerWorking, nil
	case checker.Employee.Paused || !row.longAgo(row.QueuedSince) || !row.longAgo(row.WorkerLease.FreeSince):
		return api.WorkerIdle, nil
	}
	// A worker is right to leave a held task in the queue.
	waiting, err := s.readQueue(ctx, checker.Employee.ID)
	if next := waiting.firstRunnable(checker); next != nil && row.longAgo(next.waitingSince) {
		return api.WorkerStalled, err
	}
	return api.WorkerIdle, err
}
