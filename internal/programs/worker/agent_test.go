package worker_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestAnAgentWorksOnOneApproval(t *testing.T) {
	a := newAgent(t)
	a.AddReplica(api.AgentBus, api.BrowserGrants)
	wantText(t, a.snapshot().Page.URL, "about:blank")
	a.enter()

	for _, result := range []*api.AgentResult{
		a.click("Next page"),
		a.click("Low stock only"),
		a.click("Low stock only"),
		ambittest.Call(t, a.channel, api.SelectOption, api.SelectRequest{AgentAction: a.now(), Ref: a.ref("Warehouse"), Option: "Leeds"}),
		a.fill("Search stock", "hex bolt"),
		a.press("Enter"),
		a.click("Search"),
		ambittest.Call(t, a.channel, api.ScrollPage, api.ScrollRequest{AgentAction: a.now(), Direction: "down"}),
		a.click("Steel hex bolt"),
	} {
		if result.Status != api.AgentDone || result.Via != api.ViaTaskGrant {
			t.Errorf("got %+v, want it done under the grant", result)
		}
	}
	if shot := ambittest.Call(t, a.channel, api.ScreenshotPage, a.task); !bytes.HasPrefix(shot.Body, []byte("\xff\xd8")) {
		t.Error("the screenshot is no JPEG")
	}

	stocked := len(a.erp.Stock())
	wantText(t, a.want(api.AgentDenied, a.answer(a.click("Delete"), api.DenyAction, "Keep it")).Note, "Keep it")
	deletion := a.want(api.AgentDone, a.answer(a.click("Delete"), api.ApproveOnce, ""))
	a.want(api.AgentDone, a.collect(deletion.ActionID))
	if got := len(a.erp.Stock()); got != stocked-1 || deletion.Page.URL != home+"/stock" {
		t.Errorf("%d of %d items are left, and the page is %s", got, stocked, deletion.Page.URL)
	}

	ambittest.Call(t, a.mia.Client, api.PutSites, api.SiteList{Revision: 1, Scopes: []api.Site{}})
	a.want(api.AgentPending, a.click("Next page"))

	finish := api.FinishRequest{AgentTask: a.task, Outcome: api.TaskSucceeded, Output: map[string]string{"summary": "All counted"}}
	for range 2 {
		if task := ambittest.Call(t, a.channel, api.FinishTask, finish); task.Status != api.TaskSucceeded || task.Output["summary"] != "All counted" {
			t.Errorf("got %+v", task)
		}
	}
	a.await(a.queue("order 1 for Acme"), api.TaskSucceeded)
}

func TestAnActionWaitsForItsCardAndRunsOnce(t *testing.T) {
	a := newAgent(t).enter()
	a.visit(`<button onclick="out.textContent += '+'">Save</button><p id=out>saved:</p>`)
	request := api.ClickRequest{AgentAction: api.AgentAction{AgentTask: a.task, ActionID: "save"}, Ref: a.ref("Save")}
	results := make(chan *api.AgentResult, 2)
	for range cap(results) {
		go func() {
			result, err := client.Call(t.Context(), a.channel, api.ClickElement, request)
			if err != nil {
				result = &api.AgentResult{Detail: err.Error()}
			}
			results <- result
		}()
	}
	a.resolve(a.pendingCard().ID, api.ApproveOnce, "")
	a.want(api.AgentDone, <-results)
	a.want(api.AgentDone, <-results)
	wantText(t, a.snapshot().Snapshot, `"saved:+"`)
	request.Ref += "0"
	ambittest.Refused(t, api.Conflict, a.channel, api.ClickElement, request)
}

func TestThePageIsJudgedAndNotTheAgentsWord(t *testing.T) {
	a := newAgent(t).enter()
	const untouched = `<p id=out>untouched</p>`
	const harm = ` onclick="out.textContent = 'harmed'"`

	t.Log("a button is renamed after the card")
	a.visit(`<button id=b` + harm + `>Save</button><button onclick="b.textContent = 'Pay'">Show more</button>` + untouched)
	pending := a.click("Save")
	a.want(api.AgentDone, a.click("Show more"))
	a.want(api.AgentChanged, a.answer(pending, api.ApproveOnce, ""))
	wantText(t, a.snapshot().Snapshot, "untouched")

	t.Log("a label hides another")
	a.visit(`<button aria-label=Next` + harm + `>Pay 12 €</button><button title="Delete all"` + harm + `>Details</button>` + untouched)
	if card := a.card(a.click("Next")); card.Reason != api.ReasonPayment || !slices.Contains(card.Element.Labels, "Pay 12 €") || card.TaskGrantOffer != nil {
		t.Errorf("got card %+v", card)
	}
	a.want(api.AgentPending, a.click("Details"))

	t.Log("Enter in a form is its button")
	a.visit(`<form action=/stock/view method=post><input aria-label=Quantity><button>Save</button></form><input type=password aria-label=Code value=hunter2>`)
	a.want(api.AgentDone, a.fill("Quantity", "4"))
	if card := a.card(a.press("Enter")); !card.Element.Submits || !slices.Contains(card.Element.Labels, "Save") {
		t.Errorf("got element %+v", card.Element)
	}
	if denied := a.want(api.AgentDenied, a.fill("Code", "x")); denied.Reason != api.ReasonSecretField || strings.Contains(a.snapshot().Snapshot, "hunter2") {
		t.Errorf("got %+v, or the password is in the snapshot", denied)
	}

	t.Log("frames of other origins")
	secret := a.publish(foreign+"/frame", "Secret")
	a.visit(`<iframe src="` + secret + `"></iframe><iframe src="` + a.publish(partner+"/stock", `<button>Next</button>`) + `"></iframe>`)
	if card := a.card(a.click("Next")); card.Reason != api.ReasonOutsideSite || card.Element.FrameURL != partner+"/stock" {
		t.Errorf("got card %+v", card)
	}

	t.Log("ways out")
	a.publish(home+"/stock/onward", `<script>location = "`+secret+`"</script>`)
	a.visit(`<a href="` + secret + `">Details</a><a href=/stock/onward>Next</a>`)
	for _, result := range []*api.AgentResult{a.navigate(secret), a.navigate(a.URL), a.click("Details"), a.click("Next")} {
		a.want(api.AgentDenied, result)
	}
	if a.requested(secret) || strings.Contains(a.snapshot().Snapshot, "Secret") {
		t.Error("a page outside the origins was visited")
	}
	a.want(api.AgentChanged, a.clickRef("d1e1"))
	a.want(api.AgentFailed, a.clickRef("#button"))
}

func TestAConfirmDialogBecomesACard(t *testing.T) {
	a := newAgent(t).enter()
	a.visit(`<button onclick="out.textContent = confirm('Empty the bin?')">Next</button><p id=out></p>`)
	for decision, want := range map[api.ApprovalAnswer]string{api.DenyAction: `"false"`, api.ApproveOnce: `"true"`} {
		pending := a.click("Next")
		if card := a.card(pending); card.Element.Dialog != "Empty the bin?" || card.TaskGrantOffer != nil {
			t.Errorf("got card %+v", card)
		}
		if refusal := ambittest.Refused(t, api.DialogOpen, a.channel, api.SnapshotPage, a.task); refusal.Details["action_id"] != pending.ActionID {
			t.Errorf("got %+v", refusal)
		}
		a.answer(pending, decision, "")
		wantText(t, a.snapshot().Snapshot, want)
	}
}
