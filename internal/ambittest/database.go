package ambittest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/ambitworks/ambit/internal/platform/privatepg"
	"github.com/ambitworks/ambit/internal/programs/server"
)

// cluster is the PostgreSQL that a test binary's tests share, with a migrated template to clone.
var cluster struct {
	once sync.Once
	err  error
	// ownerURL signs in as a role that may create databases and roles, and is no superuser.
	ownerURL string
	template string
	inMain   bool
}

// cleanups run when the last test has ended, the newest first.
var cleanups struct {
	mu   sync.Mutex
	list []func()
}

func afterAllTests(cleanup func()) {
	cleanups.mu.Lock()
	defer cleanups.mu.Unlock()
	cleanups.list = append(cleanups.list, cleanup)
}

// Main runs a package's tests and then removes the PostgreSQL that they used. Call it from TestMain.
func Main(m interface{ Run() int }) int {
	cluster.inMain = true
	defer func() {
		for _, cleanup := range slices.Backward(cleanups.list) {
			cleanup()
		}
	}()
	return m.Run()
}

// Database returns the owner's URL of a migrated database that is this test's alone.
func Database(t testing.TB) string {
	t.Helper()
	prepareCluster(t)
	return databaseOfTest(t, cluster.template)
}

// EmptyDatabase is like Database, before any migration.
func EmptyDatabase(t testing.TB) string {
	t.Helper()
	prepareCluster(t)
	return databaseOfTest(t, "template0")
}

func prepareCluster(t testing.TB) {
	t.Helper()
	if !cluster.inMain {
		t.Fatal("this package needs: func TestMain(m *testing.M) { ambittest.Main(m) }")
	}
	cluster.once.Do(func() { cluster.err = startCluster(context.Background()) })
	if cluster.err != nil {
		t.Fatalf("the tests need PostgreSQL: %v", cluster.err)
	}
}

func databaseOfTest(t testing.TB, template string) string {
	t.Helper()
	name, err := createDatabase(t.Context(), template)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dropDatabase(name) })
	return withDatabase(cluster.ownerURL, name)
}

func createDatabase(ctx context.Context, template string) (name string, err error) {
	name = newName()
	return name, execute(ctx, cluster.ownerURL, "create database "+name+" template "+template)
}

func dropDatabase(name string) {
	_ = execute(context.Background(), cluster.ownerURL, "drop database "+name+" with (force)")
}

func startCluster(ctx context.Context) (err error) {
	if given := os.Getenv("AMBIT_TEST_DATABASE_URL"); given != "" {
		err = adopt(ctx, given)
	} else if err = startPrivate(ctx); errors.Is(err, privatepg.ErrNotInstalled) {
		if containerErr := startContainer(ctx); containerErr != nil {
			return fmt.Errorf("set AMBIT_TEST_DATABASE_URL, install PostgreSQL or start Docker: %w", containerErr)
		}
		err = nil
	}
	if err != nil {
		return err
	}
	cluster.template = newName()
	if err := execute(ctx, cluster.ownerURL, "create database "+cluster.template); err != nil {
		return err
	}
	afterAllTests(func() { dropDatabase(cluster.template) })
	return server.Migrate(ctx, withDatabase(cluster.ownerURL, cluster.template), server.AllServices...)
}

func startPrivate(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "ambit-test-")
	if err != nil {
		return err
	}
	afterAllTests(func() { _ = os.RemoveAll(dir) })
	database, err := privatepg.Start(ctx, privatepg.Options{Dir: dir, BinDir: os.Getenv("AMBIT_POSTGRES_BIN"), Disposable: true, Log: slog.Default()})
	if err != nil {
		return err
	}
	afterAllTests(database.Stop)
	cluster.ownerURL = database.URL()
	return nil
}

// adopt makes an owner role of this run's own on a server that someone else started.
func adopt(ctx context.Context, adminURL string) error {
	parsed, err := url.Parse(adminURL)
	if err != nil {
		return errors.New("AMBIT_TEST_DATABASE_URL is not a postgres:// URL")
	}
	owner := newName()
	password := rand.Text()
	if err := execute(ctx, adminURL, fmt.Sprintf("create role %s login createdb createrole password '%s'", owner, password)); err != nil {
		return err
	}
	afterAllTests(func() {
		_ = execute(context.WithoutCancel(ctx), adminURL, fmt.Sprintf("drop role if exists %s_authz, %[1]s_agentbus, %[1]s_browser_grants, %[1]s_scopes, %[1]s_services, %[1]s", owner))
	})
	parsed.User = url.UserPassword(owner, password)
	cluster.ownerURL = parsed.String()
	return nil
}

func newName() string { return "ambit_test_" + strings.ToLower(rand.Text()[:12]) }

func withDatabase(address, name string) string {
	parsed, _ := url.Parse(address)
	parsed.Path = "/" + name
	return parsed.String()
}

func execute(ctx context.Context, address, sql string) error {
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}
