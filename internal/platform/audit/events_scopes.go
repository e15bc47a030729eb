package audit

import "github.com/ambitworks/ambit/api"

// The events of endpoints.
var (
	EndpointVended  = defineEvent(api.Scopes, "endpoint.vended", "An endpoint was vended, with this `slug` and `scope`.")
	EndpointRevoked = defineEvent(api.Scopes, "endpoint.revoked", "An endpoint ended: its `reason` is `revoked` or `account_ended`.")
	EndpointWidened = defineEvent(api.Scopes, "endpoint.scope.widened", "An endpoint's scope grew. `changed` names the fields that differ between `before` and `after`.")
)

// The events of the quarantine.
var (
	DeliveryHeld      = defineEvent(api.Scopes, "quarantine.held", "A delivery to this `webhook_id` was held, for this `reason`.")
	DeliveryReleased  = defineEvent(api.Scopes, "quarantine.released", "A held delivery was routed again, with this `outcome`.")
	DeliveryDiscarded = defineEvent(api.Scopes, "quarantine.discarded", "A held delivery was erased: its `reason` is `discarded` or `expired`.")
)

// The events of todos. Claims and their outcomes are not audited.
var (
	TodoRequeued     = defineEvent(api.Scopes, "todo.requeued", "A dead letter was put back on its `queue`.")
	TodoWasDiscarded = defineEvent(api.Scopes, "todo.discarded", "An owner gave up a todo on this `queue`.")
)

// The events of webhooks. Each names the `endpoint_id`. `by_endpoint` is true if the agent acted, and false if its owner did.
var (
	WebhookCreated  = defineEvent(api.Scopes, "webhook.created", "A webhook was created, with this `source_type` and `queue`.")
	WebhookRotated  = defineEvent(api.Scopes, "webhook.rotated", "A webhook got a new secret; the old one lasts `overlap_seconds`.")
	WebhookDeleted  = defineEvent(api.Scopes, "webhook.deleted", "A webhook was deleted.")
	WebhookRulesSet = defineEvent(api.Scopes, "webhook.rules.updated", "A webhook's rules were replaced by this many `rules`.")
)
