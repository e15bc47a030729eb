package pg

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	watchInterval = 250 * time.Millisecond
	watchTimeout  = 3 * time.Second
)

// RunAsLogin runs the rest of the transaction as the role that signed in, instead of the service's.
// The schema's owner then reaches every row. A service's own login gains nothing.
func (tx *Tx) RunAsLogin(ctx context.Context) error {
	_, err := tx.Exec(ctx, "set local role none")
	return err
}

// Watch calls changed whenever the database stops or starts answering, until ctx ends.
// It has a connection of its own, so that busy pools are not taken for an outage.
func (db *DB) Watch(ctx context.Context, changed func(reachable bool)) {
	var conn *pgx.Conn
	probe := func() (err error) {
		if conn == nil {
			conn, err = pgx.ConnectConfig(ctx, db.general.Config().ConnConfig)
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, watchTimeout)
		defer cancel()
		if err = conn.Ping(ctx); err != nil {
			_ = conn.Close(ctx)
			conn = nil
		}
		return err
	}
	reachable := true
	for ctx.Err() == nil {
		answered := probe() == nil
		if answered != reachable && ctx.Err() == nil {
			reachable = answered
			if !reachable {
				// Connections from before an outage may be dead, and would fail only when used.
				db.reset()
			}
			changed(reachable)
		}
		select {
		case <-ctx.Done():
		case <-time.After(watchInterval):
		}
	}
	if conn != nil {
		_ = conn.Close(ctx)
	}
}

// Connect opens one connection as the login itself.
func Connect(ctx context.Context, url string) (*pgx.Conn, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	return pgx.ConnectConfig(ctx, config.ConnConfig)
}
