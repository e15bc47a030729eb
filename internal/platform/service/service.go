// Package service runs one replica of a service that owns tables, and gives it its database, vault, audit log and bus.
package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/directory"
	"github.com/ambitworks/ambit/internal/platform/disk"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/seal"
)

// Definition describes a service to the program that runs it.
type Definition struct {
	Name api.Service
	// Migrations holds migrations/*.sql, numbered from 00002.
	Migrations fs.FS
	// Start registers the handlers and background work. Requests arrive once it has returned.
	// Other services may not be up yet.
	Start func(ctx context.Context, env *Env) error
}

// Platform is what the process gives a replica.
type Platform struct {
	// Config has DatabaseURL and PublicURL filled in.
	Config config.Config
	Log    *slog.Logger
	// Notices is the operator's terminal, for what is shown once and must stay out of the log.
	Notices io.Writer
	Ring    seal.Ring
	NATS    bus.Options
	// Disk is nil for a maintenance command.
	Disk *disk.Watch
	// Callout is set for agentbus alone.
	Callout *Callout
	// Shortcuts is zero except in tests.
	Shortcuts Shortcuts
}

// Shortcuts make a replica cheap to start, for tests. No setting can turn them on.
type Shortcuts struct {
	// Databases are already migrated and open. A replica uses its own from here, and leaves it open.
	Databases map[api.Service]*pg.DB
	// WeakPasswordHashes makes new password hashes quick to compute, and so quick to guess.
	WeakPasswordHashes bool
}

// Callout is what agentbus needs to let workers connect to NATS, and to disconnect them.
type Callout struct {
	// Issuer signs the answers to NATS's auth callout.
	Issuer nkeys.KeyPair
	// Account is the NATS account that workers join.
	Account string
	// DialSystem connects to the system account, which may send CONNZ and KICK requests.
	DialSystem func() (*nats.Conn, error)
}

// Env is a running replica.
type Env struct {
	Platform
	DB        *pg.DB
	Vault     *seal.Vault
	Audit     *audit.Log
	Bus       *bus.Conn
	Server    *bus.Server
	Signals   *bus.Signals
	Directory *directory.Directory

	name   api.Service
	kept   []Kept
	quotas []QuotaReader
	census census

	// lifetime is cancelled when the replica stops.
	lifetime   context.Context
	cancel     context.CancelFunc
	background sync.WaitGroup
	stopOnce   sync.Once
	warning    atomic.Value
}

// Run starts a replica on a schema that has been migrated.
func Run(ctx context.Context, definition Definition, platform Platform) (*Env, error) {
	env := &Env{Platform: platform, name: definition.Name}
	env.Log = platform.Log.With("service", definition.Name)
	env.lifetime, env.cancel = context.WithCancel(context.WithoutCancel(ctx))
	if err := env.start(ctx, definition); err != nil {
		env.Stop(ctx)
		return nil, fmt.Errorf("start %s: %w", definition.Name, err)
	}
	return env, nil
}

