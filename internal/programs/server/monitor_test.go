package server_test

import (
	"context"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
)

func get(t *testing.T, url string, header http.Header) (status int, body string) {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	request.Header = header
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(text)
}

func TestMetricsHaveAListenerOfTheirOwn(t *testing.T) {
	t.Parallel()
	b := startBusy(t, func(c *config.Config) { c.MetricsAddr = "127.0.0.1:0" })
	awaitRelay(t, b.Stack)
	_, metrics := get(t, "http://"+b.Config.MetricsAddr+"/metrics", nil)
	for _, line := range []string{
		`ambit_fresh_workers{service="agentbus"} 1`, `ambit_tasks{service="agentbus",state="queued"} 1`,
		`ambit_pending_cards{service="browser-grants"} 1`, `ambit_todos{service="scopes",state="pending"} 1`,
		`ambit_audit_relay_lag_seconds{service="authz"} 0`, `ambit_request_duration_seconds_count{operation="task.create",service="gateway",status="2xx"}`,
	} {
		if !strings.Contains(metrics, "\n"+line) {
			t.Errorf("the metrics lack %s", line)
		}
	}
	if status, _ := get(t, b.URL+"/metrics", nil); status != http.StatusNotFound {
		t.Errorf("the public listener answers /metrics with %d", status)
	}

	b.Replicas[api.Scopes].Stop(t.Context())
	if status, body := get(t, "http://"+b.Config.MetricsAddr+"/readyz", nil); status != http.StatusServiceUnavailable || !strings.Contains(body, "scopes") {
		t.Errorf("without scopes, readiness is %d %s", status, body)
	}
}

func TestAStopFinishesTheRequestsInHand(t *testing.T) {
	t.Parallel()
	b := startBusy(t)
	// The lock holds the request in its handler until the stop has begun.
	tx, err := b.SQL().Begin(t.Context())
	must(t, err)
	_, err = tx.Exec(t.Context(), `select from agentbus.tasks for update`)
	must(t, err)
	answered := make(chan error, 1)
	go func() {
		_, err := client.Call(t.Context(), b.ida.Client, api.CancelTask, api.ByID{ID: b.queued})
		answered <- err
	}()
	ambittest.Eventually(t, "the request waits for the lock", func() (waits bool) {
		must(t, tx.QueryRow(t.Context(), `select exists (select from pg_locks where not granted and pg_backend_pid() = any (pg_blocking_pids(pid)))`).Scan(&waits))
		return waits
	})
	go b.Stop()
	ambittest.Eventually(t, "readiness says so", func() bool { return b.Ready(t.Context()) != nil })
	must(t, tx.Rollback(t.Context()))
	must(t, <-answered)
}

func TestOneTraceCrossesTheGatewayNATSAndSQL(t *testing.T) {
	const traceID = "4bf92f3577b34da6a3ce929d0e0e4736"
	var mu sync.Mutex
	names := map[string]string{}
	parents := map[string]string{}
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var export collector.ExportTraceServiceRequest
		if err := proto.Unmarshal(body, &export); err != nil {
			t.Error(err)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		for _, span := range export.ResourceSpans[0].ScopeSpans[0].Spans {
			if hex.EncodeToString(span.TraceId) == traceID {
				names[string(span.SpanId)] = span.Name
				parents[string(span.SpanId)] = string(span.ParentSpanId)
			}
		}
	}))
	defer receiver.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", receiver.URL)
	flush, err := telemetry.ExportTraces(t.Context(), "ambit")
	must(t, err)
	s := ambittest.Start(t)
	get(t, s.URL+"/v1/tasks", http.Header{"Authorization": {"Bearer " + s.Employee("ida").Client.Token}, "Traceparent": {"00-" + traceID + "-00f067aa0ba902b7-01"}})
	s.Stop()
	must(t, flush(context.Background()))

	var paths string
	for id := range names {
		path := "\n"
		for ; names[id] != ""; id = parents[id] {
			path = " > " + names[id] + path
		}
		paths += path
	}
	for _, want := range []string{" > GET /v1/tasks > nats task.list > task.list > sql ", " > GET /v1/tasks > nats task.list > task.list > batch > nats "} {
		if !strings.Contains(paths, want) {
			t.Errorf("no span under%s among:\n%s", want, paths)
		}
	}
}
