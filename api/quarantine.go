package api

import (
	"time"

	"github.com/google/uuid"
)

// Why a delivery is held.
const (
	HeldNotGranted    = "not_granted"
	HeldEndpointEnded = "endpoint_ended"
	HeldByRule        = "rule"
	HeldByFault       = "rule_fault"
	HeldOverQuota     = "over_quota"
	HeldAsReplay      = "replay"
)

// HeldDelivery is a verified delivery that did not become a todo.
type HeldDelivery struct {
	ID        uuid.UUID `json:"id" format:"uuid"`
	WebhookID uuid.UUID `json:"webhook_id" format:"uuid"`
	Queue     string    `json:"queue" doc:"Where it was bound."`
	Event     string    `json:"event"`
	Reason    string    `json:"reason" enum:"not_granted,endpoint_ended,rule,rule_fault,replay,over_quota"`
	Detail    string    `json:"detail" doc:"The reason, for a person to read."`
	Size      int       `json:"size" doc:"Bytes of payload."`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

// QuarantineQuery filters the quarantine.
type QuarantineQuery struct {
	Page
	Queue string `json:"-" query:"queue" doc:"Only deliveries bound for this queue."`
}

// ListQuarantine lists the caller's held deliveries.
var ListQuarantine = define[QuarantineQuery, List[HeldDelivery]](Spec{
	Name: "quarantine.list", Service: Scopes, Method: "GET", Path: "/api/v1/quarantine",
	Summary: "List your held deliveries", Callers: People, Permission: EndpointRead,
})

// HeldDeliveryWithPayload is a held delivery in full.
type HeldDeliveryWithPayload struct {
	HeldDelivery
	TodoPayload
}

// GetHeldDelivery reads one held delivery.
var GetHeldDelivery = define[ByID, HeldDeliveryWithPayload](Spec{
	Name: "quarantine.get", Service: Scopes, Method: "GET", Path: "/api/v1/quarantine/{id}", Weight: 16,
	Summary: "Read a held delivery", Callers: People, Permission: EndpointRead,
})

// QuarantineRelease is the input of ReleaseDelivery.
type QuarantineRelease struct {
	ID    uuid.UUID `json:"-" path:"id" format:"uuid"`
	Queue string    `json:"queue,omitzero" doc:"Send it here, whatever the rules say."`
}

// ReleaseDelivery routes a held delivery again.
var ReleaseDelivery = define[QuarantineRelease, DeliveryOutcome](Spec{
	Name: "quarantine.release", Service: Scopes, Method: "POST", Path: "/api/v1/quarantine/{id}/release",
	Summary: "Route a held delivery again",
	Description: "It passes the webhook's present rules, except those that quarantine, and the present grant. " +
		"It stays held if its queue is still not granted (403) or a rule still faults (409).",
	Callers: People, Permission: EndpointWrite, Errors: []Code{NotGranted, Conflict, QuotaExceeded},
})

// DiscardDelivery erases a held delivery.
var DiscardDelivery = define[ByID, Empty](Spec{
	Name: "quarantine.discard", Service: Scopes, Method: "POST", Path: "/api/v1/quarantine/{id}/discard", Withdraws: true,
	Summary: "Erase a held delivery", Callers: People, Permission: EndpointWrite,
})
