package ambittest

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// SQL returns a connection as the schemas' owner, who sees every row. Use it to look at
// what is stored, or to make time pass. Tables are named with their schema.
func (s *Stack) SQL() *pgx.Conn {
	s.t.Helper()
	conn, release := s.connect()
	s.t.Cleanup(release)
	return conn
}

// Exec runs one statement as the schemas' owner.
func (s *Stack) Exec(sql string, args ...any) {
	s.t.Helper()
	conn, release := s.connect()
	defer release()
	if _, err := conn.Exec(s.t.Context(), sql, args...); err != nil {
		s.t.Fatal(err)
	}
}

// Value runs a query that gives one value, as the schemas' owner.
func Value[T any](s *Stack, sql string, args ...any) T {
	s.t.Helper()
	conn, release := s.connect()
	defer release()
	var value T
	if err := conn.QueryRow(s.t.Context(), sql, args...).Scan(&value); err != nil {
		s.t.Fatal(err)
	}
	return value
}

func (s *Stack) connect() (conn *pgx.Conn, release func()) {
	s.t.Helper()
	pool := s.database.owner
	if !s.database.serves(s.Config) {
		var err error
		if pool, err = openAsOwner(s.Config.DatabaseURL, s.Config.Organization); err != nil {
			s.t.Fatal(err)
		}
		s.t.Cleanup(pool.Close)
	}
	pooled, err := pool.Acquire(s.t.Context())
	if err != nil {
		s.t.Fatal(err)
	}
	return pooled.Conn(), func() {
		// If this fails, the connection is closed, busy or in a failed transaction, and Release discards it.
		_, _ = pooled.Exec(context.Background(), "reset all; reset role; discard temp; select pg_advisory_unlock_all()")
		pooled.Release()
	}
}

func openAsOwner(url, organization string) (*pgxpool.Pool, error) {
	settings, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	// A test holds each connection from SQL until it ends, so it must never have to wait for one.
	settings.MaxConns = 100
	settings.ConnConfig.RuntimeParams["ambit.organization"] = organization
	return pgxpool.NewWithConfig(context.Background(), settings)
}
