// Package deployment runs Ambit's real binary and fills its store.
package deployment

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/bench/internal/process"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/privatepg"
	"github.com/ambitworks/ambit/internal/platform/seal"
)

// Password is that of every account.
const Password = "a benchmark's long password" //nolint:gosec // Of a deployment that lasts minutes, on loopback.

// organization is the default AMBIT_ORGANIZATION_ID.
const organization = "default"

// Deployment is a running Ambit.
type Deployment struct {
	// Name says how it runs.
	Name string
	// Binary is the ambit program, and Dir a folder that lasts as long as the deployment.
	Binary, Dir string
	// Address and NATS are where it listens, as HOST:PORT.
	Address, NATS string
	Processes     process.Group
	// Startup is how long the last start took, until /readyz answered 200.
	Startup time.Duration
	Admin   *client.Client
	// DB signs in as the database's owner.
	DB *pgxpool.Pool

	databaseURL, key string
	database         *privatepg.Server
}

var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 128}}

func prepare(name, binary string) (*Deployment, error) {
	dir, err := os.MkdirTemp("", "ambit-bench-")
	return &Deployment{Name: name, Binary: binary, Dir: dir, Address: process.FreeAddress(), NATS: process.FreeAddress(), key: seal.NewKey()}, err
}

// Start runs `ambit serve` on a new data folder. It sets addresses and secrets, and nothing else.
func Start(ctx context.Context, binary string) (*Deployment, error) {
	d, err := prepare("Ambit", binary)
	if err == nil {
		err = d.serveAll(ctx)
	}
	if err == nil {
		d.database, err = privatepg.Attach(filepath.Join(d.Dir, "data", "database"))
	}
	if err == nil {
		d.databaseURL = d.database.URL()
	}
	return d.open(ctx, err)
}

func (d *Deployment) serveAll(ctx context.Context, settings ...string) error {
	return d.serve(ctx, d.Address, append(settings, "AMBIT_DATA_DIR="+filepath.Join(d.Dir, "data"), "AMBIT_NATS_ADDR="+d.NATS))
}

func (d *Deployment) serve(ctx context.Context, address string, settings []string, service ...string) error {
	settings = append(settings, "AMBIT_HTTP_ADDR="+address, "AMBIT_PUBLIC_URL=http://"+d.Address,
		"AMBIT_ADMIN_PASSWORD="+Password, "AMBIT_ENCRYPTION_KEYS="+d.key)
	started := time.Now()
	server, err := process.Start(ctx, d.Dir, process.Command(ctx, settings, d.Binary, append([]string{"serve"}, service...)...), process.Answers(address, "/readyz"))
	if err == nil {
		d.Processes = append(d.Processes, server)
		d.Startup = time.Since(started)
	}
	return err
}

// Restart stops a single process and starts it again on the same data.
func (d *Deployment) Restart(ctx context.Context, settings ...string) error {
	d.DB.Reset()
	d.Processes.Stop()
	d.Processes = nil
	return d.serveAll(ctx, settings...)
}

// StartSeparate runs each service and NATS as a process of its own, on a new database of d's PostgreSQL.
func (d *Deployment) StartSeparate(ctx context.Context) (*Deployment, error) {
	separate, err := prepare("Ambit, separate services", d.Binary)
	if err == nil {
		separate.databaseURL, err = d.NewDatabase(ctx, "separate")
	}
	if err == nil {
		err = separate.serveEach(ctx)
	}
	return separate.open(ctx, err)
}

func (d *Deployment) serveEach(ctx context.Context) error {
	settings := []string{"AMBIT_NATS_SECRET=" + rand.Text() + rand.Text(), "AMBIT_NATS_URL=nats://" + d.NATS, "AMBIT_DATABASE_URL=" + d.databaseURL}
	if err := d.startNATS(ctx, settings); err != nil {
		return err
	}
	for _, service := range internalapi.StoringServices {
		if err := d.serve(ctx, process.FreeAddress(), settings, string(service)); err != nil {
			return err
		}
	}
	return d.serve(ctx, d.Address, settings, string(api.Gateway))
}

func (d *Deployment) open(ctx context.Context, err error) (*Deployment, error) {
	if err == nil {
		d.DB, err = pgxpool.New(ctx, d.databaseURL)
	}
	var session *api.SignedIn
	if err == nil {
		session, err = client.Call(ctx, d.Client(""), api.SignIn, api.Login{Username: "admin", Password: Password})
	}
	if err == nil {
		d.Admin = d.Client(session.Token)
		err = d.requireDurability(ctx)
	}
	if err != nil {
		d.Stop()
		return nil, err
	}
	return d, nil
}

func (d *Deployment) requireDurability(ctx context.Context) error {
	var durable bool
	err := d.DB.QueryRow(ctx, `select current_setting('fsync') = 'on' and current_setting('synchronous_commit') = 'on'`).Scan(&durable)
	if err == nil && !durable {
		return errors.New("PostgreSQL does not wait for the disk, so the figures would mean nothing")
	}
	return err
}

// Client calls the deployment with a token.
func (d *Deployment) Client(token string) *client.Client {
	return &client.Client{URL: "http://" + d.Address, Token: token, HTTP: httpClient}
}

// NewDatabase creates a database on the deployment's PostgreSQL and returns its URL.
func (d *Deployment) NewDatabase(ctx context.Context, name string) (string, error) {
	address, err := url.Parse(d.databaseURL)
	if err != nil {
		return "", err
	}
	address.Path = "/" + name
	_, err = d.DB.Exec(ctx, "create database "+name)
	return address.String(), err
}

// Stop ends the deployment and deletes its data.
func (d *Deployment) Stop() {
	if d.DB != nil {
		d.DB.Close()
	}
	d.Processes.Stop()
	if d.database != nil {
		d.database.Stop()
	}
	_ = os.RemoveAll(d.Dir)
}
