package gateway

import (
	"context"
	"net/http"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/services/gateway/internal/auditlog"
)

func (g *Gateway) mountAuditProofs() {
	handle(g, api.GetAuditCheckpoints, func(ctx context.Context, from bus.From, _ *api.Empty) (*api.Batch[api.AuditCheckpoint], error) {
		return auditlog.Checkpoints(ctx, g.bus, from)
	})
	g.mount(api.GetAuditLog.Spec, forwardToNamed(g, internalapi.GetAuditLog))
	g.mount(api.ListAuditEntries.Spec, forwardToNamed(g, internalapi.ListAuditEntries))
}

// forwardToNamed passes a call to the service that its parameter `service` names. If that
// names none, authz refuses the call, as any service would once it has checked the caller.
func forwardToNamed[In, Out any](g *Gateway, ops map[api.Service]api.Op[In, Out]) answerer {
	return func(ctx context.Context, _ http.ResponseWriter, from bus.From, input api.Input) bus.Reply {
		op, known := ops[api.Service(input.Params.Get("service"))]
		if !known {
			op = ops[api.Authz]
		}
		return g.bus.Send(ctx, op.Spec, from, input)
	}
}
