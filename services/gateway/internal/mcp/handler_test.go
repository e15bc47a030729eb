package mcp_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

const (
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`
	listTools  = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
)

func (f *fixture) wantUnauthenticated(token string) {
	f.t.Helper()
	for _, body := range []string{
		initialize, listTools, `{"jsonrpc":"2.0","method":"notifications/initialized"}`, "{", toolCall("no_such_tool", "{}"),
		toolCall("list_todos", "{}"), toolCall("get_todo", "{}"), toolCall("list_routes", "{}"),
	} {
		if status, answer := f.post(token, body); status != http.StatusUnauthorized || strings.Contains(answer, "jsonrpc") {
			f.t.Errorf("%s: got %d %s, want 401", body, status, answer)
		}
	}
}

func TestOnlyALiveTokenGetsAnAnswer(t *testing.T) {
	f := startFixture(t)
	for _, token := range []string{"", "nonsense", "amb_e_wrong", "amb_c_wrong", "amb_p_wrong"} {
		f.wantUnauthenticated(token)
	}
	if status, answer := f.post(f.owner.Client.Token, listTools); status != http.StatusForbidden || !strings.Contains(answer, "not a sign-in") {
		t.Errorf("a person's sign-in: %d %s", status, answer)
	}
}

func TestRequestsAreBounded(t *testing.T) {
	f := startFixture(t)
	for body, want := range map[string]int{
		"":                           http.StatusBadRequest,
		listTools[:20]:               http.StatusBadRequest,
		" [" + listTools + "]":       http.StatusBadRequest,
		strings.Repeat(`{"a":`, 5e4): http.StatusBadRequest,
		strings.Repeat(" ", api.MaxMCPBodyBytes) + listTools: http.StatusRequestEntityTooLarge,
	} {
		if status, answer := f.post(f.endpoint.Token, body); status != want {
			t.Errorf("%.30q: got %d %s, want %d", body, status, answer, want)
		}
	}
	if _, answer := f.post(f.endpoint.Token, toolCall("claim_next", `{"queue":"`+strings.Repeat("q", api.MaxBodyBytes)+`"}`)); !strings.Contains(answer, "too_large") {
		t.Errorf("arguments above the operation's limit: %s", answer)
	}
}

func TestAProxyIsServedAndAnotherSiteIsNot(t *testing.T) {
	f := startFixture(t)
	proxied := request(t, f.URL, f.endpoint.Token, initialize)
	proxied.Host = "ambit.example.com"
	if status, answer := f.send(proxied); status != http.StatusOK || !strings.Contains(answer, "claim_next") {
		t.Errorf("through a proxy on this machine: %d %s", status, answer)
	}
	foreign := request(t, f.URL, f.endpoint.Token, initialize)
	foreign.Header.Set("Origin", "https://other.example.org")
	if status, _ := f.send(foreign); status != http.StatusForbidden {
		t.Errorf("from another site's page: %d", status)
	}
}

func TestAClientThatHangsUpClaimsNothing(t *testing.T) {
	f := startFixture(t)
	answered := answeredCalls(t)
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	waiting := request(t, f.URL, f.endpoint.Token, toolCall("claim_next", `{"queue":"work","wait_seconds":60}`))
	if response, err := http.DefaultClient.Do(waiting.WithContext(ctx)); err == nil {
		response.Body.Close()
		t.Fatalf("an empty queue answered %s", response.Status)
	}
	ambittest.Eventually(t, "the claim stops waiting", func() bool { return answeredCalls(t) > answered })
	f.deliver(`{}`)
	if got := ambittest.Call(t, f.Client(f.endpoint.Token), api.ClaimTodos, api.TodoClaim{Queue: "work"}).Items; len(got) != 1 || got[0].Attempt != 1 {
		t.Errorf("the next claim got %+v", got)
	}
}

// answeredCalls is how many claims the scopes service has finished with, by its own metrics.
func answeredCalls(t *testing.T) (count uint64) {
	families, err := prometheus.DefaultGatherer.Gather()
	if err != nil {
		t.Fatal(err)
	}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			if labels := metric.GetLabel(); len(labels) == 3 && labels[0].GetValue() == api.ClaimTodos.Name && labels[1].GetValue() == string(api.Scopes) {
				count += metric.GetHistogram().GetSampleCount()
			}
		}
	}
	return count
}
