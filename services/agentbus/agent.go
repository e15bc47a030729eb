package agentbus

import (
	"cmp"
	"context"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/store"
)

// handleAgents serves the calls with which an agent drives its task's browser.
func (s *agentBus) handleAgents() {
	bus.Handle(s.Server, api.SnapshotPage, s.snapshotPage)
	bus.Handle(s.Server, api.ScreenshotPage, s.screenshotPage)
	handleAction(s, api.NavigatePage, func(in *api.NavigateRequest) (api.AgentAction, api.AgentIntent) {
		return in.AgentAction, api.AgentIntent{BrowserAction: api.BrowserAction{Kind: api.ActionNavigate, URL: in.URL}}
	})
	handleAction(s, api.ClickElement, func(in *api.ClickRequest) (api.AgentAction, api.AgentIntent) {
		return in.AgentAction, api.AgentIntent{BrowserAction: api.BrowserAction{Kind: api.ActionClick}, Ref: in.Ref}
	})
	handleAction(s, api.TypeText, func(in *api.TypeRequest) (api.AgentAction, api.AgentIntent) {
		return in.AgentAction, api.AgentIntent{BrowserAction: api.BrowserAction{Kind: api.ActionType, Text: in.Text}, Ref: in.Ref}
	})
	handleAction(s, api.SelectOption, func(in *api.SelectRequest) (api.AgentAction, api.AgentIntent) {
		return in.AgentAction, api.AgentIntent{BrowserAction: api.BrowserAction{Kind: api.ActionSelect, Option: in.Option}, Ref: in.Ref}
	})
	handleAction(s, api.PressKey, func(in *api.PressRequest) (api.AgentAction, api.AgentIntent) {
		return in.AgentAction, api.AgentIntent{BrowserAction: api.BrowserAction{Kind: api.ActionPress, Key: in.Key}}
	})
	handleAction(s, api.ScrollPage, scrollIntent)
	bus.Handle(s.Server, api.AwaitApproval, func(ctx context.Context, caller *auth.Caller, in *api.AwaitRequest) (*api.AgentResult, error) {
		return s.pursue(ctx, caller, api.WorkerCommand{Kind: api.CommandResume, TaskID: in.TaskID, ActionID: in.ActionID}, in.WaitSeconds)
	})
	bus.Handle(s.Server, api.FinishTask, s.finishTask)

	bus.Handle(s.Server, api.WorkerLook, s.look)
	bus.Handle(s.Server, api.WorkerAuthorize, s.authorize)
	s.Every(endingRetry, "end the grants of finished runs", s.deliverEndings)
}

func handleAction[In any](s *agentBus, op api.Op[In, api.AgentResult], read func(*In) (api.AgentAction, api.AgentIntent)) {
	bus.Handle(s.Server, op, func(ctx context.Context, caller *auth.Caller, in *In) (*api.AgentResult, error) {
		action, intent := read(in)
		command := api.WorkerCommand{Kind: api.CommandAct, TaskID: action.TaskID, ActionID: action.ActionID, Intent: intent}
		return s.pursue(ctx, caller, command, action.WaitSeconds)
	})
}

func scrollIntent(in *api.ScrollRequest) (api.AgentAction, api.AgentIntent) {
	intent := api.AgentIntent{BrowserAction: api.BrowserAction{Kind: api.ActionScroll}, Ref: in.Ref}
	switch screens := cmp.Or(in.Screens, 1); in.Direction {
	case "down":
		intent.Down = screens
	case "up":
		intent.Down = -screens
	case "right":
		intent.Right = screens
	case "left":
		intent.Right = -screens
	}
	return in.AgentAction, intent
}

func (s *agentBus) snapshotPage(ctx context.Context, caller *auth.Caller, in *api.AgentTask) (*api.AgentSnapshot, error) {
	answer, _, err := s.relay(ctx, caller, api.WorkerCommand{Kind: api.CommandSnapshot, TaskID: in.TaskID})
	return answer.Snapshot, err
}

func (s *agentBus) screenshotPage(ctx context.Context, caller *auth.Caller, in *api.AgentTask) (*api.File, error) {
	answer, _, err := s.relay(ctx, caller, api.WorkerCommand{Kind: api.CommandScreenshot, TaskID: in.TaskID})
	return &api.File{Body: answer.Screenshot}, err
}

// agentTask returns a task that the caller's channel sent, on an agent route.
func (s *agentBus) agentTask(ctx context.Context, caller *auth.Caller, in api.AgentTask) (store.Task, error) {
	row, err := s.readTask(ctx, caller, in.TaskID)
	if err == nil && api.RouteKind(row.Kind) != api.RouteAgent {
		return row, api.Conflict.Errorf("task %d runs a playbook, which no agent drives", row.Number)
	}
	return row, err
}

// notDriveable says why an agent cannot act on a task in this status, and what to do instead.
func notDriveable(row store.Task) error {
	advice := "its browser is no longer available"
	if status := api.TaskStatus(row.Status); status == api.TaskAwaitingConfirmation || status == api.TaskQueued {
		advice = "get the task with wait_seconds until it is running"
	}
	return api.TaskNotRunning.Errorf("task %d is %s; %s", row.Number, row.Status, advice).With("status", row.Status)
}

// finishTask does not go through the worker, so that the result is kept even if the worker is out of reach.
func (s *agentBus) finishTask(ctx context.Context, caller *auth.Caller, in *api.FinishRequest) (*api.Task, error) {
	result := &api.ResultRequest{TaskID: in.TaskID, Outcome: in.Outcome, Output: in.Output, Error: in.Error}
	if err := boundResult(result); err != nil {
		return nil, err
	}
	if _, err := s.agentTask(ctx, caller, in.AgentTask); err != nil {
		return nil, err
	}
	owner := caller.Account.ID
	var t *task
	err := s.DB.Tx(ctx, pg.As(owner), func(tx *pg.Tx) (err error) {
		if _, err = lockLease(ctx, tx, owner); unlessMissing(err) != nil {
			return err
		}
		if t, err = s.lockTask(ctx, tx, owner, in.TaskID); err != nil {
			return err
		}
		if t.status() == api.TaskRunning {
			return s.finish(ctx, tx, t, result)
		}
		if t.Reported == string(in.Outcome) && (t.status().Finished() || t.status() == api.TaskOutcomeUnknown) {
			return nil // A repeat.
		}
		return notDriveable(t.Task)
	})
	if err != nil {
		return nil, err
	}
	return s.view(t.Task)
}
