package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/ambitworks/ambit/internal/platform/broker"
	"github.com/ambitworks/ambit/internal/platform/privatepg"
	"github.com/ambitworks/ambit/internal/platform/seal"
	"github.com/ambitworks/ambit/internal/programs/cli"
)

const (
	roleVariable = "AMBIT_CHAOS_ROLE"
	postgres     = "postgres"
)

// playRole lets this program stand in for ambit and nats-server, so that nothing has to be built or installed.
func playRole() {
	switch os.Getenv(roleVariable) {
	case "":
	case "nats":
		options, err := server.ProcessConfigFile(os.Args[1])
		if err != nil {
			server.PrintAndDie(err.Error())
		}
		nats, err := server.NewServer(options)
		if err != nil {
			server.PrintAndDie(err.Error())
		}
		nats.ConfigureLogger()
		nats.Start()
		nats.WaitForShutdown()
		os.Exit(0)
	default:
		os.Exit(cli.Main())
	}
}

// processStack is one plain process for each service, for NATS and for PostgreSQL.
type processStack struct {
	dir         string
	environment []string
	ports       map[string]string
	processes   map[string]*process
	database    *privatepg.Server
}

type process struct {
	*os.Process
	exited chan struct{}
}

func (s *processStack) members() []string {
	return []string{postgres, "nats", "authz", "browser-grants", "agentbus", "scopes", "gateway"}
}

func (s *processStack) start(context.Context) (*addresses, error) {
	ports, err := freePorts(len(s.members()) + 1)
	if err != nil {
		return nil, err
	}
	s.ports, s.processes = map[string]string{}, map[string]*process{}
	for i, member := range append(s.members(), "websocket") {
		s.ports[member] = "127.0.0.1:" + ports[i]
	}
	at := &addresses{gateways: []string{"http://" + s.ports["gateway"]}, nats: "nats://" + s.ports["nats"], adminPassword: rand.Text(), auditPassword: rand.Text()}
	secret := rand.Text()
	access, err := broker.AccessConfig(broker.Secret(secret), at.auditPassword)
	if err != nil {
		return nil, err
	}
	listeners := fmt.Sprintf("listen: %q\nwebsocket {listen: %q, no_tls: true}\njetstream {store_dir: %q}\ninclude access.conf\n", s.ports["nats"], s.ports["websocket"], s.dir)
	err = errors.Join(os.WriteFile(filepath.Join(s.dir, "access.conf"), []byte(access), 0o600), os.WriteFile(filepath.Join(s.dir, "nats.conf"), []byte(listeners), 0o600))
	if err := errors.Join(err, s.launch(postgres)); err != nil {
		return nil, err
	}
	// The socket's path in the database's own URL changes with each start.
	socket := filepath.Dir(privatepg.DataPath(filepath.Join(s.dir, "database")))
	login, _, _ := strings.Cut(s.database.URL(), "?")
	s.environment = []string{
		"AMBIT_DATABASE_URL=" + login + "?host=" + socket, "AMBIT_ENCRYPTION_KEYS=" + seal.NewKey(), "AMBIT_ADMIN_PASSWORD=" + at.adminPassword,
		"AMBIT_NATS_URL=" + at.nats, "AMBIT_NATS_SECRET=" + secret, "AMBIT_NATS_WEBSOCKET_URL=ws://" + s.ports["websocket"],
		"AMBIT_PUBLIC_URL=" + at.gateways[0], "AMBIT_WORKER_STALE_AFTER=" + staleAfter, "GORACE=atexit_sleep_ms=0",
	}
	for _, member := range s.members()[1:] {
		if err := s.launch(member); err != nil {
			return nil, err
		}
	}
	return at, nil
}

// launch starts a member and waits until it listens, which for a service is before it is ready.
func (s *processStack) launch(member string) error {
	if member == postgres {
		return s.launchDatabase()
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := os.OpenFile(filepath.Join(s.dir, member+".log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600) //nolint:gosec // The run's own folder.
	if err != nil {
		return err
	}
	defer log.Close()
	arguments := []string{"serve", member}
	if member == "nats" {
		arguments = []string{filepath.Join(s.dir, "nats.conf")}
	}
	command := exec.Command(self, arguments...) //nolint:gosec // This very program.
	command.Env = append(slices.Clone(s.environment), roleVariable+"="+member, "AMBIT_HTTP_ADDR="+s.ports[member])
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		return err
	}
	started := &process{command.Process, make(chan struct{})}
	s.processes[member] = started
	go func() {
		_ = command.Wait()
		close(started.exited)
	}()
	return awaitListener(s.ports[member])
}

func awaitListener(address string) error {
	for deadline := time.Now().Add(longestOutage); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			return conn.Close()
		}
	}
	return errors.New("nothing came to listen on " + address)
}

func (s *processStack) launchDatabase() (err error) {
	options := privatepg.Options{Dir: filepath.Join(s.dir, "database"), BinDir: os.Getenv("AMBIT_POSTGRES_BIN"), Disposable: true, Log: slog.New(slog.DiscardHandler)}
	s.database, err = privatepg.Start(context.Background(), options)
	return err
}

func (s *processStack) end(member string, signal os.Signal) error {
	err := s.processes[member].Signal(signal)
	<-s.processes[member].exited
	return err
}

func (s *processStack) kill(member string) (func() error, error) {
	heal := func() error { return s.launch(member) }
	if member != postgres {
		return heal, s.end(member, os.Kill)
	}
	// This ends every backend at once and with no checkpoint, as a crash does.
	err := s.database.Signal(syscall.SIGQUIT)
	time.Sleep(20 * time.Millisecond)
	s.database.Stop()
	s.database = nil
	return heal, err
}

// cutOff freezes the process, which is as silent as one without a network.
func (s *processStack) cutOff(member string) (func() error, error) {
	if member == postgres {
		return s.kill(member)
	}
	return func() error { return s.processes[member].Signal(syscall.SIGCONT) }, s.processes[member].Signal(syscall.SIGSTOP)
}

func (s *processStack) restart(member string) error {
	return errors.Join(s.end(member, syscall.SIGTERM), s.launch(member))
}

func (s *processStack) stop() {
	for member := range s.processes {
		_ = s.end(member, os.Kill)
	}
	if s.database != nil {
		s.database.Stop()
	}
}
