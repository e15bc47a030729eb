package worker_test

import (
	"regexp"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
	"github.com/ambitworks/ambit/internal/programs/worker"
)

var stockSite = api.Site{Origin: home, PathPrefix: "/stock"}

// agent drives a running task through the Go client, and never waits for a card.
type agent struct {
	*office
	task       api.AgentTask
	stopWorker func()
}

// newAgent returns an agent whose task has just started, for an employee who has listed the stock pages.
func newAgent(t testing.TB, tweaks ...func(*worker.Options)) *agent {
	t.Helper()
	a := &agent{office: newOffice(t)}
	route := sampleerp.StockRoute(home)
	route.Origins = append(route.Origins, partner)
	a.offer("stock", route)
	ambittest.Call(t, a.mia.Client, api.PutSites, api.SiteList{Scopes: []api.Site{stockSite}})
	a.stopWorker = a.startWorker(tweaks...)
	a.begin()
	return a
}

func (a *agent) begin() {
	a.task.TaskID = a.await(a.queue("check stock"), api.TaskRunning).ID
}

// enter goes to the stock list, on a card that Mia approves for the task.
func (a *agent) enter() *agent {
	a.t.Helper()
	a.want(api.AgentDone, a.answer(a.navigate(home+"/stock"), api.ApproveForTask, ""))
	return a
}

// visit opens a page of the test's own, under the grant.
func (a *agent) visit(html string) {
	a.t.Helper()
	a.want(api.AgentDone, a.navigate(a.publish(home+"/stock/view", html)))
}

func (a *agent) now() api.AgentAction { return api.AgentAction{AgentTask: a.task, WaitSeconds: new(0)} }

func (a *agent) navigate(url string) *api.AgentResult {
	a.t.Helper()
	return ambittest.Call(a.t, a.channel, api.NavigatePage, api.NavigateRequest{AgentAction: a.now(), URL: url})
}

func (a *agent) snapshot() *api.AgentSnapshot {
	a.t.Helper()
	return ambittest.Call(a.t, a.channel, api.SnapshotPage, a.task)
}

// ref finds an element in a new snapshot by its name, as a model would.
func (a *agent) ref(name string) string {
	a.t.Helper()
	outline := a.snapshot().Snapshot
	found := regexp.MustCompile(`"` + regexp.QuoteMeta(name) + `" \[(\w+)\]`).FindStringSubmatch(outline)
	if found == nil {
		a.t.Fatalf("nothing is named %q in\n%s", name, outline)
	}
	return found[1]
}

func (a *agent) click(name string) *api.AgentResult {
	a.t.Helper()
	return a.clickRef(a.ref(name))
}

func (a *agent) clickRef(ref string) *api.AgentResult {
	a.t.Helper()
	return ambittest.Call(a.t, a.channel, api.ClickElement, api.ClickRequest{AgentAction: a.now(), Ref: ref})
}

func (a *agent) fill(name, text string) *api.AgentResult {
	a.t.Helper()
	return ambittest.Call(a.t, a.channel, api.TypeText, api.TypeRequest{AgentAction: a.now(), Ref: a.ref(name), Text: text})
}

func (a *agent) press(key string) *api.AgentResult {
	a.t.Helper()
	return ambittest.Call(a.t, a.channel, api.PressKey, api.PressRequest{AgentAction: a.now(), Key: key})
}

func (a *agent) want(status api.AgentStatus, result *api.AgentResult) *api.AgentResult {
	a.t.Helper()
	if result.Status != status {
		a.t.Fatalf("got %+v, want %s", result, status)
	}
	return result
}

func (a *agent) card(result *api.AgentResult) *api.Approval {
	a.t.Helper()
	return ambittest.Call(a.t, a.mia.Client, api.GetApproval, api.ApprovalWait{ID: *a.want(api.AgentPending, result).ApprovalID})
}

func (a *agent) resolve(card uuid.UUID, decision api.ApprovalAnswer, note string) {
	a.t.Helper()
	resolution := api.ApprovalResolution{ID: card, Decision: decision, Note: note}
	if decision == api.ApproveForTask {
		resolution.TaskGrant = &stockSite
	}
	ambittest.Call(a.t, a.mia.Client, api.ResolveApproval, resolution)
}

// answer has Mia answer a pending action's card, and returns what the agent then gets.
func (a *agent) answer(pending *api.AgentResult, decision api.ApprovalAnswer, note string) *api.AgentResult {
	a.t.Helper()
	a.resolve(a.card(pending).ID, decision, note)
	return a.collect(pending.ActionID)
}

func (a *agent) collect(actionID string) *api.AgentResult {
	a.t.Helper()
	return ambittest.Call(a.t, a.channel, api.AwaitApproval, api.AwaitRequest{AgentTask: a.task, ActionID: actionID, WaitSeconds: new(0)})
}

// pendingCard waits for a card to be pending, and returns it.
func (a *agent) pendingCard() (card api.Approval) {
	a.t.Helper()
	ambittest.Eventually(a.t, "a card", func() bool {
		cards := ambittest.Call(a.t, a.mia.Client, api.ListApprovals, api.ApprovalQuery{Status: "pending"}).Items
		if len(cards) > 0 {
			card = cards[0]
		}
		return len(cards) > 0
	})
	return card
}

func (a *agent) grant() api.TaskGrant {
	a.t.Helper()
	return ambittest.Call(a.t, a.mia.Client, api.ListTaskGrants, api.GrantQuery{Status: "all", TaskID: a.task.TaskID}).Items[0]
}
