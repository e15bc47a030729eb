package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

var errPageSilent = fmt.Errorf("the page did not finish within %v", api.AgentActionTimeout)

// command is an agent's call, as it waits for its turn.
type command struct {
	api.WorkerCommand
	message *nats.Msg
	arrived time.Time
}

func (c command) answer(answer api.WorkerAnswer) {
	if body, err := api.Marshal(answer); err == nil {
		_ = c.message.Respond(body) // If it is lost, the agent is told that nobody answered.
	}
}

func (c command) refuse(err error) { c.answer(api.WorkerAnswer{Error: refusalOf(err)}) }

func refusalOf(err error) *api.Error {
	if refusal := api.AsError(err); refusal != nil {
		return refusal
	}
	return api.PageFailed.Errorf("%v", err)
}

func (c command) isFor(task *api.Task) bool { return c.TaskID == task.ID && c.Attempt == task.Attempt }

// receive queues a command. One may arrive before the answer to the claim has been read.
func (w *worker) receive(message *nats.Msg) {
	c := command{message: message, arrived: time.Now()}
	if err := json.Unmarshal(message.Data, &c.WorkerCommand); err != nil {
		c.refuse(api.Conflict.Errorf("the employee's worker is too old for this call"))
		return
	}
	if c.Kind == api.CommandStop {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.running != nil && c.isFor(w.running.task) {
			w.running.drop(api.TaskNotRunning)
		}
		return
	}
	select {
	case w.commands <- c:
	default:
		c.refuse(api.RateLimited.Errorf("too many calls are waiting for this browser; send one at a time").After(1))
	}
}

// agent is the state of a run that an agent drives.
type agent struct {
	*run
	actions map[string]*action
	// dialog is the action that waits to answer the page's open dialog.
	dialog *action
	// asked counts the questions to Ambit, and numbers the writes.
	asked int
}

// serveAgent answers commands, one at a time, until Ambit ends the task or the agent falls silent.
func (r *run) serveAgent(ctx context.Context) error {
	a := &agent{run: r, actions: map[string]*action{}}
	defer r.refuseWaiting()
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(r.AgentIdleTimeout):
			return fmt.Errorf("the agent made no call for %v, and did not finish the task", r.AgentIdleTimeout)
		case c := <-r.commands:
			if err := a.serve(ctx, c); takenAway(err) || errors.Is(err, browser.ErrClosed) || errors.Is(err, browser.ErrTabClosed) {
				return err
			}
		}
	}
}

func (r *run) refuseWaiting() {
	for len(r.commands) > 0 {
		(<-r.commands).refuse(api.TaskNotRunning)
	}
}

func (a *agent) serve(ctx context.Context, c command) error {
	if !c.isFor(a.task) {
		c.refuse(api.TaskNotRunning)
		return nil
	}
	if time.Since(c.arrived) > api.AgentActionTimeout {
		c.refuse(api.Unavailable.Errorf("the browser was busy for too long, so nothing was done"))
		return nil
	}
	patience, cancel := context.WithTimeoutCause(ctx, api.AgentActionTimeout, errPageSilent)
	defer cancel()
	answer, err := a.carryOut(patience, c.WorkerCommand)
	if errors.Is(err, browser.ErrDialog) {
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
	case api.CommandScreenshot:
		err = a.look(ctx, func() (err error) {
			if answer.Screenshot, err = a.tab.Screenshot(ctx); len(answer.Screenshot) > api.MaxScreenshotBytes {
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
	return a.tab.Await(ctx, read)
}

func (a *agent) mayLook(ctx context.Context) error {
	return a.insist(ctx, func() error {
		if err := a.checkIdentity(ctx, a.identity.Recall); err != nil {
			return err
		}
		// A refusal that ends the run is heard out, because it says why.
		_, err := Call(context.WithoutCancel(ctx), a.link, api.WorkerLook, api.LookRequest{Lease: a.lease, TaskID: a.task.ID})
		return err
	})
}

func (a *agent) snapshot(ctx context.Context) (*api.AgentSnapshot, error) {
	snapshot, err := a.tab.Snapshot(ctx, api.MaxSnapshotBytes)
	if err != nil {
		return nil, err
	}
	return &api.AgentSnapshot{
		Page: pageFacts(snapshot.Page), Snapshot: snapshot.Outline, Partial: snapshot.Partial,
		Origins: a.task.Origins, Notices: a.tab.Notes(),
	}, nil
}
