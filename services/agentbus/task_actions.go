package agentbus

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/lifecycle"
	"github.com/ambitworks/ambit/services/agentbus/internal/store"
)

// act locks one of the caller's tasks, changes it, and returns it as it then is.
func (s *agentBus) act(ctx context.Context, caller *auth.Caller, id uuid.UUID, change func(*pg.Tx, *task) error) (*api.Task, error) {
	var t *task
	err := s.refuseAfter(ctx, caller.Account.ID, func(tx *pg.Tx) (err error) {
		if t, err = s.lockTask(ctx, tx, caller.Account.ID, id); err != nil {
			return err
		}
		if t.Generation < caller.Account.Generation && !t.status().Finished() {
			refusal := api.Conflict.Errorf("task %d was cancelled when your account was deactivated", t.Number)
			return keep(refusal, s.move(ctx, tx, t, api.CauseDeactivated, uuid.Nil))
		}
		return change(tx, t)
	})
	if err != nil {
		return nil, err
	}
	return s.view(t.Task)
}

// consent moves a task towards running, if its employee still holds its route.
func (s *agentBus) consent(ctx context.Context, tx *pg.Tx, t *task, cause api.TaskCause, stage string) error {
	if _, allowed := lifecycle.Next(t.state(), cause); allowed {
		employee, err := s.Directory.Standing(ctx, t.AssigneeID, t.Route)
		if err != nil {
			return err
		}
		if !employee.Granted {
			return keep(notGranted(t.Route), s.Audit.Record(ctx, tx, t.denial(stage)))
		}
	}
	return s.move(ctx, tx, t, cause, t.AssigneeID)
}

func (s *agentBus) confirmTask(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Task, error) {
	return s.act(ctx, caller, in.ID, func(tx *pg.Tx, t *task) error {
		if t.status() == api.TaskQueued || t.status() == api.TaskRunning {
			return nil
		}
		return s.consent(ctx, tx, t, api.CauseConfirmed, "confirm")
	})
}

func (s *agentBus) resumeTask(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Task, error) {
	return s.act(ctx, caller, in.ID, func(tx *pg.Tx, t *task) error {
		t.Generation, t.Archived = caller.Account.Generation, false
		return s.consent(ctx, tx, t, api.CauseResumed, "resume")
	})
}

func (s *agentBus) cancelTask(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Task, error) {
	return s.act(ctx, caller, in.ID, func(tx *pg.Tx, t *task) error {
		if api.TaskCause(t.Cause) == api.CauseCancelled {
			return nil
		}
		return s.move(ctx, tx, t, api.CauseCancelled, t.AssigneeID)
	})
}

func (s *agentBus) reconcileTask(ctx context.Context, caller *auth.Caller, in *api.TaskReconciliation) (*api.Task, error) {
	cause := api.CauseReconciledFailed
	if in.Outcome == api.TaskSucceeded {
		cause = api.CauseReconciledSucceeded
	}
	return s.act(ctx, caller, in.ID, func(tx *pg.Tx, t *task) error {
		if api.TaskCause(t.Cause) == cause && t.report.Note == in.Note {
			return nil
		}
		t.report.Note = in.Note
		return s.move(ctx, tx, t, cause, t.AssigneeID)
	})
}

func (s *agentBus) archiveTask(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Task, error) {
	return s.shelve(ctx, caller, in.ID, true, audit.TaskArchived)
}

func (s *agentBus) restoreTask(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Task, error) {
	return s.shelve(ctx, caller, in.ID, false, audit.TaskRestored)
}

func (s *agentBus) shelve(ctx context.Context, caller *auth.Caller, id uuid.UUID, archived bool, event audit.EventType) (*api.Task, error) {
	return s.act(ctx, caller, id, func(tx *pg.Tx, t *task) error {
		if err := t.mustBeFinished(); err != nil || t.Archived == archived {
			return err
		}
		t.Archived = archived
		return s.save(ctx, tx, t, t.event(event, t.AssigneeID, audit.Data{}))
	})
}

func (s *agentBus) deleteTask(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Task, error) {
	return s.act(ctx, caller, in.ID, func(tx *pg.Tx, t *task) error {
		if err := t.mustBeFinished(); err != nil {
			return err
		}
		t.Deleted, t.SealedRequest, t.SealedPlan, t.report = true, nil, nil, report{}
		return errors.Join(
			dropScreenshot(ctx, tx, t),
			s.endSessions(ctx, tx, t, everyAttempt),
			s.save(ctx, tx, t, t.event(audit.TaskDeleted, t.AssigneeID, audit.Data{})),
			store.New(tx.Later()).EraseTask(ctx, store.EraseTaskParams{ID: t.ID, AssigneeID: t.AssigneeID}))
	})
}

func (t *task) mustBeFinished() error {
	if t.status().Finished() {
		return nil
	}
	return api.Conflict.Errorf("task %d is %s; only a finished task can be archived, restored or deleted", t.Number, t.Status).With("status", t.Status)
}
