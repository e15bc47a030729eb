package internalapi

import (
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

// Holder says whose a token is.
type Holder struct {
	Kind       api.CredentialKind `json:"kind"`
	Credential uuid.UUID          `json:"credential"`
	Owner      uuid.UUID          `json:"owner"`
}

// Identify tells the gateway whose share a token's requests are counted against.
var Identify = perService[api.Empty, Holder]("identify", api.Spec{
	Summary: "Say whose a token is", Callers: api.People | api.ChannelToken | api.EndpointToken,
	Permission: api.AnyAccount, Verb: api.AnyEndpoint,
})

var issuers = map[api.Kind]api.Service{
	api.Session:       api.Authz,
	api.PersonalToken: api.Authz,
	api.ChannelToken:  api.AgentBus,
	api.EndpointToken: api.Scopes,
}

// IdentifierOf returns Identify for the service that issues this kind of token, if such tokens come over HTTP.
func IdentifierOf(kind api.Kind) (op api.Op[api.Empty, Holder], found bool) {
	op, found = Identify[issuers[kind]]
	return op, found
}
