// Package agents serves the calls with which an agent drives its task's browser, by relaying them to the worker.
package agents

import (
	"cmp"
	"context"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks"
)

type server struct {
	*service.Env
	tasks *tasks.Service
}

// Start serves the agents' calls.
func Start(env *service.Env, taskService *tasks.Service) {
	s := &server{Env: env, tasks: taskService}
	bus.Handle(s.Server, api.SnapshotPage, s.snapshotPage)
	bus.Handle(s.Server, api.ScreenshotPage, s.screenshotPage)
	handleAction(s, api.NavigatePage, func(in *api.NavigateRequest) (api.AgentAction, api.AgentIntent) {
		return in.AgentAction, api.AgentIntent{BrowserAction: api.BrowserAction{Kind: api.ActionNavigate, URL: in.URL}}
	})
	handleAction(s, api.ClickElement, func(in *api.ClickRequest) (api.AgentAction, api.AgentIntent) {
		if in.DoubleClick {
			return in.AgentAction, intentOn(api.ActionDoubleClick, in.Ref)
		}
		return in.AgentAction, intentOn(api.ActionClick, in.Ref)
	})
	handleAction(s, api.TypeText, func(in *api.TypeRequest) (api.AgentAction, api.AgentIntent) {
		return in.AgentAction, api.AgentIntent{BrowserAction: api.BrowserAction{Kind: api.ActionType, Text: in.Text}, Ref: in.Ref}
	})
	handleAction(s, api.SelectOption, func(in *api.SelectRequest) (api.AgentAction, api.AgentIntent) {
		return in.AgentAction, api.AgentIntent{BrowserAction: api.BrowserAction{Kind: api.ActionSelect, Option: in.Option}, Ref: in.Ref}
	})
	handleAction(s, api.ScrollPage, scrollIntent)
	s.handleTools()
	bus.Handle(s.Server, api.AwaitApproval, func(ctx context.Context, caller *auth.Caller, in *api.AwaitRequest) (*api.AgentResult, error) {
		return s.act(ctx, caller, api.WorkerCommand{Kind: api.CommandResume, TaskID: in.TaskID, ActionID: in.ActionID}, in.WaitSeconds)
	})
}

func handleAction[In any](s *server, op api.Op[In, api.AgentResult], read func(*In) (api.AgentAction, api.AgentIntent)) {
	bus.Handle(s.Server, op, func(ctx context.Context, caller *auth.Caller, in *In) (*api.AgentResult, error) {
		action, intent := read(in)
		return s.start(ctx, caller, action, intent)
	})
}

func (s *server) start(ctx context.Context, caller *auth.Caller, action api.AgentAction, intent api.AgentIntent) (*api.AgentResult, error) {
	command := api.WorkerCommand{Kind: api.CommandAct, TaskID: action.TaskID, ActionID: action.ActionID, Intent: intent}
	return s.act(ctx, caller, command, action.WaitSeconds)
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

func (s *server) snapshotPage(ctx context.Context, caller *auth.Caller, in *api.AgentTask) (*api.AgentSnapshot, error) {
	answer, _, err := s.relay(ctx, caller, api.WorkerCommand{Kind: api.CommandSnapshot, TaskID: in.TaskID})
	return answer.Snapshot, err
}

func (s *server) screenshotPage(ctx context.Context, caller *auth.Caller, in *api.AgentTask) (*api.File, error) {
	answer, _, err := s.relay(ctx, caller, api.WorkerCommand{Kind: api.CommandScreenshot, TaskID: in.TaskID})
	return &api.File{Body: answer.Screenshot}, err
}
