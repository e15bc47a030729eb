package console_test

import (
	"path"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

func TestSecretsDeliveriesAndSignInsAreEnded(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	endpoint := ambittest.Call(t, o.mia.Client, api.VendEndpoint, api.NewEndpoint{
		Slug: "desk", ScopeQueues: []string{"orders"}, WebhookQueues: []string{"orders"}, WebhookSourceTypes: []string{"generic"}, WebhookMax: 1,
	})
	webhook := ambittest.Call(t, o.mia.Client, api.CreateWebhook, api.NewWebhook{
		Ref: "desk", SourceType: "generic", Queue: "orders", Rules: []api.RoutingRule{{When: ".odd", Action: api.RuleQuarantine}},
	})
	to := func(address string) api.Delivery { return api.Delivery{Hook: path.Base(address), Body: []byte(`{}`)} }
	o.deliver(webhook.IngestURL, `{"odd": true}`)
	o.deliver(webhook.IngestURL, `{}`)
	dead := o.killTodo(endpoint.Token, "credit hold")

	b := o.tab(o.mia, "/todos/"+dead.String())
	b.pressAndConfirm(".heading", "Discard")
	b.sees("#toast", "Discarded")
	equal(t, ambittest.Call(t, o.mia.Client, api.GetTodo, api.TodoID{ID: dead}).State, api.TodoDiscarded)
	b.open("/quarantine")
	b.press("table", "Unnamed event")
	b.pressAndConfirm(".heading", "Discard")
	b.sees("main", "Nothing is held")

	b.open("/webhooks/" + webhook.ID.String())
	b.press(".heading", "Rotate the secret")
	b.press("#rotate", "It has leaked: end the old one now")
	b.press("#rotate", "Rotate")
	rotated := b.secrets()[0]
	ambittest.Refused(t, api.NotFound, o.Client(""), api.Deliver, to(webhook.IngestURL))
	ambittest.Call(t, o.Client(""), api.Deliver, to(rotated))
	b.pressAndConfirm(".heading", "Delete")
	b.sees("#toast", "Webhook deleted")
	ambittest.Refused(t, api.NotFound, o.Client(""), api.Deliver, to(rotated))

	b.become(o.Admin).open("/accounts/" + o.mia.ID.String())
	b.pressAndConfirm("main", "Sign out everywhere")
	ambittest.Eventually(t, "the sign-ins have ended", func() bool { return len(o.Events(audit.SessionsRevoked)) == 1 })
	ambittest.Refused(t, api.Unauthenticated, o.mia.Client, api.GetMe, api.Empty{})
}
