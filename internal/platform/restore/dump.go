package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/jackc/pgx/v5"

	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/secretfile"
)

var errNotOwner = errors.New("this needs the login of the database's owner in AMBIT_DATABASE_URL")

// Dump writes one consistent snapshot of every service, in pg_dump's custom format. The file appears only
// once it has been read back whole. With replace, it may take the place of an earlier backup.
// binDir is where PostgreSQL's programs are; empty searches for them.
func Dump(ctx context.Context, address, file, binDir string, replace bool) error {
	replacing, err := checkTarget(file, replace)
	if err != nil {
		return err
	}
	serverVersion, err := checkSource(ctx, address)
	if err != nil {
		return err
	}
	installed, err := findClients(binDir)
	if err != nil {
		return err
	}
	dump := program{name: "pg_dump", database: address}
	if dump.clients, err = dumperFor(installed, serverVersion); err != nil {
		return err
	}
	// Row-level security is forced on the owner too, so pg_dump must be told to accept it. The owner's policy allows every row.
	dump.arguments = []string{"--format=custom", "--enable-row-security"}
	for _, name := range schemaNames() {
		dump.arguments = append(dump.arguments, "--schema="+name)
	}
	return secretfile.FillFile(file, func(draft *os.File) error {
		dump.out = draft
		if err := dump.run(ctx); err != nil {
			return err
		}
		backup := &Backup{file: draft.Name(), clients: dump.clients}
		if err := backup.read(ctx); err != nil {
			return fmt.Errorf("the new backup cannot be read back, so it was not kept: %w", err)
		}
		if replacing && backup.isBlank() {
			return fmt.Errorf("this database has never been served, so its backup does not replace %s", file)
		}
		return nil
	})
}

// checkTarget reports whether the backup would replace an earlier one, and refuses to replace anything else.
func checkTarget(file string, replace bool) (replacing bool, err error) {
	info, err := os.Lstat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, err
	case !replace:
		return false, fmt.Errorf("%s exists: choose a new name, or add --replace", file)
	case !info.Mode().IsRegular() || info.Size() > 0 && checkFormat(file) != nil:
		return false, fmt.Errorf("%s is not a backup, and a backup replaces nothing else: choose a new name", file)
	}
	return true, nil
}

// checkSource refuses a database whose dump would miss something, and returns its major version.
func checkSource(ctx context.Context, address string) (version int, err error) {
	if err := pg.CheckPooler(ctx, address); err != nil {
		return 0, err
	}
	err = withSchemas(ctx, address, func(conn *pgx.Conn, schemas []schema) error {
		if restoring, err := isRestoring(ctx, conn); err != nil || restoring {
			return cmp.Or(err, ErrInterrupted)
		}
		for _, s := range schemas {
			var inherits bool
			err := conn.QueryRow(ctx, `select exists (select from pg_roles where rolname = session_user || '_' || $1 and pg_has_role(oid, 'usage'))`, s.Name).Scan(&inherits)
			if err != nil || inherits {
				return cmp.Or(err, errors.New("the owner inherits from a service's role, whose policy would leave the backup empty: grant the roles as deploy/postgres/roles.sql does"))
			}
		}
		if err := requireOwned(schemas); err != nil {
			return err
		}
		return conn.QueryRow(ctx, `select current_setting('server_version_num')::int / 10000`).Scan(&version)
	})
	return version, err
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
