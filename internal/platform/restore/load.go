package restore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/ambitworks/ambit/internal/platform/pg"
)

// A restore takes several transactions. So that it can be undone at any point, it first renames the
// present schemas and creates an empty one as a marker. Its last transaction drops both.
const (
	markerSchema = "ambit_restoring"
	asideSuffix  = "_replaced"
)

// ErrInterrupted refuses a database in which a restore has begun and not ended.
var ErrInterrupted = errors.New("a restore of this database is under way, or was interrupted. Run `ambit restore` again: " +
	"with its FILE to finish it, or with none to go back to what the database held before")

// Load puts a backup into the database and calls finish. If either fails, the database is left as it was.
// With replace it may hold Ambit's data, which is deleted last. With no backup it must, and only finish is called.
// No service may be using it.
func Load(ctx context.Context, address string, backup *Backup, replace bool, finish func() error) error {
	if err := pg.CheckPooler(ctx, address); err != nil {
		return err
	}
	conn, err := pg.Connect(ctx, address)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if err := takeOver(ctx, conn); err != nil {
		return err
	}
	present, err := listSchemas(ctx, conn)
	if err != nil {
		return err
	}
	if backup == nil || len(present) > 0 {
		if err := requireOwned(present); err != nil {
			return err
		}
	}
	switch {
	case backup == nil:
		return finish()
	case len(present) > 0 && !replace:
		return errors.New("the database already holds Ambit's data: add --replace to delete that, or use a new AMBIT_DATA_DIR or an empty database")
	case len(present) > 0 && backup.isBlank():
		return errors.New("the backup is of a database that had never been served, so it replaces nothing")
	}
	if err := setAside(ctx, conn, present); err != nil {
		return err
	}
	if err = backup.load(ctx, conn, address); err == nil {
		err = finish()
	}
	if err == nil {
		return dropAside(ctx, conn)
	}
	// Ctrl-C must not stop the undoing.
	if undoErr := undo(context.WithoutCancel(ctx), conn); undoErr != nil {
		return errors.Join(err, undoErr, ErrInterrupted)
	}
	return fmt.Errorf("%w\nNothing was changed", err)
}

// takeOver keeps other restores out for as long as conn lasts, and undoes one that was interrupted.
func takeOver(ctx context.Context, conn *pgx.Conn) error {
	var alone, serving bool
	err := conn.QueryRow(ctx, `select pg_try_advisory_lock(hashtext('ambit restore')),
		exists (select from pg_stat_activity where datname = current_database() and application_name like 'ambit %')`).Scan(&alone, &serving)
	switch {
	case err != nil:
		return err
	case !alone:
		return errors.New("another restore of this database is under way")
	case serving:
		return errors.New("a service is using the database: stop Ambit first")
	}
	if restoring, err := isRestoring(ctx, conn); err != nil || !restoring {
		return err
	}
	return undo(ctx, conn)
}

func isRestoring(ctx context.Context, conn *pgx.Conn) (restoring bool, err error) {
	return hasSchema(ctx, conn, markerSchema)
}

func hasSchema(ctx context.Context, conn *pgx.Conn, name string) (exists bool, err error) {
	err = conn.QueryRow(ctx, `select exists (select from pg_namespace where nspname = $1)`, name).Scan(&exists)
	return exists, err
}

// atOnce runs statements in one transaction, as PostgreSQL does with all that come in one message.
func atOnce(ctx context.Context, conn *pgx.Conn, statements []string) error {
	_, err := conn.Exec(ctx, strings.Join(statements, ";"))
	return err
}

func setAside(ctx context.Context, conn *pgx.Conn, present []schema) error {
	statements := []string{"create schema " + markerSchema}
	for _, s := range present {
		statements = append(statements, "alter schema "+s.Name+" rename to "+s.Name+asideSuffix)
	}
	return atOnce(ctx, conn, statements)
}

func dropAside(ctx context.Context, conn *pgx.Conn) error {
	statements := []string{"drop schema " + markerSchema}
	for _, name := range schemaNames() {
		statements = append(statements, "drop schema if exists "+name+asideSuffix+" cascade")
	}
	return atOnce(ctx, conn, statements)
}

func undo(ctx context.Context, conn *pgx.Conn) error {
	statements := []string{"drop schema " + markerSchema}
	for _, name := range schemaNames() {
		statements = append(statements, "drop schema if exists "+name+" cascade")
		wasSetAside, err := hasSchema(ctx, conn, name+asideSuffix)
		if err != nil {
			return err
		}
		if wasSetAside {
			statements = append(statements, "alter schema "+name+asideSuffix+" rename to "+name)
		}
	}
	return atOnce(ctx, conn, statements)
}

// load passes the backup's SQL through psql, and not straight from pg_restore, so that it can be made to suit an older server.
func (b *Backup) load(ctx context.Context, conn *pgx.Conn, address string) error {
	// A dump names the roles and does not hold them.
	for _, name := range schemaNames() {
		if err := pg.CreateRole(ctx, conn, conn.Config().User, name); err != nil {
			return err
		}
	}
	sql, pipe := io.Pipe()
	extracted := make(chan error, 1)
	go func() {
		// The SQL then ends in COMMIT, so that nothing is kept of a stream that breaks off.
		err := b.extract(ctx, pipe, "--single-transaction")
		_ = pipe.Close()
		extracted <- err
	}()
	err := program{
		clients:   b.clients,
		name:      "psql",
		arguments: []string{"--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"},
		database:  address,
		in:        withoutNewSettings(sql),
	}.run(ctx)
	_ = sql.Close()
	return cmp.Or(err, <-extracted)
}

// withoutNewSettings drops a line from the start of pg_restore's SQL that servers before 17 refuse.
// It only sets a limit to its default, so no server needs it.
func withoutNewSettings(sql io.Reader) io.Reader {
	const preambleBytes = 2 << 10
	preamble, _ := io.ReadAll(io.LimitReader(sql, preambleBytes)) // The next read repeats any error.
	preamble = bytes.Replace(preamble, []byte("\nSET transaction_timeout = 0;"), nil, 1)
	return io.MultiReader(bytes.NewReader(preamble), sql)
}
