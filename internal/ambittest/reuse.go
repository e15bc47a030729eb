package ambittest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
)

// reusedDatabase is a migrated database with the services' connections to it. One test has it
// at a time, and it is emptied for the next. Each connection is a PostgreSQL process, and
// starting the thirty that a deployment uses costs several times as much as the average test.
type reusedDatabase struct {
	url      string
	services map[api.Service]*pg.DB
	owner    *pgxpool.Pool
	// schemaVersion is what schemaVersionQuery gave when the database was new.
	schemaVersion string
	// deleteAll deletes every row, and returns how many there were.
	deleteAll string
}

// spare holds the databases that no test is using.
var spare struct {
	mu        sync.Mutex
	databases []*reusedDatabase
}

// schemaVersionQuery gives another result once anything has been created, altered, granted or dropped.
// PostgreSQL's own objects have ids below 16384.
const schemaVersionQuery = `
	select count(*) || ' ' || sum(xmin::text::bigint) from (
		select xmin from pg_namespace where oid >= 16384 and nspname !~ '^pg_'
		union all select xmin from pg_class where oid >= 16384
		union all select xmin from pg_attribute where attrelid >= 16384
		union all select xmin from pg_constraint where oid >= 16384
		union all select xmin from pg_trigger
		union all select xmin from pg_policy
		union all select xmin from pg_proc where oid >= 16384
	) objects`

// deleteAllQuery writes reusedDatabase.deleteAll. That is one statement, so that foreign keys are checked only at its end.
const deleteAllQuery = `
	select 'with ' || string_agg(format('t%s as (delete from %s returning 1)', oid, oid::regclass), ', ')
		|| ' select ' || string_agg(format('(select count(*) from t%s)', oid), ' + ')
	from pg_class where oid >= 16384 and relkind = 'r' and relname <> 'goose_db_version'`

const restartSequences = `
	select setval(seqrelid, seqstart, false) from pg_sequence where seqrelid::regclass::text !~ 'goose_db_version'`

// othersAtWork finds statements that outlived their server, and could still commit.
const othersAtWork = `
	select exists (select from pg_stat_get_activity(null)
		where datid = (select oid from pg_database where datname = current_database())
		and pid <> pg_backend_pid() and backend_type = 'client backend' and state <> 'idle')`

func takeDatabase(t testing.TB) *reusedDatabase {
	t.Helper()
	prepareCluster(t)
	if d := takeSpare(); d != nil {
		return d
	}
	d := &reusedDatabase{services: map[api.Service]*pg.DB{}}
	if err := d.create(t.Context()); err != nil {
		t.Fatal(err)
	}
	return d
}

func takeSpare() *reusedDatabase {
	spare.mu.Lock()
	defer spare.mu.Unlock()
	if len(spare.databases) == 0 {
		return nil
	}
	// The one that was used last has the most connections open.
	last := len(spare.databases) - 1
	d := spare.databases[last]
	spare.databases = spare.databases[:last]
	return d
}

func (d *reusedDatabase) create(ctx context.Context) (err error) {
	name, err := createDatabase(ctx, cluster.template)
	if err != nil {
		return err
	}
	afterAllTests(func() {
		d.close()
		dropDatabase(name)
	})
	d.url = withDatabase(cluster.ownerURL, name)
	if d.owner, err = openAsOwner(d.url, organization); err != nil {
		return err
	}
	for _, name := range internalapi.StoringServices {
		db, err := pg.Open(ctx, d.url, name, organization)
		if err != nil {
			return err
		}
		d.services[name] = db
	}
	if err := d.owner.QueryRow(ctx, schemaVersionQuery).Scan(&d.schemaVersion); err != nil {
		return err
	}
	if err := d.owner.QueryRow(ctx, deleteAllQuery).Scan(&d.deleteAll); err != nil {
		return err
	}
	var rows int
	if err := d.owner.QueryRow(ctx, d.deleteAll).Scan(&rows); err != nil {
		return err
	}
	if rows > 0 {
		return errors.New("a migration inserts rows into a new database, and tests would lose them: let the service insert them when it starts")
	}
	return nil
}

// serves reports whether the open connections suit a server with these settings.
func (d *reusedDatabase) serves(settings config.Config) bool {
	return settings.DatabaseURL == d.url && settings.Organization == organization
}

// giveBack passes the database on to a later test, unless this test changed its schema.
// The servers that used it must have stopped.
func (d *reusedDatabase) giveBack(t testing.TB) {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	var version string
	err := d.owner.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		if err := conn.QueryRow(ctx, schemaVersionQuery).Scan(&version); err != nil || version != d.schemaVersion {
			return err
		}
		return d.empty(ctx, conn.Conn())
	})
	if err != nil {
		t.Errorf("empty the test's database: %v", err)
	}
	if err != nil || version != d.schemaVersion {
		d.close()
		return
	}
	spare.mu.Lock()
	defer spare.mu.Unlock()
	spare.databases = append(spare.databases, d)
}

func (d *reusedDatabase) empty(ctx context.Context, conn *pgx.Conn) error {
	for {
		var busy bool
		if err := conn.QueryRow(ctx, othersAtWork).Scan(&busy); err != nil {
			return fmt.Errorf("wait for other statements to end: %w", err)
		}
		if !busy {
			break
		}
		time.Sleep(5 * time.Millisecond)
	}
	// A trigger may answer a deletion with a new row.
	for rows := 1; rows > 0; {
		if err := conn.QueryRow(ctx, d.deleteAll).Scan(&rows); err != nil {
			return err
		}
	}
	_, err := conn.Exec(ctx, restartSequences)
	return err
}

func (d *reusedDatabase) close() {
	for _, db := range d.services {
		db.Close()
	}
	if d.owner != nil {
		d.owner.Close()
	}
}
