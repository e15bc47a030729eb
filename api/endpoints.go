package api

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
)

// SelfRef is the ref by which an endpoint token names its own endpoint.
const SelfRef = "self"

// AnyEndpoint declares that an operation needs no verb. No endpoint holds it.
const AnyEndpoint = "any endpoint"

// The verbs of an endpoint. Each is one operation, and one MCP tool of the same name.
var (
	// DefaultVerbs are granted when a vend names none.
	DefaultVerbs = []string{"list_todos", "get_todo", "claim_next", "heartbeat", "complete", "fail", "release"}
	// NamedVerbs are granted only by name.
	NamedVerbs = []string{"queue_stats", "requeue_todo"}
	// AdministrationVerbs are granted only by name. A widening can add one only to an endpoint that already has one.
	AdministrationVerbs = []string{"create_webhook", "list_webhooks", "rotate_webhook", "delete_webhook", "set_rules"}
)

// SourceTypes are the kinds of sender that a webhook can verify.
var SourceTypes = []string{"generic", "gitea", "github", "gitlab", "slack", "standard", "stripe"}

// The refusals of endpoints.
var (
	ScopeNarrowing = defineCode("scope_narrowing", 400, "A widening cannot lower webhook_max. Revoke and vend again to take something away.")
	NotWidenable   = defineCode("administration_not_widenable", 400, "An endpoint that was vended without administration verbs cannot gain them.")
	NotGranted     = defineCode("not_granted", 403, "The queue or source type is outside the grant. A delivery that is refused so waits in quarantine.")
)

// EndpointScope is what an endpoint may do.
type EndpointScope struct {
	ScopeQueues        []string `json:"scope_queues" doc:"The queues that it may claim from. They cannot be widened."`
	ScopeVerbs         []string `json:"scope_verbs" doc:"The verbs that it may use."`
	WebhookQueues      []string `json:"webhook_queues" doc:"Queues that webhooks may deliver to. The grant is the union over the owner's active endpoints."`
	WebhookSourceTypes []string `json:"webhook_source_types" doc:"The source types that its webhooks may have."`
	WebhookMax         int      `json:"webhook_max" doc:"How many webhooks it may have."`
}

// The states of an endpoint.
const (
	EndpointStateActive  = "active"
	EndpointStateRevoked = "revoked"
)

// Endpoint is one agent's credential and scope.
type Endpoint struct {
	ID    uuid.UUID `json:"id" format:"uuid"`
	Slug  string    `json:"slug"`
	State string    `json:"state" enum:"active,revoked"`
	EndpointScope
	CreatedAt time.Time  `json:"created_at"`
	RevokedAt *time.Time `json:"revoked_at"`
}

// NewEndpoint is the input of VendEndpoint.
type NewEndpoint struct {
	Slug               string   `json:"slug" doc:"Its name, unique among your active endpoints: 1 to 64 of a-z, 0-9, '.', '_' and '-'."`
	ScopeQueues        []string `json:"scope_queues" minItems:"1" doc:"The queues that it may claim from, named like slugs. They cannot be widened."`
	ScopeVerbs         []string `json:"scope_verbs,omitzero" doc:"Exactly these verbs; 'default' stands for the seven default ones, which are granted if none is named."`
	WebhookQueues      []string `json:"webhook_queues,omitzero" doc:"Queues that webhooks may deliver to; none unless given."`
	WebhookSourceTypes []string `json:"webhook_source_types,omitzero" doc:"Of github, gitea, gitlab, stripe, slack, standard and generic; none unless given."`
	WebhookMax         int      `json:"webhook_max,omitzero" minimum:"0" doc:"How many webhooks it may have; 0 unless given."`
}

// VendedEndpoint is a new endpoint with its token.
type VendedEndpoint struct {
	Endpoint
	Token string `json:"token" doc:"Shown only this once."`
}

// VendEndpoint makes a credential for one agent.
var VendEndpoint = define[NewEndpoint, VendedEndpoint](Spec{
	Name: "endpoint.vend", Service: Scopes, Method: "POST", Path: "/api/v1/endpoints", Status: 201,
	Summary: "Vend an endpoint", Callers: People, Permission: EndpointWrite, Errors: []Code{Conflict},
})

// EndpointQuery filters the endpoints.
type EndpointQuery struct {
	Page
	State string `json:"-" query:"state" enum:"active,revoked"`
}

