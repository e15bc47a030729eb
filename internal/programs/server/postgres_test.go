//go:build full && unix

package server_test

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/privatepg"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/programs/server"
)

// ownPostgres is a server that a test runs as an operator would. It takes only TLS, on loopback.
type ownPostgres struct {
	t                   *testing.T
	dir, bin, authority string
	port                string
	// user is nil unless the test runs as root, as which PostgreSQL will not.
	user *syscall.Credential
}

func startOwnPostgres(t *testing.T) *ownPostgres {
	t.Helper()
	installed, err := privatepg.Find(os.Getenv("AMBIT_POSTGRES_BIN"), 0)
	must(t, err)
	// t.TempDir is closed to other users, and too long for a socket.
	dir, err := os.MkdirTemp("", "ambit-postgres-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer free.Close()
	p := &ownPostgres{t: t, dir: dir, bin: installed.Dir}
	_, p.port, _ = net.SplitHostPort(free.Addr().String())
	var certFile, keyFile string
	p.authority, certFile, keyFile = issueCertificate(t, dir)
	if os.Geteuid() == 0 {
		const nobody = 65534
		p.user = &syscall.Credential{Uid: nobody, Gid: nobody}
		for _, path := range []string{dir, certFile, keyFile} {
			must(t, os.Chown(path, nobody, nobody))
		}
	}
	must(t, os.WriteFile(filepath.Join(dir, "hba"), []byte("local all postgres trust\nhostssl all ambit 127.0.0.1/32 scram-sha-256\n"), 0o644))
	p.create("first")
	must(t, free.Close())
	p.start("first")
	p.administer("create role ambit login createrole password 'secret'", "create database ambit owner ambit")
	return p
}

func (p *ownPostgres) command(program string, arguments ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(p.bin, program), arguments...)
	command.Dir = p.dir
	command.SysProcAttr = &syscall.SysProcAttr{Credential: p.user}
	command.Env = []string{"LC_ALL=C", "PGUSER=postgres", "PGHOST=" + p.dir, "PGPORT=" + p.port}
	return command
}

func (p *ownPostgres) run(program string, arguments ...string) {
	p.t.Helper()
	if output, err := p.command(program, arguments...).CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(p.dir, "log"))
		p.t.Fatalf("%s: %v\n%s\n%s", program, err, output, log)
	}
}

func (p *ownPostgres) administer(statements ...string) {
	p.t.Helper()
	for _, statement := range statements {
		p.run("psql", "--no-psqlrc", "--command", statement)
	}
}

func (p *ownPostgres) create(cluster string) {
	p.run("initdb", "--username=postgres", "--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--no-sync", cluster)
}

func (p *ownPostgres) start(cluster string) {
	p.t.Cleanup(func() { _ = p.command("pg_ctl", "stop", "--mode=immediate", "--pgdata", cluster).Run() })
	p.run("pg_ctl", "start", "--pgdata", cluster, "--log=log", "--options", fmt.Sprintf(
		"-h 127.0.0.1 -k %s -c hba_file=%[1]s/hba -c ssl=on -c ssl_cert_file=%[1]s/cert.pem -c ssl_key_file=%[1]s/key.pem -c fsync=off", p.dir))
}

func (p *ownPostgres) url(database, authority string) string {
	return fmt.Sprintf("postgres://ambit:secret@127.0.0.1:%s/%s?sslmode=verify-full&sslrootcert=%s", p.port, database, url.QueryEscape(authority))
}

func TestTLSCarriesEverythingToPostgreSQL(t *testing.T) {
	t.Parallel()
	p := startOwnPostgres(t)
	b := startBusy(t, func(c *config.Config) { c.DatabaseURL = p.url("ambit", p.authority) })
	b.opens(t)

	file := filepath.Join(t.TempDir(), "backup")
	copied := b.Config
	must(t, restore.Dump(t.Context(), b.Config.DatabaseURL, file, p.bin, false))
	p.administer("create database copied owner ambit")
	copied.DatabaseURL = p.url("copied", p.authority)
	copied.PostgresBinDir = p.bin
	if report, err := server.Restore(t.Context(), copied, file, false, quiet); err != nil || report.TasksUnknown != 2 {
		t.Errorf("the restore gave %+v, %v", report, err)
	}

	stranger, _, _ := issueCertificate(t, t.TempDir())
	for _, wrong := range []struct{ address, words string }{
		{p.url("ambit", stranger), "unknown authority"},
		{strings.Split(b.Config.DatabaseURL, "&")[0], "unknown authority"},
		{strings.Replace(b.Config.DatabaseURL, "127.0.0.1", "localhost", 1), "localhost"},
	} {
		settings := b.Config
		settings.DatabaseURL = wrong.address
		settings.CAFile = p.authority
		refusal := failedStart(t, settings).Error()
		if !strings.Contains(refusal, wrong.words) || !strings.Contains(refusal, "sslrootcert=FILE") || strings.Contains(refusal, "secret") {
			t.Errorf("%s: %s", wrong.address, refusal)
		}
	}
	if err := restore.Dump(t.Context(), p.url("ambit", stranger), file+"2", p.bin, false); err == nil || !strings.Contains(err.Error(), "unknown authority") {
		t.Errorf("a backup under the wrong authority: %v", err)
	}
}

func TestPgUpgradeIsNoRestoreAndHidesNone(t *testing.T) {
	t.Parallel()
	p := startOwnPostgres(t)
	b := startBusy(t, func(c *config.Config) { c.DatabaseURL = p.url("ambit", p.authority) })
	b.Stop()
	copied := b.Config
	copied.DatabaseURL = p.url("copied", p.authority)
	p.administer("create database copied owner ambit")
	p.run("pg_dump", "--format=custom", "--no-comments", "--file=backup", "ambit")
	p.run("pg_restore", "--dbname=copied", "backup")

	// Between two clusters of one version it takes the same steps as between versions.
	p.run("pg_ctl", "stop", "--pgdata=first")
	p.create("second")
	p.run("pg_upgrade", "--old-bindir", p.bin, "--old-datadir=first", "--new-datadir=second", "--no-sync")
	p.start("second")

	b.Restart()
	b.opens(t)
	if ambittest.Call(t, b.Admin.Client, api.GetSettings, api.Empty{}).Paused ||
		ambittest.Call(t, b.ida.Client, api.GetTask, api.TaskWatch{ID: b.queued}).Status != api.TaskQueued {
		t.Error("the upgrade interrupted the work")
	}
	if err := failedStart(t, copied); !errors.Is(err, restore.ErrCopy) {
		t.Errorf("a dump that was loaded before the upgrade: %v", err)
	}
}
