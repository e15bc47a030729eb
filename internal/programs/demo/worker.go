package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
	"github.com/ambitworks/ambit/internal/programs/worker"
)

// sceneTimeout is how long the story waits for anything that needs no person.
const sceneTimeout = 3 * time.Minute

func (d *demo) serveERP(ctx context.Context) (err error) {
	if d.site, err = sampleerp.ServeHTTPS(ctx, d.erp); err != nil {
		return err
	}
	d.onExit(d.site.Close)
	d.say("Sample ERP", "runs on this machine, where only the demo's browser knows it as %s", d.site.URL)
	return nil
}

// startWorker does what Mei does once at her desk: she signs in to the ERP and leaves a worker running.
func (d *demo) startWorker(ctx context.Context, fail func(error)) error {
	chromium, err := browser.Open(ctx, browser.Options{Executable: d.Browser, Headless: !d.Visible, Flags: d.site.BrowserFlags})
	if err != nil {
		return err
	}
	d.onExit(func() { chromium.Close() })
	if err := d.site.SignIn(ctx, chromium, d.mei.ERPAccount); err != nil {
		return err
	}
	credential, err := client.Call(ctx, d.mei.Client, api.CreateWorkerCredential, api.NewWorkerCredential{Name: "Mei's laptop"})
	if err != nil {
		return err
	}
	stopped := make(chan struct{})
	d.onExit(func() { <-stopped })
	go func() {
		defer close(stopped)
		err := worker.Run(ctx, worker.Options{
			NATS:             d.NATS,
			Transport:        []nats.Option{d.policy.NATS(d.NATS)},
			Token:            credential.Token,
			Browser:          chromium,
			Log:              d.Log,
			IdentityURL:      d.site.URL + sampleerp.IdentityPath,
			IdentitySelector: sampleerp.IdentitySelector,
		})
		switch {
		case ctx.Err() != nil:
		case d.exploring.Load():
			// Revoking its credential is one of the things to try.
			d.say("Worker", "stops: %v", err)
		default:
			fail(fmt.Errorf("the worker stopped: %w", err))
		}
	}()
	d.say("Mei", "signs in to the ERP in her browser, and starts a worker in it")
	return nil
}
