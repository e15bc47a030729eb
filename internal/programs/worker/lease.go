package worker

import (
	"context"
	"errors"
	"time"

	"github.com/ambitworks/ambit/api"
)

// firstInterval is the pace of heartbeats while Ambit takes none, and the fastest that the identity page is loaded.
const firstInterval = 2 * time.Second

func (w *worker) currentLease() api.Lease {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.lease
}

// pace is the time between heartbeats.
func (w *worker) pace() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.accepted == "" {
		return min(w.interval, firstInterval)
	}
	return w.interval
}

func (w *worker) keepLease(ctx context.Context) {
	for again := true; again; again = pause(ctx, w.pace()) {
		_ = w.beat(ctx)
	}
}

// beat sends a heartbeat and acts on its answer.
func (w *worker) beat(ctx context.Context) error {
	w.beating.Lock()
	defer w.beating.Unlock()
	w.mu.Lock()
	account, running, abandonClaim := w.account, w.running, w.abandonClaim
	w.mu.Unlock()
	reply, err := Call(ctx, w.link, api.WorkerHeartbeat, api.HeartbeatRequest{InstanceID: w.instance, ERPAccount: account})

	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, api.Unauthenticated):
		w.stop(ErrRevoked)
	case errors.Is(err, api.WorkerConflict) && running != nil:
		running.drop(api.StaleWorker)
	case err == nil && running != nil && (reply.Epoch != running.lease.Epoch || reply.TaskID == nil || *reply.TaskID != running.task.ID):
		running.drop(api.TaskNotRunning)
	case err == nil && abandonClaim != nil && (reply.TaskWaits || reply.TaskID != nil):
		abandonClaim(errClaimLost)
	}
	if err == nil {
		err = w.hold(reply)
	}
	if err != nil {
		w.accepted = ""
		if account != "" { // Otherwise the identity page has given the better reason.
			w.complain(err)
		}
		return err
	}
	if w.accepted == "" {
		w.Log.Info("ready for tasks", "erp_account", account, "epoch", reply.Epoch)
	}
	w.accepted, w.trouble = account, ""
	select {
	case w.leased <- struct{}{}:
	default:
	}
	return nil
}

// hold takes up the lease that a heartbeat has won or renewed.
func (w *worker) hold(reply *api.HeartbeatReply) error {
	w.interval = time.Duration(reply.HeartbeatSeconds * float64(time.Second))
	w.Browser.Forbid(append(reply.AmbitOrigins, w.link.origin))
	if w.listener != nil && reply.Epoch == w.lease.Epoch {
		return nil
	}
	listener, err := w.link.nats.Subscribe(api.CommandSubject(w.link.credential, reply.Epoch), w.receive)
	if err != nil {
		return err
	}
	if w.listener != nil {
		_ = w.listener.Unsubscribe()
	}
	w.listener, w.lease = listener, api.Lease{InstanceID: w.instance, Epoch: reply.Epoch}
	return nil
}

// complain logs what keeps the worker from work, once for each reason. mu must be held.
func (w *worker) complain(err error) {
	if w.trouble != err.Error() {
		w.trouble = err.Error()
		w.Log.Warn("taking no tasks", "reason", err)
	}
}

// watchIdentity runs beside the heartbeats, so that a slow ERP does not delay them.
func (w *worker) watchIdentity(ctx context.Context) {
	for pause(ctx, max(w.pace(), firstInterval)) {
		_ = w.readIdentity(ctx, w.identity.Read)
	}
}

// readIdentity sets the account for the next heartbeat: nobody, if it cannot be read.
func (w *worker) readIdentity(ctx context.Context, read func(context.Context) (string, error)) error {
	account, err := read(ctx)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.account = account; err != nil {
		w.complain(err)
	}
	return err
}

// checkIdentity reads who is signed in, and unless Ambit has just accepted that account, has it judge.
func (w *worker) checkIdentity(ctx context.Context, read func(context.Context) (string, error)) error {
	unread := w.readIdentity(ctx, read)
	w.mu.Lock()
	account, known := w.account, w.account != "" && w.account == w.accepted
	w.mu.Unlock()
	if known && unread == nil {
		return nil
	}
	err := w.beat(ctx)
	switch {
	case unread != nil && ctx.Err() == nil:
		return api.ERPMismatch.Errorf("%v", unread)
	case errors.Is(err, api.ERPMismatch):
		return api.ERPMismatch.Errorf("%s, but it is signed in as %q", api.AsError(err).Detail, account)
	}
	return err
}
