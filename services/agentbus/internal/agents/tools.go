package agents

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
)

func intentOn(kind api.ActionKind, ref string) api.AgentIntent {
	return api.AgentIntent{BrowserAction: api.BrowserAction{Kind: kind}, Ref: ref}
}

func (s *server) handleTools() {
	handleAction(s, api.HoverElement, func(in *api.HoverRequest) (api.AgentAction, api.AgentIntent) {
		return in.AgentAction, intentOn(api.ActionHover, in.Ref)
	})
	handleAction(s, api.DownloadFile, func(in *api.DownloadRequest) (api.AgentAction, api.AgentIntent) {
		return in.AgentAction, intentOn(api.ActionDownload, in.Ref)
	})
	handleAction(s, api.NavigateBack, func(in *api.AgentAction) (api.AgentAction, api.AgentIntent) {
		return *in, intentOn(api.IntentBack, "")
	})
	handleAction(s, api.DragElement, func(in *api.DragRequest) (api.AgentAction, api.AgentIntent) {
		intent := intentOn(api.ActionDrag, in.StartRef)
		intent.EndRef = in.EndRef
		return in.AgentAction, intent
	})
	handleAction(s, api.FillForm, func(in *api.FillFormRequest) (api.AgentAction, api.AgentIntent) {
		intent := intentOn(api.ActionFillForm, "")
		intent.Values = in.Fields
		return in.AgentAction, intent
	})
	handleAction(s, api.EditText, func(in *api.EditRequest) (api.AgentAction, api.AgentIntent) {
		intent := intentOn(api.ActionEdit, in.Ref)
		intent.OldText = in.OldText
		intent.Text = in.NewText
		return in.AgentAction, intent
	})
	bus.Handle(s.Server, api.PressKey, s.pressKey)
	bus.Handle(s.Server, api.UploadToPage, s.upload)
	bus.Handle(s.Server, api.AnswerPrompt, s.answerPrompt)
	bus.Handle(s.Server, api.ManageTabs, s.manageTabs)
	bus.Handle(s.Server, api.WaitFor, s.waitFor)
	bus.Handle(s.Server, api.FindInPage, s.find)
	bus.Handle(s.Server, api.ReadText, s.readText)
}

func (s *server) pressKey(ctx context.Context, caller *auth.Caller, in *api.PressRequest) (*api.AgentResult, error) {
	if !api.IsAgentKey(in.Key) {
		return nil, api.Invalid("key", "must be %s, F1 to F12, or a chord such as Shift+Tab or Control+s; nothing can be pasted", strings.Join(api.PressKeys, ", "))
	}
	intent := intentOn(api.ActionPress, "")
	intent.Key = in.Key
	return s.start(ctx, caller, in.AgentAction, intent)
}

func (s *server) upload(ctx context.Context, caller *auth.Caller, in *api.FileUploadRequest) (_ *api.AgentResult, err error) {
	intent := intentOn(api.ActionUpload, in.Ref)
	if intent.Uploads, err = s.tasks.GiveFiles(ctx, caller, in.TaskID, in.FileIDs); err != nil {
		return nil, err
	}
	return s.start(ctx, caller, in.AgentAction, intent)
}

func (s *server) answerPrompt(ctx context.Context, caller *auth.Caller, in *api.DialogRequest) (*api.AgentResult, error) {
	if !in.Accept {
		answer, _, err := s.relay(ctx, caller, api.WorkerCommand{Kind: api.CommandDismiss, TaskID: in.TaskID})
		return answer.Result, err
	}
	intent := intentOn(api.ActionAcceptDialog, "")
	intent.PromptText = in.PromptText
	return s.start(ctx, caller, in.AgentAction, intent)
}

func (s *server) manageTabs(ctx context.Context, caller *auth.Caller, in *api.TabsRequest) (*api.AgentResult, error) {
	command := api.WorkerCommand{Kind: api.CommandTabs, TaskID: in.TaskID}
	switch in.Action {
	case "close":
		intent := intentOn(api.ActionCloseTab, "")
		intent.Tab = in.Index
		return s.start(ctx, caller, in.AgentAction, intent)
	case "select":
		command.Query.Tab = in.Index
	}
	answer, _, err := s.relay(ctx, caller, command)
	return answer.Result, err
}

func (s *server) waitFor(ctx context.Context, caller *auth.Caller, in *api.WaitRequest) (*api.AgentResult, error) {
	query := api.AgentQuery{Text: in.Text, TextGone: in.TextGone, Seconds: cmp.Or(in.Seconds, int(api.MaxAgentWait.Seconds()))}
	answer, _, err := s.relay(ctx, caller, api.WorkerCommand{Kind: api.CommandWait, TaskID: in.TaskID, Query: query})
	return answer.Result, err
}

func (s *server) find(ctx context.Context, caller *auth.Caller, in *api.FindRequest) (*api.AgentSnapshot, error) {
	if strings.TrimSpace(in.Text) == "" {
		return nil, api.Invalid("text", "must not be blank")
	}
	answer, _, err := s.relay(ctx, caller, api.WorkerCommand{Kind: api.CommandFind, TaskID: in.TaskID, Query: api.AgentQuery{Text: in.Text}})
	return answer.Snapshot, err
}

func (s *server) readText(ctx context.Context, caller *auth.Caller, in *api.ReadRequest) (*api.AgentText, error) {
	if in.Ref != "" && in.FileID != uuid.Nil {
		return nil, api.Invalid("file_id", "give either a ref or a file_id")
	}
	query := api.AgentQuery{Ref: in.Ref, FileID: in.FileID, Offset: in.Offset}
	answer, _, err := s.relay(ctx, caller, api.WorkerCommand{Kind: api.CommandRead, TaskID: in.TaskID, Query: query})
	return answer.Text, err
}
