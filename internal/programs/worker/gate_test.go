package worker_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"image/jpeg"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

const (
	writeAddress = home + "/stock/w"
	// post is a page's script for one write.
	post = `fetch('/stock/w', {method: 'POST', body: new URLSearchParams({qty: 4})})`
)

// writes lists what has reached an address with any method but GET.
type writes struct {
	mu   sync.Mutex
	seen []string
	// stamp is the cookie that the latest answer set.
	stamp string
}

func (o *office) countWrites(address string) *writes {
	w := &writes{}
	o.handle(address, func(answer http.ResponseWriter, r *http.Request) {
		answer.Header().Set("Content-Type", "text/html")
		answer.Header().Set("Access-Control-Allow-Origin", home)
		answer.Header().Set("Access-Control-Allow-Headers", "content-type")
		body, _ := io.ReadAll(r.Body)
		if r.Method != http.MethodGet && r.Method != http.MethodOptions {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.seen = append(w.seen, fmt.Sprintf("%s from %s, signed in: %v, %s", r.Method, r.Header.Get("Origin"), len(r.CookiesNamed("sample_erp_session")) > 0, body))
			w.stamp = rand.Text()
			http.SetCookie(answer, &http.Cookie{Name: "stamp", Value: w.stamp, Path: "/stock", Secure: true, SameSite: http.SameSiteStrictMode})
		}
		_, _ = fmt.Fprint(answer, "Stored")
	})
	return w
}

// take returns the writes since it was last called.
func (w *writes) take() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	seen := w.seen
	w.seen = nil
	return seen
}

func (w *writes) want(t testing.TB, count int) []string {
	t.Helper()
	var seen []string
	ambittest.Eventually(t, "the writes", func() bool {
		seen = append(seen, w.take()...)
		return len(seen) >= count
	})
	if len(seen) != count {
		t.Fatalf("the site got %q, want %d writes", seen, count)
	}
	return seen
}

// requestCard returns the card of the requests that an action caused, however long the page took to make them.
func (a *agent) requestCard(result *api.AgentResult) api.Approval {
	a.t.Helper()
	if result.Status != api.AgentDone {
		a.want(api.AgentPending, result)
	}
	card := a.pendingCard()
	if card.Action.Kind != api.ActionSendRequest || card.Reason != api.ReasonWriteRequest {
		a.t.Fatalf("got card %+v, want a request's", card)
	}
	return card
}

func next(script string) string { return `<button onclick="` + script + `">Next</button>` }

// gateWay is a page whose harmless-looking Next makes one write.
type gateWay struct{ name, html string }

func (a *agent) testWays(ways ...gateWay) {
	site := a.countWrites(writeAddress)
	for _, way := range ways {
		a.t.Log(way.name)
		a.visit(way.html)
		result := a.click("Next")
		card := a.requestCard(result)
		site.want(a.t, 0)
		if card.Action.Method != http.MethodPost || card.Action.URL != writeAddress || card.Requests[0].Fields[0].Value != "4" {
			a.t.Errorf("got card %+v", card)
		}
		a.resolve(card.ID, api.ApproveOnce, "")
		a.want(api.AgentDone, a.collect(result.ActionID))
		wantText(a.t, site.want(a.t, 1)[0], "POST from "+home+", signed in: true, qty=4")
		a.visit(`<script>document.write(document.cookie)</script>`)
		if !strings.Contains(a.snapshot().Snapshot, site.stamp) {
			a.t.Error("the answer's cookie was lost")
		}
	}
	site.want(a.t, 0)
	if a.requested(home + ":1/") {
		a.t.Error("the browser did not refuse the port at which requests are held")
	}
}

const form = `<form id=f method=post action=/stock/w><input name=qty value=4 aria-label=Quantity></form>`

