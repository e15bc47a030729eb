package pg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/ambitworks/ambit/api"
)

// errNoRows is both pgx.ErrNoRows and api.NotFound, so a handler may return it as it is.
var errNoRows = fmt.Errorf("%w: %w", api.NotFound, pgx.ErrNoRows)

// Violates reports whether err is a breach of the named constraint or unique index.
func Violates(err error, constraint string) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.ConstraintName == constraint
}

// rolledBack is a failure that the server reported on a live connection, so nothing was stored.
type rolledBack struct{ error }

func (r rolledBack) Unwrap() error { return r.error }

// Separable implements coalesce.Separable.
func (rolledBack) Separable() bool { return true }

// explain attaches the refusal that a caller should see, and keeps the cause for the log.
func (db *DB) explain(err error) error {
	if err == nil {
		return nil
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	failure, reported := errors.AsType[*pgconn.PgError](err)
	_, network := errors.AsType[net.Error](err)
	switch {
	case connecting || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%w: %w", api.Unavailable, err)
	case reported && failure.SeverityUnlocalized == "ERROR":
		return rolledBack{byState(failure.Code, err)}
	case reported || network || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, pgconn.ErrConnClosed):
		// One lost connection usually means that the server restarted and all are lost.
		db.general.Reset()
		db.lane.Reset()
		return fmt.Errorf("%w: %w", api.Unavailable, err)
	}
	return err
}

func byState(state string, err error) error {
	const (
		notUTF8, notInJSON, numberRange, timeRange, tooLongToIndex = "22021", "22P05", "22003", "22008", "54000"
		lockTimeout, readOnly                                      = "55P03", "25006"
		conflicts, resources, operator                             = "40", "53", "57"
	)
	switch state {
	case notUTF8, notInJSON, numberRange, timeRange, tooLongToIndex:
		return fmt.Errorf("%w: %w", api.InvalidRequest.Errorf("a value is too long, out of range or not plain text"), err)
	case lockTimeout, readOnly:
		return fmt.Errorf("%w: %w", api.Unavailable, err)
	}
	if strings.HasPrefix(state, conflicts) || strings.HasPrefix(state, resources) || strings.HasPrefix(state, operator) {
		return fmt.Errorf("%w: %w", api.Unavailable, err)
	}
	return err
}
