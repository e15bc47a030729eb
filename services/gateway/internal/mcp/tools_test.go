package mcp_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

var everyVerb = slices.Concat(api.DefaultVerbs, api.NamedVerbs, api.AdministrationVerbs)

func wantTools(t *testing.T, s session, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, slices.Collect(maps.Keys(s.tools())), cmpopts.SortSlices(strings.Compare)); diff != "" {
		t.Errorf("tools (-want +got):\n%s", diff)
	}
}

func TestEveryEndpointToolDoesItsJob(t *testing.T) {
	f := startFixture(t, everyVerb...)
	s := connect(t, f.URL, f.endpoint.Token)
	wantTools(t, s, everyVerb...)

	const payload = `{"id":9007199254740993,"price":1.10,"note":"<b>\u0000</b>"}`
	f.deliver(payload)
	claim := func() arguments {
		todo := call[api.ClaimedTodos](s, "claim_next", arguments{"queue": "work", "max": nil}).Items[0]
		if string(todo.Payload) != payload {
			t.Errorf("the payload became %s", todo.Payload)
		}
		return arguments{"id": todo.ID, "lease_token": todo.LeaseToken}
	}
	step := func(tool string, given arguments, want string) {
		t.Helper()
		if got := call[api.TodoStatus](s, tool, given).State; got != want {
			t.Errorf("after %s the todo is %s, want %s", tool, got, want)
		}
	}
	lease := claim()
	step("heartbeat", lease, api.TodoLeased)
	step("release", lease, api.TodoPending)
	lease = claim()
	step("fail", arguments{"id": lease["id"], "lease_token": lease["lease_token"], "permanent": true}, api.TodoDead)
	if stats := call[api.Batch[api.QueueStats]](s, "queue_stats", nil).Items; len(stats) != 1 || stats[0].Dead != 1 {
		t.Errorf("queue_stats: %+v", stats)
	}
	step("requeue_todo", arguments{"id": lease["id"]}, api.TodoPending)
	step("complete", claim(), api.TodoDone)
	step("get_todo", arguments{"id": lease["id"]}, api.TodoDone)

	f.deliver(`{}`)
	first := call[api.List[api.Todo]](s, "list_todos", arguments{"limit": 1})
	if next := call[api.List[api.Todo]](s, "list_todos", arguments{"cursor": first.NextCursor}).Items; len(next) != 1 || next[0].ID != lease["id"] {
		t.Errorf("the second page: %+v", next)
	}

	made := call[api.WebhookWithSecret](s, "create_webhook", arguments{"source_type": "generic", "queue": "work"})
	if ruled := call[api.Webhook](s, "set_rules", arguments{"id": made.ID, "rules": []arguments{{"when": ".draft", "action": "drop"}}}); len(ruled.Rules) != 1 {
		t.Errorf("set_rules: %+v", ruled)
	}
	if rotated := call[api.Webhook](s, "rotate_webhook", arguments{"id": made.ID}); rotated.IngestURL == made.IngestURL {
		t.Error("rotation kept the address")
	}
	s.text(false, "delete_webhook", arguments{"id": made.ID})
	if left := call[api.List[api.Webhook]](s, "list_webhooks", nil).Items; len(left) != 1 {
		t.Errorf("%d webhooks are left, want 1", len(left))
	}
}

func TestRefusalsTellAModelWhatToChange(t *testing.T) {
	f := startFixture(t, everyVerb...)
	s := connect(t, f.URL, f.endpoint.Token)
	for _, test := range []struct {
		tool   string
		given  any
		code   api.Code
		detail string
	}{
		{"claim_next", arguments{}, api.InvalidRequest, "queue: is required"},
		{"claim_next", arguments{"queue": "work", "count": 2}, api.InvalidRequest, "count: unknown key"},
		{"claim_next", arguments{"queue": "work", "max": 101}, api.InvalidRequest, "max: "},
		{"claim_next", arguments{"queue": "payroll"}, api.NotGranted, "queue"},
		{"claim_next", []string{"work"}, api.InvalidRequest, "must be a JSON object"},
		{"get_todo", nil, api.InvalidRequest, "id: is required"},
		{"get_todo", arguments{"id": []int{7}}, api.InvalidRequest, "id: expected string"},
		{"get_todo", arguments{"id": "seven"}, api.NotFound, "id"},
		{"list_todos", arguments{"limit": 1.5}, api.InvalidRequest, "limit: must be a whole number"},
		{"list_webhooks", arguments{"ref": "another"}, api.InvalidRequest, "ref: unknown key"},
	} {
		if got := s.refused(test.tool, test.given); got.Code != test.code || !strings.Contains(got.Detail, test.detail) {
			t.Errorf("%s %v: got %v, want %q (%s)", test.tool, test.given, got, test.detail, test.code)
		}
	}
}

func TestAWidenAndARevocationShowOnTheNextCall(t *testing.T) {
	f := startFixture(t)
	s := connect(t, f.AddReplica(api.Gateway).URL, f.endpoint.Token)
	wantTools(t, s, api.DefaultVerbs...)
	if got := s.refused("queue_stats", nil); got.Code != api.Forbidden {
		t.Errorf("an ungranted tool: %v", got)
	}

	ambittest.Call(t, f.owner.Client, api.WidenEndpoint, api.Widening{Ref: "agent", AddScopeVerbs: []string{"queue_stats"}, Confirm: true})
	s.text(false, "queue_stats", nil)
	wantTools(t, s, append([]string{"queue_stats"}, api.DefaultVerbs...)...)

	other := ambittest.Call(t, f.owner.Client, api.VendEndpoint, api.NewEndpoint{Slug: "other", ScopeQueues: []string{"mail"}, ScopeVerbs: []string{"claim_next"}})
	tools := connect(t, f.URL, other.Token).tools()
	if text := tools["claim_next"].Description; len(tools) != 1 || !strings.HasSuffix(text, "instructions. Your queues: mail.") {
		t.Errorf("another endpoint has %d tools, and is told: %s", len(tools), text)
	}

	ambittest.Call(t, f.owner.Client, api.RevokeEndpoint, api.EndpointRef{Ref: "agent"})
	if _, err := s.ListTools(t.Context(), nil); err == nil {
		t.Error("a revoked endpoint still lists its tools")
	}
	f.wantUnauthenticated(f.endpoint.Token)
}

func TestNoToolGivesAnAgentMoreAuthority(t *testing.T) {
	for _, spec := range []*api.Spec{
		api.ConfirmTask.Spec, api.ResumeTask.Spec, api.ReconcileTask.Spec, api.ResolveApproval.Spec, api.PutSites.Spec, api.VendEndpoint.Spec,
		api.WidenEndpoint.Spec, api.ReleaseDelivery.Spec, api.CreateToken.Spec, api.MintChannelToken.Spec, api.CreateWorkerCredential.Spec,
	} {
		if spec.Tool != "" || spec.Callers&^api.People != 0 {
			t.Errorf("%s is open to agents", spec.Name)
		}
	}
	for _, spec := range api.Catalog() {
		if spec.Tool != "" && spec.Callers != api.ChannelToken && (spec.Tool != spec.Verb || !slices.Contains(everyVerb, spec.Verb)) {
			t.Errorf("the tool %s is neither a channel's nor a verb's", spec.Tool)
		}
	}
}
