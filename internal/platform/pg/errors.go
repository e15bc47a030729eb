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
// Only such a failure is safe to retry: after a lost connection, the commit may have happened.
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
		return rolledBack{explainState(failure.Code, err)}
	case reported || network || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, pgconn.ErrConnClosed):
		// One lost connection usually means that the server restarted and all are lost.
		db.reset()
		return fmt.Errorf("%w: %w", api.Unavailable, err)
	}
	return err
}

// SQLSTATE codes, and classes of them, from PostgreSQL's appendix "Error Codes".
const (
	characterNotInRepertoire = "22021"
	untranslatableCharacter  = "22P05"
	numericValueOutOfRange   = "22003"
	datetimeFieldOverflow    = "22008"
	programLimitExceeded     = "54000"
	lockNotAvailable         = "55P03"
	readOnlyTransaction      = "25006"

	classTransactionRollback   = "40"
	classInsufficientResources = "53"
	classOperatorIntervention  = "57"
)

// explainState tells a value that PostgreSQL cannot store (400) and a passing condition (503) from a bug (500).
func explainState(state string, err error) error {
	switch state {
	case characterNotInRepertoire, untranslatableCharacter, numericValueOutOfRange, datetimeFieldOverflow, programLimitExceeded:
		return fmt.Errorf("%w: %w", api.InvalidRequest.Errorf("a value is too long, out of range or not plain text"), err)
	case lockNotAvailable, readOnlyTransaction:
		return fmt.Errorf("%w: %w", api.Unavailable, err)
	}
	for _, class := range []string{classTransactionRollback, classInsufficientResources, classOperatorIntervention} {
		if strings.HasPrefix(state, class) {
			return fmt.Errorf("%w: %w", api.Unavailable, err)
		}
	}
	return err
}
