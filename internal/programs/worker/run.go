package worker

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/platform/weburl"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/worker/agent"
	"github.com/ambitworks/ambit/internal/programs/worker/link"
	"github.com/ambitworks/ambit/internal/programs/worker/playbook"
)

const screenshotTimeout = 10 * time.Second

// errSignInChanged ends a run before its first step. The task then waits for the right account.
var errSignInChanged = errors.New("the sign-in has changed since the task was claimed")

// finishedByAgent ends a run whose agent has told Ambit the outcome.
type finishedByAgent struct{ outcome api.TaskStatus }

func (finishedByAgent) Error() string { return api.TaskNotRunning.Error() }
func (finishedByAgent) Unwrap() error { return api.TaskNotRunning }

// run is one attempt at one task.
type run struct {
	*worker
	task  *api.Task
	lease api.Lease
	tab   *browser.Tab
	// drop ends the run because Ambit has taken the task away.
	drop context.CancelCauseFunc
	// writes are the steps whose writes may have been announced, in order.
	writes []api.StepPlace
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
		result.Receipt = app.CutReceipt(playbook.PlaceRequests(r.tab.Receipt(), task.Steps), api.MaxReceiptBytes)
	}

	finished, byAgent := errors.AsType[finishedByAgent](context.Cause(kept))
	switch {
	case err == nil:
		result.Outcome = api.TaskSucceeded
	case ctx.Err() != nil || errors.Is(err, browser.ErrClosed):
		w.stop(err) // The goodbye gives the task back.
		return
	case errors.Is(err, errSignInChanged):
		w.giveBack(ctx, lease)
		return
	case byAgent && len(result.Receipt) > 0:
		result.Outcome = finished.outcome
	case (kept.Err() != nil || link.TakenAway(err)) && len(r.writes)+len(result.Receipt) == 0:
		w.Log.Info("task ended by Ambit", "task", task.Number)
		return
	default:
		result.Outcome = api.TaskFailed
		result.Error = link.Sentence(err)
	}
	if result.Outcome == api.TaskFailed || len(r.writes)+len(result.Receipt) > 0 {
		result.Screenshot = Picture(ctx, r.tab)
	}
	result.Lease = lease
	result.TaskID = task.ID
	r.report(ctx, result)
}

func (w *worker) setRunning(r *run) {
	w.identities.Pause(r != nil)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running = r
}

// onStop hears that Ambit has ended a run.
func (w *worker) onStop(command api.WorkerCommand) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch r := w.running; {
	case r == nil || command.TaskID != r.task.ID || command.Attempt != r.task.Attempt:
	case command.Outcome != "":
		r.drop(finishedByAgent{command.Outcome})
	default:
		r.drop(api.TaskNotRunning)
	}
}

func (r *run) perform(ctx context.Context) (result api.ResultRequest, err error) {
	// Ambit keeps the deadline. This one only ends a run that can no longer reach it.
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(r.task.TimeoutSeconds)*time.Second+time.Minute, errors.New("the task ran out of time"))
	defer cancel()
	claimedAs := r.identities.Accounts(r.task.Origins)
	unread := r.identities.Check(ctx, r.task.Origins, false)
	if ctx.Err() != nil || errors.Is(unread, browser.ErrClosed) {
		return result, errors.Join(unread, context.Cause(ctx))
	}
	if unread != nil || !slices.Equal(claimedAs, r.identities.Accounts(r.task.Origins)) {
		return result, errSignInChanged
	}
	if r.tab, err = r.Browser.OpenTab(ctx, r.task.Origins, r.identities.Apps(r.task.Origins)...); err != nil {
		return result, err
	}
	if r.task.Kind == api.RouteAgent {
		return result, agent.Serve(ctx, agent.Run{
			Task: r.task, Lease: r.lease, Link: r.link, Tab: r.tab, Inbox: r.inbox, IdleTimeout: r.AgentIdleTimeout,
			AsEmployee: r.asEmployee, Covers: r.identities.Covers,
		})
	}
	store := &taskStore{ctx: ctx, files: r.files()}
	job := playbook.Job{Steps: r.task.Steps, From: r.task.ResumeFrom, Output: r.task.Output}
	played, err := playbook.Play(ctx, r.tab, job, r.announce, store)
	result.Output = played.Output
	result.Note = played.Note
	result.Made = played.Made
	result.Tables = store.tables
	if failure, inStep := errors.AsType[*playbook.StepError](err); inStep {
		result.FailedStep = &failure.Place.Step
		result.FailedItem = failure.Place.Item
	}
	return result, err
}

