package tasks

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/files"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/lifecycle"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// changeTask locks one of the caller's tasks, changes it, and returns it as it then is.
func (s *Service) changeTask(ctx context.Context, caller *auth.Caller, id uuid.UUID, change func(*pg.Tx, *task) error) (*api.Task, error) {
	var t *task
	err := s.transact(ctx, caller.Account.ID, func(tx *pg.Tx) (err error) {
		if t, err = s.lockTask(ctx, tx, caller.Account.ID, id); err != nil {
			return err
		}
		if t.Generation < caller.Account.Generation && !t.status().Finished() {
			if err := s.move(ctx, tx, t, api.CauseDeactivated, uuid.Nil); err != nil {
				return err
			}
			return refusalAfterCommit{api.Conflict.Errorf("task %d was cancelled when your account was deactivated", t.Number)}
		}
		return change(tx, t)
	})
	if err != nil {
		return nil, err
	}
	return s.view(t.Task)
}

// consent confirms or resumes a task, if its route is still granted to the employee.
func (s *Service) consent(ctx context.Context, tx *pg.Tx, t *task, cause api.TaskCause, stage string) error {
	if _, allowed := lifecycle.Next(t.state(), cause); allowed {
		employee, err := s.Directory.AccountState(ctx, t.AssigneeID, t.Route)
		if err != nil {
			return err
		}
		if !employee.Granted {
			if err := s.Audit.Record(ctx, tx, t.denial(stage)); err != nil {
				return err
			}
			return refusalAfterCommit{routes.NotGranted(t.Route)}
		}
	}
	return s.move(ctx, tx, t, cause, t.AssigneeID)
}

func (s *Service) confirmTask(ctx context.Context, caller *auth.Caller, in *api.TaskConfirmation) (*api.Task, error) {
	return s.changeTask(ctx, caller, in.ID, func(tx *pg.Tx, t *task) error {
		if t.status() == api.TaskQueued || t.status() == api.TaskRunning {
			return nil
		}
		if err := t.mustBeAsSeen(api.TaskAwaitingConfirmation, in.Version); err != nil {
			return err
		}
		return s.consent(ctx, tx, t, api.CauseConfirmed, "confirm")
	})
}

func (s *Service) resumeTask(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Task, error) {
	return s.changeTask(ctx, caller, in.ID, func(tx *pg.Tx, t *task) error {
		if t.BatchID != nil && t.BatchRow == nil {
			return api.Conflict.Errorf("the row of task %d was given back to its batch, which runs it as another task", t.Number)
		}
		t.Generation = caller.Account.Generation
		t.Archived = false
		t.history.Losses = 0
		if err := s.planResumption(t); err != nil {
			return err
		}
		return s.consent(ctx, tx, t, api.CauseResumed, "resume")
	})
}

func (s *Service) cancelTask(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Task, error) {
	return s.changeTask(ctx, caller, in.ID, func(tx *pg.Tx, t *task) error {
		if api.TaskCause(t.Cause) == api.CauseCancelled {
			return nil
		}
		return s.move(ctx, tx, t, api.CauseCancelled, t.AssigneeID)
	})
}

func (s *Service) reconcileTask(ctx context.Context, caller *auth.Caller, in *api.TaskReconciliation) (*api.Task, error) {
	cause := api.CauseReconciledFailed
	if in.Outcome == api.TaskSucceeded {
		cause = api.CauseReconciledSucceeded
	}
	return s.changeTask(ctx, caller, in.ID, func(tx *pg.Tx, t *task) error {
		if api.TaskCause(t.Cause) == cause && t.report.Note == in.Note && t.agreesOnLastWrite(in.LastWriteMade) {
			return nil
		}
		if err := t.mustBeAsSeen(api.TaskOutcomeUnknown, in.Version); err != nil {
			return err
		}
		t.report.Note = in.Note
		t.noteLastWrite(in.LastWriteMade)
		return s.move(ctx, tx, t, cause, t.AssigneeID)
	})
}

func (s *Service) archiveTask(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Task, error) {
	return s.setArchived(ctx, caller, in.ID, true, audit.TaskArchived)
}

func (s *Service) restoreTask(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Task, error) {
	return s.setArchived(ctx, caller, in.ID, false, audit.TaskRestored)
}

func (s *Service) setArchived(ctx context.Context, caller *auth.Caller, id uuid.UUID, archived bool, event audit.EventType) (*api.Task, error) {
	return s.changeTask(ctx, caller, id, func(tx *pg.Tx, t *task) error {
		if err := t.mustBeFinished(); err != nil || t.Archived == archived {
			return err
		}
		t.Archived = archived
		return s.save(ctx, tx, t, t.event(event, t.AssigneeID, audit.Data{}))
	})
}

func (s *Service) deleteTask(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Task, error) {
	return s.changeTask(ctx, caller, in.ID, func(tx *pg.Tx, t *task) error {
		if err := t.mustBeFinished(); err != nil {
			return err
		}
		return s.erase(ctx, tx, t, t.AssigneeID)
	})
}

// erase deletes all of a finished task's content. actor is uuid.Nil for the system.
func (s *Service) erase(ctx context.Context, tx *pg.Tx, t *task, actor uuid.UUID) error {
	t.Deleted = true
	t.SealedRequest = nil
	t.SealedPlan = nil
	t.report = report{}
	return errors.Join(
		dropScreenshot(ctx, tx, t),
		files.Detach(ctx, tx, t.AssigneeID, t.ID, nil),
		s.endSessions(ctx, tx, t, everyAttempt),
		s.save(ctx, tx, t, t.event(audit.TaskDeleted, actor, audit.Data{})),
		store.New(tx.Later()).EraseTask(ctx, store.EraseTaskParams{ID: t.ID, AssigneeID: t.AssigneeID}))
}

func (t *task) mustBeFinished() error {
	if t.status().Finished() {
		return nil
	}
	return api.Conflict.Errorf("task %d is %s; only a finished task can be archived, restored or deleted", t.Number, t.Status).With("status", t.Status)
}

// mustBeAsSeen refuses an answer to a question that was asked of another version of the task.
// A page left open may predate a run that wrote, and its "yes" would then agree to a second write.
// A caller that names no version answers the present question.
func (t *task) mustBeAsSeen(asking api.TaskStatus, seen int64) error {
	if seen == 0 || seen == t.Version || t.status() != asking {
		return nil
	}
	return api.Conflict.Errorf("task %d has changed since you saw it; read it again", t.Number).With("status", t.Status).With("version", t.Version)
}
