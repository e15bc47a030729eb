// Package ambittest gives a test the real product: every service, on NATS and
// PostgreSQL, reached as its users reach it.
//
// Start gives a test a deployment of its own. Shared gives it the one that its
// package shares, which costs less, where a new employee is isolation enough.
package ambittest

import (
	"context"
	"io"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/seal"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/internal/programs/server"
)

// Password is the password of every account that a stack creates.
const Password = "a password for tests"

const organization = "default"

// Stack is a running deployment.
type Stack struct {
	// Server has URL, Config (with NATSURL and DatabaseURL) and each service's Env in Replicas.
	*server.Server
	// Admin is the first administrator, signed in.
	Admin *Person

	t        testing.TB
	settings config.Config
	database *reusedDatabase
	logs     *Transcript
	// noShortcuts makes later servers start as they do in production.
	noShortcuts bool
}

// Start runs an empty deployment until the test ends. Each tweak may change its settings.
// A line logged at error level, as every 500 is, fails the test.
func Start(t testing.TB, tweaks ...func(*config.Config)) *Stack {
	t.Helper()
	database := takeDatabase(t)
	t.Cleanup(func() { database.giveBack(t) })
	s := newStack(t, database, t.TempDir())
	for _, tweak := range tweaks {
		tweak(&s.settings)
	}
	s.failOnLoggedErrors()
	s.Server = s.run(s.settings)
	s.Admin = s.SignIn(s.settings.AdminUsername, s.settings.AdminPassword)
	return s
}

func newStack(t testing.TB, database *reusedDatabase, dataDir string) *Stack {
	return &Stack{t: t, database: database, logs: &Transcript{}, settings: config.Config{
		HTTPAddr:          "127.0.0.1:0",
		NATSAddr:          "127.0.0.1:0",
		DataDir:           dataDir,
		DatabaseURL:       database.url,
		EncryptionKeys:    seal.NewKey(),
		Organization:      organization,
		AdminUsername:     "admin",
		AdminPassword:     Password,
		NATSAuditPassword: seal.NewKey(),
		AuditReplicas:     1,
		TaskGrantsEnabled: true,
		WorkerStaleAfter:  45 * time.Second,
		// A busy test machine is not an outage.
		RequestTimeout: Patience,
	}}
}

// failOnLoggedErrors fails the test if the servers log an error between now and its end.
func (s *Stack) failOnLoggedErrors() {
	earlier := len(s.Logs())
	s.t.Cleanup(func() {
		logs := s.Logs()[earlier:]
		if strings.Contains(logs, "level=ERROR") {
			s.t.Errorf("the server logged an error:\n%s", logs)
		} else if s.t.Failed() {
			s.t.Logf("server log:\n%s", logs)
		}
	})
}

// run starts a server that stops when the test ends.
func (s *Stack) run(settings config.Config, services ...api.Service) *server.Server {
	s.t.Helper()
	running := s.startServer(s.t.Context(), settings, services...)
	s.t.Cleanup(running.Stop)
	return running
}

func (s *Stack) startServer(ctx context.Context, settings config.Config, services ...api.Service) *server.Server {
	s.t.Helper()
	shortcuts := service.Shortcuts{WeakPasswordHashes: !s.noShortcuts}
	if !s.noShortcuts && s.database.serves(settings) {
		shortcuts.Databases = s.database.services
	}
	running, err := server.Start(ctx, server.Options{
		Config:    settings,
		Services:  services,
		Log:       slog.New(slog.NewTextHandler(s.logs, nil)),
		Notices:   io.Discard,
		Shortcuts: shortcuts,
	})
	if err != nil {
		s.t.Fatal(err)
	}
	return running
}

// Restart stops the deployment, if it runs, and starts it again on the same data and addresses.
func (s *Stack) Restart(tweaks ...func(*config.Config)) {
	s.t.Helper()
	s.Stop()
	s.settings.HTTPAddr = s.Config.HTTPAddr
	s.settings.NATSAddr = strings.TrimPrefix(s.Config.NATSURL, "nats://")
	s.settings.NATSSecret = s.Config.NATSSecret
	for _, tweak := range tweaks {
		tweak(&s.settings)
	}
	transport.CloseIdleConnections()
	s.Server = s.run(s.settings)
}

// RestartAsInProduction is like Restart, without the shortcuts that make tests quick:
// it migrates and checks the database, opens new connections, and hashes passwords at full cost.
func (s *Stack) RestartAsInProduction(tweaks ...func(*config.Config)) {
	s.t.Helper()
	s.noShortcuts = true
	s.Restart(tweaks...)
}

// AddReplica runs more replicas of these services, which join NATS over TCP.
// To take a service down, call Stop on its Env in Replicas.
func (s *Stack) AddReplica(services ...api.Service) *server.Server {
	s.t.Helper()
	settings := s.Config
	settings.HTTPAddr = "127.0.0.1:0"
	return s.run(settings, services...)
}

// Client calls the gateway with any token, or with none.
func (s *Stack) Client(token string) *client.Client {
	c := client.New(s.URL, token)
	c.HTTP = httpClient
	return c
}

// Logs returns what the servers have logged.
func (s *Stack) Logs() string { return s.logs.String() }
