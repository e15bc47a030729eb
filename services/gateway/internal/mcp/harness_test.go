package mcp_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestMain(m *testing.M) { ambittest.Main(m) }

// fixture is an employee's endpoint, with a webhook that feeds its queue.
type fixture struct {
	*ambittest.Stack
	t        testing.TB
	owner    *ambittest.Person
	endpoint *api.VendedEndpoint
	hook     string
}

func startFixture(t testing.TB, verbs ...string) *fixture {
	f := &fixture{Stack: ambittest.Start(t), t: t}
	f.owner = f.Employee("mei")
	f.endpoint = ambittest.Call(t, f.owner.Client, api.VendEndpoint, api.NewEndpoint{
		Slug: "agent", ScopeQueues: []string{"work"}, ScopeVerbs: verbs,
		WebhookQueues: []string{"work"}, WebhookSourceTypes: []string{"generic"}, WebhookMax: 2,
	})
	webhook := ambittest.Call(t, f.owner.Client, api.CreateWebhook, api.NewWebhook{Ref: "agent", SourceType: "generic", Queue: "work"})
	_, f.hook, _ = strings.Cut(webhook.IngestURL, api.IngestPath)
	return f
}

func (f *fixture) deliver(body string) {
	ambittest.Call(f.t, f.Client(""), api.Deliver, api.Delivery{Hook: f.hook, Body: []byte(body)})
}

// session is the official SDK's client.
type session struct {
	*sdk.ClientSession
	t testing.TB
}

func connect(t testing.TB, url, token string) session {
	t.Helper()
	sender := oauth2.NewClient(t.Context(), oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}))
	connected, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).
		Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: sender}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = connected.Close() })
	return session{connected, t}
}

func (s session) tools() map[string]*sdk.Tool {
	s.t.Helper()
	list, err := s.ListTools(s.t.Context(), nil)
	if err != nil {
		s.t.Fatal(err)
	}
	tools := map[string]*sdk.Tool{}
	for _, tool := range list.Tools {
		tools[tool.Name] = tool
	}
	return tools
}

type arguments = map[string]any

// text calls a tool that must fail or succeed as said, and returns its text.
func (s session) text(fails bool, name string, given any) string {
	s.t.Helper()
	result, err := s.CallTool(s.t.Context(), &sdk.CallToolParams{Name: name, Arguments: given})
	if err != nil {
		s.t.Fatalf("%s: %v", name, err)
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError != fails {
		s.t.Fatalf("%s: isError is %t: %s", name, result.IsError, text)
	}
	return text
}

func call[Out any](s session, name string, given any) (out Out) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.text(false, name, given)), &out); err != nil {
		s.t.Fatal(err)
	}
	return out
}

func (s session) refused(name string, given any) *api.Error {
	s.t.Helper()
	return api.DecodeError([]byte(s.text(true, name, given)))
}

func request(t testing.TB, url, token, body string) *http.Request {
	r, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url+"/mcp", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	r.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	return r
}

// post sends one message as a client of the handshake era does.
func (f *fixture) post(token, body string) (status int, answer string) {
	f.t.Helper()
	return f.send(request(f.t, f.URL, token, body))
}

func (f *fixture) send(r *http.Request) (status int, answer string) {
	f.t.Helper()
	response, err := f.Client("").HTTP.Do(r)
	if err != nil {
		f.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		f.t.Fatal(err)
	}
	return response.StatusCode, string(body)
}

func toolCall(name, given string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + name + `","arguments":` + given + `}}`
}
