//go:build full

package demo_test

import (
	"bytes"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
	"github.com/ambitworks/ambit/internal/programs/demo"
)

// tap copies the bodies of requests and answers, from which the test learns the run's secrets.
type tap struct{ ambittest.Transcript }

func (heard *tap) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.GetBody != nil {
		body, _ := r.GetBody()
		heard.copy(body)
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if err == nil {
		response.Body = heard.copy(response.Body)
	}
	return response, err
}

func (heard *tap) copy(body io.ReadCloser) io.ReadCloser {
	defer body.Close()
	whole, _ := io.ReadAll(body)
	_, _ = heard.Write(whole)
	return io.NopCloser(bytes.NewReader(whole))
}

// secrets finds each kind of thing that must not rest in the clear. A kind that is missing means that the search has gone blind.
func (heard *tap) secrets(t *testing.T) map[string]string {
	kinds := map[string]string{}
	for kind, pattern := range map[string]string{
		"password":       `"password":"([^"]+)"`,
		"sign-in":        `"token":"amb_s_([^"]+)"`,
		"channel token":  `"token":"amb_c_([^"]+)"`,
		"endpoint token": `"token":"amb_e_([^"]+)"`,
		"worker token":   `"token":"amb_w_[^_]+_([^"]+)"`,
		"webhook secret": `"secret":"whsec_([^"]+)"`,
		"task text":      `"text":"((?:order \d|pay |Check stock)[^"]+)"`,
		"sender":         `"sender":"([^"]+)"`,
		"parameter":      `"customer":"([^"]+)"`,
		"output":         `"order_number":"([^"]+)"`,
		"typed text":     `"name":"browser_type","arguments":\{[^}]*"text":"([^"]+)"`,
		"note on a card": `"note":"([^"]+)"`,
	} {
		found := regexp.MustCompile(pattern).FindAllStringSubmatch(heard.String(), -1)
		if found == nil {
			t.Errorf("the run showed no %s", kind)
		}
		for _, match := range found {
			kinds[match[1]] = kind
		}
	}
	return kinds
}

// everyRow returns every table of the database as text, in which bytes are hexadecimal.
func everyRow(t *testing.T, stack *ambittest.Stack) string {
	conn := stack.SQL()
	list := func(query string) []string {
		rows, _ := conn.Query(t.Context(), query)
		texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err != nil {
			t.Fatal(err)
		}
		return texts
	}
	var dump strings.Builder
	for _, table := range list(`select format('%I.%I', schemaname, tablename) from pg_tables where schemaname not in ('pg_catalog', 'information_schema')`) {
		for _, row := range list(`select whole::text from ` + table + ` whole`) {
			dump.WriteString(table + row + "\n")
		}
	}
	return dump.String()
}

func TestAFullRunLeavesNoSecretInTheClear(t *testing.T) {
	var traces ambittest.Transcript
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(&traces, r.Body) }))
	defer collector.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", collector.URL)
	flushTraces, err := telemetry.ExportTraces(t.Context(), "ambit")
	if err != nil {
		t.Fatal(err)
	}
	stack := ambittest.Start(t)
	var traffic tap
	told := playOn(t, stack, demo.Options{HTTP: &http.Client{Transport: &traffic}})
	if err := flushTraces(t.Context()); err != nil {
		t.Fatal(err)
	}
	logged := ambittest.Call(t, stack.Admin.Client, api.ListAudit, api.AuditQuery{Page: api.Page{Limit: api.MaxPageSize}}).Items
	ambittest.Eventually(t, "every event is on the stream", func() bool { return len(stack.StreamEvents()) >= len(logged) })
	stream, err := api.Marshal(stack.StreamEvents())
	if err != nil {
		t.Fatal(err)
	}
	logs := stack.Logs() + strings.Join(regexp.MustCompile(`(?m)^time=.*\n`).FindAllString(told, -1), "")

	secrets := traffic.secrets(t)
	secrets[stack.Config.EncryptionKeys] = "key"
	secrets[stack.Config.NATSAuditPassword] = "NATS password"
	secrets[stack.Config.NATSSecret] = "NATS secret"
	for _, place := range []struct {
		name, text string
		// proofs show that the place was really read.
		proofs []string
	}{
		{"the database", everyRow(t, stack), []string{
			"authz.accounts(", "agentbus.tasks(", "browser_grants.approvals(", "scopes.todos(", hex.EncodeToString([]byte("Create a sales order")),
		}},
		{"the audit stream", string(stream), []string{audit.TaskCreated.Name, audit.ActionAuthorized.Name}},
		{"the logs", logs, []string{"level="}},
		{"the traces", traces.String(), []string{"POST /mcp", "nats " + api.TypeText.Name, "sql "}},
	} {
		for _, proof := range place.proofs {
			if !strings.Contains(place.text, proof) {
				t.Errorf("%s should hold %q", place.name, proof)
			}
		}
		for secret, kind := range secrets {
			for line := range strings.Lines(place.text) {
				if strings.Contains(line, secret) || strings.Contains(line, hex.EncodeToString([]byte(secret))) {
					t.Errorf("%s holds the %s %q: %.200q", place.name, kind, secret, line)
					break
				}
			}
		}
	}
}
