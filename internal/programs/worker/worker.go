// Package worker runs one employee's tasks in their browser.
package worker

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/worker/agent"
	"github.com/ambitworks/ambit/internal/programs/worker/identity"
	"github.com/ambitworks/ambit/internal/programs/worker/link"
	"github.com/ambitworks/ambit/internal/programs/worker/proofs"
)

const (
	goodbyeTimeout = 3 * time.Second
	// startPatience is how long the first heartbeat waits for the identity pages.
	startPatience = 10 * time.Second
)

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
	// It counts for its own origin. Other sites' identity pages, or all of them, come from the apps.
	IdentityURL, IdentitySelector string
	// ShowSignIn opens a site in the browser's window when nobody is signed in to it.
	ShowSignIn bool
	// AgentIdleTimeout ends a task whose agent is silent. The default is api.AgentIdleTimeout.
	AgentIdleTimeout time.Duration
	// ProofsDir is where the worker remembers its writes. If it is empty, none is remembered.
	ProofsDir string
	// Log never receives a task's content. The default is slog's.
	Log *slog.Logger
}

type worker struct {
	Options
	link       *link.Link
	identities *identity.Watcher
	inbox      *agent.Inbox
	proofs     *proofs.Folder
	instance   string
	// stop ends the worker, for a reason that trying again would not cure.
	stop context.CancelCauseFunc
	// leased is signalled by each heartbeat that is accepted.
	leased chan struct{}

	// beating keeps heartbeats in order.
	beating sync.Mutex

	mu sync.Mutex
	// accepted is what the last heartbeat reported, or nil if Ambit refused it.
	accepted *identity.Report
	// knownApps is the version of the apps that the worker has, and offeredApps that of Ambit's.
	knownApps, offeredApps string
	trouble                string // what was last logged as keeping the worker from work
	lease                  api.Lease
	interval               time.Duration
	listener               *nats.Subscription
	running                *run
	// abandonClaim ends the latest claim.
	abandonClaim context.CancelCauseFunc
}

// Run works until ctx ends, the browser closes or the token is revoked. It outlasts any outage.
// A worker that finds another one at work stands by, and takes over when that one stops.
func Run(ctx context.Context, options Options) error {
	options.Log = cmp.Or(options.Log, slog.Default())
	options.AgentIdleTimeout = cmp.Or(options.AgentIdleTimeout, api.AgentIdleTimeout)
	identities, err := identity.New(identity.Options{
		Browser: options.Browser, URL: options.IdentityURL, Selector: options.IdentitySelector, ShowSignIn: options.ShowSignIn, Log: options.Log,
	})
	if err != nil {
		return err
	}
	defer identities.Close()
	server, err := link.DialPatiently(ctx, options.NATS, options.Token, options.Log, options.Transport...)
	if err != nil {
		return unlessStopped(ctx, err)
	}
	defer server.Close()
	options.Browser.Forbid([]string{server.Origin()})

	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w := &worker{
		Options: options, link: server, identities: identities, instance: rand.Text(),
		interval: firstInterval, stop: stop, leased: make(chan struct{}, 1),
	}
	w.proofs = proofs.Open(options.ProofsDir, options.Log)
	w.inbox = agent.NewInbox(w.onStop)
	w.start(working)
	var background sync.WaitGroup
	background.Go(func() { identities.Watch(working) })
	background.Go(func() { w.keepLease(working) })
	background.Go(func() {
		select {
		case <-w.Browser.Done():
			stop(browser.ErrClosed)
		case <-server.Revoked():
			stop(link.ErrRevoked)
		case <-working.Done():
		}
	})
	w.work(working)
	background.Wait()

	parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), goodbyeTimeout)
	defer cancel()
	_, _ = link.Call(parting, server, api.WorkerGoodbye, w.currentLease())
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
		w.Browser.PrepareTab(ctx)
		lease, claimed, err := w.claim(ctx)
		ready = true
		switch {
		case errors.Is(err, errClaimLost):
		case errors.Is(err, api.StaleWorker), errors.Is(err, api.ERPMismatch), errors.Is(err, api.Unauthenticated):
			ready = false // A heartbeat will tell what to do.
		case err != nil:
			link.Pause(ctx, link.RetryPause)
		case claimed.Task != nil:
			w.identities.SetApps(claimed.Apps, false)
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
	claimed, err := link.Call(ctx, w.link, api.WorkerClaim, api.ClaimRequest{Lease: lease, WaitSeconds: int(api.MaxWait.Seconds())})
	return lease, claimed, err
}
