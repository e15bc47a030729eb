package console_test

import (
	"regexp"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestATaskFromCreationToDeletion(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	laptop := o.worker(o.mia)
	b := o.tab(o.mia, "/tasks")
	b.press("main", "New task")
	b.fill("#new-task", "text", "make me a coffee")
	b.press("#new-task", "Show the steps")
	b.sees("#new-task", "No task type matches")
	b.fill("#new-task", "route", "sales-order", "param.quantity", "7", "param.customer", "Alder")
	b.press("#new-task", "Show the steps")
	b.sees("main", "Type 7 into the Quantity number field")
	b.press("main", "Confirm and run")
	b.sees(".heading", "Queued")

	laptop.run(api.TaskFailed)
	b.sees("main", "Stopped here", "no such element appeared")
	b.until(`document.querySelector(".screenshot").naturalWidth === 320`)
	b.press(".heading", "Resume")
	laptop.run(api.TaskSucceeded)
	b.sees("#output", "SO-20417")
	b.sees(".timeline", "You confirmed it", "A step failed", "You resumed it", "Your worker finished it")
	b.press(".heading", "Archive")
	b.sees(".heading", "Archived")

	o.ask(o.mia, "order 2 for Birch")
	b.open("/tasks")
	b.lacks("table", "Alder")
	b.fill(".filters", "status", "failed")
	b.press(".filters", "Filter")
	b.sees("main", "No task matches")
	b.press(".tabs", "Archive")
	b.press("table", "Enter a sales order · 7 · Alder")
	b.pressAndConfirm(".heading", "Delete")
	b.sees("#toast", "Task #1 was deleted")
	contains(t, o.fetch(o.mia.Client.Token, "/tasks?archived=1", nil).body, "The archive is empty")
}

func TestAnEndpointIsVendedWidenedAndFed(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	b := o.tab(o.mia, "/endpoints")
	b.press("main", "Vend an endpoint")
	b.fill("#vend", "slug", "desk", "scope_queues", "orders，returns")
	b.press("#vend", "Vend")
	token := b.secrets()[0]
	scope := func() api.EndpointScope {
		return ambittest.Call(t, o.Client(token), api.GetEndpoint, api.EndpointRef{Ref: api.SelfRef}).EndpointScope
	}
	equal(t, len(scope().ScopeQueues), 2)

	b.press("table", "desk")
	b.press(".heading", "Widen")
	b.fill("#widen", "add_webhook_queues", "orders")
	b.press("#widen", "Preview")
	b.sees("#widen ins", "orders")
	b.fill("#widen", "webhook_max", "1")
	b.lacks("#widen", "Apply this widening") // The preview no longer describes the form.
	b.press("#widen", "generic")
	b.press("#widen", "Preview")
	b.sees("#widen .outcome", "Before", "After", "Webhook limit", "generic")
	equal(t, scope().WebhookMax, 0)
	b.press("#widen", "Apply this widening")
	b.sees("#history", "Webhook queues", "Webhook sources", "mia")
	equal(t, scope().WebhookMax, 1)

	b.press("main", "Add a webhook")
	b.fill("#new-webhook", "queue", "orders")
	b.press("#new-webhook", "Add")
	ingestURL := b.secrets()[0]
	o.deliver(ingestURL, `{"quantity": 900}`)
	b.press("main", "generic")
	b.fill(".rules", "when", ".quantity > 500", "then", api.RuleQuarantine)
	b.press("main", "Try on recent deliveries")
	b.sees(".outcome", "Rule 1", "Quarantine")
	b.press("main", "Save")
	b.sees("#toast", "Rules saved")
	o.deliver(ingestURL, `{"quantity": 901}`)
	o.killTodo(token, "credit hold")

	b.open("/queues?state=dead")
	b.sees("#todos", "credit hold")
	b.press("#todos", "Requeue")
	b.sees("main", "No dead letters")
	b.press(".tabs", "Quarantine")
	b.press("table", "Release")
	b.sees("main", "Nothing is held")
	equal(t, ambittest.Call(t, o.mia.Client, api.ListQueues, api.QueueQuery{}).Items[0].Ready, 2)

	b.open("/endpoints/desk")
	b.pressAndConfirm(".heading", "Revoke")
	b.sees(".heading", "Revoked")
	ambittest.Refused(t, api.Unauthenticated, o.Client(token), api.ListTodos, api.TodoQuery{})
}

func TestWorkersChannelsAndTokens(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	b := o.tab(o.mia, "/workers")
	b.press("main", "Add a worker")
	b.fill("#new-worker", "name", "Laptop", "identity_url", erp+"/me", "identity_selector", "[title='Account']")
	b.press("#new-worker", "Add")
	command := b.secrets()[0]
	contains(t, command, `--identity-selector '[title='\''Account'\'']'`)
	b.sees("#workers", "Offline")
	given := regexp.MustCompile(`TOKEN=(\S+) ambit worker --nats '(\S+)'`).FindStringSubmatch(command)
	o.connect(given[2], given[1], "mia")
	b.open("/workers").sees("#workers", "Ready")
	b.pressAndConfirm("#workers", "Revoke")
	b.sees("#workers", "No workers yet")

	old := o.channel("Sales chat")
	b.open("/tokens").pressAndConfirm("main", "Replace token")
	ambittest.Call(t, o.Client(b.secrets()[0]), api.ListChannelRoutes, api.Page{})
	ambittest.Refused(t, api.Unauthenticated, old, api.ListChannelRoutes, api.Page{})

	b.press("main", "New token")
	b.fill("#new-token", "name", "Reports")
	b.press("#new-token", "Read tasks")
	b.press("#new-token", "Create")
	script := o.Client(b.secrets()[0])
	ambittest.Call(t, script, api.ListTasks, api.TaskQuery{})
	b.pressAndConfirm("main", "Revoke")
	b.sees("main", "No personal tokens")
	ambittest.Refused(t, api.Unauthenticated, script, api.ListTasks, api.TaskQuery{})
}
