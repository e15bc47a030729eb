package worker_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
	"github.com/ambitworks/ambit/internal/programs/worker"
)

// tracker is a second site, at the partner's origin.
type tracker struct {
	*office
	account atomic.Value
	tickets atomic.Int32
}

func (o *office) newTracker(account string) *tracker {
	s := &tracker{office: o}
	s.account.Store(account)
	o.handle(partner+"/me", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `<!doctype html><p id=me>%s (staff)</p>`, s.account.Load())
	})
	o.publish(partner+"/new", `<form method=post action=/tickets><button>File</button></form>`)
	o.handle(partner+"/tickets", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, "Ticket %d filed", s.tickets.Add(1))
	})
	o.offer("ticket", api.RouteDefinition{
		Title: "File a ticket", Kind: api.RoutePlaybook, Origins: []string{partner}, Match: []string{"^ticket$"},
		Steps: []api.Step{{Do: api.StepNavigate, URL: partner + "/new"}, {Do: api.StepClick, Name: "File"}, {Do: api.StepExpect, Text: "filed"}},
	})
	return s
}

func (o *office) describe(key, origin string, identity api.AppIdentity) {
	definition := api.AppDefinition{Title: key, Origins: []string{origin}, Identity: identity}
	ambittest.Call(o.t, o.Admin.Client, api.SaveApp, api.AppChange{Key: key, AppDefinition: definition})
}

func (s *tracker) wantTickets(want int32) {
	s.t.Helper()
	if got := s.tickets.Load(); got != want {
		s.t.Fatalf("the tracker holds %d tickets, want %d", got, want)
	}
}

func (o *office) awaitHold(id uuid.UUID) {
	o.t.Helper()
	ambittest.Eventually(o.t, "the task to wait for a sign-in", func() bool {
		hold := ambittest.Call(o.t, o.mia.Client, api.GetTask, api.TaskWatch{ID: id}).Hold
		return hold != nil && hold.Reason == api.HoldSignIn
	})
}

func TestOneWorkerServesSeveralApps(t *testing.T) {
	o := newOffice(t)
	s := o.newTracker("Ben Ito")
	o.describe("erp", home, api.AppIdentity{URL: home + sampleerp.IdentityPath, Selector: sampleerp.IdentitySelector})
	o.describe("tracker", partner, api.AppIdentity{URL: partner + "/me", Selector: "#me", Pattern: `^(.+) \(`})
	ambittest.Call(t, o.Admin.Client, api.SetAppAccount, api.AppAccountChange{ID: o.mia.ID, Key: "tracker", Account: "Mia Roy"})
	o.startWorker(func(options *worker.Options) { options.IdentityURL = "" })

	ticket := o.queue("ticket")
	order := o.await(o.queue("order 3 for Acme"), api.TaskSucceeded)
	o.awaitHold(ticket)
	s.wantTickets(0)
	if len(order.Receipt) != 1 || !strings.Contains(fmt.Sprint(order.Receipt[0].Fields), "Acme") {
		t.Errorf("got receipt %+v", order.Receipt)
	}
	ambittest.Call(t, o.mia.Client, api.GetTaskScreenshot, api.ByID{ID: order.ID})

	s.account.Store("Mia Roy")
	o.await(ticket, api.TaskSucceeded)
	s.wantTickets(1)

	// A task that is claimed as the sign-in ends goes back to wait for it.
	s.account.Store("Ben Ito")
	o.publish(partner+"/swap", `<script>document.cookie = 'session=other'</script>`)
	tab, err := chromium.OpenTab(t.Context(), []string{partner})
	if err == nil {
		err = tab.Navigate(t.Context(), partner+"/swap", nil)
		tab.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	o.awaitHold(o.queue("ticket"))
	s.wantTickets(1)
}

func TestNothingIsWrittenWhereNoIdentityIsChecked(t *testing.T) {
	o := newOffice(t)
	s := o.newTracker("Ben Ito")
	o.startWorker()
	wantText(t, o.await(o.queue("ticket"), api.TaskFailed).Error, "nobody has checked who is signed in to "+partner)
	s.wantTickets(0)

	// A checked page may still call another origin.
	calling := o.publish(home+"/calling", `<button onclick="fetch('`+partner+`/tickets', {method: 'POST', mode: 'no-cors'}).then(() => out.append('Filed'))">File</button><p id=out>`)
	o.await(o.play(calling, api.Step{Do: api.StepClick, Name: "File"}, api.Step{Do: api.StepExpect, Text: "Filed"}), api.TaskSucceeded)

	o.describe("tracker", partner, api.AppIdentity{None: true})
	o.await(o.queue("ticket"), api.TaskSucceeded)
	s.wantTickets(2)
}

func TestAnAgentWritesOnlyWhereItsIdentityIsChecked(t *testing.T) {
	a := newAgent(t).enter()
	s := a.newTracker("Ben Ito")
	a.want(api.AgentDone, a.answer(a.navigate(partner+"/new"), api.ApproveOnce, ""))
	wantText(t, strings.Join(a.answer(a.click("File"), api.ApproveOnce, "").Notices, " "), "nobody has checked who is signed in")
	s.wantTickets(0)

	a.publish(home+"/stock/count", "Counted")
	form := a.publish(home+"/stock/form", `<form method=post action=/stock/count><button name=bin value=7>Save</button></form>`)
	a.want(api.AgentDone, a.answer(a.navigate(form), api.ApproveOnce, ""))
	a.want(api.AgentDone, a.answer(a.click("Save"), api.ApproveOnce, ""))
	ambittest.Call(t, a.channel, api.FinishTask, api.FinishRequest{AgentTask: a.task, Outcome: api.TaskSucceeded})
	ambittest.Eventually(t, "the receipt", func() bool {
		receipt := a.await(a.task.TaskID, api.TaskSucceeded).Receipt
		return len(receipt) == 1 && receipt[0].URL == home+"/stock/count"
	})
}
