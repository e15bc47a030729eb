package privatepg

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ambitworks/ambit/internal/platform/secretfile"
)

// Only Ambit's role may connect, and only by the socket. The superuser has no way in at all.
const hostAccess = "local all " + owner + " scram-sha-256\n"

// ensureCluster finds the programs that suit the cluster, and creates it if there is none.
func (s *Server) ensureCluster(ctx context.Context) error {
	stored, err := os.ReadFile(filepath.Join(s.cluster, dataFolder, "PG_VERSION"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	version, _ := strconv.Atoi(strings.TrimSpace(string(stored)))
	if s.installed, err = Find(s.options.BinDir, version); err != nil || version != 0 {
		return err
	}

	// Build the cluster under another name and rename it last, so that an interrupted start leaves no half-made cluster.
	const draft = dataFolder + ".new"
	if err := os.RemoveAll(filepath.Join(s.cluster, draft)); err != nil {
		return err
	}
	password := rand.Text()
	if err := secretfile.Write(s.passwordFile(), password); err != nil {
		return err
	}
	data := filepath.Join(s.dir.forServer(), draft)
	arguments := []string{"-D", data, "--username=postgres", "--auth=reject", "--encoding=UTF8", "--locale=C", "--no-instructions"}
	if s.options.Disposable {
		arguments = append(arguments, "--no-sync")
	}
	if err := s.runToEnd(ctx, "", "initdb", arguments...); err != nil {
		return err
	}
	setup := fmt.Sprintf("create role %s login createrole createdb password '%s'\ncreate database %[1]s owner %[1]s\n", owner, password)
	if err := s.runToEnd(ctx, setup, "postgres", "--single", "-D", data, "-c", "exit_on_error=on", "-c", "log_min_error_statement=panic", "postgres"); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(s.cluster, draft, "pg_hba.conf"), []byte(hostAccess), 0o600); err != nil {
		return err
	}
	return os.Rename(filepath.Join(s.cluster, draft), filepath.Join(s.cluster, dataFolder))
}

func (s *Server) command(ctx context.Context, program string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(s.installed.Dir, program), arguments...) //nolint:gosec // The operator's own programs.
	// Neither Ambit's secrets nor a stray PGPORT belongs in PostgreSQL's environment.
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "TZ=UTC"}
	s.dir.prepare(command)
	return command
}

func (s *Server) runToEnd(ctx context.Context, input, program string, arguments ...string) error {
	command := s.command(ctx, program, arguments...)
	command.Stdin = strings.NewReader(input)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("create the private PostgreSQL: %s: %w\n%s", program, err, output)
	}
	return nil
}
