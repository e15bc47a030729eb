package api

import (
	"net/http"
	"time"

	"github.com/google/uuid"
)

// The refusals of webhooks and deliveries.
var (
	WebhookLimit        = defineCode("webhook_limit", 409, "The endpoint has as many webhooks as its webhook_max allows.")
	UnsupportedEncoding = defineCode("unsupported_encoding", 415, "Deliveries are taken without a Content-Encoding.")
	QuarantineFull      = defineCode("quarantine_full", 503, "The delivery had to be held, and the owner's quarantine is full. Nothing was stored.")
)

// What can be done with a delivery.
const (
	RuleQueue      = "queue"
	RuleDrop       = "drop"
	RuleQuarantine = "quarantine"
)

// RoutingRule decides what happens to the deliveries that it matches.
type RoutingRule struct {
	When   string `json:"when" minLength:"1" doc:"A jq condition over the payload, with the event's name in $event. Example: $event == \"issues\" and .action == \"opened\""`
	Action string `json:"action,omitzero" enum:"queue,drop,quarantine" doc:"What to do with a match; queue unless given."`
	Queue  string `json:"queue,omitzero" doc:"Where action queue sends it. It must be granted to webhooks."`
}

// Webhook turns a sender's deliveries into todos.
type Webhook struct {
	ID             uuid.UUID     `json:"id" format:"uuid"`
	EndpointID     uuid.UUID     `json:"endpoint_id" format:"uuid"`
	SourceType     string        `json:"source_type"`
	Queue          string        `json:"queue"`
	QueueFromURL   bool          `json:"queue_from_url"`
	Rules          []RoutingRule `json:"rules"`
	IngestURL      string        `json:"ingest_url" doc:"Where the sender posts. A generic webhook's is its secret, so it is empty except on creation and rotation."`
	OldSecretUntil *time.Time    `json:"old_secret_until" doc:"When the secret before the last rotation stops verifying."`
	CreatedAt      time.Time     `json:"created_at"`
}

// WebhookWithSecret is a webhook as its creation or rotation answers.
type WebhookWithSecret struct {
	Webhook
	Secret string `json:"secret" doc:"What the sender signs with, shown only this once. Empty for generic."`
}

// NewWebhook is the input of CreateWebhook.
type NewWebhook struct {
	Ref          string        `json:"-" path:"ref" doc:"An endpoint's slug or id. An endpoint token says self."`
	SourceType   string        `json:"source_type" enum:"generic,gitea,github,gitlab,slack,standard,stripe" doc:"Who sends, and so how deliveries are verified. It must be among the endpoint's webhook_source_types."`
	Queue        string        `json:"queue" doc:"Where a delivery goes when no rule matches. It must be granted to webhooks."`
	Secret       string        `json:"secret,omitzero" maxLength:"512" doc:"The signing secret, if the sender issues it (Stripe, Slack). Otherwise leave it out and one is made."`
	Rules        []RoutingRule `json:"rules,omitzero" doc:"Tried in order; the first match decides."`
	QueueFromURL bool          `json:"queue_from_url,omitzero" doc:"Let the sender replace queue by adding ?queue=NAME to the URL."`
}

// CreateWebhook adds a webhook to an endpoint.
var CreateWebhook = define[NewWebhook, WebhookWithSecret](Spec{
	Name: "webhook.create", Service: Scopes, Method: "POST", Path: "/api/v1/endpoints/{ref}/webhooks", Status: 201,
	Summary: "Create a webhook",
	Description: "Makes a URL at which an outside sender's events become todos. Give the sender the ingest_url and the secret; " +
		"the secret is not shown again. The source type, the queue and the number of webhooks must be within the endpoint's scope, which only its owner can widen.",
	Callers: People | EndpointToken, Permission: EndpointWrite, Verb: "create_webhook", Tool: "create_webhook",
	Errors: []Code{Conflict, NotGranted, WebhookLimit}, MaxBody: MaxWebhookBodyBytes,
})

// ListWebhooks lists one endpoint's webhooks.
var ListWebhooks = define[EndpointPage, List[Webhook]](Spec{
	Name: "webhook.list", Service: Scopes, Method: "GET", Path: "/api/v1/endpoints/{ref}/webhooks",
	Summary: "List an endpoint's webhooks", Description: "Shows each webhook's id, source type, queue and routing rules, and never its secret.",
	Callers: People | EndpointToken, Permission: EndpointRead, Verb: "list_webhooks", Tool: "list_webhooks",
})

// WebhookID names a webhook.
type WebhookID struct {
	ID uuid.UUID `json:"-" path:"id" format:"uuid" doc:"The webhook's id."`
}

// GetWebhook reads one webhook.
var GetWebhook = define[WebhookID, Webhook](Spec{
	Name: "webhook.get", Service: Scopes, Method: "GET", Path: "/api/v1/webhooks/{id}",
	Summary: "Read a webhook", Callers: People, Permission: EndpointRead,
})

// WebhookRotation is the input of RotateWebhook.
type WebhookRotation struct {
	ID             uuid.UUID `json:"-" path:"id" format:"uuid" doc:"The webhook's id."`
	Secret         string    `json:"secret,omitzero" maxLength:"512" doc:"The new secret, if the sender issues it (Stripe, Slack). Otherwise leave it out and one is made."`
	OverlapSeconds *int      `json:"overlap_seconds,omitzero" minimum:"0" maximum:"604800" doc:"How long the old secret still works: a day unless given. Use 0 if it leaked."`
}

