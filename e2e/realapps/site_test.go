//go:build real

package realapps

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/document"
)

// The employee whose worker runs the jobs, and a colleague. Both apps know both.
const (
	employee      = "mei"
	employeeName  = "Mei Chen"
	colleague     = "omar"
	colleagueName = "Omar Haddad"
)

// A site is one running app.
type site struct {
	*proxy
	// name is the app's key, and its folder in examples.
	name     string
	database string
	// signIn leaves this login signed in, whoever was before. signOut leaves nobody.
	signIn  func(t *testing.T, b *employeeBrowser, origin, login string)
	signOut func(t *testing.T, b *employeeBrowser, origin string)

	// main is the job that is repeated, and that meets the faults. others have harder forms.
	main   *jobKind
	others []*jobKind
	// apart are the routes that have tests of their own.
	apart []string
	// refusedParams are parameters of the main job that the app refuses, with refusalWords.
	refusedParams map[string]string
	refusalWords  string
}

// A jobKind is one example route, with values to send and the way to find what it stored.
type jobKind struct {
	route string
	// params returns the parameters of the nth job. They differ for each n.
	params func(n int) map[string]string
	// recordsSQL lists the records, oldest first. Its columns are text: the route's parameters
	// and output, under their own names, and "user", the login of whoever made the record.
	recordsSQL string

	sent int
}

// nextParams returns values that no earlier job of this kind has used.
func (k *jobKind) nextParams() map[string]string {
	k.sent++
	return k.params(k.sent - 1)
}

// nth goes round a list of values.
func nth(n int, values ...string) string {
	return values[n%len(values)]
}

type record = map[string]string

func (s *site) records(t *testing.T, kind *jobKind) (records []record) {
	t.Helper()
	output := run(t, exec.Command("sqlite3", "-readonly", "-json", "-cmd", ".timeout 30000", s.database, kind.recordsSQL))
	// For no rows, sqlite3 prints nothing at all.
	if len(output) > 0 {
		must(t, json.Unmarshal(output, &records))
	}
	return records
}

// example returns one of the site's files in examples, with nothing changed but the origin.
func (s *site) example(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("..", "..", "examples", s.name, name+".yaml"))
	must(t, err)
	return strings.ReplaceAll(string(content), "https://"+s.name+".example.com", s.origin)
}

func (s *site) app(t *testing.T) api.App {
	t.Helper()
	app, err := document.Read[api.App](strings.NewReader(s.example(t, "app")))
	must(t, err)
	return app
}

// object is a JSON object.
type object = map[string]any

// postAsAdmin calls an app's own API, to fill it with people and projects.
func postAsAdmin(t *testing.T, url string, in, out any) {
	t.Helper()
	body, err := json.Marshal(in)
	must(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, bytes.NewReader(body))
	must(t, err)
	request.Header.Set("Content-Type", "application/json")
	request.SetBasicAuth("admin", password)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode >= http.StatusMultipleChoices || json.Unmarshal(answer, out) != nil {
		t.Fatalf("%s answered %s: %s", url, response.Status, answer)
	}
}
