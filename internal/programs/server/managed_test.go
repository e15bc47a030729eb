//go:build full && unix

package server_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/programs/server"
)

func TestAnAdministratorWhoIsNoSuperuserMakesTheRoles(t *testing.T) {
	t.Parallel()
	p := startOwnPostgres(t)
	must(t, os.WriteFile(filepath.Join(p.dir, "hba"), []byte("local all all trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n"), 0o644))
	p.administer("select pg_reload_conf()", "drop database ambit", "drop role ambit", "create role tenant login createrole")
	script, err := os.ReadFile("../../../deploy/postgres/roles.sql")
	must(t, err)
	runScript := func(services ...string) error {
		psql := p.command("psql", "--no-psqlrc", "--username=tenant", "postgres")
		psql.Stdin = strings.NewReader(string(script))
		for _, name := range services {
			psql.Env = append(psql.Env, name+"_DATABASE_PASSWORD=secret")
		}
		if output, err := psql.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		return nil
	}
	all := []string{"OWNER", "AUTHZ", "SCOPES", "BROWSER_GRANTS", "AGENTBUS"}
	wantError(t, runScript(all...), "may not create the database")
	p.administer("alter role tenant createdb")
	wantError(t, runScript(all[:4]...), "agentbus")
	p.administer("do $$ begin assert to_regrole('ambit') is null, 'a role was left behind'; end $$")
	must(t, runScript(all...))
	must(t, runScript(all...))

	b := startBusy(t, func(c *config.Config) { c.DatabaseURL = p.url("ambit", p.authority) })
	b.opens(t)
	must(t, pg.Check(t.Context(), strings.Replace(b.Config.DatabaseURL, "//ambit:", "//ambit_scopes:", 1)))
	must(t, restore.Dump(t.Context(), b.Config.DatabaseURL, filepath.Join(t.TempDir(), "backup"), p.bin, false))
}

// startPgBouncer returns the address of each of its databases, which are named after their pool modes.
func (p *ownPostgres) startPgBouncer() func(mode string) string {
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program = "/usr/sbin/pgbouncer"
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(p.t, err)
	address := free.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	must(p.t, free.Close())
	settings := "[databases]\n"
	for _, mode := range []string{"session", "transaction", "statement"} {
		settings += fmt.Sprintf("%s = host=127.0.0.1 port=%s dbname=ambit pool_mode=%[1]s\n", mode, p.port)
	}
	settings += "[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = " + port + "\nunix_socket_dir =\n" +
		"auth_type = scram-sha-256\nauth_file = users\nserver_tls_sslmode = require\ndefault_pool_size = 60\n"
	must(p.t, os.WriteFile(filepath.Join(p.dir, "pgbouncer.ini"), []byte(settings), 0o644))
	must(p.t, os.WriteFile(filepath.Join(p.dir, "users"), []byte(`"ambit" "secret"`+"\n"), 0o644))
	bouncer := p.command("pgbouncer", "pgbouncer.ini")
	bouncer.Path = program
	must(p.t, bouncer.Start())
	p.t.Cleanup(func() {
		_ = bouncer.Process.Kill()
		_ = bouncer.Wait()
	})
	url := func(mode string) string {
		return "postgres://ambit:secret@" + address + "/" + mode + "?sslmode=disable"
	}
	ambittest.Eventually(p.t, "PgBouncer answers", func() bool { return pg.Check(p.t.Context(), url("session")) == nil })
	return url
}

func TestPgBouncerServesInSessionModeAlone(t *testing.T) {
	t.Parallel()
	p := startOwnPostgres(t)
	url := p.startPgBouncer()
	b := startBusy(t, func(c *config.Config) { c.DatabaseURL = url("session") })
	b.opens(t)
	for _, mode := range []string{"transaction", "statement"} {
		settings := b.Config
		settings.DatabaseURL = url(mode)
		wantError(t, pg.Check(t.Context(), url(mode)), "a pooler in "+mode+" mode")
		wantError(t, failedStart(t, settings), "a pooler in "+mode+" mode")
	}

	file := filepath.Join(t.TempDir(), "backup")
	must(t, restore.Dump(t.Context(), url("session"), file, p.bin, false))
	b.Stop()
	ambittest.Eventually(t, "the restore finds no service", func() bool {
		_, err := server.Restore(t.Context(), b.Config, file, true, quiet)
		if err != nil && !strings.Contains(err.Error(), "stop Ambit first") {
			t.Fatal(err)
		}
		return err == nil
	})
}
