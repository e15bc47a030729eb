package pg_test

import (
	"context"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/pg"
)

func readPair(ctx context.Context, db pg.Pipeline, first, second string) (a, b int, err error) {
	err = db.After(func(db pg.Querier) error { return db.QueryRow(ctx, first).Scan(&a) }).QueryRow(ctx, second).Scan(&b)
	return a, b, err
}

func TestEitherOfTwoStatementsFailsBothAndFreesTheConnection(t *testing.T) {
	db := ambittest.Start(t).Replicas[api.Authz].DB
	const moreThanThePool = 12
	for range moreThanThePool {
		for _, pair := range [][2]string{{"select 1/0", "select 2"}, {"select 1", "select 2/0"}, {"select 1 where false", "select 2"}, {"selec", "select 2"}} {
			if _, _, err := readPair(t.Context(), db.With(pg.Access{}), pair[0], pair[1]); err == nil {
				t.Fatalf("%q did not fail", pair)
			}
		}
	}
	if a, b, err := readPair(t.Context(), db.With(pg.Access{}), "select 1", "select 2"); a != 1 || b != 2 || err != nil {
		t.Errorf("got %d, %d, %v", a, b, err)
	}
}

func TestASecondStatementSeesWhatWasCommittedWhileTheFirstWaited(t *testing.T) {
	s := ambittest.Start(t)
	holder, err := s.SQL().Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := holder.Exec(t.Context(), `select pg_advisory_xact_lock(7); insert into authz.route_keys (key) values ('late')`); err != nil {
		t.Fatal(err)
	}
	var keys int
	read := make(chan error)
	go func() {
		read <- s.Replicas[api.Authz].DB.Tx(t.Context(), pg.Access{}, func(tx *pg.Tx) (err error) {
			_, keys, err = readPair(t.Context(), tx.Pipeline, `select 1 from pg_advisory_xact_lock(7)`, `select count(*) from route_keys`)
			return err
		})
	}()
	ambittest.Eventually(t, "the first statement to wait", func() (waits bool) {
		return holder.QueryRow(t.Context(), `select exists (select from pg_locks where objid = 7 and not granted)`).Scan(&waits) == nil && waits
	})
	if err := holder.Commit(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := <-read; err != nil || keys != 1 {
		t.Errorf("got %d keys, %v", keys, err)
	}
}