func TestAWriteUnderAGrantWaitsForItsCard(t *testing.T) {
	a := newAgent(t).enter()
	a.testWays(gateWay{"fetch", next(post)}, gateWay{"form", form + next("f.submit()")})
	site := a.countWrites(writeAddress)

	t.Log("a held form freezes its page, and a denial sends nothing")
	a.visit(form + next("f.submit()"))
	a.want(api.AgentDone, a.fill("Quantity", "4000"))
	pending := a.click("Next")
	card := a.card(pending)
	if refusal := ambittest.Refused(t, api.RequestHeld, a.channel, api.SnapshotPage, a.task); refusal.Details["action_id"] != pending.ActionID {
		t.Errorf("got %+v", refusal)
	}
	sent := api.CardValue{Name: "qty", Value: "4000", Changed: true}
	if !card.HasScreenshot || card.Cause.Element.Labels[0] != "Next" || card.Requests[0].Fields[0] != sent || card.Values[0].Was != "4" {
		t.Errorf("got card %+v", card)
	}
	a.want(api.AgentDenied, a.answer(pending, api.DenyAction, ""))
	wantText(t, a.snapshot().Snapshot, "4000")
	site.want(t, 0)

	t.Log("one approval covers all that Save sends")
	a.visit(`<button onclick="` + post + `.then(() => navigator.sendBeacon('/stock/w', 'x'))">Save</button>`)
	a.want(api.AgentDone, a.answer(a.click("Save"), api.ApproveOnce, ""))
	site.want(t, 2)

	t.Log("a write to another site is blocked, with no card")
	abroad := a.countWrites(foreign + "/track")
	a.visit(next(`fetch('` + foreign + `/track', {method: 'POST', mode: 'no-cors'})`))
	wantText(t, strings.Join(a.want(api.AgentDone, a.click("Next")).Notices, " "), "was blocked")
	abroad.want(t, 0)

	t.Log("a kind of request is allowed for the task, and suggested")
	call := func(method string) string {
		return `fetch('/stock/w', {method: 'POST', body: JSON.stringify({id: Date.now(), method: '` + method + `'})})`
	}
	a.visit(next(call("item.read")) + `<button onclick="` + call("item.write") + `">More</button>`)
	pending = a.click("Next")
	ambittest.Call(t, a.mia.Client, api.ResolveApproval, api.ApprovalResolution{ID: a.card(pending).ID, Decision: api.ApproveForTask, SuggestRules: true})
	a.want(api.AgentDone, a.collect(pending.ActionID))
	a.want(api.AgentDone, a.click("Next"))
	site.want(t, 2)
	a.card(a.click("More"))
	suggested := ambittest.Call(t, a.Admin.Client, api.ListSuggestedRules, api.Page{}).Items
	if want := (api.RequestRule{Path: "/stock/w$", Field: "method", Pattern: `^item\.read$`}); len(suggested) != 1 || suggested[0].Rule != want {
		t.Errorf("got %+v", suggested)
	}

	t.Log("revoking the grant takes the kind back")
	a.visit(next(call("item.read")))
	ambittest.Call(t, a.mia.Client, api.RevokeTaskGrant, api.ByID{ID: a.grant().ID})
	if card := a.card(a.answer(a.click("Next"), api.ApproveForTask, "")); card.Reason != api.ReasonWriteRequest {
		t.Errorf("got card %+v", card)
	}

	t.Log("the tab closes on a held request, and the task has written")
	ambittest.Call(t, a.channel, api.FinishTask, api.FinishRequest{AgentTask: a.task, Outcome: api.TaskFailed})
	a.await(a.task.TaskID, api.TaskOutcomeUnknown)
	a.begin()
	site.want(t, 0)

	t.Log("a task that has only looked, and been refused, simply fails")
	a.enter().visit(next(post) + `<script>` + post + `; onpagehide = () => navigator.sendBeacon('/stock/w', 'bye')</script>`)
	site.want(t, 1)
	a.want(api.AgentDenied, a.answer(a.click("Next"), api.DenyAction, ""))
	ambittest.Call(t, a.channel, api.FinishTask, api.FinishRequest{AgentTask: a.task, Outcome: api.TaskFailed})
	a.await(a.task.TaskID, api.TaskFailed)
	a.begin()
	site.want(t, 0)
}

func TestACardShowsWhatWillHappen(t *testing.T) {
	a := newAgent(t)
	ambittest.Call(t, a.channel, api.FinishTask, api.FinishRequest{AgentTask: a.task, Outcome: api.TaskSucceeded})
	a.task.TaskID = a.await(a.queue("check stock and order 40, password: hunter2"), api.TaskRunning).ID
	a.enter().visit(`<form method=post><label>Quantity <input name=qty value=14></label><label>Item <input name=item value=Bolt></label>
		<input name=cardnumber aria-label=Card value=4111111111111111 style="position: fixed; left: 100px; top: 300px; width: 200px; height: 50px">
		<input type=hidden name=csrf_token value=t0ps3cret><button>Save</button><button disabled>Pay</button></form>
		<table><tr><td>Bolt M1<td><button title=first>Delete</button><tr><td>Bolt M2<td><button aria-label="Delete it">Delete</button></table>`)
	a.want(api.AgentDone, a.fill("Quantity", "4000"))
	card := a.card(a.click("Save"))
	want := []api.CardValue{
		{Name: "Quantity", Value: "4000", Changed: true, Was: "14"},
		{Name: "Item", Value: "Bolt"},
		{Name: "Card", Secret: true},
		{Name: "csrf_token", Secret: true, Hidden: true},
	}
	if !slices.Equal(card.Values, want) || card.TaskText != "check stock and order 40, password: ••••" {
		t.Errorf("got %q with %+v", card.TaskText, card.Values)
	}
	picture, err := jpeg.Decode(bytes.NewReader(ambittest.Call(t, a.mia.Client, api.GetApprovalScreenshot, api.ByID{ID: card.ID}).Body))
	if err != nil {
		t.Fatal(err)
	}
	outlined := false
	for x := range picture.Bounds().Dx() {
		red, green, _, _ := picture.At(x, 20).RGBA()
		outlined = outlined || red > green+0x6000
	}
	if grey, _, _, _ := picture.At(290, 340).RGBA(); grey > 0x5000 || !outlined {
		t.Errorf("the card number's field is %#x, and the button is outlined: %v", grey, outlined)
	}
	if row := a.card(a.click("Delete it")).Row; row != "Bolt M2 | Delete" {
		t.Errorf("got row %q", row)
	}
	if refused := a.want(api.AgentFailed, a.click("Pay")); refused.ApprovalID != nil {
		t.Errorf("a disabled button raised a card: %+v", refused)
	}

	ambittest.Call(t, a.mia.Client, api.CancelTask, api.ByID{ID: a.task.TaskID})
	a.await(a.task.TaskID, api.TaskCancelled)
	ambittest.Call(t, a.mia.Client, api.DeleteTask, api.ByID{ID: a.task.TaskID})
	ambittest.Eventually(t, "the card to be erased", func() bool {
		erased := ambittest.Call(t, a.mia.Client, api.GetApproval, api.ApprovalWait{ID: card.ID})
		return erased.Values == nil && erased.TaskText == ""
	})
	ambittest.Refused(t, api.NotFound, a.mia.Client, api.GetApprovalScreenshot, api.ByID{ID: card.ID})
}
