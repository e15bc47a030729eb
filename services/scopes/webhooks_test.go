package scopes_test

import (
	"fmt"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestAnEndpointManagesOnlyItsOwnWebhooksInsideItsCeiling(t *testing.T) {
	f := startFixture(t, api.AdministrationVerbs...)
	sibling := newFixture(t, f.stack, f.owner, "sibling")
	wish := api.NewWebhook{Ref: api.SelfRef, SourceType: "github", Queue: "work"}
	ambittest.Refused(t, api.Forbidden, sibling.agent, api.CreateWebhook, wish)
	f.widen(api.Widening{WebhookMax: new(4)})
	ambittest.Refused(t, api.NotGranted, f.agent, api.CreateWebhook, api.NewWebhook{Ref: "triage", SourceType: "slack", Queue: "work"})
	ambittest.Refused(t, api.NotGranted, f.agent, api.CreateWebhook, api.NewWebhook{Ref: "triage", SourceType: "github", Queue: "extra"})
	equal(t, "created", together(t, 12, api.WebhookLimit, func(int) error {
		_, err := client.Call(t.Context(), f.agent, api.CreateWebhook, wish)
		return err
	}), 3)

	ambittest.Refused(t, api.NotFound, f.agent, api.ListWebhooks, api.EndpointPage{Ref: "sibling"})
	ambittest.Refused(t, api.NotFound, f.agent, api.DeleteWebhook, api.WebhookID{ID: sibling.webhook.ID})
	ambittest.Call(t, f.agent, api.DeleteWebhook, api.WebhookID{ID: f.webhook.ID})
	f.refuse(api.NotFound, f.signed("", "1"))
	equal(t, "left", len(ambittest.Call(t, f.agent, api.ListWebhooks, api.EndpointPage{Ref: api.SelfRef}).Items), 3)
	ambittest.Call(t, f.agent, api.CreateWebhook, wish)
}

func TestARotatedSecretLastsForItsOverlap(t *testing.T) {
	f := startFixture(t)
	rotate := func(in api.WebhookRotation) api.Delivery {
		old := f.signed("", uuid.NewString())
		in.ID = f.webhook.ID
		f.webhook = ambittest.Call(t, f.owner.Client, api.RotateWebhook, in)
		f.deliver(uuid.NewString())
		return old
	}
	old := rotate(api.WebhookRotation{})
	f.send(old)
	f.stack.Exec(`update scopes.webhooks set old_secret_until = old_secret_until - $1::interval`, api.DefaultSecretOverlap)
	f.refuse(api.Unauthenticated, old)
	f.refuse(api.Unauthenticated, rotate(api.WebhookRotation{Secret: "issued by the sender", OverlapSeconds: new(0)}))
	equal(t, "secret", f.webhook.Secret, "issued by the sender")
}

func TestRulesRouteDropAndQuarantine(t *testing.T) {
	f := startFixture(t)
	list := []api.RoutingRule{
		{When: `.bot`, Action: api.RuleDrop},
		{When: `.fork`, Action: api.RuleQuarantine},
		{When: `$event == "issues" and .labels[] == "urgent"`, Queue: "extra"},
	}
	ambittest.Refused(t, api.NotGranted, f.owner.Client, api.SetRules, api.RuleList{ID: f.webhook.ID, Rules: list})
	for _, bad := range []api.RoutingRule{{When: "env.HOME", Queue: "work"}, {When: "true", Queue: "quarantine"}, {When: "true"}} {
		ambittest.Refused(t, api.InvalidRequest, f.owner.Client, api.SetRules, api.RuleList{ID: f.webhook.ID, Rules: []api.RoutingRule{bad}})
	}
	f.widen(api.Widening{AddWebhookQueues: []string{"extra"}})
	f.setRules(list...)
	var outcomes []string
	for _, body := range []string{`{"bot":true,"fork":true}`, `{"fork":true,"labels":["urgent"]}`, `{"labels":["urgent"]}`, `{"labels":[]}`, `{}`} {
		outcomes = append(outcomes, f.deliver(body).Outcome)
	}
	equal(t, "outcomes", outcomes, []string{"dropped", "quarantined", "queued", "queued", "quarantined"})

	try := func(list []api.RoutingRule) (verdicts []string) {
		for _, tried := range ambittest.Call(t, f.owner.Client, api.TryRules, api.RuleTrial{ID: f.webhook.ID, Rules: list}).Items {
			verdicts = append(verdicts, fmt.Sprint(tried.Rule, tried.Action, " ", tried.Queue))
		}
		return verdicts
	}
	equal(t, "other rules", try(list[1:2]), []string{"0queue work", "0queue work", "0queue work", "1quarantine work", "1quarantine work"})
	equal(t, "the saved rules", try(nil), []string{"3quarantine work", "0queue work", "3queue extra", "2quarantine work", "1drop "})

	faulted := f.held()[0]
	reviewed := f.held()[1]
	equal(t, "reasons", []string{faulted.Reason, reviewed.Reason}, []string{api.HeldByFault, api.HeldByRule})
	ambittest.Refused(t, api.Conflict, f.owner.Client, api.ReleaseDelivery, api.QuarantineRelease{ID: faulted.ID})
	ambittest.Call(t, f.owner.Client, api.ReleaseDelivery, api.QuarantineRelease{ID: faulted.ID, Queue: "work"})
	ambittest.Call(t, f.owner.Client, api.ReleaseDelivery, api.QuarantineRelease{ID: reviewed.ID})
	equal(t, "on extra", len(f.claim(api.TodoClaim{Queue: "extra", Max: 9})), 2)
	equal(t, "on work", len(f.claim(api.TodoClaim{Max: 9})), 2)
}
