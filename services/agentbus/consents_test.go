package agentbus_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/config"
)

func unattended(r *api.RouteChange) { r.Unattended = true }

func termsFor(channel uuid.UUID, maxTasks int) api.NewStandingConsent {
	return api.NewStandingConsent{ConsentTerms: api.ConsentTerms{
		Route: "restock", ChannelID: &channel, MaxTasks: maxTasks, ExpiresAt: time.Now().Add(time.Hour),
		Bounds: map[string]api.Bound{"count": {Max: 100}, "item": {Pattern: "bolts|nuts"}},
	}}
}

func (e *employee) consent(id uuid.UUID) *api.StandingConsent {
	e.t.Helper()
	return ambittest.Call(e.t, e.Client, api.GetConsent, api.ByID{ID: id})
}

func (e *employee) sendBy(chat *client.Client, text string) *api.Task {
	e.t.Helper()
	return ambittest.Call(e.t, chat, api.SendMessage, message(uuid.NewString(), text))
}

func TestStandingConsentCoversOnlyWhatItNames(t *testing.T) {
	o := newOffice(t)
	mia := o.mia
	w := mia.start()
	channel, chat := mia.channel()
	_, otherChat := mia.channel()
	strangers, _ := o.hire("noor").channel()
	terms := termsFor(channel.ID, 10)
	ambittest.Refused(t, api.Conflict, mia.Client, api.GiveConsent, terms)
	o.changeRestock(unattended)
	ambittest.Refused(t, api.NotFound, mia.Client, api.GiveConsent, termsFor(strangers.ID, 10))
	id := ambittest.Call(t, mia.Client, api.GiveConsent, terms).ID
	equal(t, ambittest.Call(t, mia.Client, api.GiveConsent, terms).ID, id)

	for _, outside := range []*api.Task{
		mia.sendBy(chat, "restock 101 of bolts"), mia.sendBy(chat, "restock 1 of bolts and gold"), mia.sendBy(otherChat, "restock 1 of bolts"), mia.task(mia.ask()),
	} {
		equal(t, outside.Status, api.TaskAwaitingConfirmation)
	}
	var covered []uuid.UUID
	for range 2 {
		covered = append(covered, mia.sendBy(chat, "restock 100 of nuts").ID)
	}
	is(t, w.write(w.gets(covered[0])), nil)
	done := ambittest.Call(t, mia.Client, api.ListConsentTasks, api.ConsentPage{ID: id}).Items
	equal(t, len(done), 2)
	equal(t, done[0].Cause, api.CauseStandingConsent)

	// A task that has written may finish. The others are the employee's to decide again.
	equal(t, ambittest.Call(t, mia.Client, api.RevokeConsent, api.ByID{ID: id}).Status, api.ConsentRevoked)
	is(t, w.report(covered[0], api.TaskSucceeded), nil)
	w.gets(uuid.Nil)
	equal(t, mia.sendBy(chat, "restock 1 of nuts").Status, api.TaskAwaitingConfirmation)
	equal(t, mia.task(covered[1]).Cause, api.CauseConsentEnded)
	mia.do(api.ConfirmTask, covered[1])
	equal(t, w.work(api.TaskSucceeded), covered[1])

	// One that runs and has only read is stopped before its write.
	id = ambittest.Call(t, mia.Client, api.GiveConsent, termsFor(channel.ID, 1)).ID
	reading := w.gets(mia.sendBy(chat, "restock 1 of nuts").ID)
	equal(t, mia.consent(id).Status, api.ConsentUsedUp)
	ambittest.Call(t, mia.Client, api.RevokeConsent, api.ByID{ID: id})
	is(t, w.write(reading), api.TaskNotRunning)
	equal(t, fmt.Sprint(len(o.Events(audit.ConsentGiven)), len(o.Events(audit.ConsentUsed)), len(o.Events(audit.ConsentEnded))), "2 3 2")
}

func TestStandingConsentIsMeteredExactly(t *testing.T) {
	o := newOffice(t)
	o.AddReplica(api.AgentBus)
	o.changeRestock(unattended)
	channel, chat := o.mia.channel()
	first := ambittest.Call(t, o.mia.Client, api.GiveConsent, termsFor(channel.ID, 7)).ID
	second := ambittest.Call(t, o.mia.Client, api.GiveConsent, termsFor(channel.ID, 6)).ID
	var queued atomic.Int32
	var senders sync.WaitGroup
	const messages = 20
	for i := range 2 * messages { // Each message is sent twice.
		senders.Go(func() {
			task, err := client.Call(t.Context(), chat, api.SendMessage, message(fmt.Sprint(i%messages), "restock 5 of nuts"))
			if err != nil {
				t.Error(err)
			} else if task.Status == api.TaskQueued {
				queued.Add(1)
			}
		})
	}
	senders.Wait()
	equal(t, queued.Load(), 2*13)
	equal(t, o.mia.consent(first).UsedTasks+o.mia.consent(second).UsedTasks, 13)
	equal(t, len(o.Events(audit.ConsentUsed)), 13)
}

