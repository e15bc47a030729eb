package pg

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Access names the rows that a statement may reach. The zero Access reaches only rows that have no owner.
type Access struct {
	owners  []uuid.UUID
	purpose string
}

// As reaches the rows of these owners.
func As(owners ...uuid.UUID) Access { return Access{owners: owners} }

// For reaches the rows of every owner that a migration has opened to this purpose, with the SQL procedure `admit`.
func For(purpose string) Access { return Access{purpose: purpose} }

// For adds a purpose to the owners.
func (a Access) For(purpose string) Access { return Access{a.owners, purpose} }

// queue adds the statement that sets what the row-level security policies read.
// The settings are local to the transaction, so they cannot leak to the connection's next user.
func (a Access) queue(batch *pgx.Batch) {
	var list strings.Builder
	list.Grow(2 + 37*len(a.owners))
	list.WriteByte('{')
	for i, id := range a.owners {
		// Repeats are harmless, so look for them only among the first few.
		if slices.Contains(a.owners[:min(i, 64)], id) {
			continue
		}
		if i > 0 {
			list.WriteByte(',')
		}
		list.WriteString(id.String())
	}
	list.WriteByte('}')
	batch.Queue(`select set_config('ambit.principals', $1, true), set_config('ambit.purpose', $2, true)`, list.String(), a.purpose)
}

// Querier runs statements. It is what sqlc's generated New takes.
type Querier interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// With returns a Querier whose every statement is a transaction of its own, in one round trip.
func (db *DB) With(access Access) Pipeline {
	return Pipeline{db: db, prepare: func(ctx context.Context) (batchSender, *pgx.Batch, error) {
		batch := &pgx.Batch{}
		access.queue(batch)
		return db.pool(ctx), batch, nil
	}}
}
