package pg

import (
	"cmp"
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"go.opentelemetry.io/otel/trace"

	"github.com/ambitworks/ambit/internal/platform/telemetry"
)

type batchSender interface {
	SendBatch(context.Context, *pgx.Batch) pgx.BatchResults
}

// Pipeline is a Querier that sends each statement together with those queued before it, such as BEGIN, in one round trip.
type Pipeline struct {
	db *DB
	// prepare returns where to send, and the statements that are queued.
	prepare func(context.Context) (batchSender, *pgx.Batch, error)
	// first is set on the Pipeline that After returns.
	first func(Querier) error
	// follower is set on the Pipeline that is passed to first.
	follower *follower
}

// follower is the second statement of an After. The first sends both, and leaves the results here for the second to read.
type follower struct {
	sql     string
	args    []any
	results pgx.BatchResults
}

// After sends two statements in one round trip: the one that the function first runs, and then one run on the returned Querier.
// Use it to take a lock and read what the lock guards. Being a statement of its own,
// the read sees what was committed while the lock was awaited.
func (p Pipeline) After(first func(Querier) error) Querier {
	p.first = first
	return p
}

// Query implements Querier.
func (p Pipeline) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	ctx, span := telemetry.StartClient(ctx, "sql", statementName(sql))
	result := &rows{db: p.db, span: span}
	if p.first != nil {
		behind := &follower{sql: sql, args: args}
		result.err = p.first(Pipeline{db: p.db, prepare: p.prepare, follower: behind})
		result.results = behind.results
	} else {
		result.results, result.err = p.send(ctx, sql, args)
	}
	if p.follower != nil {
		p.follower.results = result.results
	}
	if result.err == nil {
		result.Rows, result.err = result.results.Query()
	}
	if p.follower != nil {
		result.results = nil
	}
	if result.err != nil {
		result.Close()
		return nil, result.err
	}
	return result, nil
}

// send returns the batch's results, having read past those of the queued statements.
func (p Pipeline) send(ctx context.Context, sql string, args []any) (pgx.BatchResults, error) {
	sender, batch, err := p.prepare(ctx)
	if err != nil {
		return nil, err
	}
	preceding := batch.Len()
	batch.Queue(sql, args...)
	if p.follower != nil {
		batch.Queue(p.follower.sql, p.follower.args...)
	}
	results := sender.SendBatch(ctx, batch)
	for range preceding {
		if _, err := results.Exec(); err != nil {
			return results, err
		}
	}
	return results, nil
}

// Exec implements Querier.
func (p Pipeline) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	result, err := p.Query(ctx, sql, args...)
	if err != nil {
		return pgconn.CommandTag{}, err
	}
	result.Close()
	return result.CommandTag(), result.Err()
}

// QueryRow implements Querier.
func (p Pipeline) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	result, err := p.Query(ctx, sql, args...)
	return row{result, err}
}

// statementName is the name that sqlc wrote at the top of a statement.
func statementName(sql string) string {
	rest, named := strings.CutPrefix(sql, "-- name: ")
	if !named {
		return "statement"
	}
	name, _, _ := strings.Cut(rest, " ")
	return name
}

// rows closes the whole batch when it is closed, and reports the batch's error as its own.
// An implicit commit happens only then, so this keeps a failed commit from looking like success.
type rows struct {
	pgx.Rows
	db *DB
	// results is nil if there are none, or if a follower closes them.
	results pgx.BatchResults
	span    trace.Span
	closed  bool
	err     error
}

func (r *rows) Next() bool {
	if r.Rows.Next() {
		return true
	}
	r.Close()
	return false
}

func (r *rows) Close() {
	if r.closed {
		return
	}
	if r.Rows != nil && r.err == nil {
		r.Rows.Close()
		r.err = r.Rows.Err()
	}
	if r.results != nil {
		r.err = cmp.Or(r.err, r.results.Close())
	}
	r.closed = true
	r.err = r.db.explain(r.err)
	r.span.End()
}

func (r *rows) Err() error { return r.err }

type row struct {
	rows pgx.Rows
	err  error
}

func (r row) Scan(dest ...any) error {
	if r.err != nil {
		return r.err
	}
	found := r.rows.Next()
	if found {
		if err := r.rows.Scan(dest...); err != nil {
			r.rows.Close()
			return err
		}
	}
	r.rows.Close()
	if err := r.rows.Err(); err != nil || found {
		return err
	}
	return errNoRows
}
