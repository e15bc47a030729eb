//go:build real

package realapps

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ambitworks/ambit/internal/ambittest"
)

// patience bounds every wait. It is long because Redmine starts slowly, and some jobs run on busy cores.
const patience = 3 * time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for !holds() {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// run runs a command to its end, and returns what it printed.
func run(t *testing.T, command *exec.Cmd) []byte {
	t.Helper()
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return output
}

// start runs a command until the test ends. If the test fails, the end of its output is shown.
func start(t *testing.T, command *exec.Cmd) *ambittest.Transcript {
	t.Helper()
	output := &ambittest.Transcript{}
	command.Stdout = output
	command.Stderr = output
	must(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		kill := time.AfterFunc(20*time.Second, func() { _ = command.Process.Kill() })
		defer kill.Stop()
		_ = command.Wait()
		if t.Failed() {
			const shown = 25
			lines := strings.SplitAfter(output.String(), "\n")
			t.Logf("%s:\n%s", command, strings.Join(lines[max(0, len(lines)-shown):], ""))
		}
	})
	return output
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func awaitPage(t *testing.T, url string) {
	t.Helper()
	eventually(t, url+" answers", func() bool {
		response, err := http.Get(url)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
}

// ambitBinary returns the path of the command under test.
func ambitBinary(t *testing.T) string {
	if given := os.Getenv("AMBIT_REAL_BINARY"); given != "" {
		return given
	}
	built := filepath.Join(t.TempDir(), "ambit")
	run(t, exec.Command("go", "build", "-o", built, "../../cmd/ambit"))
	return built
}
