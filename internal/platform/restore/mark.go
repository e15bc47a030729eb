package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
)

// markOrigin leaves a mark in a schema that a dump does not carry, so that a restored copy can be told from the original.
//
// The mark is a type, origin, from which an attribute has been dropped. A dump leaves the dropped
// attribute out. pg_upgrade keeps it, because it keeps the data files and must describe them as they
// are. The server's identifier or an object's id would not do, since pg_upgrade changes those too.
// The lock is for replicas that start together.
const markOrigin = `
	select pg_advisory_xact_lock(hashtext('ambit mark'));
	drop type if exists %[1]s.origin;
	create type %[1]s.origin as (gap boolean, kept boolean);
	alter type %[1]s.origin drop attribute gap`

// readSchemas fills a schema for each of Ambit's that exists.
const readSchemas = `
	select nspname, pg_get_userbyid(nspowner) = session_user, origin.oid is not null,
		origin.oid is not null and not exists (select from pg_attribute where attrelid = origin.oid and attisdropped)
	from pg_namespace n
	left join pg_class origin on origin.relnamespace = n.oid and origin.relname = 'origin'
	where nspname = any ($1) order by nspname`

// ErrCopy refuses a database that came from a dump.
var ErrCopy = errors.New("this database was restored from a dump, so it could repeat ERP writes and revive what was revoked since: " +
	"run `ambit restore`, as the database's owner, before serving it")

type schema struct {
	Name string
	// Owned is whether this login owns it.
	Owned bool
	// Marked is whether it has the type origin.
	Marked bool
	// Copied is whether that type has been through a dump.
	Copied bool
}

func schemaNames() (names []string) {
	for _, service := range internalapi.StoringServices {
		names = append(names, pg.Schema(service))
	}
	return names
}

// withSchemas runs work on those of Ambit's schemas that exist.
func withSchemas(ctx context.Context, url string, work func(*pgx.Conn, []schema) error) error {
	conn, err := pg.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	schemas, err := listSchemas(ctx, conn)
	if err != nil {
		return err
	}
	return work(conn, schemas)
}

func listSchemas(ctx context.Context, conn *pgx.Conn) ([]schema, error) {
	rows, _ := conn.Query(ctx, readSchemas, schemaNames())
	return pgx.CollectRows(rows, pgx.RowToStructByPos[schema])
}

func mark(ctx context.Context, url string, chosen func(schema) bool) error {
	return withSchemas(ctx, url, func(conn *pgx.Conn, schemas []schema) error {
		for _, s := range schemas {
			if s.Owned && chosen(s) {
				if _, err := conn.Exec(ctx, fmt.Sprintf(markOrigin, s.Name)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// MarkOriginal marks the schemas that have just been created. It leaves a copy's mark alone, so migrating a copy does not make it servable.
func MarkOriginal(ctx context.Context, url string) error {
	return mark(ctx, url, func(s schema) bool { return !s.Marked })
}

// Adopt marks a restored database as fit to serve.
func Adopt(ctx context.Context, url string) error {
	return mark(ctx, url, func(schema) bool { return true })
}

// RefuseCopy returns ErrCopy for a database that was loaded from a dump and not adopted since,
// and ErrInterrupted for one whose restore has not ended.
func RefuseCopy(ctx context.Context, url string) error {
	return withSchemas(ctx, url, func(conn *pgx.Conn, schemas []schema) error {
		if restoring, err := isRestoring(ctx, conn); err != nil || restoring {
			return cmp.Or(err, ErrInterrupted)
		}
		for _, s := range schemas {
			if s.Copied {
				return ErrCopy
			}
		}
		return nil
	})
}

// IsEmpty reports whether the database holds nothing of Ambit's.
func IsEmpty(ctx context.Context, url string) (empty bool, err error) {
	err = withSchemas(ctx, url, func(_ *pgx.Conn, schemas []schema) error {
		empty = len(schemas) == 0
		return nil
	})
	return empty, err
}
