package agentbus

import (
	"context"
	"math"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
)

// whileAllowed is the fence around everything that a worker does in a task. It
// runs act, with the lease and the task locked, only if at this moment the
// credential stands, the lease is this worker's and fresh, the ERP identity is
// right, the task runs under this epoch and within its deadline, the route is
// granted and work is not paused. A lost grant, a pause or a passed deadline
// also moves the task.
func (s *agentBus) whileAllowed(ctx context.Context, credential uuid.UUID, quoted api.Lease, id uuid.UUID, act func(*pg.Tx, *task) error) error {
	w, err := s.identify(ctx, credential)
	if err != nil {
		return err
	}
	return s.refuseAfter(ctx, w.employee.ID, func(tx *pg.Tx) error {
		l, err := lockLease(ctx, tx, w.employee.ID)
		if err != nil {
			return err
		}
		if err := l.admits(w, quoted); err != nil {
			return err
		}
		t, err := s.lockTask(ctx, tx, l.AccountID, id)
		if err != nil {
			return err
		}
		// The grant was read for the head's route, so no other task may pass.
		running := t.status() == api.TaskRunning && t.Epoch == l.Epoch && t.ID == w.head
		switch {
		case !running && w.employee.Paused:
			return api.WorkPaused
		case !running && t.status() == api.TaskBlocked:
			return notGranted(t.Route) // The sweep was here first.
		case !running:
			return notRunning(t)
		case !w.employee.Granted:
			return keep(notGranted(t.Route), s.move(ctx, tx, t, api.CauseGrantGone, uuid.Nil, t.denial("step")))
		case w.employee.Paused:
			return keep(api.WorkPaused, s.move(ctx, tx, t, api.CausePaused, uuid.Nil))
		case l.clock.After(t.Deadline):
			return keep(api.TaskNotRunning.Errorf("task %d has passed its deadline", t.Number), s.timeOut(ctx, tx, t))
		}
		return act(tx, t)
	})
}

func notRunning(t *task) error {
	return api.TaskNotRunning.Errorf("task %d is %s, and no longer this worker's", t.Number, t.Status).With("status", t.Status)
}

// step takes the worker's word that the step is a write, whatever the route says of it.
func (s *agentBus) step(ctx context.Context, caller *auth.Caller, in *api.StepRequest) (*api.Empty, error) {
	return nil, s.whileAllowed(ctx, caller.CredentialID, in.Lease, in.TaskID, func(tx *pg.Tx, t *task) error {
		var pinned plan
		if err := s.Vault.OpenJSON(t.ID, planField, t.SealedPlan, &pinned); err != nil {
			return err
		}
		if api.RouteKind(t.Kind) == api.RoutePlaybook && in.Step >= len(pinned.Steps) {
			return api.Invalid("step", "must be below %d", len(pinned.Steps))
		}
		return s.announceWrite(ctx, tx, t, in.Step)
	})
}

// announceWrite stores that a write may happen from now on. Numbers only rise
// within a run; the latest may be repeated, as after a lost answer.
func (s *agentBus) announceWrite(ctx context.Context, tx *pg.Tx, t *task, step int) error {
	switch {
	case step < 0 || step > math.MaxInt32:
		return api.Invalid("step", "is out of range")
	case step == int(t.LastWrite):
		return nil
	case step < int(t.LastWrite):
		return api.Conflict.Errorf("step %d has already been announced, and a run never goes back", t.LastWrite)
	}
	t.LastWrite, t.EverWrote = int32(step), true
	t.history.Writes = appendLatest(t.history.Writes, api.TaskWriteRecord{Attempt: int(t.Attempt), Step: step, At: t.now})
	return s.save(ctx, tx, t, t.event(audit.TaskWriteAnnounced, t.AssigneeID, audit.Data{"step": step, "epoch": t.Epoch}))
}
