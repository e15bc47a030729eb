package agentbus_test

import (
	"errors"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/bus"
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

// worker speaks the worker protocol over a real NATS connection, with no browser.
type worker struct {
	*employee
	credential *api.WorkerCredential
	conn       *nats.Conn
	closed     chan struct{}
	lease      api.Lease
}

func (e *employee) connect(options ...nats.Option) *worker {
	e.t.Helper()
	w := &worker{employee: e, closed: make(chan struct{}), lease: api.Lease{InstanceID: uuid.NewString()}}
	w.credential = ambittest.Call(e.t, e.Client, api.CreateWorkerCredential, api.NewWorkerCredential{Name: "laptop"})
	var err error
	w.conn, err = nats.Connect(e.Config.NATSURL, append([]nats.Option{
		nats.Token(w.credential.Token), nats.CustomInboxPrefix(api.InboxPrefix(w.credential.ID.String())), nats.Timeout(ambittest.Patience),
		nats.ReconnectWait(20 * time.Millisecond), nats.ClosedHandler(func(*nats.Conn) { close(w.closed) }),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
	}, options...)...)
	if err != nil {
		e.t.Fatal(err)
	}
	e.t.Cleanup(w.conn.Close)
	return w
}

// start connects a worker that takes the lease.
func (e *employee) start(options ...nats.Option) *worker {
	e.t.Helper()
	w := e.connect(options...)
	is(e.t, w.beat(), nil)
	return w
}

func send[In, Out any](w *worker, op api.Op[In, Out], in In) (*Out, error) {
	body, err := api.Marshal(in)
	if err != nil {
		return nil, err
	}
	reply, err := w.conn.Request(api.WorkerSubject(w.credential.ID.String(), op.Name[len("worker."):]), body, ambittest.Patience)
	if err != nil {
		return nil, err
	}
	if reply.Header.Get(bus.StatusHeader) != "" {
		return nil, api.DecodeError(reply.Data)
	}
	return op.DecodeOutput(reply.Data)
}

func (w *worker) beat() error { return w.beatAs(w.ERPAccount) }

func (w *worker) beatAs(erpAccount string) error {
	reply, err := send(w, api.WorkerHeartbeat, api.HeartbeatRequest{InstanceID: w.lease.InstanceID, ERPAccount: erpAccount})
	if err == nil {
		w.lease.Epoch = reply.Epoch
	}
	return err
}

func (w *worker) claim(waitSeconds int) (uuid.UUID, error) {
	reply, err := send(w, api.WorkerClaim, api.ClaimRequest{Lease: w.lease, WaitSeconds: waitSeconds})
	if err != nil || reply.Task == nil {
		return uuid.Nil, err
	}
	return reply.Task.ID, nil
}

// gets claims, and checks which task came; uuid.Nil is none.
func (w *worker) gets(want uuid.UUID) uuid.UUID {
	w.t.Helper()
	if got, err := w.claim(0); err != nil || got != want {
		w.t.Fatalf("claimed %v, %v; want %v", got, err, want)
	}
	return want
}

func (w *worker) write(id uuid.UUID) error {
	_, err := send(w, api.WorkerStep, api.StepRequest{Lease: w.lease, TaskID: id, Step: submitStep})
	return err
}

func (w *worker) report(id uuid.UUID, outcome api.TaskStatus) error {
	_, err := send(w, api.WorkerResult, api.ResultRequest{Lease: w.lease, TaskID: id, Outcome: outcome, Output: map[string]string{"receipt": "R-77"}})
	return err
}

func (w *worker) goodbye() {
	w.t.Helper()
	_, err := send(w, api.WorkerGoodbye, w.lease)
	is(w.t, err, nil)
}

func (w *worker) state() api.WorkerState {
	w.t.Helper()
	return ambittest.Call(w.t, w.Client, api.GetWorkerCredential, api.ByID{ID: w.credential.ID}).State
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
