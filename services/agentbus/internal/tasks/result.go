package tasks

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// result ends a run. It checks only that the task is still this worker's: a pause, a lost
// grant or a lapsed lease stops further writes, but must not hide those that were made.
func (s *Service) result(ctx context.Context, caller *auth.Caller, in *api.ResultRequest) (*api.ResultReply, error) {
	if err := boundResult(in); err != nil {
		return nil, err
	}
	w, err := s.identify(ctx, caller.CredentialID)
	if err != nil {
		return nil, err
	}
	var t *task
	err = s.transact(ctx, w.employee.ID, func(tx *pg.Tx) error {
		l, err := lockLease(ctx, tx, w.employee.ID)
		if err != nil {
			return err
		}
		t, err = s.lockTask(ctx, tx, l.AccountID, in.TaskID)
		holds := l.heldBy(w.id, in.Lease)
		var refusal error
		switch {
		case !holds && errors.Is(err, api.NotFound):
			return errReplaced
		case err != nil:
			return err
		case !holds:
			refusal = errReplaced
		case t.hasResult(in):
			return s.addReceipt(ctx, tx, t, in)
		case t.status() != api.TaskRunning || t.Epoch != in.Epoch:
			refusal = notRunning(t)
		default:
			return s.finish(ctx, tx, t, in)
		}
		if err := s.storeLateResult(ctx, tx, t, in); err != nil {
			return err
		}
		return refusalAfterCommit{refusal}
	})
	if err != nil {
		return nil, err
	}
	return &api.ResultReply{Status: t.status()}, nil
}

// boundResult cuts a long error or receipt. It refuses an output or a picture that is too large, since half of one is of no use.
func boundResult(in *api.ResultRequest) error {
	in.Receipt = app.CutReceipt(in.Receipt, api.MaxReceiptBytes)
	in.Note = Shorten(in.Note, api.MaxTaskErrorLength)
	in.Error = Shorten(in.Error, api.MaxTaskErrorLength)
	if len(in.Screenshot) > api.MaxScreenshotBytes {
		return api.TooLarge.Errorf("the screenshot is above %d KiB", api.MaxScreenshotBytes>>10)
	}
	if err := checkTables(in.Tables); err != nil {
		return err
	}
	encoded, err := api.Marshal(in.Output)
	if err == nil && len(encoded) > api.MaxTaskOutputBytes {
		return api.TooLarge.Errorf("the output is above %d KiB", api.MaxTaskOutputBytes>>10)
	}
	return err
}

// Shorten cuts text to this many characters, the last of which is then an ellipsis.
func Shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

func (t *task) hasResult(in *api.ResultRequest) bool {
	// A worker that learns from a heartbeat that its agent has finished knows no outcome, and reports a failure.
	finishedByAgent := api.RouteKind(t.Kind) == api.RouteAgent && t.Reported != "" && in.Outcome == api.TaskFailed
	return t.Epoch == in.Epoch && (t.Reported == string(in.Outcome) || finishedByAgent)
}

// finish ends a running task with a result that boundResult has passed. The lease must be locked.
func (s *Service) finish(ctx context.Context, tx *pg.Tx, t *task, in *api.ResultRequest) error {
	if err := store.New(tx.Later()).NoteWorkerFree(ctx, t.AssigneeID); err != nil {
		return err
	}
	t.Reported = string(in.Outcome)
	t.report.Output = in.Output
	t.report.Tables = t.report.Tables.with(showTables(in.Tables))
	if _, err := s.attachEvidence(ctx, tx, t, in); err != nil {
		return err
	}
	if in.Outcome == api.TaskSucceeded {
		t.report.Note = in.Note
		return s.move(ctx, tx, t, api.CauseWorkerSucceeded, t.AssigneeID)
	}
	t.report.Error = in.Error
	t.report.FailedStep = in.FailedStep
	t.report.FailedItem = in.FailedItem
	t.noteMade(in.Made)
	return s.move(ctx, tx, t, api.CauseWorkerFailed, t.AssigneeID)
}

// attachEvidence gives the latest run its receipt and its picture, unless it has them. The caller saves the task.
func (s *Service) attachEvidence(ctx context.Context, tx *pg.Tx, t *task, in *api.ResultRequest) (attached bool, err error) {
	if len(t.report.Receipt) == 0 && len(in.Receipt) > 0 {
		t.report.Receipt = in.Receipt
		attached = true
	}
	if t.HasScreenshot || len(in.Screenshot) == 0 {
		return attached, nil
	}
	t.HasScreenshot = true
	return true, store.New(tx.Later()).SaveScreenshot(ctx, store.SaveScreenshotParams{
		TaskID: t.ID, AssigneeID: t.AssigneeID, SealedImage: s.Vault.Seal(t.ID, screenshotField, in.Screenshot),
	})
}

// addReceipt takes the evidence of a result that is already known. An agent ends its
// task without going through the worker, whose receipt can therefore only come afterwards.
func (s *Service) addReceipt(ctx context.Context, tx *pg.Tx, t *task, in *api.ResultRequest) error {
	attached, err := s.attachEvidence(ctx, tx, t, in)
	if !attached || err != nil {
		return err
	}
	return s.save(ctx, tx, t, t.event(audit.TaskReceiptAdded, t.AssigneeID, audit.Data{"epoch": in.Epoch}))
}

// storeLateResult stores a refused result as evidence, once, if its epoch did run the task.
func (s *Service) storeLateResult(ctx context.Context, tx *pg.Tx, t *task, in *api.ResultRequest) error {
	if t.hasResult(in) {
		return s.addReceipt(ctx, tx, t, in)
	}
	late := api.TaskLateResult{
		At: t.now, Epoch: in.Epoch, Outcome: in.Outcome, Output: in.Output, Error: in.Error, Receipt: app.CutReceipt(in.Receipt, olderReceiptBytes),
	}
	ranIt := slices.ContainsFunc(t.history.Moments, func(m api.TaskMoment) bool { return m.Cause == api.CauseClaimed && m.Epoch == in.Epoch })
	ofLatestRun := t.Epoch == in.Epoch && t.status() != api.TaskRunning
	repeat := slices.ContainsFunc(t.report.LateResults, func(known api.TaskLateResult) bool { return sameResult(known, late) })
	switch {
	case !ranIt:
		return nil
	case repeat || len(t.report.LateResults) >= api.MaxLateResults:
		// One worker may end two runs alike, and the employee needs the evidence of the second too.
		if ofLatestRun {
			return s.addReceipt(ctx, tx, t, in)
		}
		return nil
	}
	t.report.LateResults = append(t.report.LateResults, late)
	if ofLatestRun {
		if _, err := s.attachEvidence(ctx, tx, t, in); err != nil {
			return err
		}
	}
	return s.save(ctx, tx, t, t.event(audit.TaskResultRefused, t.AssigneeID, audit.Data{"outcome": in.Outcome, "epoch": in.Epoch}))
}

func sameResult(a, b api.TaskLateResult) bool {
	return a.Epoch == b.Epoch && a.Outcome == b.Outcome && a.Error == b.Error && maps.Equal(a.Output, b.Output)
}
