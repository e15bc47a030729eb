package tasks

import (
	"context"
	"slices"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/services/agentbus/internal/apps"
)

// workload is what a worker that knows apps is judged against.
type workload struct {
	// employee has their routes, and their accounts in the apps.
	employee internalapi.AccountState
	queue    queue
	// watched are the apps of the employee's routes and of the tasks in the queue.
	watched api.WorkerAppList
}

func (s *Service) listWatchedApps(ctx context.Context, caller *auth.Caller, _ *api.Empty) (*api.WorkerAppList, error) {
	w, err := s.identify(ctx, caller.CredentialID)
	if err != nil {
		return nil, err
	}
	work, err := s.readWorkload(ctx, w.apps, w.employee)
	return &work.watched, err
}

func (s *Service) readWorkload(ctx context.Context, appSet *apps.Set, employee internalapi.AccountState) (work workload, err error) {
	work.employee = employee
	if !appSet.Empty() {
		work.employee, err = s.Directory.Ask(ctx, internalapi.AccountQuery{AccountID: employee.ID, WithAppAccounts: true, WithRoutes: true})
		if err != nil {
			return work, err
		}
	}
	if work.queue, err = s.readQueue(ctx, employee.ID); err != nil {
		return work, err
	}
	watchList, err := s.apps.WatchLists(ctx, appSet)
	if err != nil {
		return work, err
	}
	work.watched = watchList(work.employee, work.queue.origins())
	return work, nil
}

// readAccountStates is Directory.AskAll, in calls small enough for every employee to hold every route.
func (s *Service) readAccountStates(ctx context.Context, queries []internalapi.AccountQuery) ([]internalapi.AccountState, error) {
	const perCall = 64
	if !slices.ContainsFunc(queries, func(query internalapi.AccountQuery) bool { return query.WithRoutes }) {
		return s.Directory.AskAll(ctx, queries)
	}
	var all []internalapi.AccountState
	for some := range slices.Chunk(queries, perCall) {
		states, err := s.Directory.AskAll(ctx, some)
		if err != nil {
			return nil, err
		}
		all = append(all, states...)
	}
	return all, nil
}
