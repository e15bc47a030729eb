package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/platform/version"
	"github.com/ambitworks/ambit/internal/programs/worker/identity"
	"github.com/ambitworks/ambit/internal/programs/worker/link"
)

// firstInterval is the pace of heartbeats while Ambit accepts none.
const firstInterval = 2 * time.Second

func (w *worker) currentLease() api.Lease {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.lease
}

func (w *worker) isAccepted(report identity.Report) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.accepted != nil && w.accepted.Equal(report)
}

// pace is the time between heartbeats.
func (w *worker) pace() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.accepted == nil {
		return min(w.interval, firstInterval)
	}
	return w.interval
}

func (w *worker) keepLease(ctx context.Context) {
	for ctx.Err() == nil {
		_ = w.beat(ctx)
		w.refreshApps(ctx)
		select {
		case <-ctx.Done():
		case <-w.identities.Changed():
		case <-time.After(w.pace()):
		}
	}
}

// start learns the apps and reads their pages, so that the first heartbeat has something to report.
func (w *worker) start(ctx context.Context) {
	var readers sync.WaitGroup
	readers.Go(func() {
		if err := w.Browser.PrepareToWrite(ctx); err != nil && ctx.Err() == nil {
			w.Log.Warn("tasks that write will fail", "reason", err)
		}
	})
	if w.IdentityURL == "" {
		w.offeredApps = "unknown"
		w.refreshApps(ctx)
	}
	w.identities.ReadDue(ctx, &readers)
	// A slow site is left to finish by itself, and holds up only its own tasks.
	read := make(chan struct{})
	go func() {
		readers.Wait()
		close(read)
	}()
	select {
	case <-read:
	case <-time.After(startPatience):
	}
}

// refreshApps fetches the apps if Ambit has said that they changed.
func (w *worker) refreshApps(ctx context.Context) {
	w.mu.Lock()
	current := w.offeredApps == w.knownApps
	w.mu.Unlock()
	if current {
		return
	}
	list, err := link.Call(ctx, w.link, api.WorkerListApps, api.Empty{})
	if err != nil {
		return
	}
	w.identities.SetApps(list.Apps, true)
	if len(list.Apps) == 0 && w.IdentityURL == "" {
		w.Log.Warn("none of your routes is on a site that an app describes, so nothing can be written; " +
			"an administrator adds one with `ambit app apply`, or give --identity-url and --identity-selector")
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.knownApps = list.Version
	w.offeredApps = list.Version
}

// beat sends a heartbeat and acts on its answer.
func (w *worker) beat(ctx context.Context) error {
	w.beating.Lock()
	defer w.beating.Unlock()
	w.mu.Lock()
	running := w.running
	abandonClaim := w.abandonClaim
	w.mu.Unlock()
	report := w.identities.Report()
	reply, err := link.Call(ctx, w.link, api.WorkerHeartbeat, api.HeartbeatRequest{
		InstanceID: w.instance, ERPAccount: report.Account, ERPOrigin: report.Origin, Apps: report.Apps,
		Version: version.Current(), Steps: route.Kinds(), StepFields: route.AddedFields(),
	})

	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, api.Unauthenticated):
		w.stop(link.ErrRevoked)
	case errors.Is(err, api.InvalidRequest):
		w.stop(fmt.Errorf("the server does not understand this worker; if it is the older of the two, upgrade it first (%w)", err))
	case errors.Is(err, api.ERPMismatch):
		w.readHints(api.AsError(err))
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
		w.accepted = nil
		w.complain(err)
		return err
	}
	if w.accepted == nil || !w.accepted.Equal(report) {
		w.Log.Info("ready for tasks", "erp_account", report.Account, "apps", report.Apps, "epoch", reply.Epoch)
	}
	w.accepted = &report
	w.trouble = ""
	select {
	case w.leased <- struct{}{}:
	default:
	}
	return nil
}

// readHints takes from a refused heartbeat what an accepted one would have said. mu must be held.
func (w *worker) readHints(refusal *api.Error) {
	if offered, given := refusal.Details["apps_version"].(string); given {
		w.offeredApps = offered
	}
	var origins []string
	waiting, _ := refusal.Details["waiting_origins"].([]any)
	for _, origin := range waiting {
		origins = append(origins, fmt.Sprint(origin))
	}
	w.identities.Await(origins)
}

// hold takes up the lease that a heartbeat has won or renewed. mu must be held.
func (w *worker) hold(reply *api.HeartbeatReply) error {
	w.interval = time.Duration(reply.HeartbeatSeconds * float64(time.Second))
	w.offeredApps = reply.AppsVersion
	w.identities.Await(reply.WaitingOrigins)
	w.Browser.Forbid(append(reply.AmbitOrigins, w.link.Origin()))
	if w.listener != nil && reply.Epoch == w.lease.Epoch {
		return nil
	}
	listener, err := w.link.Listen(reply.Epoch, w.inbox.Receive)
	if err != nil {
		return err
	}
	if w.listener != nil {
		_ = w.listener.Unsubscribe()
	}
	w.listener = listener
	w.lease = api.Lease{InstanceID: w.instance, Epoch: reply.Epoch}
	return nil
}

// giveBack returns a task that has done nothing yet to the queue, and takes a new lease.
func (w *worker) giveBack(ctx context.Context, lease api.Lease) {
	for again := true; again; again = link.Pause(ctx, link.RetryPause) {
		if _, err := link.Call(ctx, w.link, api.WorkerGoodbye, lease); !errors.Is(err, api.Unavailable) {
			break
		}
	}
	_ = w.beat(ctx)
}

// complain logs what keeps the worker from work, once for each reason. mu must be held.
func (w *worker) complain(err error) {
	if w.trouble != err.Error() {
		w.trouble = err.Error()
		w.Log.Warn("taking no tasks", "reason", err)
	}
}