// announce checks who is signed in to a page's site, and has Ambit store that the step is about to write there.
func (r *run) announce(ctx context.Context, write playbook.Write) (browser.Permit, error) {
	origin, err := weburl.Origin(strings.TrimPrefix(write.Address, "blob:"))
	if err != nil {
		return nil, errors.New("the page belongs to no site, so nobody's identity can be checked there")
	}
	number := slices.Index(r.writes, write.StepPlace)
	if number < 0 {
		number = len(r.writes)
	}
	request := api.StepRequest{Lease: r.lease, TaskID: r.task.ID, Step: write.Step, Item: write.Item, Made: write.Made, Write: &number, Origin: origin}
	if number == 0 {
		request.EarlierProofs = r.proofs.Recall(r.task)
	}
	var permit link.WritePermit
	err = r.asEmployee(ctx, []string{origin}, true, func() error {
		permit = link.StartPermit()
		reply, err := link.Call(ctx, r.link, api.WorkerStep, request)
		if err == nil {
			r.proofs.Keep(r.task, reply.Proof)
		}
		// An answer that was lost may have been a yes.
		if number == len(r.writes) && !link.TakenAway(err) && !errors.Is(err, api.ERPMismatch) {
			r.writes = append(r.writes, write.StepPlace)
		}
		return err
	})
	return permit.Check, err
}

// asEmployee makes a call to Ambit once that knows who is signed in at the origins. It tries again
// through an outage, and after renewing a lease that had only lapsed. With fresh, the pages are loaded anew.
func (r *run) asEmployee(ctx context.Context, origins []string, fresh bool, call func() error) error {
	for {
		err := r.reportIdentity(ctx, origins, fresh)
		if err == nil {
			err = call()
		}
		if errors.Is(err, api.StaleWorker) {
			if renewal := r.beat(ctx); renewal != nil {
				err = renewal
			} else if r.currentLease() == r.lease {
				err = api.Unavailable
			}
		}
		if !errors.Is(err, api.Unavailable) {
			return r.explainMismatch(err, origins)
		}
		if !link.Pause(ctx, link.RetryPause) {
			return context.Cause(ctx)
		}
	}
}

// reportIdentity reads who is signed in, and sends a heartbeat unless Ambit has accepted just that.
func (r *run) reportIdentity(ctx context.Context, origins []string, fresh bool) error {
	unread := r.identities.Check(ctx, origins, fresh)
	if ctx.Err() != nil || errors.Is(unread, browser.ErrClosed) {
		return unread
	}
	var err error
	if !r.isAccepted(r.identities.Report()) {
		err = r.beat(ctx)
	}
	if unread != nil {
		return api.ERPMismatch.Errorf("%v", unread)
	}
	return err
}

// explainMismatch adds who is signed in instead, which Ambit does not store.
func (r *run) explainMismatch(err error, origins []string) error {
	accounts := r.identities.Accounts(origins)
	if !errors.Is(err, api.ERPMismatch) || len(accounts) == 0 || slices.Contains(accounts, "") {
		return err
	}
	return api.ERPMismatch.Errorf("%s, but it is signed in as %q", api.AsError(err).Detail, strings.Join(accounts, ", "))
}

// report sends the result until it is answered. Ambit keeps a late one as evidence.
func (r *run) report(ctx context.Context, result api.ResultRequest) {
	// A worker that is being stopped still tries once, since the work has been done.
	for again := true; again; again = link.Pause(ctx, link.RetryPause) {
		reply, err := link.Call(context.WithoutCancel(ctx), r.link, api.WorkerResult, result)
		switch {
		case err == nil:
			r.Log.Info("task ended", "task", r.task.Number, "status", reply.Status)
			return
		case errors.Is(err, api.TooLarge) && result.Tables != nil:
			result.Outcome = api.TaskFailed
			result.Error = link.Sentence(err)
			result.Tables = nil
		case errors.Is(err, api.TooLarge) && result.Output != nil:
			result.Outcome = api.TaskFailed
			result.Error = link.Sentence(err)
			result.Output = nil
		case !errors.Is(err, api.Unavailable):
			r.Log.Warn("the result was refused", "task", r.task.Number, "reason", err)
			return
		}
	}
}

// Picture returns a screenshot of the tab, or nil if there can be none. It cancels an open dialog.
func Picture(ctx context.Context, tab *browser.Tab) []byte {
	if tab == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, screenshotTimeout)
	defer cancel()
	if dialog := tab.Dialog(); dialog != nil {
		// Some pages go on to write even after Cancel.
		if tab.RefuseWrites(ctx, errors.New("the task has ended")) != nil {
			return nil
		}
		_ = tab.Answer(ctx, dialog, false, nil)
	}
	if shot, err := tab.Screenshot(ctx); err == nil && len(shot) <= api.MaxScreenshotBytes {
		return shot
	}
	return nil
}
