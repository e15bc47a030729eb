package agentbus_test

import (
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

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

func TestAMismatchStopsARunningTaskAtOnce(t *testing.T) {
	t.Parallel()
	o, w := officeWithTwoApps(t)
	o.mia.learn("agent")
	both := signedIn{"wiki": "mia", "stock": "mia"}
	w.beatIn(both)
	id := w.gets(o.mia.queueOn("agent"))
	other := o.mia.queueOn("wiki")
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

func TestTheERPIdentityMustMatch(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.connect()
	is(t, w.beatAs("noah\x00"), api.ERPMismatch)
	equal(t, w.state(), api.WorkerMismatched)
	is(t, w.beatAs(" ＭＩＡ "), nil)
	id := w.gets(o.mia.queue())

	is(t, w.beatAs(""), api.ERPMismatch)
	_, err := w.claim(0)
	is(t, err, api.ERPMismatch)
	is(t, w.write(id), api.ERPMismatch)
	is(t, w.beat(), nil)
	equal(t, w.state(), api.WorkerWorking)

	for _, account := range []string{"mia.k", ""} {
		o.mia.change(api.AccountChange{ERPAccount: &account})
		is(t, w.write(id), api.ERPMismatch)
		is(t, w.beat(), api.ERPMismatch)
	}
	is(t, w.beatAs(""), api.ERPMismatch)
}
