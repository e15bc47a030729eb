package tour

import (
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
)

const (
	agentRoute   = "look-up"
	agentRequest = "look up the stock of bolts"
)

var (
	stock    = api.Site{Origin: "https://erp.example.com", PathPrefix: "/stock"}
	nextPage = api.ActionFacts{
		Action: api.BrowserAction{Kind: api.ActionClick}, Page: api.BrowserPage{URL: stock.Origin + stock.PathPrefix},
		Element: &api.BrowserElement{Role: "button", Labels: []string{"Next page"}},
	}
)

func (t *Tour) setUpAgentRoute() {
	call(t, t.admin, api.SaveRoute, api.RouteChange{Key: agentRoute, RouteDefinition: api.RouteDefinition{
		Title: "Look something up", Kind: api.RouteAgent, Origins: []string{stock.Origin}, Match: []string{"^look up "},
	}})
	call(t, t.admin, api.GrantRoute, api.AccountRoute{ID: self, Key: agentRoute})
}

// answerCommands has the worker answer an agent's calls at once, so that they time Ambit's relay and no browser.
func (t *Tour) answerCommands() error {
	answer, err := api.Marshal(api.WorkerAnswer{
		Snapshot: &api.AgentSnapshot{Page: nextPage.Page, Snapshot: strings.Repeat("link \"Next page\" [d1e1]\n", 200)},
		Text:     &api.AgentText{Text: "bolts"}, Screenshot: screenshot, Result: &api.AgentResult{Status: api.AgentDone},
	})
	if err != nil {
		return err
	}
	_, err = t.worker.Conn.Subscribe(api.InboxPrefix(t.worker.ID)+".commands.*", func(command *nats.Msg) { _ = command.Respond(answer) })
	return err
}

func (t *Tour) agents() {
	name := t.name()
	id := call(t, t.admin, api.CreateChannel, api.NewChannel{Name: name, AccountID: &self}, "channel", "create", name, "--employee", self).ID
	call(t, t.admin, api.ListChannels, api.Page{}, "channel", "list")
	call(t, t.admin, api.GetChannel, byID(id))
	channel := t.d.Client(call(t, t.employee, api.MintChannelToken, byID(id), "channel", "token", id).Token)
	call(t, channel, api.ListChannelRoutes, api.Page{})
	task := api.AgentTask{TaskID: call(t, channel, api.SendMessage, api.ChannelMessage{TaskRequest: api.TaskRequest{Text: agentRequest}, IdempotencyKey: name}).ID}
	t.start(task.TaskID)
	call(t, channel, api.GetChannelTask, api.TaskWatch{ID: task.TaskID})

	action := api.AgentAction{AgentTask: task}
	call(t, channel, api.SnapshotPage, task)
	call(t, channel, api.ScreenshotPage, task)
	call(t, channel, api.NavigatePage, api.NavigateRequest{AgentAction: action, URL: nextPage.Page.URL})
	call(t, channel, api.ClickElement, api.ClickRequest{AgentAction: action, Ref: "d1e1"})
	call(t, channel, api.TypeText, api.TypeRequest{AgentAction: action, Ref: "d1e1", Text: "bolts"})
	call(t, channel, api.SelectOption, api.SelectRequest{AgentAction: action, Ref: "d1e1", Option: "All"})
	call(t, channel, api.PressKey, api.PressRequest{AgentAction: action, Key: "Tab"})
	call(t, channel, api.ScrollPage, api.ScrollRequest{AgentAction: action, Direction: "down"})
	t.tools(channel, action)
	call(t, channel, api.AwaitApproval, api.AwaitRequest{AgentTask: task, ActionID: "1"})
	t.files(task.TaskID)
	ask(t, api.WorkerLook, api.LookRequest{Lease: t.worker.Lease, TaskID: task.TaskID})
	ask(t, api.WorkerAuthorize, api.WorkerActionRequest{
		StepRequest: api.StepRequest{Lease: t.worker.Lease, TaskID: task.TaskID}, Question: api.WorkerQuestion{ID: "1", ActionFacts: nextPage},
	})
	t.heldRequest(task.TaskID)
	call(t, channel, api.FinishTask, api.FinishRequest{AgentTask: task, Outcome: api.TaskSucceeded})
	call(t, t.admin, api.UpdateChannel, api.ChannelChange{ID: id, Enabled: new(false)}, "channel", "disable", id)
}

