package tour

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

// Todos pass through workQueue on each lap; backlogQueue holds many that wait.
const (
	workQueue    = "work"
	backlogQueue = "backlog"
)

var holdRule = []api.RoutingRule{{When: `.hold == true`, Action: api.RuleQuarantine}}

func (t *Tour) setUpQueues() {
	queues := []string{workQueue, backlogQueue}
	endpoint := call(t, t.employee, api.VendEndpoint, api.NewEndpoint{
		Slug: "agent", ScopeQueues: queues, ScopeVerbs: slices.Concat(api.DefaultVerbs, api.NamedVerbs, api.AdministrationVerbs),
		WebhookQueues: queues, WebhookSourceTypes: []string{"generic"}, WebhookMax: 2,
	})
	t.agent = t.d.Client(endpoint.Token)
	t.hook = call(t, t.employee, api.CreateWebhook, api.NewWebhook{Ref: endpoint.Slug, SourceType: "generic", Queue: workQueue, Rules: holdRule})
}

func (t *Tour) endpoints() {
	slug := t.name()
	call(t, t.employee, api.VendEndpoint, api.NewEndpoint{Slug: slug, ScopeQueues: []string{workQueue}}, "endpoint", "vend", slug, "--queue", workQueue)
	call(t, t.employee, api.ListEndpoints, api.EndpointQuery{}, "endpoint", "list")
	call(t, t.employee, api.GetEndpoint, api.EndpointRef{Ref: slug}, "endpoint", "show", slug)
	call(t, t.employee, api.WidenEndpoint, api.Widening{Ref: slug, AddWebhookQueues: []string{workQueue}, Confirm: true}, "endpoint", "scope", "add-queue", slug, workQueue, "--yes")
	call(t, t.employee, api.ListWidenings, api.EndpointPage{Ref: slug}, "endpoint", "scope", "history", slug)
	t.pages(t.employee, "agent", "/endpoints", "/endpoints/{id}")
	t.pages(t.employee, t.hook.ID, "/webhooks/{id}")
	call(t, t.employee, api.RevokeEndpoint, api.EndpointRef{Ref: slug}, "endpoint", "revoke", slug)

	id := call(t, t.agent, api.CreateWebhook, api.NewWebhook{Ref: api.SelfRef, SourceType: "generic", Queue: workQueue},
		"webhook", "create", api.SelfRef, "--source-type", "generic", "--queue", workQueue).ID
	call(t, t.agent, api.ListWebhooks, api.EndpointPage{Ref: api.SelfRef}, "webhook", "list", api.SelfRef)
	call(t, t.employee, api.GetWebhook, api.WebhookID{ID: id}, "webhook", "show", id)
	call(t, t.agent, api.RotateWebhook, api.WebhookRotation{ID: id}, "webhook", "rotate", id)
	call(t, t.agent, api.SetRules, api.RuleList{ID: id, Rules: holdRule}, "webhook", "rules", "set", id, t.file(holdRule))
	call(t, t.employee, api.TryRules, api.RuleTrial{ID: t.hook.ID}, "webhook", "rules", "try", t.hook.ID)
	call(t, t.agent, api.DeleteWebhook, api.WebhookID{ID: id}, "webhook", "delete", id)
}

func (t *Tour) deliver(hold bool) {
	body := fmt.Appendf(nil, `{"name":%q,"hold":%t,"title":%q}`, t.name(), hold, strings.Repeat("word ", 50))
	if hold {
		t.with("held")
	}
	call(t, t.d.Client(""), api.Deliver, api.Delivery{Hook: path.Base(t.hook.IngestURL), Body: body})
}

func (t *Tour) claimTodo(queue string) api.TodoLease {
	todo := first(t, call(t, t.agent, api.ClaimTodos, api.TodoClaim{Queue: queue}, "todo", "claim", queue).Items)
	return api.TodoLease{ID: todo.ID, LeaseToken: todo.LeaseToken}
}

func (t *Tour) todos() {
	t.deliver(false)
	lease := t.claimTodo(workQueue)
	id := api.TodoID{ID: lease.ID}
	call(t, t.agent, api.HeartbeatTodo, api.TodoHeartbeat{TodoLease: lease}, "todo", "heartbeat", lease.ID, lease.LeaseToken)
	call(t, t.agent, api.ReleaseTodo, lease, "todo", "release", lease.ID, lease.LeaseToken)
	lease = t.claimTodo(workQueue)
	call(t, t.agent, api.FailTodo, api.TodoFailure{TodoLease: lease, Permanent: true}, "todo", "fail", lease.ID, lease.LeaseToken, "--permanent")
	call(t.with("dead letters"), t.agent, api.ListTodos, api.TodoQuery{State: api.TodoDead})
	call(t, t.agent, api.ListTodos, api.TodoQuery{}, "todo", "list")
	call(t, t.agent, api.GetTodo, id, "todo", "show", id.ID)
	call(t, t.agent, api.ListQueues, api.QueueQuery{}, "todo", "stats")
	t.pages(t.employee, id.ID, "/queues", "/todos/{id}")
	call(t, t.agent, api.RequeueTodo, id, "todo", "requeue", id.ID)
	lease = t.claimTodo(workQueue)
	call(t, t.agent, api.CompleteTodo, api.TodoCompletion{TodoLease: lease}, "todo", "complete", lease.ID, lease.LeaseToken)

	held := t.hold()
	call(t, t.employee, api.GetHeldDelivery, byID(held), "quarantine", "show", held)
	t.pages(t.employee, held, "/quarantine", "/quarantine/{id}")
	call(t, t.employee, api.ReleaseDelivery, api.QuarantineRelease{ID: held, Queue: backlogQueue}, "quarantine", "release", held, "--queue", backlogQueue)
	lease = t.with("from a backlog").claimTodo(backlogQueue)
	call(t, t.agent, api.CompleteTodos, api.TodoCompletions{Items: []api.LeasedTodo{api.LeasedTodo(lease)}})
	held = t.hold()
	call(t, t.employee, api.DiscardDelivery, byID(held), "quarantine", "discard", held)

	t.deliver(false)
	id.ID = first(t, call(t.with("pending"), t.agent, api.ListTodos, api.TodoQuery{Queue: workQueue, State: api.TodoPending}).Items).ID
	call(t, t.employee, api.DiscardTodo, id, "todo", "discard", id.ID)
}

func (t *Tour) hold() uuid.UUID {
	t.deliver(true)
	return first(t, call(t, t.employee, api.ListQuarantine, api.QuarantineQuery{}, "quarantine", "list").Items).ID
}
