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

// run runs one of PostgreSQL's clients on the database at address.
func run(ctx context.Context, binDir, program, address string, in io.Reader, out io.Writer, arguments ...string) error {
	address, password, err := splitPassword(address)
	if err != nil {
		return err
	}
	// A machine that uses an external database may have only the clients, on its PATH.
	path := program
	if installed, err := privatepg.Find(binDir, 0); err == nil {
		path = filepath.Join(installed.Dir, program)
	}
	command := exec.CommandContext(ctx, path, append(arguments, "--no-password", "--dbname="+address)...) //nolint:gosec // The operator's own programs.
	if password != "" {
		// Pass it in the environment, since other users can read a command's arguments.
		command.Env = append(os.Environ(), "PGPASSWORD="+password)
	}
	var complaints strings.Builder
	command.Stdin = in
	command.Stdout = out
	command.Stderr = &complaints
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, strings.TrimSpace(complaints.String()))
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
