package tasks

import (
	"context"
	"math"
	"slices"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/platform/weburl"
	"github.com/ambitworks/ambit/services/agentbus/internal/profile"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// sites is a running task's plan, on whose origins the worker is signed in wherever it must be.
type sites struct {
	plan
	checker profile.Checker
}

// checkSites refuses a task on any of whose origins the browser is not signed in as the employee.
func (s *Service) checkSites(checker profile.Checker, row store.Task) (sites, error) {
	confirmed, err := s.openPlan(row.ID, row.SealedPlan)
	if err != nil {
		return sites{}, err
	}
	if hold := checker.Identity(confirmed.Origins...); hold != nil {
		return sites{}, mismatch(hold)
	}
	return sites{confirmed, checker}, nil
}

// checkWriteAt refuses a write on a site whose identity nobody has checked. An empty origin stands for any of the task's.
func (at sites) checkWriteAt(given string) error {
	if given == "" {
		return at.checker.CheckWrite(at.Origins...)
	}
	origin, ok := weburl.BareOrigin(given)
	if !ok || !slices.Contains(at.Origins, origin) {
		return api.Invalid("origin", "must be one of the task's origins")
	}
	return at.checker.CheckWrite(origin)
}

// whileAllowed guards everything that a worker does in a task. It runs act, with the lease
// and the task locked, only if all of this holds now:
//   - the credential stands, and the lease is this worker's and fresh;
//   - the task runs under this epoch, and within its deadline;
//   - the route is granted, and work is not paused;
//   - the browser is signed in as the employee on each of the task's origins.
//
// A lost grant, a pause or a passed deadline also moves the task.
func (s *Service) whileAllowed(ctx context.Context, credential uuid.UUID, named api.Lease, id uuid.UUID, act func(*pg.Tx, *task, sites) error) error {
	w, err := s.identify(ctx, credential)
	if err != nil {
		return err
	}
	return s.transact(ctx, w.employee.ID, func(tx *pg.Tx) error {
		l, err := lockLease(ctx, tx, w.employee.ID)
		if err != nil {
			return err
		}
		checker, err := checkLease(l, w, named)
		if err != nil {
			return err
		}
		t, err := s.lockTask(ctx, tx, l.AccountID, id)
		if err != nil {
			return err
		}
		if err := s.checkRunning(ctx, tx, l, w, t); err != nil {
			return err
		}
		at, err := s.checkSites(checker, t.Task)
		if err != nil {
			return err
		}
		return act(tx, t, at)
	})
}

// checkRunning refuses a task that this worker is not running, and stops one that may run no longer.
func (s *Service) checkRunning(ctx context.Context, tx *pg.Tx, l *lease, w *worker, t *task) error {
	// The grant was read for the route of w.nextTask, so no other task may pass.
	running := t.status() == api.TaskRunning && t.Epoch == l.Epoch && t.ID == w.nextTask
	var refusal, err error
	switch {
	case !running && w.employee.Paused:
		return api.WorkPaused
	case !running && t.status() == api.TaskBlocked:
		return routes.NotGranted(t.Route) // A sweep has already blocked it.
	case !running:
		return notRunning(t)
	case !w.employee.Granted:
		refusal = routes.NotGranted(t.Route)
		err = s.move(ctx, tx, t, api.CauseGrantGone, uuid.Nil, t.denial("step"))
	case w.employee.Paused:
		refusal = api.WorkPaused
		err = s.move(ctx, tx, t, api.CausePaused, uuid.Nil)
	case l.serviceNow.After(t.Deadline):
		refusal = api.TaskNotRunning.Errorf("task %d has passed its deadline", t.Number)
		err = s.timeOut(ctx, tx, t)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return refusalAfterCommit{refusal}
}

func notRunning(t *task) error {
	return api.TaskNotRunning.Errorf("task %d is %s, and no longer this worker's", t.Number, t.Status).With("status", t.Status)
}

// step records a write that the worker is about to make. Any announced step counts as one, whatever the route says.
func (s *Service) step(ctx context.Context, caller *auth.Caller, in *api.StepRequest) (*api.StepReply, error) {
	reply := &api.StepReply{}
	return reply, s.whileAllowed(ctx, caller.CredentialID, in.Lease, in.TaskID, func(tx *pg.Tx, t *task, at sites) error {
		if api.RouteKind(t.Kind) == api.RoutePlaybook && in.Step >= route.Count(at.Steps) {
			return api.Invalid("step", "must be below %d", route.Count(at.Steps))
		}
		if err := at.checkWriteAt(in.Origin); err != nil {
			return err
		}
		forgotten, err := s.hasForgotten(ctx, tx, t, in.EarlierProofs)
		if err != nil {
			return err
		}
		if forgotten {
			return s.stopForReview(ctx, tx, t)
		}
		t.noteMade(in.Made)
		if err := s.announceWrite(ctx, tx, t, api.StepPlace{Step: in.Step, Item: in.Item}, in.Write); err != nil {
			return err
		}
		if in.Write != nil {
			reply.Proof, err = s.proveWrite(t)
		}
		return err
	})
}

// announceWrite stores that a write may happen from now on. It commits before the worker is
// answered, so a run that stops later is never retried: that is why no write is repeated.
//
// A run's writes are numbered from 0. The latest may be announced again, as after a lost answer,
// but no earlier one. A worker that gives no number is taken to go through its steps in order.
func (s *Service) announceWrite(ctx context.Context, tx *pg.Tx, t *task, place api.StepPlace, number *int) error {
	step := place.Step
	if step < 0 || step > math.MaxInt32 {
		return api.Invalid("step", "is out of range")
	}
	lastStep := int(t.LastWrite)
	next := t.writesInRun()
	switch {
	case step == lastStep && (number == nil || *number == next-1):
		return nil
	case number == nil && step < lastStep:
		return api.Conflict.Errorf("step %d has already been announced, and a run never goes back", lastStep)
	case number != nil && *number != next:
		return api.Conflict.Errorf("this run has announced %d writes, so the next is number %d", next, next)
	}
	t.LastWrite = int32(step)
	t.EverWrote = true
	write := api.TaskWriteRecord{Attempt: int(t.Attempt), Write: next, Step: step, Item: place.Item, At: t.now}
	t.history.Writes = appendLatest(t.history.Writes, write, api.MaxTaskWrites)
	return s.save(ctx, tx, t, t.event(audit.TaskWriteAnnounced, t.AssigneeID, audit.Data{"write": next, "step": step, "epoch": t.Epoch}))
}

// writesInRun is how many writes the latest run has announced.
func (t *task) writesInRun() int {
	if t.LastWrite == noWrite || len(t.history.Writes) == 0 {
		return 0
	}
	return t.history.Writes[len(t.history.Writes)-1].Write + 1
}
