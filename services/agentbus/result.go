package agentbus

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/store"
)

// result asks only that the task is still this worker's. A pause, a lost grant
// or a lapsed lease stops further writes, but what has happened is worth knowing.
func (s *agentBus) result(ctx context.Context, caller *auth.Caller, in *api.ResultRequest) (*api.ResultReply, error) {
	if err := boundResult(in); err != nil {
		return nil, err
	}
	w, err := s.identify(ctx, caller.CredentialID)
	if err != nil {
		return nil, err
	}
	var t *task
	err = s.refuseAfter(ctx, w.employee.ID, func(tx *pg.Tx) error {
		l, err := lockLease(ctx, tx, w.employee.ID)
		if err != nil {
			return err
		}
		t, err = s.lockTask(ctx, tx, l.AccountID, in.TaskID)
		switch holds := l.heldBy(w.id, in.Lease); {
		case !holds && errors.Is(err, api.NotFound):
			return errReplaced
		case err != nil:
			return err
		case !holds:
			return keep(errReplaced, s.keepEvidence(ctx, tx, t, in))
		case t.hasResult(in):
			return nil
		case t.status() != api.TaskRunning || t.Epoch != in.Epoch:
			return keep(notRunning(t), s.keepEvidence(ctx, tx, t, in))
		}
		return s.finish(ctx, tx, t, in)
	})
	if err != nil {
		return nil, err
	}
	return &api.ResultReply{Status: t.status()}, nil
}

func boundResult(in *api.ResultRequest) error {
	in.Error = shorten(in.Error, api.MaxTaskErrorLength)
	if len(in.Screenshot) > api.MaxScreenshotBytes {
		return api.TooLarge.Errorf("the screenshot is above %d KiB", api.MaxScreenshotBytes>>10)
	}
	encoded, err := api.Marshal(in.Output)
	if err == nil && len(encoded) > api.MaxTaskOutputBytes {
		return api.TooLarge.Errorf("the output is above %d KiB", api.MaxTaskOutputBytes>>10)
	}
	return err
}

func shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

func (t *task) hasResult(in *api.ResultRequest) bool {
	return t.Epoch == in.Epoch && t.Reported == string(in.Outcome)
}

// finish ends a running task with a result that boundResult has passed. The lease must be locked.
func (s *agentBus) finish(ctx context.Context, tx *pg.Tx, t *task, in *api.ResultRequest) error {
	if err := store.New(tx.Later()).NoteWorkerFree(ctx, t.AssigneeID); err != nil {
		return err
	}
	t.Reported, t.report.Output = string(in.Outcome), in.Output
	if in.Outcome == api.TaskSucceeded {
		return s.move(ctx, tx, t, api.CauseWorkerSucceeded, t.AssigneeID)
	}
	t.report.Error, t.report.FailedStep = in.Error, in.FailedStep
	return errors.Join(s.keepScreenshot(ctx, tx, t, in.Screenshot), s.move(ctx, tx, t, api.CauseWorkerFailed, t.AssigneeID))
}

func (s *agentBus) keepScreenshot(ctx context.Context, tx *pg.Tx, t *task, image []byte) error {
	if len(image) == 0 {
		return nil
	}
	t.HasScreenshot = true
	return store.New(tx.Later()).SaveScreenshot(ctx, store.SaveScreenshotParams{
		TaskID: t.ID, AssigneeID: t.AssigneeID, SealedImage: s.Vault.Seal(t.ID, screenshotField, image),
	})
}

// keepEvidence stores a refused result, once, if its epoch did run the task.
func (s *agentBus) keepEvidence(ctx context.Context, tx *pg.Tx, t *task, in *api.ResultRequest) error {
	ranIt := slices.ContainsFunc(t.history.Moments, func(m api.TaskMoment) bool { return m.Cause == api.CauseClaimed && m.Epoch == in.Epoch })
	known := t.hasResult(in) || slices.ContainsFunc(t.report.LateResults, func(late api.TaskLateResult) bool {
		return late.Epoch == in.Epoch && late.Outcome == in.Outcome && late.Error == in.Error && maps.Equal(late.Output, in.Output)
	})
	if !ranIt || known || len(t.report.LateResults) >= api.MaxLateResults {
		return nil
	}
	t.report.LateResults = append(t.report.LateResults, api.TaskLateResult{At: t.now, Epoch: in.Epoch, Outcome: in.Outcome, Output: in.Output, Error: in.Error})
	if t.Epoch == in.Epoch && !t.HasScreenshot && t.status() != api.TaskRunning {
		if err := s.keepScreenshot(ctx, tx, t, in.Screenshot); err != nil {
			return err
		}
	}
	return s.save(ctx, tx, t, t.event(audit.TaskResultRefused, t.AssigneeID, audit.Data{"outcome": in.Outcome, "epoch": in.Epoch}))
}
