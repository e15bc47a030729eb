//go:build full && unix

package server_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/privatepg"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/platform/seal"
	"github.com/ambitworks/ambit/internal/programs/server"
)

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error that says %q", err, words)
	}
}

// startBusyAlone is startBusy on a database to which nothing stays connected after Stop.
func startBusyAlone(t *testing.T) *busy {
	t.Helper()
	database := ambittest.Database(t)
	return startBusy(t, func(c *config.Config) { c.DatabaseURL = database })
}

func stopAndWait(t *testing.T, b *busy) {
	t.Helper()
	b.Stop()
	ambittest.Eventually(t, "the connections have closed", func() bool {
		return !ambittest.Value[bool](b.Stack, `select exists (select from pg_stat_activity where datname = current_database() and application_name like 'ambit %')`)
	})
}

// wrapPrograms returns a folder of PostgreSQL's clients, some of which are shell scripts around the real one, "$real".
func wrapPrograms(t *testing.T, scripts map[string]string) string {
	t.Helper()
	installed, err := privatepg.Find(os.Getenv("AMBIT_POSTGRES_BIN"), 0)
	must(t, err)
	dir := t.TempDir()
	for _, name := range []string{"pg_dump", "pg_restore", "psql"} {
		script := fmt.Sprintf("#!/bin/sh\nreal='%s'\n%s\nexec \"$real\" \"$@\"\n", filepath.Join(installed.Dir, name), scripts[name])
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(script), 0o700))
	}
	return dir
}

func TestOnlyAWholeBackupReplacesABackup(t *testing.T) {
	b := startBusy(t)
	dir := t.TempDir()
	file := filepath.Join(dir, "backup")
	dump := func(database, binDir string, replace bool) error {
		return restore.Dump(t.Context(), database, file, binDir, replace)
	}
	binDir := os.Getenv("AMBIT_POSTGRES_BIN")
	must(t, os.WriteFile(file, []byte("a letter"), 0o644))
	wantError(t, dump(b.Config.DatabaseURL, binDir, true), "is not a backup")
	must(t, os.Truncate(file, 0))
	must(t, dump(b.Config.DatabaseURL, binDir, true))
	good, err := os.ReadFile(file)
	must(t, err)

	cutShort := wrapPrograms(t, map[string]string{"pg_dump": fmt.Sprintf(`[ "$1" = --version ] || { "$real" "$@" | head -c %d; exit 0; }`, len(good)-500)})
	wantError(t, dump(b.Config.DatabaseURL, binDir, false), "--replace")
	wantError(t, dump(b.Config.DatabaseURL, cutShort, true), "cannot be read back")
	wantError(t, dump(ambittest.Database(t), binDir, true), "never been served")
	wantError(t, dump(ambittest.EmptyDatabase(t), binDir, true), "holds nothing")
	kept, _ := os.ReadFile(file)
	info, _ := os.Stat(file)
	if files, _ := os.ReadDir(dir); len(files) != 1 || !slices.Equal(kept, good) || info.Mode() != 0o600 {
		t.Errorf("%d files are left, and the backup has %d of %d bytes and mode %v", len(files), len(kept), len(good), info.Mode())
	}
}

