package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/jackc/pgx/v5"

	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/secretfile"
)

var errNotOwner = errors.New("this needs the login of the database's owner in AMBIT_DATABASE_URL")

// Dump writes one consistent snapshot of every service to a new file, in pg_dump's custom format.
// binDir is where PostgreSQL's programs are; empty searches for them.
func Dump(ctx context.Context, address, file, binDir string) error {
	if _, err := os.Lstat(file); err == nil {
		return fmt.Errorf("%s exists, and a backup replaces nothing: choose a new name", file)
	}
	// Row-level security is forced on the owner too, so pg_dump must be told to accept it. The owner's policy allows every row.
	arguments := []string{"--format=custom", "--enable-row-security"}
	err := withSchemas(ctx, address, func(conn *pgx.Conn, schemas []schema) error {
		for _, s := range schemas {
			var inherits bool
			err := conn.QueryRow(ctx, `select exists (select from pg_roles where rolname = session_user || '_' || $1 and pg_has_role(oid, 'usage'))`, s.Name).Scan(&inherits)
			if err != nil || inherits {
				return cmp.Or(err, errors.New("the owner inherits from a service's role, whose policy would leave the backup empty: grant the roles as deploy/postgres/roles.sql does"))
			}
			arguments = append(arguments, "--schema="+s.Name)
		}
		return requireOwned(schemas)
	})
	if err != nil {
		return err
	}
	return secretfile.Fill(file, func(out io.Writer) error { return run(ctx, binDir, "pg_dump", address, nil, out, arguments...) })
}

func requireOwned(schemas []schema) error {
	if len(schemas) == 0 {
		return errors.New("the database holds nothing of Ambit's: check AMBIT_DATA_DIR or AMBIT_DATABASE_URL")
	}
	for _, s := range schemas {
		if !s.Owned {
			return errNotOwner
		}
	}
	return nil
}

// Load puts a backup into an empty database, whole or not at all. With no file
// it only checks that the database holds one. No service may be using it.
func Load(ctx context.Context, address, file, binDir string) error {
	return withSchemas(ctx, address, func(conn *pgx.Conn, schemas []schema) error {
		var serving bool
		err := conn.QueryRow(ctx, `select exists (select from pg_stat_activity where datname = current_database() and application_name like 'ambit %')`).Scan(&serving)
		switch {
		case err != nil:
			return err
		case serving:
			return errors.New("a service is using the database: stop Ambit first")
		case file == "":
			return requireOwned(schemas)
		case len(schemas) > 0:
			return errors.New("the database already holds Ambit's data, and a restore replaces nothing: use a new AMBIT_DATA_DIR or an empty database")
		}
		backup, err := os.Open(file) //nolint:gosec // The operator's own file.
		if err != nil {
			return err
		}
		defer backup.Close()
		// A dump names the roles and does not hold them.
		for _, name := range schemaNames() {
			if err := pg.CreateRole(ctx, conn, conn.Config().User, name); err != nil {
				return err
			}
		}
		return run(ctx, binDir, "pg_restore", address, backup, io.Discard, "--single-transaction")
	})
}
