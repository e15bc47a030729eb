// Package worker runs one employee's tasks in their browser.
package worker

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

const goodbyeTimeout = 3 * time.Second

var errClaimLost = errors.New("a task waits, and the claim has not brought it")

// Options are what a worker needs.
type Options struct {
	// NATS is the address of NATS, or of the gateway.
	NATS string
	// Transport holds further options for the connection, such as the authorities to trust.
	Transport []nats.Option
	Token     string
	// Browser is left open when Run returns.
	Browser *browser.Browser
	// IdentityURL is a page of the ERP that shows the signed-in account in IdentitySelector.
	IdentityURL, IdentitySelector string
	// AgentIdleTimeout ends a task whose agent is silent. The default is api.AgentIdleTimeout.
	AgentIdleTimeout time.Duration
	// Log never receives a task's content. The default is slog's.
	Log *slog.Logger
}

type worker struct {
	Options
	link     *Link
	identity *browser.Identity
	instance string
	// stop ends the worker, for a reason that trying again would not cure.
	stop context.CancelCauseFunc
	// commands are what the agent of the running task asks for.
	commands chan command
	// leased is signalled by each heartbeat that is accepted.
	leased chan struct{}

	// beating keeps heartbeats in order.
	beating sync.Mutex

	mu       sync.Mutex
	account  string // who the browser was last seen signed in as
	accepted string // the account of the last heartbeat, if Ambit took it
	trouble  string // what was last logged as keeping the worker from work
	lease    api.Lease
	interval time.Duration
	listener *nats.Subscription
	running  *run
	// abandonClaim ends the latest claim.
	abandonClaim context.CancelCauseFunc
}

// Run works until ctx ends, the browser closes or the token is revoked. It outlasts any outage.
// A worker that finds another one at work stands by, and takes over when that one stops.
func Run(ctx context.Context, options Options) error {
	options.Log = cmp.Or(options.Log, slog.Default())
	options.AgentIdleTimeout = cmp.Or(options.AgentIdleTimeout, api.AgentIdleTimeout)
	if _, err := weburl.Origin(options.IdentityURL); err != nil {
		return fmt.Errorf("the identity page: %w", err)
	}
	link, err := dialPatiently(ctx, options)
	if err != nil {
		return unlessStopped(ctx, err)
	}
	defer link.Close()
	w := &worker{
		Options: options, link: link, instance: rand.Text(), interval: firstInterval,
		identity: options.Browser.Identity(options.IdentityURL, options.IdentitySelector),
		commands: make(chan command, api.MaxWaitingAgentCalls), leased: make(chan struct{}, 1),
	}
	defer w.identity.Close()
	w.Browser.Forbid([]string{link.origin})

	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w.stop = stop
	var background sync.WaitGroup
	_ = w.readIdentity(working, w.identity.Read)
	background.Go(func() { w.watchIdentity(working) })
	background.Go(func() { w.keepLease(working) })
	background.Go(func() {
		select {
		case <-w.Browser.Done():
			stop(browser.ErrClosed)
		case <-link.revoked:
			stop(ErrRevoked)
		case <-working.Done():
		}
	})
	w.work(working)
	background.Wait()

	parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), goodbyeTimeout)
	defer cancel()
	_, _ = Call(parting, link, api.WorkerGoodbye, w.currentLease())
	return unlessStopped(ctx, context.Cause(working))
}

// unlessStopped drops the error of a worker that was asked to stop.
func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() == nil {
		return err
	}
	return nil
}

// work claims and runs tasks, one at a time.
func (w *worker) work(ctx context.Context) {
	for ready := false; ctx.Err() == nil; {
		if !ready {
			select {
			case <-w.leased:
			case <-ctx.Done():
				return
			}
		}
		lease, claimed, err := w.claim(ctx)
		switch ready = true; {
		case errors.Is(err, errClaimLost):
		case errors.Is(err, api.StaleWorker), errors.Is(err, api.ERPMismatch), errors.Is(err, api.Unauthenticated):
			ready = false // A heartbeat will tell what to do.
		case err != nil:
			pause(ctx, retryPause)
		case claimed.Task != nil:
			w.run(ctx, lease, claimed.Task)
		}
	}
}

// claim waits for a task. A replica that died never answers, which a heartbeat finds out.
func (w *worker) claim(ctx context.Context) (api.Lease, *api.ClaimReply, error) {
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	w.mu.Lock()
	lease := w.lease
	w.abandonClaim = abandon
	w.mu.Unlock()
	claimed, err := Call(ctx, w.link, api.WorkerClaim, api.ClaimRequest{Lease: lease, WaitSeconds: int(api.MaxWait.Seconds())})
	return lease, claimed, err
}
