package agentbus_test

import (
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/bus"
)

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
