//go:build full

package worker_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
)

func (o *office) publishScript(address, source string) {
	o.handle(address, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = fmt.Fprint(w, source)
	})
}

func TestEveryWayOfWritingIsHeld(t *testing.T) {
	a := newAgent(t).enter()
	const xhr = `const x = new XMLHttpRequest(); x.open('POST', '/stock/w', %v); x.send(new URLSearchParams({qty: 4}))`
	a.publishScript(home+"/stock/worker.js", `onmessage = () => `+post)
	a.publishScript(home+"/stock/shared.js", `onconnect = (e) => { e.ports[0].onmessage = () => `+post+` }`)
	a.publish(home+"/stock/frame", next(post))
	a.publish(home+"/stock/onward", form+`<script>f.submit()</script>`)
	a.testWays(
		gateWay{"XHR", next(fmt.Sprintf(xhr, true))},
		gateWay{"synchronous XHR", next(fmt.Sprintf(xhr, false))},
		gateWay{"beacon", next(`navigator.sendBeacon('/stock/w', new URLSearchParams({qty: 4}))`)},
		gateWay{"short timer", next(`setTimeout(() => ` + post + `, 300)`)},
		gateWay{"late timer", next(`setTimeout(() => ` + post + `, 3200)`)},
		gateWay{"frame", `<iframe src=/stock/frame></iframe>`},
		gateWay{"form into a frame", `<iframe name=out></iframe>` + form + next(`f.target = 'out'; f.submit()`)},
		gateWay{"form into a pop-up", form + next(`f.target = '_blank'; f.submit()`)},
		gateWay{"a form that submits itself", `<a href=/stock/onward>Next</a>`},
		gateWay{"worker", `<script>const w = new Worker('/stock/worker.js')</script>` + next(`w.postMessage(1)`)},
		gateWay{"shared worker", `<script>const w = new SharedWorker('/stock/shared.js')</script>` + next(`w.port.postMessage(1)`)},
	)

	t.Log("another of the route's origins")
	site := a.countWrites(partner + "/api")
	a.visit(next(`fetch('`+partner+`/api', {method: 'POST', headers: {'content-type': 'application/json'}, body: '{}'})
		.then((r) => r.text()).then((text) => out.textContent = text)`) + `<p id=out></p>`)
	a.want(api.AgentDone, a.answer(a.click("Next"), api.ApproveOnce, ""))
	wantText(t, site.want(t, 1)[0], "POST from "+home)
	wantText(t, a.snapshot().Snapshot, "Stored")

	t.Log("a field that saves at each key has one card")
	site = a.countWrites(writeAddress)
	a.visit(`<input aria-label=Quantity oninput="fetch('/stock/w', {method: 'POST', body: 'qty=' + value})">`)
	pending := a.fill("Quantity", "123")
	site.want(t, 0)
	a.want(api.AgentDone, a.answer(pending, api.ApproveOnce, ""))
	wantText(t, site.want(t, 3)[2], "qty=123")

	t.Log("a page that gives up its request takes the card away")
	a.visit(`<script>const stop = new AbortController()</script><button onclick="stop.abort()">More</button>` +
		next(`fetch('/stock/w', {method: 'POST', signal: stop.signal})`))
	pending = a.click("Next")
	a.want(api.AgentDone, a.click("More"))
	a.want(api.AgentFailed, a.collect(pending.ActionID))
	if card := ambittest.Call(t, a.mia.Client, api.GetApproval, api.ApprovalWait{ID: *pending.ApprovalID}); card.Status != api.ApprovalCancelled {
		t.Errorf("the card is %s", card.Status)
	}

	t.Log("a card that expires sends nothing")
	a.visit(next(post))
	pending = a.click("Next")
	if _, err := a.SQL().Exec(t.Context(), "update browser_grants.approvals set expires_at = now() where id = $1", a.card(pending).ID); err != nil {
		t.Fatal(err)
	}
	if reason := a.want(api.AgentDenied, a.collect(pending.ActionID)).Reason; reason != api.ReasonApprovalExpired {
		t.Errorf("got the reason %s", reason)
	}

	t.Log("a pop-up that writes as it closes")
	a.publish(home+"/stock/pop", next("window.close()")+`<script>onpagehide = () => navigator.sendBeacon('/stock/w', 'bye')</script>`)
	a.visit(`<button onclick="window.open('/stock/pop')">More</button>`)
	a.want(api.AgentDone, a.click("More"))
	a.click("Next")

	t.Log("a socket makes every action ask")
	a.visit(`<script>new WebSocket('wss://' + location.host + '/live')</script>` + next(""))
	if card := a.card(a.click("Next")); card.Reason != api.ReasonOpenSocket {
		t.Errorf("got card %+v", card)
	}
	site.want(t, 0)
}

func TestAServiceWorkersWriteIsHeld(t *testing.T) {
	a := newAgent(t).enter()
	a.publishScript(home+"/stock/service.js", `onmessage = (e) => e.waitUntil(`+post+`.finally(() => registration.unregister()))`)
	a.testWays(gateWay{"service worker", `<script>navigator.serviceWorker.register('/stock/service.js')</script>` +
		next(`navigator.serviceWorker.ready.then((r) => r.active.postMessage(1))`)})
}