func TestOnlyAWholeRestoreReplacesTheData(t *testing.T) {
	b := startBusyAlone(t)
	settings := b.Config
	settings.PostgresBinDir = os.Getenv("AMBIT_POSTGRES_BIN")
	file := filepath.Join(t.TempDir(), "backup")
	must(t, restore.Dump(t.Context(), settings.DatabaseURL, file, settings.PostgresBinDir, false))
	b.Employee("late")
	stopAndWait(t, b)
	replace := func(settings config.Config, file string) error {
		_, err := server.Restore(t.Context(), settings, file, true, quiet)
		return err
	}

	good, err := os.ReadFile(file)
	must(t, err)
	flipped := slices.Clone(good)
	for i := len(good) - 3000; i < len(good)-100; i += 7 {
		flipped[i] ^= 0x55
	}
	for words, content := range map[string][]byte{"is empty": nil, "is not a backup": []byte("\x1f\x8b"), "not a whole backup": good[:len(good)-200], "not a whole": flipped} {
		must(t, os.WriteFile(file+".bad", content, 0o600))
		wantError(t, replace(settings, file+".bad"), words)
	}
	other := settings
	other.EncryptionKeys = seal.NewKey()
	wantError(t, replace(other, file), "none of the encryption keys opens this backup")
	// This one fails only after it has been loaded.
	other = settings
	other.Organization = "another"
	wantError(t, replace(other, file), "Nothing was changed")

	// A restore that dies cannot undo itself.
	backup, err := restore.Check(t.Context(), file, settings.PostgresBinDir)
	must(t, err)
	err = restore.Load(t.Context(), settings.DatabaseURL, backup, true, func() error {
		b.Exec(`select pg_terminate_backend(pid, 5000) from pg_locks
			where locktype = 'advisory' and database = (select oid from pg_database where datname = current_database())`)
		return context.Canceled
	})
	if !errors.Is(err, restore.ErrInterrupted) || !errors.Is(failedStart(t, settings), restore.ErrInterrupted) {
		t.Errorf("an interrupted restore: %v", err)
	}
	_, err = server.Restore(t.Context(), settings, "", false, quiet)
	must(t, err)
	b.Restart()
	b.SignIn("late", ambittest.Password)
	stopAndWait(t, b)

	// From version 17 on, pg_restore writes a setting that older servers refuse.
	settings.PostgresBinDir = wrapPrograms(t, map[string]string{
		"pg_restore": `"$real" "$@" | sed 's/^SET lock_timeout = 0;/SET transaction_timeout = 0;/;'; exit`,
	})
	if installed, _ := privatepg.Find(os.Getenv("AMBIT_POSTGRES_BIN"), 0); installed.Version >= 17 {
		settings.PostgresBinDir = installed.Dir
	}
	must(t, replace(settings, file))
	b.Restart()
	b.ida = b.SignIn("ida", ambittest.Password)
	b.opens(t)
	ambittest.Refused(t, api.Unauthenticated, b.Client(""), api.SignIn, api.Login{Username: "late", Password: ambittest.Password})
	if left := ambittest.Value[int](b.Stack, `select count(*) from pg_namespace where nspname ~ 'replaced|restoring'`); left != 0 {
		t.Errorf("%d schemas are left over", left)
	}
}

func TestADataFolderThatLostItsDatabaseDoesNotStartEmpty(t *testing.T) {
	t.Parallel()
	settings := config.Config{
		HTTPAddr: "127.0.0.1:0", NATSAddr: "127.0.0.1:0", DataDir: t.TempDir(), PostgresBinDir: os.Getenv("AMBIT_POSTGRES_BIN"),
		Organization: "default", AdminUsername: "admin", AuditReplicas: 1, WorkerStaleAfter: time.Minute, RequestTimeout: ambittest.Patience,
	}
	serve := func(work func(*server.Server)) error {
		running, err := server.Start(t.Context(), server.Options{Config: settings, Log: quiet, Notices: io.Discard})
		if err == nil {
			defer running.Stop()
			work(running)
		}
		return err
	}
	file := filepath.Join(t.TempDir(), "backup")
	must(t, serve(func(running *server.Server) {
		must(t, restore.Dump(t.Context(), running.Config.DatabaseURL, file, settings.PostgresBinDir, false))
	}))
	must(t, os.RemoveAll(filepath.Join(settings.DataDir, "database")))
	// The first release wrote no such file.
	must(t, os.Remove(filepath.Join(settings.DataDir, "served")))

	const gone = "its database is gone"
	nothing := func(*server.Server) {}
	wantError(t, serve(nothing), gone)
	_, _, err := server.OpenDatabase(t.Context(), settings, quiet)
	wantError(t, err, gone)
	other := settings
	other.Organization = "another"
	_, err = server.Restore(t.Context(), other, file, false, quiet)
	wantError(t, err, "Nothing was changed")
	wantError(t, serve(nothing), gone)

	_, err = server.Restore(t.Context(), settings, file, false, quiet)
	must(t, err)
	must(t, serve(nothing))
}
