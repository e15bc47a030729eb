package tasks

import (
	"context"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/services/agentbus/internal/profile"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// renewalRate is the most batches a second in which leases are renewed.
// Nobody waits on a heartbeat, and each batch is a commit.
const renewalRate = 50

// renewLeases answers the heartbeats that change nothing but the time, with a fixed
// number of queries for the whole batch. It leaves the others nil, for decideBeat.
func (s *Service) renewLeases(ctx context.Context, calls []*coalesce.Call[beat, *api.HeartbeatReply]) error {
	rows, err := s.queries(asWorker).RenewLeases(ctx, store.RenewLeasesParams{
		Credentials:  coalesce.Inputs(calls, func(b beat) uuid.UUID { return b.credential }),
		Instances:    coalesce.Inputs(calls, func(b beat) []byte { return b.instance }),
		ErpAccounts:  coalesce.Inputs(calls, func(b beat) []byte { return b.profile.ERPAccount }),
		Profiles:     coalesce.Inputs(calls, func(b beat) []byte { return b.encoded }),
		LeaseSeconds: s.Config.WorkerStaleAfter.Seconds(),
	})
	if len(rows) == 0 || err != nil {
		return err
	}
	appSet, err := s.apps.AsOf(ctx, rows[0].AppsVersion)
	if err != nil {
		return err
	}
	places := make(map[uuid.UUID]int, len(rows))
	queries := make([]internalapi.AccountQuery, len(rows))
	var queueMatters []uuid.UUID
	for i, row := range rows {
		places[*row.WorkerLease.CredentialID] = i
		withApps := !appSet.Empty() && len(row.WorkerLease.Profile) > 0
		queries[i] = internalapi.AccountQuery{AccountID: row.WorkerLease.AccountID, WithAppAccounts: withApps, WithRoutes: withApps}
		// A busy worker's tasks decide only which apps it watches.
		if busy := row.RunningID != uuid.Nil; busy && withApps || !busy && row.HasQueue {
			queueMatters = append(queueMatters, row.WorkerLease.AccountID)
		}
	}
	employees, err := s.readAccountStates(ctx, queries)
	if err != nil {
		return err
	}
	queues, err := s.readQueues(ctx, queueMatters...)
	if err != nil {
		return err
	}
	watchList, err := s.apps.WatchLists(ctx, appSet)
	if err != nil {
		return err
	}
	for _, call := range calls {
		b := call.In
		i, renewed := places[b.credential]
		// Two heartbeats of one credential may share a batch, and only one of them be the holder's.
		if !renewed || !b.isFromHolderOf(rows[i].WorkerLease) || !b.repeats(rows[i].WorkerLease) {
			continue
		}
		row := &rows[i]
		waiting := queues[row.WorkerLease.AccountID]
		watched := watchList(employees[i], waiting.origins())
		checker := profile.Checker{Profile: b.profile, Employee: employees[i], AppAt: appSet.ByOrigin}
		if !checker.Employee.Honors(row.Generation) || checker.Mismatch(watched.Apps) != nil {
			continue
		}
		call.Out = s.heartbeatReply(b, row.WorkerLease.Epoch, row.RunningID, watched)
		if row.RunningID == uuid.Nil && !checker.Employee.Paused {
			// A held task must not count, or the worker would claim again at every heartbeat.
			call.Out.TaskWaits = waiting.firstRunnable(checker) != nil
			call.Out.WaitingOrigins = waiting.awaitedSignIns(checker)
		}
	}
	return nil
}
