// Package agent carries out an AI agent's calls in a task's tab, each after Ambit has allowed it.
package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/worker/link"
)

var errPageSilent = fmt.Errorf("the page did not finish within %v", api.AgentActionTimeout)

// Run is one attempt at an agent's task.
type Run struct {
	Task  *api.Task
	Lease api.Lease
	Link  *link.Link
	Tab   *browser.Tab
	Inbox *Inbox
	// IdleTimeout ends the task if its agent makes no call.
	IdleTimeout time.Duration
	// AsEmployee makes a call to Ambit once that knows who is signed in at the origins.
	// With fresh, their identity pages are loaded anew.
	AsEmployee func(ctx context.Context, origins []string, fresh bool, call func() error) error
	// Covers reports whether an origin's identity is checked, or it has no sign-in.
	Covers func(origin string) bool
}

type agent struct {
	Run
	actions map[string]*action
	// downloading is the latest action that has asked to keep a download.
	downloading *action
	// valuesRead is how much the agent has read of each long value.
	valuesRead map[browser.Element]progress
	// holding are the actions whose requests wait for the employee.
	holding []*action
	// notices wait for the agent's next call.
	notices []string
	// asked counts the questions to Ambit, and numbers the writes.
	asked int
	// unannounced is the number of the latest action, unless Ambit has stored that as a write. It is 0 then.
	unannounced atomic.Int64
}

// Serve answers commands, one at a time, until Ambit ends the task or the agent falls silent.
func Serve(ctx context.Context, run Run) error {
	a := &agent{Run: run, actions: map[string]*action{}, valuesRead: map[browser.Element]progress{}}
	defer a.Inbox.refuseWaiting()
	a.Tab.AskBeforeWrites(func(write browser.Write) error { return a.allowWrite(ctx, write) })
	stopped, err := a.Tab.Gate(ctx)
	if err != nil {
		return err
	}
	if err := a.Tab.SetDownloads(ctx, browser.AcceptDownloads); err != nil {
		return err
	}
	idle := time.NewTimer(a.IdleTimeout)
	defer idle.Stop()
	followUps := time.NewTicker(answerInterval)
	defer followUps.Stop()
	for !link.TakenAway(err) && !errors.Is(err, browser.ErrClosed) && !errors.Is(err, browser.ErrTabClosed) {
		var due <-chan time.Time
		if len(a.holding) > 0 {
			due = followUps.C
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-idle.C:
			return fmt.Errorf("the agent made no call for %v, and did not finish the task", a.IdleTimeout)
		case <-stopped:
			err = a.attend(ctx)
		case <-due:
			err = a.attend(ctx)
		case c := <-a.Inbox.commands:
			err = a.serve(ctx, c)
			idle.Reset(a.IdleTimeout)
		}
	}
	return err
}

// takeNotices returns, once, what happened that the page does not show.
func (a *agent) takeNotices() []string {
	notices := slices.Concat(a.notices, a.Tab.Notes(), a.downloadNotice())
	a.notices = nil
	return notices
}

func (a *agent) serve(ctx context.Context, c command) error {
	if c.TaskID != a.Task.ID || c.Attempt != a.Task.Attempt {
		c.refuse(api.TaskNotRunning)
		return nil
	}
	// A call that collects a result may have waited for that very action.
	known := a.actions[c.ActionID]
	if time.Since(c.arrived) > api.AgentActionTimeout && (known == nil || known.plan != nil) {
		c.refuse(api.Unavailable.Errorf("the browser was busy for too long, so this call did nothing"))
		return nil
	}
	patience, cancel := context.WithTimeoutCause(ctx, api.AgentActionTimeout, errPageSilent)
	defer cancel()
	answer, err := a.carryOut(patience, c.WorkerCommand)
	if errors.Is(err, browser.ErrDialog) && a.Tab.Frozen() && a.Tab.Dialog() == nil {
		err = a.explainFreeze(patience)
	} else if errors.Is(err, browser.ErrDialog) {
		err = a.explainDialog(patience)
	}
	if err != nil {
		answer = api.WorkerAnswer{Error: refusalOf(err)}
	}
	c.answer(answer)
	return err
}

func (a *agent) carryOut(ctx context.Context, c api.WorkerCommand) (answer api.WorkerAnswer, err error) {
	switch c.Kind {
	case api.CommandAct:
		return a.start(ctx, c.ActionID, c.Intent)
	case api.CommandResume:
		return a.resume(ctx, c.ActionID)
	case api.CommandSnapshot:
		err = a.look(ctx, func() (err error) {
			answer.Snapshot, err = a.snapshot(ctx)
			return err
		})
	case api.CommandFind:
		err = a.look(ctx, func() (err error) {
			answer.Snapshot, err = a.find(ctx, c.Query.Text)
			return err
		})
	case api.CommandRead:
		answer.Text, err = a.readText(ctx, c.Query)
	case api.CommandWait:
		answer.Result, err = a.waitFor(ctx, c.Query)
	case api.CommandTabs:
		answer.Result, err = a.listTabs(ctx, c.Query.Tab)
	case api.CommandDismiss:
		answer.Result, err = a.dismissPrompt(ctx)
	case api.CommandScreenshot:
		err = a.look(ctx, func() (err error) {
			if answer.Screenshot, err = a.Tab.Screenshot(ctx); len(answer.Screenshot) > api.MaxScreenshotBytes {
				return errors.New("the screenshot is too large; take a snapshot")
			}
			return err
		})
	default:
		err = api.Conflict.Errorf("the employee's worker is too old for this call")
	}
	return answer, err
}

// look reads the page, if the browser is still the employee's and the task still runs.
func (a *agent) look(ctx context.Context, read func() error) error {
	if err := a.mayLook(ctx); err != nil {
		return err
	}
	return a.Tab.Await(ctx, read)
}

func (a *agent) mayLook(ctx context.Context) error {
	return a.AsEmployee(ctx, a.Task.Origins, false, func() error {
		// A refusal that ends the run is heard out, because it says why.
		_, err := link.Call(context.WithoutCancel(ctx), a.Link, api.WorkerLook, api.LookRequest{Lease: a.Lease, TaskID: a.Task.ID})
		return err
	})
}

func (a *agent) snapshot(ctx context.Context) (*api.AgentSnapshot, error) {
	snapshot, err := a.Tab.Snapshot(ctx, api.MaxSnapshotBytes)
	if err != nil {
		return nil, err
	}
	return &api.AgentSnapshot{
		Page: pageFacts(snapshot.Page), Snapshot: snapshot.Outline, Partial: snapshot.Partial,
		Origins: a.Task.Origins, Notices: a.takeNotices(),
	}, nil
}
