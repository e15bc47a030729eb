package deployment

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/platform/bus"
)

// Worker speaks a browser worker's protocol, and has no browser.
type Worker struct {
	Conn *nats.Conn
	// ID is its credential's.
	ID    string
	Lease api.Lease
	// Beat is its heartbeat, and Told the answer to the first.
	Beat api.HeartbeatRequest
	Told *api.HeartbeatReply
}

// ConnectWorker mints a credential for employee n, connects with it and takes the lease.
func (d *Deployment) ConnectWorker(ctx context.Context, n int) (*Worker, error) {
	credential, err := client.Call(ctx, d.Employee(n), api.CreateWorkerCredential, api.NewWorkerCredential{Name: "desk"})
	if err != nil {
		return nil, err
	}
	w := &Worker{ID: credential.ID.String(), Beat: api.HeartbeatRequest{InstanceID: "first", ERPAccount: EmployeeName(n)}}
	if w.Conn, err = nats.Connect(d.NATS, nats.Token(credential.Token), nats.CustomInboxPrefix(api.InboxPrefix(w.ID)), nats.NoReconnect()); err != nil {
		return nil, err
	}
	if w.Told, err = Ask(ctx, w, api.WorkerHeartbeat, w.Beat); err != nil {
		w.Conn.Close()
		return nil, err
	}
	w.Lease = api.Lease{InstanceID: w.Beat.InstanceID, Epoch: w.Told.Epoch}
	return w, nil
}

// Ask sends one of a worker's verbs.
func Ask[In, Out any](ctx context.Context, w *Worker, op api.Op[In, Out], in In) (*Out, error) {
	body, err := api.Marshal(in)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*api.MaxWait)
	defer cancel()
	reply, err := w.Conn.RequestWithContext(ctx, api.WorkerSubject(w.ID, op.Name[len("worker."):]), body)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", op.Name, err)
	}
	if reply.Header.Get(bus.StatusHeader) != "" {
		return nil, fmt.Errorf("%s was refused: %s", op.Name, reply.Data)
	}
	return op.DecodeOutput(reply.Data)
}
