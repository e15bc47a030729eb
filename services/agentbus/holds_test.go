package agentbus_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestBeingSignedOutOfOneAppHoldsOnlyItsTasks(t *testing.T) {
	t.Parallel()
	o, w := officeWithTwoApps(t)
	o.mia.learn("both", "wiki", "stock")
	o.mia.learn("plain", "unlisted")
	first := o.mia.queue()
	both := o.mia.queueOn("both")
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
	revoked := o.mia.queueOn("wiki")
	granted := o.mia.queueOn("edit")
	ambittest.Call(t, o.Admin.Client, api.RevokeRoute, api.AccountRoute{ID: o.mia.ID, Key: "wiki"})
	w.beatIn(signedIn{"wiki": "mia"})
	w.gets(granted)
	equal(t, o.mia.task(revoked).Status, api.TaskBlocked)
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

func TestAWorkerThatIsSignedInNowhereExplainsEveryWaitingTask(t *testing.T) {
	t.Parallel()
	o, w := officeWithTwoApps(t)
	o.mia.learn("plain", "unlisted")
	id := o.mia.queueOn("plain")
	_, err := w.say(api.HeartbeatRequest{Apps: signedIn{}})
	is(t, err, api.ERPMismatch)
	equal(t, o.mia.task(id).Hold.Reason, api.HoldSignIn)
}

func TestAStoredAppThatNoLongerCompilesHoldsOnlyItsOwnTasks(t *testing.T) {
	t.Parallel()
	o, w := officeWithTwoApps(t)
	o.Exec(`update agentbus.apps set revision = revision + 1, definition = '{"title": "The stock"}' where key = 'stock'`)
	held := o.mia.queue()
	other := o.mia.queueOn("wiki")
	w.beatIn(signedIn{"stock": "mia", "wiki": "mia"})
	equal(t, o.mia.task(held).Hold.Reason, api.HoldBrokenApp)
	is(t, w.report(w.gets(other), api.TaskSucceeded), nil)
	if ambittest.Call(t, o.Admin.Client, api.GetApp, api.ByAppKey{Key: "stock"}).Problem == "" {
		t.Error("the administrator is not told")
	}
	o.saveApp(appAt("stock"))
	w.gets(held)
}
