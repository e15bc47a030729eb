package scopes_test

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestMain(m *testing.M) { ambittest.Main(m) }

// fixture is an endpoint that claims from and feeds the queue "work", with one GitHub webhook.
type fixture struct {
	t        testing.TB
	stack    *ambittest.Stack
	owner    *ambittest.Person
	endpoint *api.VendedEndpoint
	agent    *client.Client
	webhook  *api.WebhookWithSecret
}

func startFixture(t testing.TB, verbs ...string) *fixture {
	t.Helper()
	s := ambittest.Start(t)
	return newFixture(t, s, s.Employee("owner"), "triage", verbs...)
}

func newFixture(t testing.TB, s *ambittest.Stack, owner *ambittest.Person, slug string, verbs ...string) *fixture {
	t.Helper()
	f := &fixture{t: t, stack: s, owner: owner}
	f.endpoint = ambittest.Call(t, owner.Client, api.VendEndpoint, api.NewEndpoint{
		Slug: slug, ScopeQueues: []string{"work", "extra"}, ScopeVerbs: verbs,
		WebhookQueues: []string{"work"}, WebhookSourceTypes: []string{"github"}, WebhookMax: 1,
	})
	f.agent = s.Client(f.endpoint.Token)
	f.webhook = ambittest.Call(t, owner.Client, api.CreateWebhook, api.NewWebhook{Ref: slug, SourceType: "github", Queue: "work", QueueFromURL: true})
	return f
}

func hexMAC(secret, text string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// signed is a GitHub delivery, whose id follows from its body.
func (f *fixture) signed(queue, body string) api.Delivery {
	return api.Delivery{Hook: f.webhook.ID.String(), Queue: queue, Body: []byte(body), Header: http.Header{
		"X-Hub-Signature-256": {"sha256=" + hexMAC(f.webhook.Secret, body)},
		"X-Github-Event":      {"issues"},
		"X-Github-Delivery":   {hexMAC("id", body)},
	}}
}

func (f *fixture) send(delivery api.Delivery) *api.DeliveryReceipt {
	f.t.Helper()
	return ambittest.Call(f.t, f.stack.Client(""), api.Deliver, delivery)
}

func (f *fixture) refuse(code api.Code, delivery api.Delivery) {
	f.t.Helper()
	ambittest.Refused(f.t, code, f.stack.Client(""), api.Deliver, delivery)
}

func (f *fixture) deliver(body string) *api.DeliveryReceipt {
	f.t.Helper()
	return f.send(f.signed("", body))
}

func (f *fixture) claim(in api.TodoClaim) []api.ClaimedTodo {
	f.t.Helper()
	in.Queue = cmp.Or(in.Queue, "work")
	return ambittest.Call(f.t, f.agent, api.ClaimTodos, in).Items
}

func (f *fixture) claimOne() api.ClaimedTodo {
	f.t.Helper()
	todos := f.claim(api.TodoClaim{})
	equal(f.t, "todos claimed", len(todos), 1)
	return todos[0]
}

func (f *fixture) widen(in api.Widening) *api.WideningResult {
	f.t.Helper()
	in.Ref = f.endpoint.Slug
	in.Confirm = true
	return ambittest.Call(f.t, f.owner.Client, api.WidenEndpoint, in)
}

func (f *fixture) history() []api.WideningRecord {
	f.t.Helper()
	return ambittest.Call(f.t, f.owner.Client, api.ListWidenings, api.EndpointPage{Ref: f.endpoint.Slug}).Items
}

func (f *fixture) held() []api.HeldDelivery {
	f.t.Helper()
	return ambittest.Call(f.t, f.owner.Client, api.ListQuarantine, api.QuarantineQuery{}).Items
}

func (f *fixture) todos(state string) []api.Todo {
	f.t.Helper()
	return ambittest.Call(f.t, f.owner.Client, api.ListTodos, api.TodoQuery{State: state}).Items
}

func (f *fixture) setRules(list ...api.RoutingRule) {
	f.t.Helper()
	ambittest.Call(f.t, f.owner.Client, api.SetRules, api.RuleList{ID: f.webhook.ID, Rules: list})
}

// passTime moves every todo's due time into the past.
func (f *fixture) passTime(d time.Duration) {
	f.t.Helper()
	f.stack.Exec(`update scopes.todos set due_at = due_at - $1::interval`, d)
}

func (f *fixture) count(from string) int {
	f.t.Helper()
	return ambittest.Value[int](f.stack, "select count(*) from "+from)
}

func leaseOf(todo api.ClaimedTodo) api.TodoLease {
	return api.TodoLease{ID: todo.ID, LeaseToken: todo.LeaseToken}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%.2000s", what, diff)
	}
}

// together runs n calls at once and counts those that succeed. Any refusal but the expected one fails the test.
func together(t testing.TB, n int, expected error, call func(i int) error) int {
	t.Helper()
	var group sync.WaitGroup
	var succeeded atomic.Int32
	for i := range n {
		group.Go(func() {
			if err := call(i); err == nil {
				succeeded.Add(1)
			} else if !errors.Is(err, expected) {
				t.Error(err)
			}
		})
	}
	group.Wait()
	return int(succeeded.Load())
}
