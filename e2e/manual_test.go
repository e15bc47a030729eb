package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ambitworks/ambit/internal/programs/cli"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

func manual(t *testing.T) map[string]string {
	top, _ := filepath.Glob("../docs/*.md")
	references, _ := filepath.Glob("../docs/reference/*.md")
	pages := map[string]string{}
	for _, path := range slices.Concat(top, references, []string{"../README.md"}) {
		text, err := os.ReadFile(path)
		must(t, err)
		pages[path] = string(text)
	}
	return pages
}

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
	shell.Dir, shell.Env = t.TempDir(), slices.Concat(m.env, []string{"PATH=" + m.dir + ":" + os.Getenv("PATH"), "AMBIT_URL=" + server.url})
	shell.Stdin = strings.NewReader(server.printed(`password: (\S+)`) + "\nher password\nher password\n")
	output, err := shell.CombinedOutput()
	for _, want := range []string{"R1: 12 bolts", "Restock an item", `"todo_id"`, "low_stock"} {
		if err != nil || booked.Load() != 1 || !strings.Contains(string(output), want) {
			t.Fatalf("%v, with %d deliveries booked; want %q in:\n%s", err, booked.Load(), want, output)
		}
	}
}

func TestEveryCommandInTheManualExists(t *testing.T) {
	code := regexp.MustCompile("(?s)```(?:sh|console)\n.*?```|`ambit [^`\n]+`")
	invocation := regexp.MustCompile("(?m)(?:^|[`(]|[$|] |^\\w+=\\S+ )ambit ([a-z][^`#|<>)\n]*)")
	checked := 0
	for path, text := range manual(t) {
		for _, match := range invocation.FindAllStringSubmatch(strings.ReplaceAll(strings.Join(code.FindAllString(text, -1), "\n"), "\\\n", " "), -1) {
			root := cli.Commands()
			root.InitDefaultCompletionCmd()
			command, rest, err := root.Find(strings.Fields(match[1]))
			command.InitDefaultHelpFlag()
			if err != nil || (command.HasSubCommands() && len(rest) > 0 && !strings.HasPrefix(rest[0], "-")) {
				t.Errorf("%s: no such command: ambit %s", path, match[1])
			}
			for _, word := range rest {
				if flag, ok := strings.CutPrefix(word, "--"); ok && command.Flag(strings.Split(flag, "=")[0]) == nil {
					t.Errorf("%s: %s has no flag %s", path, command.CommandPath(), word)
				}
			}
			checked++
		}
	}
	if checked < 100 {
		t.Errorf("only %d commands were found", checked)
	}
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation := regexp.MustCompile(`[^\pL\d -]`)
	pages := manual(t)
	for path, text := range pages {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			named := func(title []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == match[2]
			}
			if _, err := os.Stat(target); err != nil || (match[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), named)) {
				t.Errorf("%s links to %s", path, match[0])
			}
		}
	}
}
