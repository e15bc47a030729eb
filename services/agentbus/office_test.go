package agentbus_test

import (
	"errors"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/config"
)

func TestMain(m *testing.M) { ambittest.Main(m) }

// submitStep is the one write of the restock route.
const submitStep = 2

func restock() api.RouteChange {
	return api.RouteChange{Key: "restock", RouteDefinition: api.RouteDefinition{
		Title: "Refill a bin", Kind: api.RoutePlaybook, Origins: []string{"https://stock.example.com"},
		Match:  []string{`(?is)^restock (?P<count>\S+) of (?P<item>.+)$`},
		Params: []api.Param{{Name: "count", Pattern: `\d+`}, {Name: "item"}},
		Steps: []api.Step{
			{Do: api.StepNavigate, URL: "https://stock.example.com/items/{{item}}"},
			{Do: api.StepType, Role: "textbox", Name: "Count", Text: "{{count}}", Repeatable: true},
			{Do: api.StepClick, Role: "button", Name: "Restock"},
			{Do: api.StepRead, Selector: "#receipt", As: "receipt"},
		},
	}}
}

// office is a deployment with the restock route, and Mia, who is granted it.
type office struct {
	*ambittest.Stack
	t   testing.TB
	mia *employee
}

func newOffice(t testing.TB, tweaks ...func(*config.Config)) *office {
	t.Helper()
	o := &office{Stack: ambittest.Start(t, tweaks...), t: t}
	ambittest.Call(t, o.Admin.Client, api.SaveRoute, restock())
	o.mia = o.hire("mia")
	return o
}

type employee struct {
	*ambittest.Person
	*office
}

func (o *office) hire(username string) *employee {
	o.t.Helper()
	e := &employee{o.Employee(username), o}
	e.grant("restock")
	return e
}

func (e *employee) grant(key string) {
	ambittest.Call(e.t, e.Admin.Client, api.GrantRoute, api.AccountRoute{ID: e.ID, Key: key})
}

func (e *employee) revokeRestock() {
	ambittest.Call(e.t, e.Admin.Client, api.RevokeRoute, api.AccountRoute{ID: e.ID, Key: "restock"})
}

func (e *employee) change(change api.AccountChange) {
	change.ID = e.ID
	ambittest.Call(e.t, e.Admin.Client, api.UpdateAccount, change)
}

func (o *office) pause(paused bool) {
	ambittest.Call(o.t, o.Admin.Client, api.UpdateSettings, api.SettingsChange{Paused: &paused})
}

// silence makes every lease as stale as if its worker had stopped.
func (o *office) silence() {
	o.Exec(`update agentbus.worker_leases set fresh_until = fresh_until - interval '1 hour'`)
}

func asking(text string) api.NewTask { return api.NewTask{TaskRequest: api.TaskRequest{Text: text}} }

func message(key, text string) api.ChannelMessage {
	return api.ChannelMessage{IdempotencyKey: key, TaskRequest: api.TaskRequest{Text: text}}
}

func (e *employee) ask() uuid.UUID {
	e.t.Helper()
	return ambittest.Call(e.t, e.Client, api.CreateTask, asking("restock 12 of bolts")).ID
}

func (e *employee) queue() uuid.UUID {
	e.t.Helper()
	return e.do(api.ConfirmTask, e.ask()).ID
}

func (e *employee) do(op api.Op[api.ByID, api.Task], id uuid.UUID) *api.Task {
	e.t.Helper()
	return ambittest.Call(e.t, e.Client, op, api.ByID{ID: id})
}

func (e *employee) try(op api.Op[api.ByID, api.Task], id uuid.UUID) error {
	_, err := client.Call(e.t.Context(), e.Client, op, api.ByID{ID: id})
	return err
}

func (e *employee) cannot(want api.Code, op api.Op[api.ByID, api.Task], id uuid.UUID) {
	e.t.Helper()
	ambittest.Refused(e.t, want, e.Client, op, api.ByID{ID: id})
}

func (e *employee) task(id uuid.UUID) *api.Task {
	e.t.Helper()
	return ambittest.Call(e.t, e.Client, api.GetTask, api.TaskWatch{ID: id})
}

// await waits until the task has a status, and returns it.
func (e *employee) await(id uuid.UUID, want api.TaskStatus) *api.Task {
	e.t.Helper()
	for task := e.task(id); ; {
		if task.Status == want {
			return task
		}
		next := ambittest.Call(e.t, e.Client, api.GetTask, api.TaskWatch{ID: id, Version: task.Version, WaitSeconds: 20})
		if next.Version == task.Version {
			e.t.Fatalf("the task stays %s (%s), want %s", task.Status, task.Cause, want)
		}
		task = next
	}
}

func (e *employee) channel() (*api.Channel, *client.Client) {
	e.t.Helper()
	channel := ambittest.Call(e.t, e.Admin.Client, api.CreateChannel, api.NewChannel{Name: "Warehouse chat", AccountID: &e.ID})
	return channel, e.office.Client(ambittest.Call(e.t, e.Client, api.MintChannelToken, api.ByID{ID: channel.ID}).Token)
}

func is(t testing.TB, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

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

func officeWithTwoApps(t *testing.T) (*office, *worker) {
	o := newOffice(t)
	o.saveApp(appAt("stock"))
	o.saveApp(appAt("wiki"))
	o.mia.learn("wiki", "wiki")
	return o, o.mia.connect()
}

func originOf(key string) string { return "https://" + key + ".example.com" }

// appAt describes the site of that name. The restock route runs on "stock".
func appAt(key string) api.AppChange {
	return api.AppChange{Key: key, AppDefinition: api.AppDefinition{
		Title: "The " + key, Origins: []string{originOf(key)}, Identity: api.AppIdentity{URL: originOf(key) + "/me", Selector: "#user"},
	}}
}

func (o *office) saveApp(change api.AppChange) *api.App {
	o.t.Helper()
	return ambittest.Call(o.t, o.Admin.Client, api.SaveApp, change)
}

// tryAgain says that a task of unknown outcome failed, and resumes it.
func (e *employee) tryAgain(id uuid.UUID) *api.Task {
	e.t.Helper()
	ambittest.Call(e.t, e.Client, api.ReconcileTask, api.TaskReconciliation{ID: id, Outcome: api.TaskFailed})
	return e.do(api.ResumeTask, id)
}
