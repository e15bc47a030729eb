// Package internalapi declares the operations that only Ambit's own services call.
// They have no HTTP route. Package api declares those that users' programs call.
package internalapi

import (
	"github.com/ambitworks/ambit/api"
)

// StoringServices are the services that own tables and keep an audit log.
var StoringServices = []api.Service{api.Authz, api.BrowserGrants, api.AgentBus, api.Scopes}

// Readiness is the answer of a service that can serve.
type Readiness struct {
	// Warning says what does not work, although requests do.
	Warning string `json:"warning,omitzero"`
}

// CheckReady succeeds if some replica of the service can reach its database.
var CheckReady = perService[api.Empty, Readiness]("ready", api.Spec{
	Summary: "Check that a service can serve", Callers: api.Anyone,
})

// ListServiceAudit reads one service's log, for the gateway to merge with the others.
var ListServiceAudit = perService[api.AuditQuery, api.List[api.Event]]("audit.list", api.Spec{
	Summary: "List one service's audit events", Callers: api.People, Permission: api.AuditRead,
})

// perService declares an operation that each storing service answers for itself.
func perService[In, Out any](name string, spec api.Spec) map[api.Service]api.Op[In, Out] {
	ops := map[api.Service]api.Op[In, Out]{}
	for _, service := range StoringServices {
		spec.Name = name + "." + string(service)
		spec.Service = service
		ops[service] = api.NewOp[In, Out](spec)
	}
	return ops
}
