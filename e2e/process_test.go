//go:build full

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// machine is a place to run the command, as one user.
type machine struct {
	t    *testing.T
	dir  string
	user *syscall.Credential
	env  []string
}

func newMachine(t *testing.T, user *syscall.Credential) *machine {
	// t.TempDir is closed to other users, and so is the folder of the test binary.
	dir, err := os.MkdirTemp("", "ambit-e2e-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	self, err := os.Executable()
	must(t, err)
	program, err := os.ReadFile(self)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "ambit"), program, 0o755))
	must(t, os.Chmod(dir, 0o755))
	// The name is long enough that a socket in it could not be named in full.
	home := filepath.Join(dir, "a home with spaces and a very long name"+strings.Repeat("-", 60))
	must(t, os.Mkdir(home, 0o700))
	if user != nil {
		must(t, os.Chown(home, int(user.Uid), int(user.Gid)))
	}
	return &machine{t: t, dir: dir, user: user, env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "AMBIT_POSTGRES_BIN=" + os.Getenv("AMBIT_POSTGRES_BIN"), "GORACE=atexit_sleep_ms=0",
		"AMBIT_HTTP_ADDR=127.0.0.1:0", "AMBIT_NATS_ADDR=127.0.0.1:0", "AMBIT_REQUEST_TIMEOUT=30s",
	}}
}

func (m *machine) command(args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(m.dir, "ambit"), args...)
	command.Dir = m.dir
	command.Env = m.env
	command.SysProcAttr = &syscall.SysProcAttr{Credential: m.user}
	return command
}

// fails runs a command that must be refused with a message that holds these words.
func (m *machine) fails(words string, env []string, args ...string) {
	m.t.Helper()
	command := m.command(args...)
	command.Env = append(command.Env, env...)
	if output, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), words) {
		m.t.Errorf("%v with %v: status %d, want 1 and %q in:\n%s", args, env, command.ProcessState.ExitCode(), words, output)
	}
}

type serving struct {
	*exec.Cmd
	url    string
	output ambittest.Transcript
}

// printed returns the pattern's first group in the output so far, or "".
func (s *serving) printed(pattern string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(s.output.String()); match != nil {
		return match[1]
	}
	return ""
}

func (m *machine) serve(env ...string) *serving {
	m.t.Helper()
	s := &serving{Cmd: m.command("serve")}
	s.Env = append(s.Env, env...)
	s.Stdout = &s.output
	s.Stderr = &s.output
	must(m.t, s.Start())
	m.t.Cleanup(func() {
		_ = s.Process.Signal(syscall.SIGTERM)
		_ = s.Wait()
		if m.t.Failed() {
			m.t.Log(s.output.String())
		}
	})
	ambittest.Eventually(m.t, "the server is ready", func() bool {
		s.url = s.printed(`msg=ready url=(\S+)`)
		return s.url != ""
	})
	return s
}

// users are the one who runs the tests and, if that is root, an ordinary one too.
func users() map[string]*syscall.Credential {
	const nobody = 65534
	if os.Geteuid() == 0 {
		return map[string]*syscall.Credential{"root": nil, "an ordinary user": {Uid: nobody, Gid: nobody}}
	}
	return map[string]*syscall.Credential{"an ordinary user": nil}
}

func TestServeKeepsItsDataToItselfAndSurvivesAKill(t *testing.T) {
	for name, user := range users() {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, user)
			first := m.serve()
			login := api.Login{Username: "admin", Password: first.printed(`password: (\S+)`)}
			admin := client.New(first.url, ambittest.Call(t, client.New(first.url, ""), api.SignIn, login).Token)
			created := ambittest.Call(t, admin, api.CreateAccount, api.NewAccount{Username: "mei", Password: "x", Role: api.RoleUser})
			m.fails("another Ambit is using the data folder", nil, "serve")

			must(t, first.Process.Kill())
			_ = first.Wait()
			second := m.serve()
			admin.URL = second.url
			ambittest.Call(t, admin, api.GetAccount, api.ByID{ID: created.ID})
			ready, err := http.Get(second.url + "/readyz")
			must(t, err)
			if must(t, ready.Body.Close()); ready.StatusCode != http.StatusOK || second.printed(`(password)`) != "" {
				t.Errorf("after the restart: %s", ready.Status)
			}

			recovery := m.command("recover-admin", "admin")
			recovery.Stdin = strings.NewReader("found again\n")
			if output, err := recovery.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			ambittest.Call(t, admin.WithToken(""), api.SignIn, api.Login{Username: "admin", Password: "found again"})

			folders, _ := filepath.Glob(filepath.Join(m.dir, "*", ".local", "share", "ambit"))
			parts, err := os.ReadDir(folders[0])
			must(t, err)
			for _, part := range parts {
				if info, _ := part.Info(); info.Mode().Perm()&0o077 != 0 {
					t.Errorf("%s is open to other users: %v", part.Name(), info.Mode())
				}
			}

			must(t, second.Process.Signal(syscall.SIGTERM))
			must(t, second.Wait())
			if _, err := os.Stat(filepath.Join(folders[0], "database", "cluster", "data", "postmaster.pid")); !os.IsNotExist(err) {
				t.Error("PostgreSQL outlived the server")
			}
		})
	}
}

func TestServeSaysWhatToDo(t *testing.T) {
	m := newMachine(t, nil)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	for setting, words := range map[string]string{
		fmt.Sprint("AMBIT_HTTP_ADDR=", taken.Addr()):   "set AMBIT_HTTP_ADDR to a free",
		fmt.Sprint("AMBIT_NATS_ADDR=", taken.Addr()):   "set AMBIT_NATS_ADDR to a free",
		"AMBIT_POSTGRES_BIN=" + m.dir:                  "apt-get install postgresql",
		"AMBIT_WORKER_STALE_AFTER=45":                  "AMBIT_WORKER_STALE_AFTER must be a duration",
		"AMBIT_DATABASE_URL=postgres://127.0.0.1:1/db": "AMBIT_ENCRYPTION_KEYS is required",
		"AMBIT_ENCRYPTION_KEYS=short":                  "32 bytes",
	} {
		m.fails(words, []string{setting}, "serve")
	}
}