func (e *Env) start(ctx context.Context, definition Definition) (err error) {
	e.DB = e.Shortcuts.Databases[definition.Name]
	if e.DB == nil {
		if e.DB, err = pg.Open(ctx, e.Config.DatabaseURL, definition.Name, e.Config.Organization); err != nil {
			return err
		}
	}
	if e.Vault, err = seal.Open(ctx, e.DB, e.Ring); err != nil {
		return err
	}
	if e.Bus, err = bus.Connect(definition.Name, e.NATS, e.Log); err != nil {
		return err
	}
	e.Audit = audit.NewLog(e.DB, definition.Name)
	e.Server = bus.NewServer(e.Bus, e.Log)
	e.Server.Disk = e.Disk
	e.Signals = e.Bus.Signals
	e.Directory = directory.New(directory.Remote(e.Bus))
	bus.Handle(e.Server, internalapi.ListServiceAudit[definition.Name], e.listAudit)
	bus.Handle(e.Server, internalapi.CheckReady[definition.Name], func(ctx context.Context, _ *auth.Caller, _ *api.Empty) (*internalapi.Readiness, error) {
		if err := e.DB.Ping(ctx); err != nil || !e.Disk.Low() {
			return &internalapi.Readiness{Warning: e.Warning()}, err
		}
		return nil, api.LowDisk
	})
	bus.Handle(e.Server, internalapi.Identify[definition.Name], identify)
	if err := e.startTransparency(definition.Name); err != nil {
		return err
	}
	bus.Handle(e.Server, internalapi.ReadServiceStorage[definition.Name], e.ReadStorage)
	bus.Handle(e.Server, internalapi.ReadServiceQuotas[definition.Name], e.readQuotas)
	if err := definition.Start(ctx, e); err != nil {
		return err
	}
	e.Server.Authenticate(api.People, e.Directory.Authenticate)
	e.Go("relay audit events", func(ctx context.Context) error { return e.Audit.Relay(ctx, e.Bus.NATS, e.Log) })
	if len(e.kept) > 0 {
		e.Go("prune old data", e.keepPruning)
	}
	return e.Server.Serve()
}

// Stop finishes the running requests, until ctx ends, and releases everything.
func (e *Env) Stop(ctx context.Context) { e.stopOnce.Do(func() { e.stop(ctx) }) }

func (e *Env) stop(ctx context.Context) {
	if e.Server != nil {
		e.Server.Drain(ctx)
	}
	e.cancel()
	e.background.Wait()
	if e.Bus != nil {
		e.Bus.Close()
	}
	if e.DB != nil && e.Shortcuts.Databases == nil {
		e.DB.Close()
	}
}

func identify(_ context.Context, caller *auth.Caller, _ *api.Empty) (*internalapi.Holder, error) {
	return &internalapi.Holder{Kind: caller.Credential().Kind, Credential: caller.CredentialID, Owner: caller.Account.ID}, nil
}

func (e *Env) listAudit(ctx context.Context, _ *auth.Caller, query *api.AuditQuery) (*api.List[api.Event], error) {
	var actor *uuid.UUID
	switch query.Actor {
	case "":
	case audit.System:
		actor = &uuid.UUID{}
	default:
		state, err := e.Directory.Ask(ctx, directory.Named(query.Actor))
		if err != nil || state.ID == uuid.Nil {
			return &api.List[api.Event]{}, err
		}
		actor = &state.ID
	}
	return e.Audit.List(ctx, query, actor)
}

// SetWarning has readiness say that something does not work, although requests do. An empty text ends that.
func (e *Env) SetWarning(text string) { e.warning.Store(text) }

// Warning returns what SetWarning was last given.
func (e *Env) Warning() string {
	text, _ := e.warning.Load().(string)
	return text
}

// Go runs work in the background. Its context ends when the replica stops, and Stop waits for it.
func (e *Env) Go(name string, work func(context.Context) error) {
	e.background.Go(func() { e.logFailure(name, work(e.lifetime)) })
}

// Every runs a sweep at once, then at each interval and whenever one of the
// topics is signalled. Every replica runs it, so it must be safe to run concurrently.
func (e *Env) Every(interval time.Duration, name string, sweep func(context.Context) error, topics ...string) {
	signalled, stop := e.Signals.Watch(topics...)
	e.background.Go(func() {
		defer stop()
		for {
			const maxSweepTime = time.Minute
			ctx, cancel := context.WithTimeout(e.lifetime, maxSweepTime)
			e.logFailure(name, sweep(ctx))
			cancel()
			select {
			case <-e.lifetime.Done():
				return
			case <-signalled:
			case <-time.After(interval):
			}
		}
	})
}

func (e *Env) logFailure(name string, err error) {
	switch {
	case err == nil || e.lifetime.Err() != nil:
	case errors.Is(err, api.Unavailable) || errors.Is(err, context.DeadlineExceeded):
		e.Log.Warn("could not "+name, "error", err)
	default:
		e.Log.Error("could not "+name, "error", err)
	}
}
