package agentbus_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// learn saves and grants a route that runs on these sites. With no site it is an agent route on "stock".
func (e *employee) learn(key string, sites ...string) {
	e.t.Helper()
	change := api.RouteChange{Key: key, RouteDefinition: api.RouteDefinition{Title: key, Kind: api.RouteAgent, Origins: []string{originOf("stock")}}}
	if len(sites) > 0 {
		change.Kind = api.RoutePlaybook
		change.Origins = nil
		for _, site := range sites {
			change.Origins = append(change.Origins, originOf(site))
		}
		click := api.Step{Do: api.StepClick, Selector: "#save"}
		change.Steps = []api.Step{{Do: api.StepNavigate, URL: originOf(sites[0])}, click, click}
	}
	ambittest.Call(e.t, e.Admin.Client, api.SaveRoute, change)
	e.grant(key)
}

func (e *employee) queueOn(route string) uuid.UUID {
	e.t.Helper()
	task := ambittest.Call(e.t, e.Client, api.CreateTask, api.NewTask{TaskRequest: api.TaskRequest{Text: "please", Route: route}})
	return e.do(api.ConfirmTask, task.ID).ID
}

// signedIn is an account for each app.
type signedIn = map[string]string

func (w *worker) say(in api.HeartbeatRequest) (*api.HeartbeatReply, error) {
	in.InstanceID = w.lease.InstanceID
	reply, err := send(w, api.WorkerHeartbeat, in)
	if err == nil {
		w.lease.Epoch = reply.Epoch
	}
	return reply, err
}

// beatIn sends two heartbeats: the first changes the lease, and the second only renews it.
func (w *worker) beatIn(apps signedIn) *api.HeartbeatReply {
	w.t.Helper()
	first, err := w.say(api.HeartbeatRequest{Apps: apps})
	is(w.t, err, nil)
	second, err := w.say(api.HeartbeatRequest{Apps: apps})
	is(w.t, err, nil)
	equal(w.t, second.AppsVersion, first.AppsVersion)
	return second
}

func (w *worker) watched() *api.WorkerAppList {
	w.t.Helper()
	list, err := send(w, api.WorkerListApps, api.Empty{})
	is(w.t, err, nil)
	return list
}

func officeWithTwoApps(t *testing.T) (*office, *worker) {
	o := newOffice(t)
	o.saveApp(appAt("stock"))
	o.saveApp(appAt("wiki"))
	o.mia.learn("wiki", "wiki")
	return o, o.mia.connect()
}

func TestAWorkerWatchesOnlyTheAppsOfItsRoutes(t *testing.T) {
	t.Parallel()
	o, w := officeWithTwoApps(t)
	last := ""
	check := func(changed bool, want string) {
		t.Helper()
		list := w.watched()
		var got []string
		for _, app := range list.Apps {
			got = append(got, app.Key+":"+app.Account)
		}
		equal(t, strings.Join(got, " "), want)
		equal(t, w.beatIn(signedIn{"wiki": "mia"}).AppsVersion, list.Version)
		equal(t, list.Version != last, changed)
		last = list.Version
	}
	check(true, "wiki:mia stock:mia")
	o.saveApp(appAt("payroll"))
	check(false, "wiki:mia stock:mia")
	ambittest.Call(t, o.Admin.Client, api.SetAppAccount, o.mia.named("stock", "m.k"))
	check(true, "wiki:mia stock:m.k")
	moved := appAt("stock")
	moved.Identity.Selector = "#account"
	o.saveApp(moved)
	check(true, "wiki:mia stock:m.k")
	disabled := restock()
	disabled.Enabled = new(false)
	ambittest.Call(t, o.Admin.Client, api.SaveRoute, disabled)
	check(true, "wiki:mia")
	o.mia.learn("pay", "payroll")
	check(true, "payroll:mia wiki:mia")
}