// RotateWebhook gives a webhook a new secret.
var RotateWebhook = define[WebhookRotation, WebhookWithSecret](Spec{
	Name: "webhook.rotate", Service: Scopes, Method: "POST", Path: "/api/v1/webhooks/{id}/rotate", Withdraws: true,
	Summary: "Give a webhook a new secret",
	Description: "The old secret works too until the overlap ends, so update the sender before then. " +
		"The URL stays the same, except for a generic webhook, whose URL is its secret.",
	Callers: People | EndpointToken, Permission: EndpointWrite, Verb: "rotate_webhook", Tool: "rotate_webhook",
})

// DeleteWebhook removes a webhook.
var DeleteWebhook = define[WebhookID, Empty](Spec{
	Name: "webhook.delete", Service: Scopes, Method: "DELETE", Path: "/api/v1/webhooks/{id}", Withdraws: true,
	Summary: "Delete a webhook", Description: "Its URL stops working at once and for good. The todos that it made stay.",
	Callers: People | EndpointToken, Permission: EndpointWrite, Verb: "delete_webhook", Tool: "delete_webhook",
})

// RuleList is the input of SetRules.
type RuleList struct {
	ID    uuid.UUID     `json:"-" path:"id" format:"uuid" doc:"The webhook's id."`
	Rules []RoutingRule `json:"rules" doc:"The whole list, which replaces the present one. Empty removes every rule."`
}

// SetRules replaces a webhook's routing rules.
var SetRules = define[RuleList, Webhook](Spec{
	Name: "webhook.rules.set", Service: Scopes, Method: "PUT", Path: "/api/v1/webhooks/{id}/rules",
	Summary: "Replace a webhook's routing rules",
	Description: "Rules are tried in order on each new delivery. The first whose condition holds sends it to a queue, drops it or quarantines it; " +
		"with no match it goes to the webhook's own queue. A condition that raises an error quarantines the delivery, so write .labels[]? for what may be absent. " +
		"Conditions cannot use def, reduce, range, assignment or the environment.",
	Callers: People | EndpointToken, Permission: EndpointWrite, Verb: "set_rules", Tool: "set_rules", Errors: []Code{NotGranted}, MaxBody: MaxWebhookBodyBytes,
})

// RuleTrial is the input of TryRules.
type RuleTrial struct {
	ID    uuid.UUID     `json:"-" path:"id" format:"uuid" doc:"The webhook's id."`
	Rules []RoutingRule `json:"rules,omitzero" doc:"The rules to try; the saved ones if left out."`
}

// TriedDelivery is what rules would do with one recent delivery.
type TriedDelivery struct {
	ID        uuid.UUID `json:"id" format:"uuid"`
	Event     string    `json:"event"`
	Rule      int       `json:"rule" doc:"The rule that decided, counted from 1; 0 if none matched."`
	Action    string    `json:"action" enum:"queue,drop,quarantine"`
	Queue     string    `json:"queue"`
	Detail    string    `json:"detail" doc:"Why it would be quarantined."`
	CreatedAt time.Time `json:"created_at"`
}

// TryRules shows what rules would do, and changes nothing.
var TryRules = define[RuleTrial, Batch[TriedDelivery]](Spec{
	Name: "webhook.rules.try", Service: Scopes, Method: "POST", Path: "/api/v1/webhooks/{id}/rules/try", AddsNoWork: true,
	Summary: "Try rules against a webhook's recent deliveries", Callers: People, Permission: EndpointRead,
})

// IngestPath begins the path of every ingest URL.
const IngestPath = "/hooks/"

// Delivery is a sender's request, as it came.
type Delivery struct {
	Hook   string      `json:"-" path:"hook" doc:"The end of the webhook's ingest_url."`
	Queue  string      `json:"-" query:"queue" doc:"Only for a webhook with queue_from_url."`
	Header http.Header `json:"-" header:"*"`
	Body   []byte      `json:"-" body:"raw"`
}

// What became of a delivery that was accepted.
const (
	DeliveryQueued      = "queued"
	DeliveryDropped     = "dropped"
	DeliveryQuarantined = "quarantined"
	DeliveryPing        = "ping"
)

// DeliveryOutcome says what became of a delivery. It is sent once that is committed.
type DeliveryOutcome struct {
	TodoID    *uuid.UUID `json:"todo_id" format:"uuid" doc:"Null unless the outcome is queued."`
	Duplicate bool       `json:"duplicate" doc:"The same delivery came before."`
	Outcome   string     `json:"outcome" enum:"queued,dropped,quarantined,ping"`
}

// DeliveryReceipt answers a sender.
type DeliveryReceipt struct {
	DeliveryOutcome
	Challenge string `json:"challenge,omitzero" doc:"Slack's url_verification challenge."`
	// Empty leaves the receipt out of the answer. Slack would show it to whoever gave the command.
	Empty bool `json:"-"`
}

// HTTPEmpty reports whether the answer has no body.
func (r DeliveryReceipt) HTTPEmpty() bool { return r.Empty }

// HTTPStatus is 200 for a ping and for an empty answer, as Slack requires.
func (r DeliveryReceipt) HTTPStatus() int {
	if r.Outcome == DeliveryPing || r.Empty {
		return http.StatusOK
	}
	return http.StatusAccepted
}

// Deliver takes a sender's delivery.
var Deliver = define[Delivery, DeliveryReceipt](Spec{
	Name: "webhook.deliver", Service: Scopes, Method: "POST", Path: IngestPath + "{hook}", Status: 202,
	Summary: "Deliver an event to a webhook", Description: "The body is verified as the webhook's source type signs it. A ping answers 200, and a Slack command or interaction 200 with no body.",
	Callers: Anyone, MaxBody: MaxDeliveryBytes, Lenient: true,
	Errors: []Code{Unauthenticated, NotGranted, UnsupportedEncoding, QuarantineFull},
})
