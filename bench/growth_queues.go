package main

import (
	"fmt"
	"net/http"
	"path"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/bench/internal/load"
	"github.com/ambitworks/ambit/client"
)

// feed gives a new employee a webhook whose rules match nothing.
func (g *grower) feed(rules int) (agent *client.Client, deliver func(number, bytes int) error, err error) {
	employee := g.d.Employee(g.hire())
	work := []string{"work"}
	endpoint, err := client.Call(g.ctx, employee, api.VendEndpoint,
		api.NewEndpoint{Slug: "agent", ScopeQueues: work, WebhookQueues: work, WebhookSourceTypes: []string{"generic"}, WebhookMax: 2})
	if err != nil {
		return nil, nil, err
	}
	webhook, err := client.Call(g.ctx, employee, api.CreateWebhook, api.NewWebhook{Ref: endpoint.Slug, SourceType: "generic", Queue: "work", Rules: idleRules(rules)})
	item := fmt.Sprintf(`{"title":%q},`, prose(200))
	return g.d.Client(endpoint.Token), func(number, bytes int) error {
		const end = "{}]}"
		body := `{"items":[` + strings.Repeat(item, bytes/len(item)-1)
		body += strings.Repeat(" ", bytes-len(body)-len(end)) + end
		outcome, err := client.Call(g.ctx, g.d.Client(""), api.Deliver, api.Delivery{
			Hook: path.Base(webhook.IngestURL), Body: []byte(body), Header: http.Header{"Idempotency-Key": {fmt.Sprint(number)}},
		})
		if err == nil && (outcome.TodoID == nil || outcome.Duplicate) {
			return fmt.Errorf("the delivery made no todo: %+v", outcome)
		}
		return err
	}, err
}

func idleRules(count int) (rules []api.RoutingRule) {
	for i := range count {
		rules = append(rules, api.RoutingRule{When: fmt.Sprintf(`.items[0].title == "%d"`, i), Action: api.RuleDrop})
	}
	return rules
}

func (g *grower) deliveries(bytes, rules int) (timedCall, error) {
	_, deliver, err := g.feed(rules)
	return func(call int) error { return deliver(call, bytes) }, err
}

func (g *grower) rules(n int) (timedCall, error) {
	if n <= api.MaxRoutingRules {
		return g.deliveries(10_000, n)
	}
	_, _, err := g.feed(0)
	owner := g.d.Employee(g.hired)
	again := api.NewWebhook{Ref: "agent", SourceType: "generic", Queue: "work", Rules: idleRules(n)}
	return func(int) error { return do(g, owner, api.CreateWebhook, again) }, err
}

func (g *grower) claim(n int) (timedCall, error) {
	agent, deliver, err := g.feed(0)
	if err == nil && n <= api.MaxTodosPerCall {
		err = load.Each(g.ctx, n*(1+mostCalls), 16, func(i int) error { return deliver(i, 1000) })
	}
	return func(int) error {
		claimed, err := client.Call(g.ctx, agent, api.ClaimTodos, api.TodoClaim{Queue: "work", Max: n})
		if err != nil {
			return err
		}
		return wantItems(len(claimed.Items), n)
	}, err
}
