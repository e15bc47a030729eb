package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/ambitworks/ambit/internal/ambittest/flood"
	"github.com/ambitworks/ambit/internal/platform/broker"
	"github.com/ambitworks/ambit/internal/platform/privatepg"
	"github.com/ambitworks/ambit/internal/platform/seal"
)

const (
	postgres     = "postgres"
	smallDiskMiB = 1024
)

// processStack is one plain process for each service, for NATS and for PostgreSQL.
type processStack struct {
	dir         string
	environment []string
	addresses   map[string]string
	processes   map[string]*process
	database    *privatepg.Server
	// smallDisk puts the database on disk, a file system of its own that can be filled.
	smallDisk bool
	disk      *flood.SmallDisk
}

func (s *processStack) members() []string {
	return []string{postgres, "nats", "authz", "browser-grants", "agentbus", "scopes", "gateway"}
}

func (s *processStack) start(ctx context.Context) (*access, error) {
	ports, err := freePorts(len(s.members()) + 1)
	if err != nil {
		return nil, err
	}
	s.addresses = map[string]string{}
	s.processes = map[string]*process{}
	for i, member := range append(s.members(), "websocket") {
		s.addresses[member] = "127.0.0.1:" + ports[i]
	}
	at := &access{gateways: []string{"http://" + s.addresses["gateway"]}, nats: "nats://" + s.addresses["nats"], adminPassword: rand.Text(), auditPassword: rand.Text()}
	secret := rand.Text()
	accessConfig, err := broker.AccessConfig(broker.Secret(secret), at.auditPassword)
	if err != nil {
		return nil, err
	}
	listeners := fmt.Sprintf("listen: %q\nwebsocket {listen: %q, no_tls: true}\njetstream {store_dir: %q}\ninclude access.conf\n", s.addresses["nats"], s.addresses["websocket"], s.dir)
	for name, content := range map[string]string{"access.conf": accessConfig, "nats.conf": listeners} {
		if err := os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600); err != nil {
			return nil, err
		}
	}
	if s.smallDisk {
		if s.disk, err = flood.MountSmallDisk(ctx, filepath.Join(s.dir, "database"), smallDiskMiB); err != nil {
			return nil, err
		}
	}
	if err := s.launchDatabase(); err != nil {
		return nil, err
	}
	// The URL that the database gives out changes with each start, so name its socket's folder instead.
	socket := filepath.Dir(privatepg.DataPath(filepath.Join(s.dir, "database")))
	login, _, _ := strings.Cut(s.database.URL(), "?")
	s.environment = []string{
		"AMBIT_DATABASE_URL=" + login + "?host=" + socket, "AMBIT_ENCRYPTION_KEYS=" + seal.NewKey(), "AMBIT_ADMIN_PASSWORD=" + at.adminPassword,
		"AMBIT_NATS_URL=" + at.nats, "AMBIT_NATS_SECRET=" + secret, "AMBIT_NATS_WEBSOCKET_URL=ws://" + s.addresses["websocket"],
		"AMBIT_PUBLIC_URL=" + at.gateways[0], "AMBIT_WORKER_STALE_AFTER=" + staleAfter,
		"AMBIT_DATABASE_DISK=" + filepath.Join(s.dir, "database"),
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
	p := program{
		role:        member,
		arguments:   []string{"serve", member},
		environment: append([]string{"AMBIT_HTTP_ADDR=" + s.addresses[member]}, s.environment...),
		logFile:     filepath.Join(s.dir, member+".log"),
	}
	if member == "nats" {
		p.arguments = []string{filepath.Join(s.dir, "nats.conf")}
	}
	started, err := p.start()
	if err != nil {
		return err
	}
	s.processes[member] = started
	return awaitListener(s.addresses[member])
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

func (s *processStack) kill(member string) (func() error, error) {
	heal := func() error { return s.launch(member) }
	if member != postgres {
		return heal, s.processes[member].kill()
	}
	// This ends every backend at once and with no checkpoint, as a crash does.
	err := s.database.Signal(syscall.SIGQUIT)
	time.Sleep(20 * time.Millisecond)
	s.database.Stop()
	s.database = nil
	return heal, err
}

// cutOff freezes the process, which is as silent as one without a network.
// PostgreSQL is many processes, so it is crashed instead.
func (s *processStack) cutOff(member string) (func() error, error) {
	if member == postgres {
		return s.kill(member)
	}
	return s.processes[member].thaw, s.processes[member].freeze()
}

func (s *processStack) restart(member string) error {
	return errors.Join(s.processes[member].stop(), s.launch(member))
}

func (s *processStack) stop() {
	for member := range s.processes {
		_ = s.processes[member].kill()
	}
	if s.database != nil {
		s.database.Stop()
	}
	if s.disk != nil {
		_ = s.disk.Unmount()
	}
}
