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

// Pipeline is a Querier that sends each statement behind those that must precede it, in one round trip.
type Pipeline struct {
	db      *DB
	prepare func(context.Context) (batchSender, *pgx.Batch, error)
	// first and follower are the two sides of After.
	first    func(Querier) error
	follower *follower
}

// follower is a statement that travels behind another, and the results that it is left to read.
type follower struct {
	sql     string
	args    []any
	results pgx.BatchResults
}

// After returns a Querier for one statement, which shares its round trip with the one that first runs.
// It runs second, so it sees what was committed while the other waited for a lock.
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

// send returns the batch's results, with the statement's own next.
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
	for i := 0; i < preceding && err == nil; i++ {
		_, err = results.Exec()
	}
	return results, err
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

// rows reports the end of the whole batch as its own, since that is where an implicit commit can fail.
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
