package pg

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	diskFull = "53100"
	// smallTable is a size below which a table is not worth shrinking.
	smallTable = 4 << 20
	// rowOverhead is a row's header and its pointer.
	rowOverhead = 28
)

// IsDiskFull reports whether PostgreSQL failed for want of disk space.
func IsDiskFull(err error) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == diskFull
}

// Sizes returns what this service's audit log takes on the disk, and what the whole database does.
func (db *DB) Sizes(ctx context.Context) (audit, all int64, err error) {
	err = db.With(Access{}).QueryRow(ctx, `select pg_total_relation_size('audit_events'), pg_database_size(current_database())`).Scan(&audit, &all)
	return audit, all, err
}

// Reclaimed is what Reclaim achieved, in bytes.
type Reclaimed struct {
	// Returned went back to the file system. Reusable stays in the tables' files, for their new rows.
	Returned int64 `json:"returned_bytes"`
	Reusable int64 `json:"reusable_bytes"`
}

// Reclaim gives the space of deleted rows back to the file system, in the tables that the login at url owns.
//
// PostgreSQL gives back only the end of a file. To free the rest, a table that is mostly empty is
// written anew, which locks it meanwhile. mayRewrite is asked first, with the size of the new copy.
func Reclaim(ctx context.Context, url, organization string, mayRewrite func(bytes int64) bool) (total Reclaimed, _ error) {
	conn, err := Connect(ctx, url)
	if err != nil {
		return total, err
	}
	defer conn.Close(ctx)
	// A lock that it waits for holds up every statement behind it. Autovacuum gives way only after a second.
	_, err = conn.Exec(ctx, `select set_config('ambit.organization', $1, false), set_config('lock_timeout', '1500ms', false)`, organization)
	if err != nil {
		return total, err
	}
	// pg_column_size reads a large value's size without reading the value.
	rows, _ := conn.Query(ctx, `select c.oid::regclass::text, string_agg(format('coalesce(pg_column_size(%I), 0)', a.attname), ' + ')
		from pg_class c join pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
		where c.relkind = 'r' and c.relforcerowsecurity and pg_get_userbyid(c.relowner) = current_user and pg_table_size(c.oid) > $1
		group by c.oid order by pg_table_size(c.oid)`, smallTable)
	tables, err := pgx.CollectRows(rows, pgx.RowToStructByPos[table])
	for _, t := range tables {
		reclaimed, failure := t.reclaim(ctx, conn, mayRewrite)
		total.Returned += reclaimed.Returned
		total.Reusable += reclaimed.Reusable
		err = errors.Join(err, failure)
	}
	return total, err
}

// table is a table's name and an expression for the size of one row's values, both quoted by PostgreSQL.
type table struct{ Name, RowSize string }

func (t table) reclaim(ctx context.Context, conn *pgx.Conn, mayRewrite func(int64) bool) (Reclaimed, error) {
	var live, rows int64
	err := conn.QueryRow(ctx, fmt.Sprintf(`select coalesce(sum(%s + %d), 0)::bigint, count(*) from %s`, t.RowSize, rowOverhead, t.Name)).Scan(&live, &rows)
	if err != nil {
		return Reclaimed{}, err
	}
	// Pages are seldom filled to the last byte.
	needed := live + live/4
	before, err := t.size(ctx, conn)
	if err != nil || before-needed < smallTable {
		return Reclaimed{}, err
	}
	// The indexes are written anew too.
	const indexBytesPerRow = 300
	rewritten := false
	if live < before/2 && mayRewrite(needed+rows*indexBytesPerRow) {
		_, err = conn.Exec(ctx, "vacuum full "+t.Name)
		rewritten = err == nil
	}
	if !rewritten {
		// This frees less, but needs no room and waits for no query.
		if _, failure := conn.Exec(ctx, "vacuum "+t.Name); failure != nil {
			return Reclaimed{}, fmt.Errorf("vacuum %s: %w", t.Name, errors.Join(err, failure))
		}
	}
	after, err := t.size(ctx, conn)
	return Reclaimed{Returned: max(before-after, 0), Reusable: max(after-needed, 0)}, err
}

func (t table) size(ctx context.Context, conn *pgx.Conn) (bytes int64, err error) {
	err = conn.QueryRow(ctx, `select pg_table_size($1::text::regclass)`, t.Name).Scan(&bytes)
	return bytes, err
}
