package pg

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/ambitworks/ambit/api"
)

//go:embed migrations/*.sql
var shared embed.FS

// migrationLock makes replicas that start together migrate one after another.
const migrationLock = 0x616d626974

// Migrate brings a service's schema up to date, if url signs in as the
// database's owner. Any other login only checks that it is up to date.
// own holds the service's migrations/*.sql, whose numbers must differ from those of this package's.
func Migrate(ctx context.Context, url string, service api.Service, own fs.FS) error {
	config, err := parseURL(url)
	if err != nil {
		return err
	}
	schema := Schema(service)
	config.ConnConfig.AfterConnect = setAfterConnect(map[string]string{"search_path": schema})
	conn, err := connectChecked(ctx, config.ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	files, err := fs.Sub(Migrations(own), "migrations")
	if err != nil {
		return err
	}
	sqlDB := stdlib.OpenDB(*config.ConnConfig)
	defer sqlDB.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, sqlDB, files, goose.WithAllowOutofOrder(true))
	if err != nil {
		return err
	}

	var login string
	var owns bool
	if err := conn.QueryRow(ctx, `select session_user, has_database_privilege(current_database(), 'create')`).Scan(&login, &owns); err != nil {
		return err
	}
	if owns {
		if err := createSchema(ctx, conn, login, schema); err != nil {
			return err
		}
		if _, err := provider.Up(ctx); err != nil {
			return fmt.Errorf("migrate %s: %w", service, err)
		}
		if _, err := conn.Exec(ctx, "grant select on goose_db_version to "+pgx.Identifier{login + "_" + schema}.Sanitize()); err != nil {
			return err
		}
	}
	return checkVersion(ctx, conn, schema, provider.ListSources())
}

// createSchema takes the migration lock, which lasts as long as conn.
func createSchema(ctx context.Context, conn *pgx.Conn, owner, schema string) error {
	if _, err := conn.Exec(ctx, `select pg_advisory_lock($1)`, migrationLock); err != nil {
		return err
	}
	if err := CreateRole(ctx, conn, owner, schema); err != nil {
		return err
	}
	role := pgx.Identifier{owner + "_" + schema}.Sanitize()
	_, err := conn.Exec(ctx, fmt.Sprintf("create schema if not exists %s; grant usage on schema %[1]s to %s", schema, role))
	return err
}

// CreateRole creates the role of a schema's service, unless it exists.
//
// The owner must be able to switch to that role, but must not inherit from it: the service's restrictive
// policy would then bind the owner, whose dumps and migrations would see no row. So the owner is
// a member only indirectly, through a NOINHERIT role.
func CreateRole(ctx context.Context, conn *pgx.Conn, owner, schema string) error {
	if err := createMemberRole(ctx, conn, owner+"_services", "noinherit", owner); err != nil {
		return err
	}
	return createMemberRole(ctx, conn, owner+"_"+schema, "", owner+"_services")
}

func createMemberRole(ctx context.Context, conn *pgx.Conn, name, attribute, member string) error {
	role := pgx.Identifier{name}.Sanitize()
	var exists bool
	if err := conn.QueryRow(ctx, `select exists (select from pg_roles where rolname = $1)`, name).Scan(&exists); err != nil || exists {
		return err
	}
	_, err := conn.Exec(ctx, fmt.Sprintf("create role %s nologin %s; grant %[1]s to %[3]s", role, attribute, pgx.Identifier{member}.Sanitize()))
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == "42501" {
		owner := conn.Config().User
		return fmt.Errorf("each service runs as a role of its own, and %q may not create %s. As a superuser, run:\n  ALTER ROLE %s CREATEROLE;",
			owner, role, pgx.Identifier{owner}.Sanitize())
	} else if err != nil {
		return fmt.Errorf("create role %s: %w", role, err)
	}
	return nil
}

func checkVersion(ctx context.Context, conn *pgx.Conn, schema string, known []*goose.Source) error {
	var applied []int64
	err := conn.QueryRow(ctx, `select array_agg(version_id) from goose_db_version where version_id > 0`).Scan(&applied)
	if failure, ok := errors.AsType[*pgconn.PgError](err); err != nil && (!ok || failure.Code != "42P01") {
		return fmt.Errorf("read the version of schema %s: %w", schema, err)
	}
	for _, source := range known {
		if !slices.Contains(applied, source.Version) {
			return fmt.Errorf("schema %s is missing or out of date: run `ambit migrate` as the database's owner", schema)
		}
	}
	if len(applied) > len(known) {
		return fmt.Errorf("schema %s was migrated by a newer Ambit: run that version, or restore a backup", schema)
	}
	return nil
}

// Migrations returns the migrations/*.sql that every schema gets, together with a service's own.
func Migrations(own fs.FS) fs.FS { return union{shared, own} }

// union is two file systems seen as one.
type union [2]fs.FS

func (u union) Open(name string) (fs.File, error) {
	if file, err := u[0].Open(name); err == nil {
		return file, nil
	}
	return u[1].Open(name)
}

func (u union) ReadDir(name string) ([]fs.DirEntry, error) {
	first, firstErr := fs.ReadDir(u[0], name)
	second, secondErr := fs.ReadDir(u[1], name)
	return append(first, second...), errors.Join(firstErr, secondErr)
}
