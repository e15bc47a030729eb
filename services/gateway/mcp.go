package gateway

import (
	"net/http"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
	"github.com/ambitworks/ambit/services/gateway/internal/mcp"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

// serveMCP reads a request to /mcp under the same limits as any other, and passes it on.
func (g *Gateway) serveMCP() http.HandlerFunc {
	tools := mcp.New(g.bus)
	limit := &api.Spec{MaxBody: api.MaxMCPBodyBytes}
	return func(w http.ResponseWriter, r *http.Request) {
		started := time.Now()
		ctx, span := telemetry.StartServer(r.Context(), "POST /mcp", r.Header.Get("Traceparent"))
		var status int
		body, err := readBody(r, limit)
		if err == nil {
			status, err = tools.Serve(w, r.WithContext(ctx), body)
		}
		if err != nil {
			refusal := web.Refusal(err)
			status = refusal.Status
			web.WriteReply(w, "", refusal)
		}
		telemetry.EndWithStatus(span, status)
		telemetry.ObserveRequest(string(api.Gateway), "mcp", status, started)
	}
}
