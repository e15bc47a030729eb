//go:build full

package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

// The guide is run as it is written, but for the addresses and what needs a person or a screen.
func TestTheGuideToSettingUp(t *testing.T) {
	var booked atomic.Int32
	stock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			fmt.Fprintf(w, `<!doctype html><p id=receipt>R%d: %s</p>`, booked.Add(1), html.EscapeString(r.FormValue("count")+" "+r.FormValue("item")))
			return
		}
		fmt.Fprint(w, `<!doctype html><p id=user>MChen</p><form method=post><label>Item <input name=item></label>
			<label>Count <input name=count type=number></label><button>Book delivery</button></form>`)
	}))
	defer stock.Close()
	m := newMachine(t, nil)
	server := m.serve()

	script := "set -eu\n"
	for _, block := range shellBlock.FindAllStringSubmatch(manual(t)["../docs/getting-started.md"], -1) {
		script += block[1]
	}
	script = strings.NewReplacer(
		"ambit serve\n", "", "http://127.0.0.1:8080", server.url, "https://stock.example.com", stock.URL, "confirm 1", "confirm 1 --yes",
		"'#user'\n", "'#user' --headless &\ntrap \"kill $!; wait\" EXIT\n",
	).Replace(script)
	shell := exec.CommandContext(t.Context(), "bash", "-c", script)
	shell.Dir = t.TempDir()
	shell.Env = slices.Concat(m.env, []string{"PATH=" + m.dir + ":" + os.Getenv("PATH"), "AMBIT_URL=" + server.url})
	shell.Stdin = strings.NewReader(server.printed(`password: (\S+)`) + "\nher password\nher password\n")
	output, err := shell.CombinedOutput()
	for _, want := range []string{"R1: 12 bolts", "Restock an item", `"todo_id"`, "low_stock"} {
		if err != nil || booked.Load() != 1 || !strings.Contains(string(output), want) {
			t.Fatalf("%v, with %d deliveries booked; want %q in:\n%s", err, booked.Load(), want, output)
		}
	}
}
