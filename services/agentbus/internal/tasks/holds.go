package tasks

import (
	"cmp"
	"context"
	"slices"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
)

// A queued task is held while its employee's worker cannot run it: the browser is signed out
// of one of its apps, or the worker does not know one of its steps. Nothing of that is stored,
// so a sign-in or a change of an app takes effect at once.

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
	checker, watched, err := s.checkerOf(ctx, caller, rows[i])
	if err != nil {
		return err
	}
	// A worker that is signed in nowhere has no lease, which holds even a task that needs no sign-in.
	var everyTask *api.TaskHold
	if holds := checker.SignedInNowhere(watched); len(holds) > 0 {
		everyTask = &holds[0]
	}
	for _, t := range shown {
		if t.Status == api.TaskQueued {
			t.Hold = cmp.Or(checker.Hold(t.Origins, t.Steps), everyTask)
		}
	}
	return nil
}
