package console_test

import (
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/config"
)

func TestAnOwnerIsToldOfAQuotaAndMakesRoom(t *testing.T) {
	t.Parallel()
	o := newOffice(t, func(c *config.Config) { c.TodoQuotaMiB = 1 })
	orders := []string{"orders"}
	ambittest.Call(t, o.mia.Client, api.VendEndpoint, api.NewEndpoint{
		Slug: "desk", ScopeQueues: orders, WebhookQueues: orders, WebhookSourceTypes: []string{"generic"}, WebhookMax: 1,
	})
	webhook := ambittest.Call(t, o.mia.Client, api.CreateWebhook, api.NewWebhook{Ref: "desk", SourceType: "generic", Queue: "orders"})
	o.deliver(webhook.IngestURL, strings.Repeat("x", 900_000))
	o.deliver(webhook.IngestURL, strings.Repeat("y", 200_000))
	o.Exec("insert into scopes.refused_deliveries (owner_id, webhook_id, deliveries) values ($1, $2, 17)", o.mia.ID, webhook.ID)

	b := o.tab(o.mia, "/inbox")
	b.sees("main", "Waiting todos: 85% of your quota", "wait for room in your queues: 1")
	b.press("#refused-deliveries", "See which")
	b.sees("main", webhook.ID.String(), "17")
	b.open("/queues?queue=orders")
	b.pressAndConfirm("#discard-queue", "Discard all that waits on this queue")
	b.sees("#toast", "Todos discarded: 1.")
	ambittest.Eventually(t, "the held delivery is queued", func() bool {
		return ambittest.Call(t, o.mia.Client, api.GetQuotas, api.Empty{}).HeldOverQuota == 0
	})
	b.open("/quotas").sees("#quota-todos", "19%")
	b.lacks("main", "of your quota")

	b.become(o.Admin).open("/storage").sees("#kept-finished_todos", "878.9 KiB")
	keep := func(days string, want api.Retention) {
		b.open("/storage").fill("#kept-tasks", "days", days)
		b.pressAndConfirm("#kept-tasks", "Save")
		b.sees("#toast", "Saved.")
		equal(t, ambittest.Call(t, o.Admin.Client, api.GetStorage, api.Empty{}).Kinds[0].Retention, want)
	}
	keep("３０", api.Retention{Kind: api.KeptTasks, Days: 30})
	keep(" ", api.Retention{Kind: api.KeptTasks, Forever: true})
}

func TestEveryoneIsToldOfALowDisk(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.Restart(func(c *config.Config) {
		c.DatabaseDisk = t.TempDir()
		c.DiskFloorMiB = 100_000_000
	})
	for _, person := range []*ambittest.Person{o.mia, o.Admin} {
		contains(t, o.fetch(person.Client.Token, "/me", nil).body, "disk is nearly full")
	}
	ambittest.Refused(t, api.LowDisk, o.mia.Client, api.CreateTask, api.NewTask{TaskRequest: api.TaskRequest{Text: "order 1 for Alder"}})
	ambittest.Call(t, o.Admin.Client, api.UpdateAccount, api.AccountChange{ID: o.mia.ID, Active: new(false)})
}