func TestBeingSignedOutOfOneAppHoldsOnlyItsTasks(t *testing.T) {
	t.Parallel()
	o, w := officeWithTwoApps(t)
	o.mia.learn("both", "wiki", "stock")
	o.mia.learn("plain", "unlisted")
	first, both := o.mia.queue(), o.mia.queueOn("both")
	onlyWiki := signedIn{"wiki": "MIA", "stock": "noah"}
	equal(t, w.beatIn(onlyWiki).TaskWaits, false)
	w.gets(uuid.Nil)
	equal(t, *o.mia.task(both).Hold, api.TaskHold{
		Reason: api.HoldSignIn, App: "stock", AppTitle: "The stock", Account: "mia", Detail: "the browser must be signed in to The stock as mia",
	})
	o.Exec(`update agentbus.tasks set waiting_since = waiting_since - interval '1 hour'; update agentbus.worker_leases set free_since = now() - interval '1 hour'`)
	shown := ambittest.Call(t, o.mia.Client, api.GetWorkerCredential, api.ByID{ID: w.credential.ID})
	equal(t, shown.State, api.WorkerIdle)
	equal(t, [2]api.AppSignIn(shown.Apps), [2]api.AppSignIn{
		{App: "wiki", Title: "The wiki", Account: "mia", SignedIn: true}, {App: "stock", Title: "The stock", Account: "mia"},
	})

	later := []uuid.UUID{o.mia.queueOn("wiki"), o.mia.queueOn("plain"), o.mia.queueOn("wiki")}
	equal(t, w.beatIn(onlyWiki).TaskWaits, true)
	for _, task := range ambittest.Call(t, o.mia.Client, api.ListTasks, api.TaskQuery{}).Items {
		equal(t, task.Hold != nil, task.ID == first || task.ID == both)
	}
	for _, id := range later {
		is(t, w.report(w.gets(id), api.TaskSucceeded), nil)
	}

	woken := make(chan *api.ClaimReply)
	lease := w.lease
	go func() {
		reply, _ := send(w, api.WorkerClaim, api.ClaimRequest{Lease: lease, WaitSeconds: 20})
		woken <- reply
	}()
	w.beatIn(onlyWiki)
	w.beatIn(signedIn{"wiki": "mia", "stock": "mia"})
	reply := <-woken
	if reply == nil || reply.Task == nil || reply.Task.ID != first || len(reply.Apps) != 1 || reply.Apps[0].Key != "stock" {
		t.Fatalf("got %+v", reply)
	}
}

func TestATaskBehindAHeldOneStillNeedsItsOwnGrant(t *testing.T) {
	t.Parallel()
	o, w := officeWithTwoApps(t)
	o.mia.learn("edit", "wiki")
	o.mia.queue()
	revoked, granted := o.mia.queueOn("wiki"), o.mia.queueOn("edit")
	ambittest.Call(t, o.Admin.Client, api.RevokeRoute, api.AccountRoute{ID: o.mia.ID, Key: "wiki"})
	w.beatIn(signedIn{"wiki": "mia"})
	w.gets(granted)
	equal(t, o.mia.task(revoked).Status, api.TaskBlocked)
}

func TestAMismatchStopsARunningTaskAtOnce(t *testing.T) {
	t.Parallel()
	o, w := officeWithTwoApps(t)
	o.mia.learn("agent")
	both := signedIn{"wiki": "mia", "stock": "mia"}
	w.beatIn(both)
	id, other := w.gets(o.mia.queueOn("agent")), o.mia.queueOn("wiki")
	refusesAll := func(account string) {
		t.Helper()
		_, looking := send(w, api.WorkerLook, api.LookRequest{Lease: w.lease, TaskID: id})
		for _, err := range []error{looking, w.write(id)} {
			is(t, err, api.ERPMismatch)
			equal(t, api.AsError(err).Detail, "the browser must be signed in to The stock as "+account)
		}
	}
	w.beatIn(signedIn{"wiki": "mia"})
	refusesAll("mia")
	w.beatIn(both)
	ambittest.Call(t, o.Admin.Client, api.SetAppAccount, o.mia.named("stock", "m.k"))
	refusesAll("m.k")
	w.gets(other)
	equal(t, o.mia.task(id).Status, api.TaskQueued)
}

func TestAHeartbeatIsRefusedOnlyIfItMatchesNowhere(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.connect()
	id := o.mia.queue()
	say := func(want error, in api.HeartbeatRequest) {
		t.Helper()
		for range 2 {
			_, err := w.say(in)
			is(t, err, want)
		}
	}
	nowhere := api.HeartbeatRequest{Apps: signedIn{}}
	say(api.ERPMismatch, api.HeartbeatRequest{})
	say(api.ERPMismatch, api.HeartbeatRequest{Apps: signedIn{}, ERPOrigin: originOf("stock"), ERPAccount: "noah"})
	equal(t, o.mia.task(id).Hold.Reason, api.HoldSignIn)
	say(nil, nowhere)

	o.saveApp(appAt("stock"))
	say(api.ERPMismatch, nowhere)
	equal(t, w.state(), api.WorkerMismatched)
	_, err := w.claim(0)
	is(t, err, api.ERPMismatch)
	say(api.ERPMismatch, api.HeartbeatRequest{Apps: signedIn{}, ERPAccount: "noah"})
	o.silence()
	say(api.ERPMismatch, nowhere)
	spare := o.mia.connect()
	spare.beatIn(signedIn{"stock": "mia"})
	spare.goodbye()

	// On an app's origin, the worker's own identity page is judged by the account in that app.
	ambittest.Call(t, o.Admin.Client, api.SetAppAccount, o.mia.named("stock", "m.k"))
	say(api.ERPMismatch, api.HeartbeatRequest{Apps: signedIn{}, ERPOrigin: originOf("stock"), ERPAccount: "mia"})
	say(nil, api.HeartbeatRequest{Apps: signedIn{}, ERPOrigin: originOf("stock"), ERPAccount: "m.k"})

	open := appAt("kiosk")
	open.Identity = api.AppIdentity{None: true}
	o.saveApp(open)
	o.mia.learn("kiosk", "kiosk")
	say(nil, nowhere)
	is(t, w.report(w.gets(o.mia.queueOn("kiosk")), api.TaskSucceeded), nil)
}

