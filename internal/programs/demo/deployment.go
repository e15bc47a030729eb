package demo

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/transit"
	"github.com/ambitworks/ambit/internal/programs/server"
)

// The addresses of `ambit serve`, which the other commands find without being told.
const (
	usualHTTPAddr = "127.0.0.1:8080"
	usualNATSAddr = "127.0.0.1:14222"
	anyAddr       = "127.0.0.1:0"
)

// deploy finds the deployment to play on, or starts one.
func (d *demo) deploy(ctx context.Context) (err error) {
	if d.policy, err = transit.New(d.Settings.TrustedNetwork, d.Settings.CAFile); err != nil {
		return err
	}
	d.password = strings.ToLower(rand.Text()[:16])
	if d.URL == "" {
		if err := d.startOwn(ctx); err != nil {
			return err
		}
		d.say("Ambit", "runs at %s, on a PostgreSQL and a NATS that are thrown away afterwards", d.URL)
	} else {
		if d.Settings.AdminPassword == "" {
			return errors.New("set AMBIT_ADMIN_PASSWORD to the password of that deployment's administrator, and AMBIT_ADMIN_USERNAME if it is not admin")
		}
		// Accounts are never deleted, so each run on an existing deployment needs new names.
		d.nameSuffix = "-demo-" + strings.ToLower(rand.Text()[:6])
		d.URL = strings.TrimRight(d.URL, "/")
		d.NATS = cmp.Or(d.NATS, d.URL)
		if rest, isGateway := strings.CutPrefix(d.NATS, "http"); isGateway {
			d.NATS = "ws" + rest
		}
		d.say("Ambit", "is the deployment at %s", d.URL)
	}
	d.gateway = client.New(d.URL, "")
	d.gateway.HTTP = cmp.Or(d.HTTP, d.policy.HTTP())
	return d.policy.Check(d.URL + "," + d.NATS)
}

// startOwn starts a deployment in a temporary folder. It copies settings one by one, so that
// a database URL or a data folder in the environment cannot lead it to real data.
func (d *demo) startOwn(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "ambit-demo-")
	if err != nil {
		return err
	}
	d.onExit(func() { _ = os.RemoveAll(dir) })
	running, err := server.Start(ctx, server.Options{
		Log:     d.Log,
		Notices: io.Discard,
		Config: config.Config{
			HTTPAddr:          cmp.Or(d.Settings.HTTPAddr, d.freeAddress(ctx, usualHTTPAddr)),
			NATSAddr:          cmp.Or(d.Settings.NATSAddr, d.freeAddress(ctx, usualNATSAddr)),
			DataDir:           dir,
			PostgresBinDir:    d.Settings.PostgresBinDir,
			Organization:      "default",
			TrustedNetwork:    d.Settings.TrustedNetwork,
			AdminUsername:     cmp.Or(d.Settings.AdminUsername, "admin"),
			AdminPassword:     cmp.Or(d.Settings.AdminPassword, d.password),
			NATSAuditPassword: cmp.Or(d.Settings.NATSAuditPassword, rand.Text()),
			AuditReplicas:     1,
			TaskGrantsEnabled: true,
			RequestTimeout:    30 * time.Second,
			WorkerStaleAfter:  45 * time.Second,
		},
	})
	if err != nil {
		return err
	}
	d.onExit(running.Stop)
	d.URL = running.URL
	d.NATS = running.Config.NATSURL
	d.Settings = running.Config
	d.databaseURL = running.Config.DatabaseURL
	return nil
}

// freeAddress is the usual address if someone is going to explore the demo and nothing else uses it.
func (d *demo) freeAddress(ctx context.Context, usual string) string {
	if d.Once {
		return anyAddr
	}
	probe, err := new(net.ListenConfig).Listen(ctx, "tcp", usual)
	if err != nil {
		return anyAddr
	}
	_ = probe.Close()
	return usual
}