// Each change is undone before anyone looks. The consent has ended all the same, and its queued task does not run.
func TestEveryWayInWhichStandingConsentEnds(t *testing.T) {
	o := newOffice(t)
	o.changeRestock(unattended)
	o.saveApp(appAt("stock"))
	o.saveApp(appAt("wiki"))
	admin := o.Admin.Client
	setAccount := func(e *employee, app string) {
		ambittest.Call(t, admin, api.SetAppAccount, api.AppAccountChange{ID: e.ID, Key: app, Account: "other-" + e.Username})
		ambittest.Call(t, admin, api.ClearAppAccount, api.AccountApp{ID: e.ID, Key: app})
	}
	for i, c := range []struct {
		want   api.ConsentStatus
		change func(e *employee, channel, consent uuid.UUID)
	}{
		{api.ConsentActive, func(e *employee, channel, _ uuid.UUID) {
			setAccount(e, "wiki")
			o.changeRestock(unattended)
			ambittest.Call(t, admin, api.UpdateChannel, api.ChannelChange{ID: channel, Name: new("Renamed")})
		}},
		{api.ConsentRouteChanged, func(*employee, uuid.UUID, uuid.UUID) {
			o.changeRestock(func(*api.RouteChange) {})
			o.changeRestock(unattended)
		}},
		{api.ConsentAppChanged, func(*employee, uuid.UUID, uuid.UUID) {
			changed := appAt("stock")
			changed.Identity.Selector = "#other"
			o.saveApp(changed)
			o.saveApp(appAt("stock"))
		}},
		{api.ConsentAccountChanged, func(e *employee, _, _ uuid.UUID) { setAccount(e, "stock") }},
		{api.ConsentAccountChanged, func(e *employee, _, _ uuid.UUID) {
			e.change(api.AccountChange{ERPAccount: new("someone-else")})
			e.change(api.AccountChange{ERPAccount: &e.ERPAccount})
		}},
		{api.ConsentChannelRebound, func(e *employee, channel, _ uuid.UUID) {
			ambittest.Call(t, admin, api.UpdateChannel, api.ChannelChange{ID: channel, AccountID: &o.mia.ID})
			ambittest.Call(t, admin, api.UpdateChannel, api.ChannelChange{ID: channel, AccountID: &e.ID})
		}},
		{api.ConsentCredentialsEnded, func(e *employee, _, _ uuid.UUID) { ambittest.Call(t, admin, api.RevokeSessions, api.ByID{ID: e.ID}) }},
		{api.ConsentCredentialsEnded, func(e *employee, _, _ uuid.UUID) {
			ambittest.Call(t, admin, api.ResetPassword, api.NewPassword{ID: e.ID, Password: ambittest.Password})
		}},
		{api.ConsentExpired, func(_ *employee, _, consent uuid.UUID) {
			o.Exec("update agentbus.standing_consents set expires_at = now() where id = $1", consent)
		}},
	} {
		e := o.hire(fmt.Sprint("clerk", i))
		w := e.connect()
		channel, chat := e.channel()
		id := ambittest.Call(t, e.Client, api.GiveConsent, termsFor(channel.ID, 5)).ID
		task := e.sendBy(chat, "restock 5 of nuts").ID
		c.change(e, channel.ID, id)
		w.beatIn(signedIn{"stock": e.ERPAccount})
		if c.want != api.ConsentActive {
			task = uuid.Nil
		}
		w.gets(task)
		e.Person = o.SignIn(e.Username, ambittest.Password)
		equal(t, e.consent(id).Status, c.want)
		chat = o.Client(ambittest.Call(t, e.Client, api.MintChannelToken, api.ByID{ID: channel.ID}).Token)
		equal(t, e.sendBy(chat, "restock 5 of nuts").Status == api.TaskQueued, c.want == api.ConsentActive)
	}
}

func TestConsentGivenUnderAResetPasswordEndsWithIt(t *testing.T) {
	o := newOffice(t)
	o.changeRestock(unattended)
	channel, _ := o.mia.channel()
	ambittest.Call(t, o.Admin.Client, api.ResetPassword, api.NewPassword{ID: o.mia.ID, Password: ambittest.Password})
	o.mia.Person = o.SignIn("mia", ambittest.Password)
	id := ambittest.Call(t, o.mia.Client, api.GiveConsent, termsFor(channel.ID, 5)).ID
	ambittest.Call(t, o.mia.Client, api.ChangePassword, api.PasswordChange{CurrentPassword: ambittest.Password, NewPassword: "only mia knows this one"})
	equal(t, o.mia.consent(id).Status, api.ConsentCredentialsEnded)
}