// ListEndpoints lists the caller's endpoints.
var ListEndpoints = define[EndpointQuery, List[Endpoint]](Spec{
	Name: "endpoint.list", Service: Scopes, Method: "GET", Path: "/api/v1/endpoints",
	Summary: "List your endpoints", Callers: People, Permission: EndpointRead,
})

// EndpointRef names an endpoint.
type EndpointRef struct {
	Ref string `json:"-" path:"ref" doc:"An endpoint's slug or id. An endpoint token says self."`
}

// GetEndpoint reads one endpoint. With SelfRef it tells any endpoint token its own verbs and queues.
var GetEndpoint = define[EndpointRef, Endpoint](Spec{
	Name: "endpoint.get", Service: Scopes, Method: "GET", Path: "/api/v1/endpoints/{ref}",
	Summary: "Read an endpoint", Description: "A slug that was vended more than once names the newest. An endpoint token reads only itself, as `self`.",
	Callers: People | EndpointToken, Permission: EndpointRead, Verb: AnyEndpoint,
})

// RevokeEndpoint ends an endpoint. Revoking it again changes nothing.
var RevokeEndpoint = define[EndpointRef, Endpoint](Spec{
	Name: "endpoint.revoke", Service: Scopes, Method: "POST", Path: "/api/v1/endpoints/{ref}/revoke", Withdraws: true,
	Summary:     "Revoke an endpoint",
	Description: "Its token stops at once, its claims go back to their queues, and deliveries to its webhooks wait in quarantine.",
	Callers:     People, Permission: EndpointWrite,
})

// Widening is the input of WidenEndpoint. It can only add.
type Widening struct {
	Ref                   string   `json:"-" path:"ref" doc:"An endpoint's slug or id."`
	AddWebhookQueues      []string `json:"add_webhook_queues,omitzero"`
	AddWebhookSourceTypes []string `json:"add_webhook_source_types,omitzero"`
	AddScopeVerbs         []string `json:"add_scope_verbs,omitzero"`
	WebhookMax            *int     `json:"webhook_max,omitzero" doc:"The new ceiling, which may not be lower."`
	Confirm               bool     `json:"confirm,omitzero" doc:"Without it the call is a preview and writes nothing."`
}

// WideningResult says what a widening does or did.
type WideningResult struct {
	Before               EndpointScope `json:"before"`
	After                EndpointScope `json:"after"`
	Changed              []string      `json:"changed" doc:"The names of the fields that move."`
	AlsoAffects          []string      `json:"also_affects" doc:"Slugs of your other active endpoints, whose webhooks gain a queue through the union."`
	Releasable           []uuid.UUID   `json:"releasable" doc:"Deliveries in quarantine whose queue becomes granted. Widening does not release them."`
	RequiresConfirmation bool          `json:"requires_confirmation" doc:"True for a preview that would change something."`
	Applied              bool          `json:"applied" doc:"True if this call changed something."`
}

// WidenEndpoint adds to an endpoint's scope.
var WidenEndpoint = define[Widening, WideningResult](Spec{
	Name: "endpoint.widen", Service: Scopes, Method: "POST", Path: "/api/v1/endpoints/{ref}/scope/widen",
	Summary:     "Preview or apply an add-only widening",
	Description: "The token, the webhooks and the claims stay as they are. Adding what the endpoint already has succeeds and records nothing.",
	Callers:     People, Permission: EndpointWrite, Errors: []Code{Conflict, ScopeNarrowing, NotWidenable},
})

// EndpointPage is a page of something that belongs to one endpoint.
type EndpointPage struct {
	Page
	Ref string `json:"-" path:"ref" doc:"An endpoint's slug or id. An endpoint token says self."`
}

// WideningRecord is one field that a widening changed.
type WideningRecord struct {
	Field     string         `json:"field" enum:"scope_verbs,webhook_queues,webhook_source_types,webhook_max"`
	Before    jsontext.Value `json:"before" doc:"The field's whole value."`
	After     jsontext.Value `json:"after"`
	Actor     string         `json:"actor" doc:"The username of who widened it."`
	ActorID   uuid.UUID      `json:"actor_id" format:"uuid"`
	CreatedAt time.Time      `json:"created_at"`
}

// ListWidenings reads an endpoint's history, which is kept after it is revoked.
var ListWidenings = define[EndpointPage, List[WideningRecord]](Spec{
	Name: "endpoint.widenings", Service: Scopes, Method: "GET", Path: "/api/v1/endpoints/{ref}/scope/widenings",
	Summary: "List an endpoint's widenings", Callers: People, Permission: EndpointRead,
})
