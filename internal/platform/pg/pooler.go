package pg

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/ambitworks/ambit/api"
)

// setAfterConnect returns a hook that changes a new connection's settings.
// Sending them while signing in would save a round trip, but PgBouncer refuses that.
func setAfterConnect(settings map[string]string) pgconn.AfterConnectFunc {
	var calls []string
	var arguments [][]byte
	for name, value := range settings {
		arguments = append(arguments, []byte(name), []byte(value))
		calls = append(calls, fmt.Sprintf("set_config($%d, $%d, false)", len(arguments)-1, len(arguments)))
	}
	sql := "select " + strings.Join(calls, ", ")
	return func(ctx context.Context, conn *pgconn.PgConn) error {
		return conn.ExecParams(ctx, sql, arguments, nil, nil, nil).Read().Err
	}
}

// CheckPooler refuses an address at which a pooler shares one server connection among several clients.
func CheckPooler(ctx context.Context, url string) error {
	config, err := parseURL(url)
	if err != nil {
		return err
	}
	conn, err := connectToSession(ctx, config.ConnConfig)
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

// connectToSession connects, if the connection is a session of its own. A service's role and schema are
// settings of its session, so behind any other kind of pooler its statements would run with another's rights.
func connectToSession(ctx context.Context, config *pgx.ConnConfig) (*pgx.Conn, error) {
	// Nothing is set before the check, since it might stay on a connection that others use.
	bare := config.Copy()
	bare.AfterConnect = nil
	conn, err := pgx.ConnectConfig(ctx, bare)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", api.Unavailable, err)
	}
	if err = requireSession(ctx, conn.PgConn(), &bare.Config); err == nil && config.AfterConnect != nil {
		err = config.AfterConnect(ctx, conn.PgConn())
	}
	if err != nil {
		_ = conn.Close(ctx)
		return nil, err
	}
	return conn, nil
}

func requireSession(ctx context.Context, conn *pgconn.PgConn, config *pgconn.Config) error {
	process, err := serverProcess(ctx, conn, "")
	// A pooler tells its client a process id of its own making.
	if err != nil || process == strconv.FormatUint(uint64(conn.PID()), 10) {
		return err
	}
	other, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return fmt.Errorf("%w: %w", api.Unavailable, err)
	}
	defer other.Close(ctx)
	// A pooler that shares connections soon gives the other client this one's process, or this one a new process.
	const rounds = 5
	for range rounds {
		others, err := serverProcess(ctx, other, "begin;")
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && strings.Contains(refusal.Message, "statement pooling") {
			return sharedPooler("statement")
		}
		if err != nil {
			return err
		}
		if others == process {
			return errors.Join(sharedPooler("transaction"), other.Exec(ctx, "rollback").Close())
		}
		now, err := serverProcess(ctx, conn, "")
		if err := errors.Join(err, other.Exec(ctx, "rollback").Close()); err != nil {
			return err
		}
		if now != process {
			return sharedPooler("transaction")
		}
	}
	return nil
}

// serverProcess returns the id of the process that runs conn's statements. It prepares no statement, which a pooler might not carry over.
func serverProcess(ctx context.Context, conn *pgconn.PgConn, before string) (string, error) {
	results, err := conn.Exec(ctx, before+"select pg_backend_pid()").ReadAll()
	if err != nil {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func sharedPooler(mode string) error {
	return fmt.Errorf("AMBIT_DATABASE_URL leads to a pooler in %s mode, and each of Ambit's connections needs a session of its own: "+
		"set pool_mode = session, or connect to PostgreSQL itself", mode)
}
