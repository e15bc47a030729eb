package restore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/ambitworks/ambit/internal/platform/privatepg"
)

// findClients returns the installations of PostgreSQL's clients, oldest first. binDir is searched before the usual places.
func findClients(binDir string) ([]privatepg.Installation, error) {
	for _, dir := range []string{binDir, ""} {
		if found := privatepg.Installed(dir, "pg_dump"); len(found) > 0 {
			return found, nil
		}
	}
	return nil, errors.New("PostgreSQL's pg_dump, pg_restore and psql are not installed: " +
		"install them (`apt-get install postgresql-client`), or name their folder in AMBIT_POSTGRES_BIN")
}

// dumperFor returns the clients of the server's own version, or else the oldest that can read it.
// The newest would not do: its backups can be read by nothing older.
func dumperFor(installed []privatepg.Installation, serverVersion int) (privatepg.Installation, error) {
	for _, clients := range installed {
		if clients.Version >= serverVersion {
			return clients, nil
		}
	}
	return privatepg.Installation{}, fmt.Errorf("the database runs PostgreSQL %d, and every pg_dump here is older: "+
		"install postgresql-client-%[1]d, or name its folder in AMBIT_POSTGRES_BIN", serverVersion)
}

// program is one run of one of PostgreSQL's clients.
type program struct {
	clients   privatepg.Installation
	name      string
	arguments []string
	// database is the address to connect to, or empty for none.
	database string
	in       io.Reader
	out      io.Writer
}

func (p program) run(ctx context.Context) error {
	command := exec.CommandContext(ctx, filepath.Join(p.clients.Dir, p.name), p.arguments...) //nolint:gosec // The operator's own programs.
	if p.database != "" {
		address, password, err := splitPassword(p.database)
		if err != nil {
			return err
		}
		command.Args = append(command.Args, "--no-password", "--dbname="+address)
		if password != "" {
			// Pass it in the environment, since other users can read a command's arguments.
			command.Env = append(os.Environ(), "PGPASSWORD="+password)
		}
	}
	var complaints strings.Builder
	command.Stdin = p.in
	command.Stdout = p.out
	command.Stderr = &complaints
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s: %w\n%s", p.name, err, strings.TrimSpace(complaints.String()))
	}
	return nil
}

// splitPassword takes the password out of both places where a URL may have it.
func splitPassword(address string) (rest, password string, err error) {
	target, err := url.Parse(address)
	if err != nil || target.Scheme == "" {
		return "", "", errors.New("AMBIT_DATABASE_URL must have the form postgres://USER:PASSWORD@HOST:5432/DATABASE")
	}
	password, given := target.User.Password()
	if given {
		target.User = url.User(target.User.Username())
	}
	if query := target.Query(); query.Has("password") {
		password = query.Get("password")
		query.Del("password")
		// libpq does not read a plus as a space.
		target.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	}
	return target.String(), password, nil
}
