package tasks

import (
	"context"
	"crypto/subtle"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/token"
	"github.com/ambitworks/ambit/services/agentbus/internal/apps"
	"github.com/ambitworks/ambit/services/agentbus/internal/profile"
)

var asWorker = pg.For("worker")

// worker is a live credential of an active employee, as read after the request arrived.
type worker struct {
	id        uuid.UUID
	tokenHash []byte
	// employee.Granted is about the route of nextTask.
	employee internalapi.AccountState
	apps     *apps.Set
	// nextTask is the task that was running, or else first in the queue, or else uuid.Nil.
	nextTask uuid.UUID
	// unlockedLease was read without a lock. Lock it and read it again before storing anything.
	unlockedLease lease
}

// identify reads a worker's credential and its employee for every call, so that a revocation takes effect at once.
func (s *Service) identify(ctx context.Context, credential uuid.UUID) (*worker, error) {
	return s.lookups.Do(ctx, credential)
}

func (s *Service) findWorkers(ctx context.Context, calls []*coalesce.Call[uuid.UUID, *worker]) error {
	rows, err := s.queries(asWorker).FindWorkers(ctx, coalesce.Inputs(calls, func(id uuid.UUID) uuid.UUID { return id }))
	if err != nil {
		return err
	}
	var appSet *apps.Set
	queries := make([]internalapi.AccountQuery, len(rows))
	for i, row := range rows {
		if appSet == nil {
			if appSet, err = s.apps.AsOf(ctx, row.AppsVersion); err != nil {
				return err
			}
		}
		queries[i] = internalapi.AccountQuery{AccountID: row.WorkerLease.AccountID, Route: row.NextRoute, WithAppAccounts: !appSet.Empty()}
	}
	employees, err := s.Directory.AskAll(ctx, queries)
	if err != nil {
		return err
	}
	live := make(map[uuid.UUID]*worker, len(rows))
	for i, row := range rows {
		if employees[i].Honors(row.Generation) {
			live[row.ID] = &worker{
				id: row.ID, tokenHash: row.TokenHash, employee: employees[i], apps: appSet, nextTask: row.NextID,
				unlockedLease: lease{WorkerLease: row.WorkerLease, serviceNow: row.ServiceNow},
			}
		}
	}
	for _, call := range calls {
		if call.Out = live[call.In]; call.Out == nil {
			call.Err = api.Unauthenticated
		}
	}
	return nil
}

// checker judges the worker by the heartbeat that a lease holds.
func (w *worker) checker(l *lease) profile.Checker {
	return profile.Checker{Profile: profile.Decode(l.ErpAccount, l.Profile), Employee: w.employee, AppAt: w.apps.ByOrigin}
}

// AuthenticateWorker returns the id of the live credential that a worker token belongs to.
func (s *Service) AuthenticateWorker(ctx context.Context, secret string) (uuid.UUID, error) {
	id, wellFormed := api.WorkerID(secret)
	if !wellFormed {
		return uuid.Nil, api.Unauthenticated
	}
	w, err := s.identify(ctx, id)
	if err != nil {
		return uuid.Nil, err
	}
	if subtle.ConstantTimeCompare(w.tokenHash, token.Hash(secret)) != 1 {
		return uuid.Nil, api.Unauthenticated
	}
	return id, nil
}