func TestAKilledWorkerSendsNothing(t *testing.T) {
	a := newAgent(t)
	a.stopWorker()
	site := a.countWrites(writeAddress)
	worker := a.ambit("worker", "--nats", a.URL, "--cdp", debuggingURL(t),
		"--identity-url", home+sampleerp.IdentityPath, "--identity-selector", sampleerp.IdentitySelector)
	worker.Stderr = t.Output()
	if err := worker.Start(); err != nil {
		t.Fatal(err)
	}
	a.await(a.task.TaskID, api.TaskRunning)
	// The browser outlives the worker, and the page tries again. An image tells when it has given up.
	a.enter().visit(`<script>const save = (left) => left ? ` + post + `.catch(() => setTimeout(save, 100, left - 1)) : new Image().src = '/stock/over'</script>` + next("save(4)"))
	a.card(a.click("Next"))
	_ = worker.Process.Kill()
	_ = worker.Wait()
	var sent []string
	ambittest.Eventually(t, "the page to give up", func() bool {
		sent = append(sent, site.take()...)
		return a.requested(home+"/stock/over") || sent != nil
	})
	if sent != nil {
		t.Errorf("the site got %s", strings.Join(sent, ", "))
	}
	a.letLeaseLapse()
	a.await(a.task.TaskID, api.TaskQueued)
}

func TestAnAppsRulesAndGrants(t *testing.T) {
	a := newAgent(t)
	app := api.AppChange{Key: "partner", AppDefinition: api.AppDefinition{
		Title: "Partner", Origins: []string{partner}, Identity: api.AppIdentity{None: true}, TaskGrants: true, Ordinary: []string{"/admin/"},
		Reads:  []api.RequestRule{{Path: "/items/*/look$"}, {Path: "/live"}},
		Writes: []api.RequestRule{{Path: "/flip"}},
	}}
	ambittest.Call(t, a.Admin.Client, api.SaveApp, app)
	a.stopWorker()
	a.startWorker()
	a.await(a.task.TaskID, api.TaskRunning)
	site := a.countWrites(partner + "/items/7/look")
	page := a.publish(partner+"/admin/list", `<script>new WebSocket('wss://' + location.host + '/live')</script>
		<button onclick="fetch('/items/7/look', {method: 'POST'})">Frobnicate</button><a href=/flip>Details</a>
		<a href="/admin/list?id=7&_wpnonce=1a2b">Count the bolts</a><div role=dialog aria-label=Filter><input aria-label=Name><button>Cancel</button></div>`)
	pending := a.navigate(page)
	other := a.card(a.navigate(page))
	whole := api.Site{Origin: partner, PathPrefix: "/"}
	ambittest.Call(t, a.mia.Client, api.ResolveApproval, api.ApprovalResolution{ID: a.card(pending).ID, Decision: api.ApproveForTask, TaskGrant: &whole})
	a.want(api.AgentDone, a.collect(pending.ActionID))

	ambittest.Call(t, a.mia.Client, api.PutSites, api.SiteList{Revision: 1, Scopes: []api.Site{}})
	a.want(api.AgentDone, a.click("Frobnicate"))
	site.want(t, 1)
	a.want(api.AgentDone, a.fill("Name", "bolt"))
	if card := a.card(a.click("Count the bolts")); card.Reason != api.ReasonActionLink {
		t.Errorf("got card %+v", card)
	}
	a.want(api.AgentDenied, a.answer(a.click("Details"), api.DenyAction, ""))
	if a.requested(partner + "/flip") {
		t.Error("a link that the app calls a write was followed")
	}

	app.TaskGrants = false
	ambittest.Call(t, a.Admin.Client, api.SaveApp, app)
	if grant := a.grant(); grant.EndReason == nil || *grant.EndReason != api.GrantScopeRemoved {
		t.Errorf("got grant %+v", grant)
	}
	ambittest.Refused(t, api.TaskGrantUnavailable, a.mia.Client, api.ResolveApproval, api.ApprovalResolution{ID: other.ID, Decision: api.ApproveForTask, TaskGrant: &whole})
	if card := a.card(a.click("Frobnicate")); card.TaskGrantOffer != nil {
		t.Errorf("got card %+v", card)
	}
}

func TestACardOnTheCommandLineAndLearningAnApp(t *testing.T) {
	a := newAgent(t).enter()
	a.visit(form + next(post))
	a.want(api.AgentDone, a.fill("Quantity", "4000"))
	run := func(args ...string) string {
		t.Helper()
		cmd := a.ambit(args...)
		cmd.Env = append(cmd.Env, "AMBIT_URL="+a.URL, "AMBIT_TOKEN="+a.mia.Client.Token)
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		t.Log(string(output))
		return string(output)
	}
	card := a.card(a.click("Next")).ID.String()
	shown := run("approval", "show", card)
	for _, part := range []string{`"check stock"`, `"Quantity" = "4000", was "4"`, "POST " + writeAddress, "once|task|deny"} {
		wantText(t, shown, part)
	}
	run("approval", "screenshot", card, filepath.Join(t.TempDir(), "card.jpg"))
	wantText(t, run("approval", "resolve", card, "task", "--suggest"), "POST /stock/w")
	a.stopWorker()

	page := a.publish(home+"/stock/learn", `<script>
		for (const action of ['find', 'save']) fetch('/stock/7/rpc', {method: 'POST', body: new URLSearchParams({action, q: 'bolts'})})</script>`)
	learnt := run("app", "learn", page, "--cdp", debuggingURL(t), "--for", "3s")
	wantText(t, learnt, "reads:\n  - {path: '/stock/*/rpc$', field: 'action', pattern: '^find$'}\n# Left out")
}
