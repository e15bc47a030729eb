// Package mcp offers the operations that declare a Tool over the Model Context
// Protocol. It keeps no session and decides nothing: a tool call is the operation, with the caller's token.
package mcp

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

// Handler answers streamable HTTP.
type Handler struct {
	bus       *bus.Conn
	transport http.Handler
}

// New returns a handler whose tools call over conn.
func New(conn *bus.Conn) *Handler {
	servers := map[api.Kind]*sdk.Server{api.EndpointToken: endpointServer(), api.ChannelToken: channelServer()}
	transport := sdk.NewStreamableHTTPHandler(
		func(r *http.Request) *sdk.Server { return servers[exchangeOf(r.Context()).kind] },
		&sdk.StreamableHTTPOptions{
			Stateless: true, JSONResponse: true,
			// This protection would refuse a reverse proxy on the same machine. It guards against
			// DNS rebinding, which gains nothing here because every request needs a token.
			DisableLocalhostProtection: true,
		})
	return &Handler{bus: conn, transport: http.NewCrossOriginProtection().Handler(transport)}
}

// Serve answers a request whose body has been read, and returns the status.
// If it returns a refusal instead, it has written nothing.
func (h *Handler) Serve(w http.ResponseWriter, r *http.Request, body []byte) (int, error) {
	token := web.BearerToken(r)
	e := &exchange{request: r.Context(), bus: h.bus, from: bus.From{Token: token}, kind: api.KindOf(token)}
	if e.kind&(api.EndpointToken|api.ChannelToken) == 0 {
		return 0, e.refuseKind()
	}
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		// The protocol dropped batches in 2025-06-18, and one request could start thousands of calls.
		return 0, api.InvalidRequest.Errorf("send one JSON-RPC message in each request, not a batch")
	}
	r = r.WithContext(context.WithValue(r.Context(), exchangeKey{}, e))
	r.Body = io.NopCloser(bytes.NewReader(body))
	answer := &bufferedResponse{header: w.Header(), status: http.StatusOK}
	h.transport.ServeHTTP(answer, r)
	if err := e.checkToken(); err != nil {
		return 0, err
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Content-Length", strconv.Itoa(answer.Len()))
	w.WriteHeader(answer.status)
	_, _ = answer.WriteTo(w)
	return answer.status, nil
}

// bufferedResponse keeps the SDK's response back until the token is known to be live (promise 1).
type bufferedResponse struct {
	bytes.Buffer
	header http.Header
	status int
}

func (a *bufferedResponse) Header() http.Header    { return a.header }
func (a *bufferedResponse) WriteHeader(status int) { a.status = status }
