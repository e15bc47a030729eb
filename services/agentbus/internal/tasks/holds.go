package tasks

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/profile"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// A queued task is held while its employee's worker cannot run it: the browser is signed out
// of one of its apps, or the worker does not know one of its steps. Nothing of that is stored,
// so a sign-in or a change of an app binds at once.

// holdOn returns what keeps a worker from running the task with this plan, or nil.
func (s *Service) holdOn(checker profile.Checker, id uuid.UUID, sealedPlan []byte) (*api.TaskHold, error) {
	confirmed, err := s.openPlan(id, sealedPlan)
	if err != nil {
		return nil, err
	}
	return checker.Hold(confirmed.Origins, confirmed.Steps), nil
}

// firstRunnable returns the earliest queued task that is not held, or nil.
func (s *Service) firstRunnable(ctx context.Context, checker profile.Checker) (*store.FirstQueuedRow, error) {
	employee := checker.Employee.ID
	queries := s.queries(pg.As(employee))
	first, err := queries.FirstQueued(ctx, employee)
	if err != nil {
		return nil, unlessMissing(err)
	}
	// Most often nothing is held, and the rest of a long queue need not be read.
	if hold, err := s.holdOn(checker, first.ID, first.SealedPlan); hold == nil {
		return &first, err
	}
	candidates, err := queries.FirstQueuedOfEachRevision(ctx, employee)
	if err != nil {
		return nil, err
	}
	for _, candidate := range candidates {
		if hold, err := s.holdOn(checker, candidate.ID, candidate.SealedPlan); hold == nil {
			return new(store.FirstQueuedRow(candidate)), err
		}
	}
	return nil, nil
}

// queueSummary is what a heartbeat tells an idle worker of its queue.
type queueSummary struct {
	// runnable is true if a claim would get a task. A held one must not
	// count, or the worker would claim again at every heartbeat.
	runnable bool
	// awaitedSignIns are the origins at which a task waits only for a sign-in.
	awaitedSignIns []string
}

// summarizeQueue is called only for a worker that is idle although tasks are queued.
func (s *Service) summarizeQueue(ctx context.Context, checker profile.Checker) (queueSummary, error) {
	var summary queueSummary
	employee := checker.Employee.ID
	candidates, err := s.queries(pg.As(employee)).FirstQueuedOfEachRevision(ctx, employee)
	if err != nil {
		return summary, err
	}
	for _, candidate := range candidates {
		confirmed, err := s.openPlan(candidate.ID, candidate.SealedPlan)
		if err != nil {
			return summary, err
		}
		if checker.Hold(confirmed.Origins, confirmed.Steps) == nil {
			summary.runnable = true
		} else if checker.KnowsApps() {
			summary.awaitedSignIns = append(summary.awaitedSignIns, checker.AwaitedSignIns(confirmed.Origins, confirmed.Steps)...)
		}
	}
	slices.Sort(summary.awaitedSignIns)
	summary.awaitedSignIns = slices.Compact(summary.awaitedSignIns)
	return summary, nil
}

// explainHolds tells an employee which of these tasks are held, and why.
// A channel is not told, since a hold names the employee's accounts.
func (s *Service) explainHolds(ctx context.Context, caller *auth.Caller, shown ...*api.Task) error {
	if caller.Kind == api.ChannelToken || !slices.ContainsFunc(shown, func(t *api.Task) bool { return t.Status == api.TaskQueued }) {
		return nil
	}
	rows, err := s.readWorkers(ctx, caller, api.Page{Limit: api.MaxWorkerCredentials}, nil)
	if err != nil {
		return err
	}
	// With no holder, a worker that is refused for its identity is the one that the tasks wait for.
	i := slices.IndexFunc(rows, workerRow.holdsLease)
	if i < 0 {
		i = slices.IndexFunc(rows, func(row workerRow) bool { return row.refusal() == api.ERPMismatch })
	}
	if i < 0 {
		return nil
	}
	checker, _, err := s.checkerOf(ctx, caller, rows[i])
	if err != nil {
		return err
	}
	for _, t := range shown {
		if t.Status == api.TaskQueued {
			t.Hold = checker.Hold(t.Origins, t.Steps)
		}
	}
	return nil
}
