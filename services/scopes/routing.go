package scopes

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/scopes/internal/rules"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

func (s *scopes) setRules(ctx context.Context, caller *auth.Caller, in *api.RuleList) (*api.Webhook, error) {
	var webhook store.Webhook
	err := s.change(ctx, caller, func(tx *pg.Tx, q *store.Queries) error {
		if _, err := findWebhook(ctx, q, caller, in.ID); err != nil {
			return err
		}
		list, err := rulesToSave(ctx, q, caller, in.Rules)
		if err != nil {
			return err
		}
		if webhook, err = q.SetRules(ctx, store.SetRulesParams{OwnerID: caller.Account.ID, ID: in.ID, Rules: list}); err != nil {
			return err
		}
		return s.recordWebhook(ctx, tx, caller, audit.WebhookRulesSet, webhook, audit.Data{"rules": len(in.Rules)})
	})
	if err != nil {
		return nil, err
	}
	return s.viewWebhook(webhook)
}

// rulesToSave checks rules and encodes them. Their queues, and any others that are given, must be granted.
func rulesToSave(ctx context.Context, q *store.Queries, caller *auth.Caller, list []api.RoutingRule, queues ...string) ([]byte, error) {
	list, err := rules.Check(list)
	if err != nil {
		return nil, err
	}
	granted, err := grantedQueues(ctx, q, caller)
	if err != nil {
		return nil, err
	}
	for _, rule := range list {
		queues = append(queues, rule.Queue)
	}
	for _, queue := range queues {
		if queue != "" && !slices.Contains(granted, queue) {
			return nil, queueNotGranted(queue)
		}
	}
	return api.Marshal(list)
}

func queueNotGranted(queue string) *api.Error {
	return api.NotGranted.Errorf("no active endpoint has the queue %s among its webhook_queues; the owner can add it: ambit endpoint scope add-queue ENDPOINT %[1]s", queue).
		With("queue", queue)
}

// routingOf returns a webhook's saved rules, with the queues that its owner's endpoints are granted now.
func routingOf(ctx context.Context, q *store.Queries, caller *auth.Caller, webhook store.Webhook) (routing rules.Routing, err error) {
	if routing.Granted, err = grantedQueues(ctx, q, caller); err != nil {
		return routing, err
	}
	err = json.Unmarshal(webhook.Rules, &routing.Rules)
	return routing, err
}

func (s *scopes) tryRules(ctx context.Context, caller *auth.Caller, in *api.RuleTrial) (*api.Batch[api.TriedDelivery], error) {
	q := s.read(caller)
	webhook, err := findWebhook(ctx, q, caller, in.ID)
	if err != nil {
		return nil, err
	}
	routing, err := routingOf(ctx, q, caller, webhook)
	if err == nil && in.Rules != nil {
		routing.Rules, err = rules.Check(in.Rules)
	}
	if err != nil {
		return nil, err
	}
	recent, err := q.RecentDeliveries(ctx, store.RecentDeliveriesParams{
		OwnerID:   webhook.OwnerID,
		WebhookID: webhook.ID,
		RowLimit:  api.MaxTriedDeliveries,
	})
	if err != nil {
		return nil, err
	}
	tried := &api.Batch[api.TriedDelivery]{}
	for _, delivery := range recent {
		payload, err := s.recentPayload(ctx, q, webhook, delivery)
		if errors.Is(err, api.NotFound) {
			continue // It was released or pruned meanwhile.
		}
		if err != nil {
			return nil, err
		}
		routing.Queue = cmp.Or(delivery.DefaultQueue, webhook.Queue)
		verdict := routing.Route(delivery.Event, payload.Payload)
		tried.Items = append(tried.Items, api.TriedDelivery{
			ID:        delivery.ID,
			Event:     delivery.Event,
			CreatedAt: delivery.CreatedAt,
			Rule:      verdict.Rule,
			Action:    verdict.Action,
			Queue:     verdict.Queue,
			Detail:    verdict.Detail,
		})
	}
	return tried, nil
}

// recentPayload reads one at a time, since each may be megabytes.
func (s *scopes) recentPayload(ctx context.Context, q *store.Queries, webhook store.Webhook, delivery store.RecentDeliveriesRow) (api.TodoPayload, error) {
	if !delivery.Held {
		return s.storedPayload(ctx, q, store.GetDeliveryParams{OwnerID: webhook.OwnerID, WebhookID: webhook.ID, ID: delivery.ID})
	}
	_, payload, err := s.findHeld(ctx, q, webhook.OwnerID, delivery.ID)
	return payload, err
}
