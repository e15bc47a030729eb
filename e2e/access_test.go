package e2e

import (
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

const accessTable = "testdata/access.txt"

// readAccessTable returns the callers of each operation, by its name.
func readAccessTable(t *testing.T) map[string][]string {
	text, err := os.ReadFile(accessTable)
	must(t, err)
	table := map[string][]string{}
	var callers []string
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		if !strings.HasPrefix(line, "\t") {
			callers = strings.Fields(line)
			continue
		}
		for operation := range strings.FieldsSeq(line) {
			if table[operation] != nil {
				t.Errorf("%s names %s twice", accessTable, operation)
			}
			table[operation] = callers
		}
	}
	return table
}

// narrowestCallers has a sign-in for each role, a personal token for each single
// permission and an endpoint for each single verb, under the access table's names.
func narrowestCallers(t *testing.T, s *ambittest.Stack) map[string]*client.Client {
	employee := s.Employee("employee")
	lead := s.Add(api.RoleTeamLead, "lead")
	channel := ambittest.Call(t, s.Admin.Client, api.CreateChannel, api.NewChannel{Name: "chat", AccountID: &employee.ID})
	callers := map[string]*client.Client{
		"nobody":   s.Client(""),
		"employee": employee.Client,
		"lead":     lead.Client,
		"admin":    s.Admin.Client,
		"channel":  s.Client(ambittest.Call(t, employee.Client, api.MintChannelToken, api.ByID{ID: channel.ID}).Token),
		"worker":   s.Client(ambittest.Call(t, employee.Client, api.CreateWorkerCredential, api.NewWorkerCredential{Name: "laptop"}).Token),
	}
	for _, person := range []*ambittest.Person{lead, s.Admin} {
		for _, permission := range person.Role.Permissions() {
			// Ask for every permission, so that the table also says which ones no token may hold.
			token, err := client.Call(t.Context(), person.Client, api.CreateToken, api.NewToken{Name: "narrow", Permissions: []api.Permission{permission}})
			if err == nil {
				callers["token:"+string(permission)] = s.Client(token.Token)
			}
		}
	}
	for _, verb := range slices.Concat(api.DefaultVerbs, api.NamedVerbs, api.AdministrationVerbs) {
		endpoint := ambittest.Call(t, employee.Client, api.VendEndpoint, api.NewEndpoint{Slug: verb, ScopeQueues: []string{"inbox"}, ScopeVerbs: []string{verb}})
		callers["verb:"+verb] = s.Client(endpoint.Token)
	}
	return callers
}

// isLetIn reports whether the caller gets past authorization. The call has an unknown
// parameter, which is noticed only after that, so that it changes nothing.
func isLetIn(t *testing.T, c *client.Client, spec *api.Spec) bool {
	params := url.Values{}
	for _, parameter := range spec.Parameters() {
		if parameter.Place == api.InPath {
			params.Set(parameter.Name, "none")
		}
	}
	request, err := c.NewRequest(t.Context(), spec, api.Input{Params: params})
	must(t, err)
	// The gateway's own operations check their input first. They only read, so they can be called in earnest.
	if spec.Service != api.Gateway {
		request.URL.RawQuery = "no_such_parameter=1"
	}
	response, err := c.HTTP.Do(request)
	must(t, err)
	defer response.Body.Close()
	if response.StatusCode < 400 {
		return true
	}
	body, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode >= 500 {
		t.Fatalf("%s: %s", spec.Name, body)
	}
	return response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden
}

func TestEachOperationLetsInOnlyTheCallersOfTheAccessTable(t *testing.T) {
	table := readAccessTable(t)
	callers := narrowestCallers(t, ambittest.Start(t))
	for _, spec := range api.Catalog() {
		allowed := table[spec.Name]
		delete(table, spec.Name)
		if allowed == nil {
			t.Errorf("%s does not say who may call %s", accessTable, spec.Name)
			continue
		}
		if slices.Equal(allowed, []string{"worker"}) {
			// TestEachNATSUserKeepsToItsSubjects shows that only a worker can publish there.
			if spec.Path != "" || spec.Subject() == "" {
				t.Errorf("%s is for workers alone, so it must have a worker's subject and no HTTP route", spec.Name)
			}
			continue
		}
		for _, name := range allowed {
			if callers[name] == nil && name != "anyone" && !strings.HasSuffix(name, ":*") {
				t.Errorf("%s: there is no such caller as %s", spec.Name, name)
			}
		}
		for name, c := range callers {
			kind, _, _ := strings.Cut(name, ":")
			want := slices.Contains(allowed, name) || slices.Contains(allowed, kind+":*") || slices.Contains(allowed, "anyone")
			if got := isLetIn(t, c, spec); got != want {
				t.Errorf("%s as %s: let in is %t, want %t", spec.Name, name, got, want)
			}
		}
	}
	if len(table) > 0 {
		t.Errorf("%s names operations that do not exist: %v", accessTable, slices.Sorted(maps.Keys(table)))
	}
}
