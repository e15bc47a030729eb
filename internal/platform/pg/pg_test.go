package pg_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/programs/server"
)

func TestMain(m *testing.M) { ambittest.Main(m) }

func count(t *testing.T, db pg.Querier, table string) (rows int) {
	t.Helper()
	if err := db.QueryRow(t.Context(), "select count(*) from "+table).Scan(&rows); err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestEveryTableIsIsolatedUnderARoleThatOwnsNothing(t *testing.T) {
	s := ambittest.Start(t)
	rows, _ := s.SQL().Query(t.Context(), `
		select c.oid::regclass::text from pg_class c join pg_namespace n on n.oid = c.relnamespace
		where n.nspname in ('authz', 'agentbus', 'browser_grants', 'scopes') and c.relkind in ('r', 'p') and c.relname <> 'goose_db_version'
		  and not (c.relrowsecurity and c.relforcerowsecurity and pg_get_userbyid(c.relowner) = current_user
		           and exists (select from pg_policy where polrelid = c.oid and polname = 'organization' and not polpermissive))`)
	if open, err := pgx.CollectRows(rows, pgx.RowTo[string]); err != nil || len(open) > 0 {
		t.Errorf("not isolated: %v, %v", open, err)
	}
	for name, env := range s.Replicas {
		forbidden := []string{"update audit_events set type = ''", "delete from audit_events", "truncate audit_events", "create table mine ()"}
		for other := range s.Replicas {
			if other != name {
				forbidden = append(forbidden, "select from "+pg.Schema(other)+".data_keys")
			}
		}
		for _, sql := range forbidden {
			if _, err := env.DB.With(pg.For("audit")).Exec(t.Context(), sql); err == nil || !strings.Contains(err.Error(), "permission denied") {
				t.Errorf("%s ran %q: %v", name, sql, err)
			}
		}
	}
}

func TestAStatementReachesOnlyTheOwnersThatItNames(t *testing.T) {
	s := ambittest.Start(t)
	mei := s.Employee("mei")
	bo := s.Employee("bo")
	db := s.Replicas[api.Authz].DB
	for want, access := range []pg.Access{{}, pg.As(mei.ID), pg.As(mei.ID, bo.ID, mei.ID), pg.For("directory")} {
		if got := count(t, db.With(access), "credentials"); got != want {
			t.Errorf("%+v reaches %d rows, want %d", access, got, want)
		}
	}
	if tag, err := db.With(pg.As(mei.ID).For("directory")).Exec(t.Context(), "delete from credentials"); err != nil || tag.RowsAffected() != 1 {
		t.Errorf("deleted %v, %v", tag, err)
	}
	elsewhere, err := pg.Open(t.Context(), s.Config.DatabaseURL, api.Authz, "another")
	if err != nil {
		t.Fatal(err)
	}
	defer elsewhere.Close()
	if got := count(t, elsewhere.With(pg.As(bo.ID).For("directory")), "credentials"); got != 0 {
		t.Errorf("another organization reaches %d rows", got)
	}
}

func TestAChangeAndItsRecordCommitTogether(t *testing.T) {
	s := ambittest.Start(t)
	env := s.Replicas[api.Authz]
	for name, spoil := range map[string]func(*pg.Tx) error{
		"the handler fails": func(*pg.Tx) error { return api.Conflict },
		"a later statement fails": func(tx *pg.Tx) error {
			_, err := tx.Later().Exec(t.Context(), "select 1 / 0")
			return err
		},
		"a failure is ignored": func(tx *pg.Tx) error {
			_, _ = tx.Exec(t.Context(), "select 1 / 0")
			return nil
		},
	} {
		err := env.DB.Tx(t.Context(), pg.Access{}, func(tx *pg.Tx) error {
			tx.AfterCommit(func() { t.Errorf("%s: told of a commit", name) })
			_, err := tx.Exec(t.Context(), "update settings set paused = true")
			return errors.Join(err, env.Audit.Record(t.Context(), tx, audit.Entry{Type: audit.SettingsUpdated}), spoil(tx))
		})
		if err == nil || count(t, env.DB.With(pg.Access{}), "settings where paused") != 0 || len(s.Events(audit.SettingsUpdated)) != 0 {
			t.Errorf("%s: something was stored (%v)", name, err)
		}
	}
}

func TestALockedRowStallsNoOtherCall(t *testing.T) {
	s := ambittest.Start(t)
	mei := s.Employee("mei")
	bo := s.Employee("bo")
	db := s.Replicas[api.Authz].DB
	started := make(chan struct{}, 8)
	touch := coalesce.New(func(ctx context.Context, calls []*coalesce.Call[uuid.UUID, bool]) error {
		started <- struct{}{}
		ids := coalesce.Inputs(calls, func(id uuid.UUID) uuid.UUID { return id })
		_, err := db.With(pg.As(ids...)).Exec(ctx, "update accounts set display_name = 'touched' where id = any ($1)", ids)
		return err
	})
	holder := s.SQL()
	if _, err := holder.Exec(t.Context(), "begin; select from authz.accounts where username = 'mei' for update"); err != nil {
		t.Fatal(err)
	}
	blocked := make(chan error)
	go func() {
		_, err := touch.Do(t.Context(), mei.ID)
		blocked <- err
	}()
	<-started
	if _, err := touch.Do(t.Context(), bo.ID); err != nil {
		t.Errorf("the free row: %v", err)
	}
	if _, err := holder.Exec(t.Context(), "commit"); errors.Join(err, <-blocked) != nil {
		t.Errorf("the locked row was not updated once it was free: %v", err)
	}
}

func TestReplicasThatStartTogetherMigrateOnce(t *testing.T) {
	url := ambittest.EmptyDatabase(t)
	var replicas sync.WaitGroup
	for range 3 {
		replicas.Go(func() {
			if err := server.Migrate(t.Context(), url, server.AllServices...); err != nil {
				t.Error(err)
			}
		})
	}
	replicas.Wait()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if _, err := conn.Exec(t.Context(), "insert into authz.goose_db_version (version_id, is_applied) values (99999, true)"); err != nil {
		t.Fatal(err)
	}
	if err := server.Migrate(t.Context(), url, api.Authz); err == nil || !strings.Contains(err.Error(), "newer Ambit") {
		t.Errorf("a newer schema: got %v", err)
	}
}