func TestAWorkerThatKnowsNoAppsGetsNoTaskOfOne(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.saveApp(appAt("wiki"))
	o.mia.learn("wiki", "wiki")
	w := o.mia.start()
	held := o.mia.queueOn("wiki")
	id := w.gets(o.mia.queue())
	equal(t, o.mia.task(held).Hold.Reason, api.HoldOldWorker)
	is(t, w.write(id), nil)
	o.saveApp(appAt("stock"))
	is(t, w.write(id), api.ERPMismatch)
}

func TestAnAccountWithNoOriginCountsWhereThereIsNoApp(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.saveApp(appAt("wiki"))
	o.mia.learn("wiki", "wiki")
	w := o.mia.connect()
	_, err := w.say(api.HeartbeatRequest{ERPAccount: "mia", Apps: signedIn{"wiki": "noah"}})
	is(t, err, nil)
	o.mia.queueOn("wiki")
	is(t, w.write(w.gets(o.mia.queue())), nil)
}

func TestNoWriteIsAllowedWhereNobodyCheckedTheIdentity(t *testing.T) {
	t.Parallel()
	o, w := officeWithTwoApps(t)
	o.mia.learn("plain", "unlisted")
	o.mia.learn("mixed", "wiki", "unlisted")
	w.beatIn(signedIn{"wiki": "mia"})
	writeAt := func(id uuid.UUID, origin string) error {
		_, err := send(w, api.WorkerStep, api.StepRequest{Lease: w.lease, TaskID: id, Step: 1, Origin: origin})
		return err
	}
	plain := w.gets(o.mia.queueOn("plain"))
	err := writeAt(plain, "")
	is(t, err, api.ERPMismatch)
	equal(t, api.AsError(err).Detail, "nobody has checked who is signed in to "+originOf("unlisted")+"; an administrator must describe it as an app")
	is(t, w.report(plain, api.TaskFailed), nil)
	equal(t, o.mia.task(plain).Status, api.TaskFailed)

	mixed := w.gets(o.mia.queueOn("mixed"))
	is(t, writeAt(mixed, originOf("unlisted")), api.ERPMismatch)
	is(t, writeAt(mixed, originOf("stock")), api.InvalidRequest)
	is(t, writeAt(mixed, originOf("wiki")), nil)
}

func TestAHeartbeatSaysWhereATaskWaitsForASignIn(t *testing.T) {
	t.Parallel()
	o, w := officeWithTwoApps(t)
	onlyWiki := signedIn{"wiki": "mia"}
	equal(t, len(w.beatIn(onlyWiki).WaitingOrigins), 0)
	id := o.mia.queue()
	o.mia.queue()
	equal(t, strings.Join(w.beatIn(onlyWiki).WaitingOrigins, " "), originOf("stock"))

	_, err := w.say(api.HeartbeatRequest{Apps: signedIn{}})
	is(t, err, api.ERPMismatch)
	equal(t, fmt.Sprint(api.AsError(err).Details["waiting_origins"]), "["+originOf("stock")+"]")

	equal(t, len(w.beatIn(signedIn{"stock": "mia"}).WaitingOrigins), 0)
	w.gets(id)
}

func TestATaskKeepsItsAppWatchedAfterItsRouteHasMoved(t *testing.T) {
	t.Parallel()
	o, w := officeWithTwoApps(t)
	id := o.mia.queueOn("wiki")
	o.mia.learn("wiki", "stock")
	both := signedIn{"wiki": "mia", "stock": "mia"}
	queued := w.watched()
	equal(t, len(queued.Apps), 2)
	equal(t, w.beatIn(both).AppsVersion, queued.Version)
	w.gets(id)
	equal(t, w.beatIn(both).AppsVersion, queued.Version)
	is(t, w.report(id, api.TaskSucceeded), nil)
	equal(t, len(w.watched().Apps), 1)
}

func TestAWorkerThatIsSignedInNowhereExplainsEveryWaitingTask(t *testing.T) {
	t.Parallel()
	o, w := officeWithTwoApps(t)
	o.mia.learn("plain", "unlisted")
	id := o.mia.queueOn("plain")
	_, err := w.say(api.HeartbeatRequest{Apps: signedIn{}})
	is(t, err, api.ERPMismatch)
	equal(t, o.mia.task(id).Hold.Reason, api.HoldSignIn)
}
