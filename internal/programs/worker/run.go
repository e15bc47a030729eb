package worker

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

const screenshotTimeout = 10 * time.Second

// run is one attempt at one task.
type run struct {
	*worker
	task  *api.Task
	lease api.Lease
	tab   *browser.Tab
	// drop ends the run because Ambit has taken the task away.
	drop context.CancelCauseFunc
	// announced says that a write may have been stored.
	announced bool
}

func (w *worker) run(ctx context.Context, lease api.Lease, task *api.Task) {
	kept, drop := context.WithCancelCause(ctx)
	defer drop(nil)
	r := &run{worker: w, task: task, lease: lease, drop: drop}
	w.setRunning(r)
	w.Log.Info("task started", "task", task.Number, "route", task.Route)
	result, err := r.perform(kept)
	w.setRunning(nil)
	if r.tab != nil {
		defer r.tab.Close()
	}

	switch {
	case err == nil:
		result.Outcome = api.TaskSucceeded
	case ctx.Err() != nil || errors.Is(err, browser.ErrClosed):
		w.stop(err) // The goodbye gives the task back.
		return
	case (kept.Err() != nil || takenAway(err)) && (!r.announced || task.Kind == api.RouteAgent):
		w.Log.Info("task ended by Ambit", "task", task.Number)
		return
	default:
		result.Outcome, result.Error, result.Screenshot = api.TaskFailed, sentence(err), Evidence(ctx, r.tab)
	}
	result.Lease, result.TaskID = lease, task.ID
	r.report(ctx, result)
}

func (w *worker) setRunning(r *run) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running = r
}

// takenAway reports a refusal with which Ambit has moved the task itself.
func takenAway(err error) bool {
	return errors.Is(err, api.TaskNotRunning) || errors.Is(err, api.StaleWorker) || errors.Is(err, api.WorkerConflict) ||
		errors.Is(err, api.RouteDenied) || errors.Is(err, api.WorkPaused) || errors.Is(err, api.Unauthenticated)
}

func (r *run) perform(ctx context.Context) (result api.ResultRequest, err error) {
	// Ambit keeps the deadline. This one only ends a run that can no longer reach it.
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(r.task.TimeoutSeconds)*time.Second+time.Minute, errors.New("the task ran out of time"))
	defer cancel()
	if err := r.insist(ctx, func() error { return r.checkIdentity(ctx, r.identity.Recall) }); err != nil {
		return result, err
	}
	if r.tab, err = r.Browser.OpenTab(ctx, r.task.Origins); err != nil {
		return result, err
	}
	if r.task.Kind == api.RouteAgent {
		return result, r.serveAgent(ctx)
	}
	player := player{tab: r.tab, announce: r.announce}
	result.Output, err = player.play(ctx, r.task.Steps)
	if failure, inStep := errors.AsType[*StepError](err); inStep {
		result.FailedStep = &failure.Index
	}
	return result, err
}

// announce checks who is signed in, and has Ambit store that the step is about to write.
func (r *run) announce(ctx context.Context, step int) (ack acknowledgement, err error) {
	err = r.insist(ctx, func() error {
		if err := r.checkIdentity(ctx, r.identity.Read); err != nil {
			return err
		}
		ack = startAcknowledgement()
		_, err := Call(ctx, r.link, api.WorkerStep, api.StepRequest{Lease: r.lease, TaskID: r.task.ID, Step: step})
		r.announced = r.announced || !takenAway(err)
		return err
	})
	return ack, err
}

// insist repeats a call through an outage, and after renewing a lease that had only lapsed.
func (r *run) insist(ctx context.Context, call func() error) error {
	for {
		err := call()
		if errors.Is(err, api.StaleWorker) {
			if renewal := r.beat(ctx); renewal != nil {
				err = renewal
			} else if r.currentLease() == r.lease {
				err = api.Unavailable
			}
		}
		if !errors.Is(err, api.Unavailable) {
			return err
		}
		if !pause(ctx, retryPause) {
			return context.Cause(ctx)
		}
	}
}

// report sends the result until it is answered. Ambit keeps a late one as evidence.
func (r *run) report(ctx context.Context, result api.ResultRequest) {
	// A worker that is being stopped still tries once, since the work has been done.
	for again := true; again; again = pause(ctx, retryPause) {
		reply, err := Call(context.WithoutCancel(ctx), r.link, api.WorkerResult, result)
		switch {
		case err == nil:
			r.Log.Info("task ended", "task", r.task.Number, "status", reply.Status)
			return
		case errors.Is(err, api.TooLarge) && result.Output != nil:
			result.Outcome, result.Error, result.Output = api.TaskFailed, sentence(err), nil
		case !errors.Is(err, api.Unavailable):
			r.Log.Warn("the result was refused", "task", r.task.Number, "reason", err)
			return
		}
	}
}

// Evidence returns a screenshot of the tab, or nil if there can be none. It cancels an open dialog.
func Evidence(ctx context.Context, tab *browser.Tab) []byte {
	if tab == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, screenshotTimeout)
	defer cancel()
	if dialog := tab.Dialog(); dialog != nil {
		_ = tab.Answer(ctx, dialog, false, nil)
	}
	if shot, err := tab.Screenshot(ctx); err == nil && len(shot) <= api.MaxScreenshotBytes {
		return shot
	}
	return nil
}

// plain is an error's text for a person, without the code of a refusal.
func plain(err error) string {
	if refusal, direct := err.(*api.Error); direct { //nolint:errorlint // What wraps a refusal has its own words.
		return refusal.Detail
	}
	if code, direct := err.(api.Code); direct { //nolint:errorlint // As above.
		return strings.TrimSuffix(code.Info().Meaning, ".")
	}
	return err.Error()
}

func sentence(err error) string {
	text := strings.TrimSuffix(plain(err), ".")
	first, size := utf8.DecodeRuneInString(text)
	return fmt.Sprintf("%c%s.", unicode.ToUpper(first), text[size:])
}
