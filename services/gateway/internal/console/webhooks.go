package console

import (
	"strings"

	"github.com/ambitworks/ambit/api"
)

func createWebhook(v *visit) error {
	webhook, err := call(v, api.CreateWebhook, api.NewWebhook{
		Ref: v.param("ref"), SourceType: v.field("source_type"), Queue: v.field("queue"),
		Secret: v.field("secret"), QueueFromURL: v.field("queue_from_url") != "",
	})
	if err != nil {
		return err
	}
	return v.showWebhookSecrets(webhook)
}

func (v *visit) showWebhookSecrets(webhook *api.WebhookWithSecret) error {
	values := []copyable{{v.t("Address"), webhook.IngestURL}}
	if webhook.Secret != "" {
		values = append(values, copyable{v.t("Signing secret"), webhook.Secret})
	}
	return v.showSecrets(v.t("Set up the sender"), v.t("Enter these in the sender’s webhook settings."), values...)
}

func showWebhook(v *visit) error {
	webhook, err := call(v, api.GetWebhook, api.WebhookID{ID: v.id()})
	if err != nil {
		return err
	}
	return v.show("webhook", webhook.SourceType+" → "+webhook.Queue, view{
		"Webhook": webhook, "Address": copyable{v.t("Address"), webhook.IngestURL},
		// The empty rule is the row in which to add one.
		"Rules": append(webhook.Rules, api.RoutingRule{}), "Actions": []string{api.RuleQueue, api.RuleDrop, api.RuleQuarantine},
	})
}

func saveRules(v *visit) error {
	conditions := v.r.PostForm["when"]
	actions := v.r.PostForm["then"]
	queues := v.r.PostForm["queue"]
	if len(actions) != len(conditions) || len(queues) != len(conditions) {
		return api.InvalidRequest
	}
	rules := []api.RoutingRule{}
	for i, condition := range conditions {
		rule := api.RoutingRule{When: strings.TrimSpace(condition), Action: actions[i]}
		if rule.Action == api.RuleQueue {
			rule.Queue = strings.TrimSpace(queues[i])
		}
		if rule.When != "" {
			rules = append(rules, rule)
		}
	}
	if v.field("try") != "" {
		tried, err := call(v, api.TryRules, api.RuleTrial{ID: v.id(), Rules: rules})
		if err != nil {
			return err
		}
		return v.result("tried-rules", tried.Items)
	}
	_, err := call(v, api.SetRules, api.RuleList{ID: v.id(), Rules: rules})
	return v.done(err, v.t("Rules saved."))
}

func rotateWebhook(v *visit) error {
	rotation := api.WebhookRotation{ID: v.id(), Secret: v.field("secret")}
	if v.field("leaked") != "" {
		rotation.OverlapSeconds = new(0)
	}
	webhook, err := call(v, api.RotateWebhook, rotation)
	if err != nil {
		return err
	}
	return v.showWebhookSecrets(webhook)
}

func deleteWebhook(v *visit) error {
	_, err := call(v, api.DeleteWebhook, api.WebhookID{ID: v.id()})
	return v.doneAt(err, "/endpoints", v.t("Webhook deleted."))
}