func (t *Tour) tools(channel *client.Client, action api.AgentAction) {
	const ref = "d1e1"
	file := call(t, channel, api.UploadChannelFile, scan)
	call(t, channel, api.UploadToPage, api.FileUploadRequest{AgentAction: action, Ref: ref, FileIDs: []uuid.UUID{file.ID}})
	call(t, channel, api.DownloadFile, api.DownloadRequest{AgentAction: action, Ref: ref})
	call(t, channel, api.HoverElement, api.HoverRequest{AgentAction: action, Ref: ref})
	call(t, channel, api.DragElement, api.DragRequest{AgentAction: action, StartRef: ref, EndRef: ref})
	call(t, channel, api.FillForm, api.FillFormRequest{AgentAction: action, Fields: []api.FormValue{{Ref: ref, Value: "bolts"}}})
	call(t, channel, api.EditText, api.EditRequest{AgentAction: action, Ref: ref, NewText: "bolts"})
	call(t, channel, api.NavigateBack, action)
	call(t, channel, api.AnswerPrompt, api.DialogRequest{AgentAction: action, Accept: true})
	call(t, channel, api.ManageTabs, api.TabsRequest{AgentAction: action, Action: "list"})
	call(t, channel, api.WaitFor, api.WaitRequest{AgentTask: action.AgentTask, Text: "bolts"})
	call(t, channel, api.FindInPage, api.FindRequest{AgentTask: action.AgentTask, Text: "bolts"})
	call(t, channel, api.ReadText, api.ReadRequest{AgentTask: action.AgentTask})
}

func (t *Tour) grants() {
	list := call(t, t.employee, api.GetSites, api.Empty{}, "site", "list")
	list = call(t, t.employee, api.PutSites, api.SiteList{Revision: list.Revision, Scopes: []api.Site{stock}}, "site", "add", nextPage.Page.URL)
	action := api.ActionRequest{SessionID: t.name(), ActionID: "0", ActionFacts: nextPage}
	card := call(t.with("asks"), t.employee, api.AuthorizeAction, action).Approval
	if t.expect(card != nil, "a card"); t.err != nil {
		return
	}
	call(t, t.employee, api.ListApprovals, api.ApprovalQuery{Status: "all"}, "approval", "list", "--status", "all")
	call(t.with("pending"), t.employee, api.ListApprovals, api.ApprovalQuery{Status: string(api.ApprovalPending)})
	call(t, t.employee, api.GetApproval, api.ApprovalWait{ID: card.ID}, "approval", "show", card.ID)
	call(t, t.employee, api.ResolveApproval, api.ApprovalResolution{ID: card.ID, Decision: api.ApproveForTask, TaskGrant: &stock}, "approval", "resolve", card.ID, "task")
	call(t.with("collects an approval"), t.employee, api.AuthorizeAction, action)
	for n := range 3 {
		action.ActionID = fmt.Sprint(n + 1)
		t.expect(call(t, t.employee, api.AuthorizeAction, action).Via == api.ViaTaskGrant, "the grant to cover the action")
	}
	call(t, t.employee, api.ListTaskGrants, api.GrantQuery{Status: "all"}, "grant", "list", "--status", "all")
	id := first(t, call(t.with("active"), t.employee, api.ListTaskGrants, api.GrantQuery{Status: api.GrantActive}).Items).ID
	call(t, t.employee, api.GetTaskGrant, byID(id), "grant", "show", id)
	call(t, t.employee, api.ListGrantUses, api.GrantUseQuery{ID: id}, "grant", "uses", id)
	t.pages(t.employee, id, "/websites", "/grants/{id}")
	call(t, t.employee, api.RevokeTaskGrant, byID(id), "grant", "revoke", id)
	call(t, t.employee, api.EndBrowserSession, api.BrowserSession{SessionID: action.SessionID})
	call(t.with("removes a site"), t.employee, api.PutSites, api.SiteList{Revision: list.Revision}, "site", "remove", nextPage.Page.URL)
}
