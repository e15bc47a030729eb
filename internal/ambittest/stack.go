// Package ambittest gives a test the real thing: every service, on NATS and
// on a PostgreSQL database of its own, reached as its users reach it.
package ambittest

import (
	"io"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/seal"
	"github.com/ambitworks/ambit/internal/programs/server"
)

// Password is that of every account that the stack creates.
const Password = "a password for tests"

// Stack is a running deployment.
type Stack struct {
	// Server has URL, Config (with NATSURL and DatabaseURL) and each service's Env in Replicas.
	*server.Server
	// Admin is the first administrator, signed in.
	Admin *Person

	t        testing.TB
	settings config.Config
	logs     Transcript
}

// Start runs a deployment until the test ends. Each tweak may change its settings.
// A line logged at error level, as every 500 is, fails the test.
func Start(t testing.TB, tweaks ...func(*config.Config)) *Stack {
	t.Helper()
	s := &Stack{t: t, settings: config.Config{
		HTTPAddr: "127.0.0.1:0", NATSAddr: "127.0.0.1:0", DataDir: t.TempDir(), DatabaseURL: Database(t),
		EncryptionKeys: seal.NewKey(), Organization: "default", AdminUsername: "admin", AdminPassword: Password,
		NATSAuditPassword: seal.NewKey(), AuditReplicas: 1, TaskGrantsEnabled: true, WorkerStaleAfter: 45 * time.Second,
		// A busy test machine is not an outage.
		RequestTimeout: Patience,
	}}
	for _, tweak := range tweaks {
		tweak(&s.settings)
	}
	t.Cleanup(func() {
		if logs := s.Logs(); strings.Contains(logs, "level=ERROR") {
			t.Errorf("the server logged an error:\n%s", logs)
		} else if t.Failed() {
			t.Logf("server log:\n%s", logs)
		}
	})
	s.Server = s.run(s.settings)
	s.Admin = s.SignIn(s.settings.AdminUsername, s.settings.AdminPassword)
	return s
}

func (s *Stack) run(settings config.Config, services ...api.Service) *server.Server {
	s.t.Helper()
	log := slog.New(slog.NewTextHandler(&s.logs, nil))
	running, err := server.Start(s.t.Context(), server.Options{Config: settings, Services: services, Log: log, Notices: io.Discard})
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(running.Stop)
	return running
}

// Restart stops the deployment, if it runs, and starts it again on the same data and addresses.
func (s *Stack) Restart(tweaks ...func(*config.Config)) {
	s.t.Helper()
	s.Stop()
	s.settings.HTTPAddr, s.settings.NATSAddr = s.Config.HTTPAddr, strings.TrimPrefix(s.Config.NATSURL, "nats://")
	s.settings.NATSSecret = s.Config.NATSSecret
	for _, tweak := range tweaks {
		tweak(&s.settings)
	}
	transport.CloseIdleConnections()
	s.Server = s.run(s.settings)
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

// SQL connects as the schemas' owner, who sees every row: to look at what is
// stored, or to make time pass. Tables are named with their schema.
func (s *Stack) SQL() *pgx.Conn {
	s.t.Helper()
	settings, err := pgx.ParseConfig(s.Config.DatabaseURL)
	if err != nil {
		s.t.Fatal(err)
	}
	settings.RuntimeParams["ambit.organization"] = s.Config.Organization
	conn, err := pgx.ConnectConfig(s.t.Context(), settings)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
	return conn
}

// Exec runs one statement as the schemas' owner.
func (s *Stack) Exec(sql string, args ...any) {
	s.t.Helper()
	conn := s.SQL()
	defer conn.Close(s.t.Context())
	if _, err := conn.Exec(s.t.Context(), sql, args...); err != nil {
		s.t.Fatal(err)
	}
}

// Logs returns what the servers have logged.
func (s *Stack) Logs() string { return s.logs.String() }
