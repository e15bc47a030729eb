package authz_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

func withRoutes(t *testing.T, keys ...string) *ambittest.Stack {
	s := ambittest.Start(t)
	for _, key := range keys {
		s.Exec(`insert into authz.route_keys (key) values ($1)`, key)
	}
	return s
}

func mayRun(subject, route string) api.Evaluation {
	return api.Evaluation{Subject: api.Entity{Type: "account", ID: subject}, Action: api.AccessAction{Name: "execute"}, Resource: api.Entity{Type: "route", ID: route}}
}

func TestOnlyAGrantedActiveEmployeeMayExecute(t *testing.T) {
	s := withRoutes(t, "order", "refund")
	mei := s.Employee("mei")
	grant := api.AccountRoute{ID: mei.ID, Key: "order"}
	expect := func(want bool, question api.Evaluation) {
		t.Helper()
		if got := ambittest.Call(t, s.Admin.Client, api.Evaluate, question).Decision; got != want {
			t.Errorf("%+v: got %v", question, got)
		}
	}
	expect(false, mayRun("mei", "order"))
	ambittest.Call(t, s.Admin.Client, api.GrantRoute, grant)
	ambittest.Call(t, s.Admin.Client, api.GrantRoute, grant)
	expect(true, mayRun(" MEI", "order"))
	expect(true, mayRun(mei.ID.String(), "order"))
	otherAction := mayRun("mei", "order")
	otherAction.Action.Name = "delete"
	for _, question := range []api.Evaluation{mayRun("mei", "refund"), mayRun("mei", ""), mayRun("", "order"), mayRun("nobody", "order"), otherAction} {
		expect(false, question)
	}
	ambittest.Refused(t, api.NotFound, s.Admin.Client, api.GrantRoute, api.AccountRoute{ID: mei.ID, Key: "unknown"})
	ambittest.Refused(t, api.Conflict, s.Admin.Client, api.GrantRoute, api.AccountRoute{ID: s.Admin.ID, Key: "order"})

	for _, step := range []struct {
		change api.AccountChange
		want   bool
	}{
		{api.AccountChange{Active: new(false)}, false}, {api.AccountChange{Active: new(true)}, true},
		{api.AccountChange{Role: new(api.RoleAdmin)}, false}, {api.AccountChange{Role: new(api.RoleUser)}, false},
	} {
		step.change.ID = mei.ID
		ambittest.Call(t, s.Admin.Client, api.UpdateAccount, step.change)
		expect(step.want, mayRun("mei", "order"))
	}
	granted := len(s.Events(audit.RouteGranted))
	revoked := len(s.Events(audit.RouteRevoked))
	if granted != 1 || revoked != 1 {
		t.Errorf("%d grants and %d revocations are on record", granted, revoked)
	}
}

func TestRevocationIsImmediateOnEveryReplica(t *testing.T) {
	s := withRoutes(t, "order")
	s.AddReplica(api.Authz)
	mei := s.Employee("mei")
	question := mayRun("mei", "order")
	grant := api.AccountRoute{ID: mei.ID, Key: "order"}

	// The same question is always in flight, so a call that joined a running batch would get a stale answer.
	ctx, stop := context.WithCancel(t.Context())
	var load sync.WaitGroup
	defer load.Wait()
	defer stop()
	for range 8 {
		load.Go(func() {
			for ctx.Err() == nil {
				_, _ = client.Call(ctx, s.Admin.Client, api.Evaluate, question)
			}
		})
	}
	for round := range 30 {
		ambittest.Call(t, s.Admin.Client, api.GrantRoute, grant)
		if !ambittest.Call(t, s.Admin.Client, api.Evaluate, question).Decision {
			t.Fatalf("round %d: refused after the grant returned", round)
		}
		ambittest.Call(t, s.Admin.Client, api.RevokeRoute, grant)
		if ambittest.Call(t, s.Admin.Client, api.Evaluate, question).Decision {
			t.Fatalf("round %d: allowed after the revocation returned", round)
		}
	}
}

func TestAuthZENOnTheWire(t *testing.T) {
	s := withRoutes(t, "order")
	ambittest.Call(t, s.Admin.Client, api.GrantRoute, api.AccountRoute{ID: s.Employee("mei").ID, Key: "order"})
	const (
		asker   = `"subject":{"type":"account","id":"mei","properties":{"team":"a"}},"action":{"name":"execute"},"context":{"time":1}`
		granted = `"resource":{"type":"route","id":"order"}`
		other   = `"resource":{"type":"route","id":"refund"}`
		batch   = `{` + asker + `,"options":{"evaluations_semantic":"%s"},"evaluations":[{` + other + `},{` + granted + `},{}]}`
		no      = `{"decision":false}`
		yes     = `{"decision":true}`
	)
	for _, exchange := range [][3]string{
		{"evaluation", `{` + asker + `,` + granted + `}`, yes},
		{"evaluation", `{` + asker + `}`, `"code":"invalid_request"`},
		{"evaluations", `{` + asker + `,` + granted + `}`, yes},
		{"evaluations", fmt.Sprintf(batch, "execute_all"), `[` + no + `,` + yes + `,{"decision":false,"context":{"error"`},
		{"evaluations", fmt.Sprintf(batch, "deny_on_first_deny"), `[` + no + `]`},
		{"evaluations", fmt.Sprintf(batch, "permit_on_first_permit"), `[` + no + `,` + yes + `]`},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/access/v1/"+exchange[0], strings.NewReader(exchange[1]))
		request.Header = http.Header{"Authorization": {"bearer " + s.Admin.Client.Token}, "X-Request-Id": {"r1"}}
		response, err := s.Admin.Client.HTTP.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if !strings.Contains(string(body), exchange[2]) || response.Header.Get("X-Request-Id") != "r1" {
			t.Errorf("%s\n got %s\nwant %s", exchange[1], body, exchange[2])
		}
	}
	if got := ambittest.Call(t, s.Client(""), api.DiscoverDecisionPoint, api.Empty{}); got.Evaluation != s.URL+"/access/v1/evaluation" {
		t.Errorf("discovery: %+v", got)
	}
}

func TestEachCallerInABatchIsAuthenticatedByItself(t *testing.T) {
	s := withRoutes(t, "order")
	mei := s.Employee("mei")
	ambittest.Call(t, s.Admin.Client, api.GrantRoute, api.AccountRoute{ID: mei.ID, Key: "order"})
	enforcer := s.PersonalToken(s.Admin, api.AuthzEvaluate)
	refusals := map[*client.Client]error{enforcer: nil, mei.Client: api.Forbidden, s.Client(enforcer.Token + "x"): api.Unauthenticated}
	var callers sync.WaitGroup
	for range 10 {
		for caller, want := range refusals {
			callers.Go(func() {
				for i := range 10 {
					answer, err := client.Call(t.Context(), caller, api.Evaluate, mayRun("mei", []string{"order", "refund"}[i%2]))
					if !errors.Is(err, want) || err == nil && answer.Decision != (i%2 == 0) {
						t.Errorf("got %v, %v; want the refusal %v", answer, err, want)
					}
				}
			})
		}
	}
	callers.Wait()
}
