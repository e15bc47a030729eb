package pg

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/ambitworks/ambit/internal/platform/coalesce"
)

// Tx is a transaction. BEGIN is sent together with the first statement, and statements given to Later
// with the next one or with COMMIT. So locking, reading, writing and auditing take two round trips in all.
type Tx struct {
	Pipeline
	conn        *pgxpool.Conn
	pending     *pgx.Batch
	afterCommit []func()
}

// Tx runs work in a transaction, which commits if work returns nil.
func (db *DB) Tx(ctx context.Context, access Access, work func(*Tx) error) error {
	tx := &Tx{pending: &pgx.Batch{}}
	tx.pending.Queue("begin")
	if access.purpose == "" && !coalesce.InBatch(ctx) {
		tx.DisableSeqScans() // One owner's rows are always found by an index.
	}
	access.queue(tx.pending)
	tx.Pipeline = Pipeline{db: db, prepare: func(ctx context.Context) (batchSender, *pgx.Batch, error) {
		var err error
		if tx.conn == nil {
			tx.conn, err = db.pool(ctx).Acquire(ctx)
		}
		batch := tx.pending
		tx.pending = &pgx.Batch{}
		return tx.conn, batch, err
	}}
	if err := tx.run(ctx, work); err != nil {
		return err
	}
	for _, notify := range tx.afterCommit {
		notify()
	}
	return nil
}

func (tx *Tx) run(ctx context.Context, work func(*Tx) error) error {
	defer tx.release(ctx)
	if err := work(tx); err != nil {
		return err
	}
	tag, err := tx.Exec(ctx, "-- name: Commit :exec\ncommit")
	// PostgreSQL answers COMMIT with ROLLBACK, and no error, if a statement had failed. That must not be taken for a commit.
	if err == nil && tag.String() == "ROLLBACK" {
		return pgx.ErrTxCommitRollback
	}
	return err
}

func (tx *Tx) release(ctx context.Context) {
	if tx.conn == nil {
		return
	}
	const idle = 'I'
	raw := tx.conn.Conn().PgConn()
	if raw.TxStatus() != idle && !raw.IsClosed() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		// If this fails, the pool closes the connection, which rolls it back too.
		_ = raw.Exec(ctx, "rollback").Close()
	}
	tx.conn.Release()
}

// DisableSeqScans is for statements that all find their rows by key. It lets PostgreSQL reuse their plans,
// since planning would cost more than running them. Sequential scans are turned off because a plan
// that was made while a table was small would otherwise go on scanning it once it is large.
func (tx *Tx) DisableSeqScans() {
	tx.pending.Queue(`select set_config('plan_cache_mode', 'auto', true), set_config('enable_seqscan', 'off', true)`)
}

// SetAccess changes the rows that the following statements reach, as after a look-up has found their owner.
func (tx *Tx) SetAccess(access Access) { access.queue(tx.pending) }

// AfterCommit runs notify once the transaction has committed, and never otherwise.
func (tx *Tx) AfterCommit(notify func()) { tx.afterCommit = append(tx.afterCommit, notify) }

// Later returns a Querier for statements whose result is not needed (sqlc's
// :exec). They run in order, and a failure is returned by the next statement or by the commit.
func (tx *Tx) Later() Querier { return later{tx} }

type later struct{ tx *Tx }

var errResultNeeded = errors.New("a statement that returns rows cannot be run later")

func (l later) Exec(_ context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	l.tx.pending.Queue(sql, args...)
	return pgconn.CommandTag{}, nil
}

func (later) Query(context.Context, string, ...any) (pgx.Rows, error) { return nil, errResultNeeded }

func (later) QueryRow(context.Context, string, ...any) pgx.Row { return row{err: errResultNeeded} }
