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
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestMain(m *testing.M) { ambittest.Main(m) }

// lane is an endpoint that claims from and feeds the queue "work", with one GitHub webhook.
type lane struct {
	t        testing.TB
	stack    *ambittest.Stack
	owner    *ambittest.Person
	endpoint *api.VendedEndpoint
	agent    *client.Client
	webhook  *api.WebhookWithSecret
}

func startLane(t testing.TB, verbs ...string) *lane {
	t.Helper()
	s := ambittest.Start(t)
	return newLane(t, s, s.Employee("owner"), "lane", verbs...)
}

func newLane(t testing.TB, s *ambittest.Stack, owner *ambittest.Person, slug string, verbs ...string) *lane {
	t.Helper()
	l := &lane{t: t, stack: s, owner: owner}
	l.endpoint = ambittest.Call(t, owner.Client, api.VendEndpoint, api.NewEndpoint{
		Slug: slug, ScopeQueues: []string{"work", "extra"}, ScopeVerbs: verbs,
		WebhookQueues: []string{"work"}, WebhookSourceTypes: []string{"github"}, WebhookMax: 1,
	})
	l.agent = s.Client(l.endpoint.Token)
	l.webhook = ambittest.Call(t, owner.Client, api.CreateWebhook, api.NewWebhook{Ref: slug, SourceType: "github", Queue: "work", QueueFromURL: true})
	return l
}

func hexMAC(secret, text string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// signed is a GitHub delivery under a fresh delivery id.
func (l *lane) signed(queue, body string) api.Delivery {
	return api.Delivery{Hook: l.webhook.ID.String(), Queue: queue, Body: []byte(body), Header: http.Header{
		"X-Hub-Signature-256": {"sha256=" + hexMAC(l.webhook.Secret, body)},
		"X-Github-Event":      {"issues"},
		"X-Github-Delivery":   {uuid.NewString()},
	}}
}

func (l *lane) send(delivery api.Delivery) *api.DeliveryReceipt {
	l.t.Helper()
	return ambittest.Call(l.t, l.stack.Client(""), api.Deliver, delivery)
}

func (l *lane) refuse(code api.Code, delivery api.Delivery) {
	l.t.Helper()
	ambittest.Refused(l.t, code, l.stack.Client(""), api.Deliver, delivery)
}

func (l *lane) deliver(body string) *api.DeliveryReceipt {
	l.t.Helper()
	return l.send(l.signed("", body))
}

func (l *lane) claim(in api.TodoClaim) []api.ClaimedTodo {
	l.t.Helper()
	in.Queue = cmp.Or(in.Queue, "work")
	return ambittest.Call(l.t, l.agent, api.ClaimTodos, in).Items
}

func (l *lane) claimOne() api.ClaimedTodo {
	l.t.Helper()
	todos := l.claim(api.TodoClaim{})
	equal(l.t, "todos claimed", len(todos), 1)
	return todos[0]
}

func (l *lane) widen(in api.Widening) *api.WideningResult {
	l.t.Helper()
	in.Ref, in.Confirm = l.endpoint.Slug, true
	return ambittest.Call(l.t, l.owner.Client, api.WidenEndpoint, in)
}

func (l *lane) history() []api.WideningRecord {
	l.t.Helper()
	return ambittest.Call(l.t, l.owner.Client, api.ListWidenings, api.EndpointPage{Ref: l.endpoint.Slug}).Items
}

func (l *lane) held() []api.HeldDelivery {
	l.t.Helper()
	return ambittest.Call(l.t, l.owner.Client, api.ListQuarantine, api.QuarantineQuery{}).Items
}

func (l *lane) todos(state string) []api.Todo {
	l.t.Helper()
	return ambittest.Call(l.t, l.owner.Client, api.ListTodos, api.TodoQuery{State: state}).Items
}

func (l *lane) setRules(list ...api.RoutingRule) {
	l.t.Helper()
	ambittest.Call(l.t, l.owner.Client, api.SetRules, api.RuleList{ID: l.webhook.ID, Rules: list})
}

// passTime moves every todo's due time into the past.
func (l *lane) passTime(d time.Duration) {
	l.t.Helper()
	l.stack.Exec(`update scopes.todos set due_at = due_at - $1::interval`, d)
}

func (l *lane) count(from string) int {
	l.t.Helper()
	return ambittest.Value[int](l.stack, "select count(*) from "+from)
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