func TestAScheduleMakesOneTaskForEachOccurrence(t *testing.T) {
	// The sweeps' pace follows this setting.
	o := newOffice(t, func(c *config.Config) { c.WorkerStaleAfter = 200 * time.Millisecond })
	o.AddReplica(api.AgentBus)
	o.AddReplica(api.AgentBus)
	o.changeRestock(unattended)
	mia := o.mia
	// The next real occurrence is half a day away, so only those that the test makes due can run.
	latest := time.Now().UTC().Add(-12 * time.Hour).Truncate(time.Hour)
	daysAgo := func(days int) time.Time { return latest.AddDate(0, 0, -days) }
	terms := api.NewStandingConsent{ConsentTerms: api.ConsentTerms{
		Route: "restock", MaxTasks: 2, ExpiresAt: time.Now().AddDate(0, 1, 0),
		Schedule: &api.Schedule{Cron: fmt.Sprintf("0 %d * * *", latest.Hour()), TimeZone: "UTC", Params: api.Params{"item": "nuts"}},
	}}
	equal(t, ambittest.Refused(t, api.InvalidRequest, mia.Client, api.GiveConsent, terms).Field, "schedule.params.count")
	terms.Schedule.Params["count"] = "5"
	given := ambittest.Call(t, mia.Client, api.GiveConsent, terms)
	equal(t, fmt.Sprint(given.NextRuns), fmt.Sprint([]time.Time{daysAgo(-1), daysAgo(-2)}))
	owe := func(id uuid.UUID, since time.Time) *api.StandingConsent {
		o.Exec("update agentbus.standing_consents set next_at = $2 where id = $1", id, since)
		ambittest.Eventually(t, "the schedule has caught up", func() bool {
			return ambittest.Value[bool](o.Stack, "select not exists (select from agentbus.standing_consents where next_at < now())")
		})
		return mia.consent(id)
	}

	after := owe(given.ID, daysAgo(2))
	equal(t, after.UsedTasks, 1)
	equal(t, fmt.Sprint(after.Missed), fmt.Sprint([]api.MissedOccurrence{{At: daysAgo(2), Reason: "downtime"}, {At: daysAgo(1), Reason: "downtime"}}))
	mia.revokeRestock()
	equal(t, owe(given.ID, latest).Missed[2].Reason, api.MissedGrantGone)
	mia.grant("restock")
	after = owe(given.ID, latest)
	equal(t, fmt.Sprint(after.Status, " ", after.MissedCount, " ", after.NextRuns), "used_up 3 []")
	tasks := ambittest.Call(t, mia.Client, api.ListTasks, api.TaskQuery{}).Items
	equal(t, len(tasks), 2)
	equal(t, fmt.Sprint(tasks[0].Status, " ", tasks[0].Params), "queued map[count:5 item:nuts]")

	// One that expired while Ambit was down runs nothing, and lists what it owed.
	late := ambittest.Call(t, mia.Client, api.GiveConsent, terms).ID
	o.Exec("update agentbus.standing_consents set next_at = $2, expires_at = $3 where id = $1", late, daysAgo(2), latest)
	after = mia.consent(late)
	equal(t, fmt.Sprint(after.Status, " ", after.UsedTasks, " ", after.MissedCount), "expired 0 2")
}

func TestEndedBatchesAndConsentsAreKeptAsLongAsTasks(t *testing.T) {
	o := newOffice(t)
	o.changeRestock(unattended)
	mia := o.mia
	channel, _ := mia.channel()
	ambittest.Call(t, mia.Client, api.RevokeConsent, api.ByID{ID: ambittest.Call(t, mia.Client, api.GiveConsent, termsFor(channel.ID, 1)).ID})
	ambittest.Call(t, mia.Client, api.CancelBatch, api.ByID{ID: mia.sendFile(stockList("nuts", 2)).ID})
	consent := ambittest.Call(t, mia.Client, api.GiveConsent, termsFor(channel.ID, 2)).ID
	batch := mia.sendFile(stockList("bolts", 3)).ID

	ambittest.Call(t, o.Admin.Client, api.SetRetention, api.RetentionChange{Kind: api.KeptTasks, Days: new(0)})
	ambittest.Eventually(t, "only those that have not ended are left", func() bool {
		return ambittest.Value[bool](o.Stack, "select (select count(*) from agentbus.batch_rows) = 3 and (select count(*) from agentbus.standing_consents) = 1")
	})
	equal(t, mia.consent(consent).Status, api.ConsentActive)
	equal(t, mia.batch(batch).Total, 3)
}
