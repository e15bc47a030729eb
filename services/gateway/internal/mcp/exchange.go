package mcp

import (
	"context"
	"errors"
	"net/http"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
)

// exchange is one HTTP request, which carries one message.
type exchange struct {
	// request ends when the client hangs up, which the contexts that the SDK hands out do not.
	request context.Context
	bus     *bus.Conn
	from    bus.From
	kind    api.Kind

	// checked says that a service has judged the token, and refusal is what it had against it.
	// A tool's own call does that, so it costs no second trip.
	checked bool
	refusal error
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange {
	e, _ := ctx.Value(exchangeKey{}).(*exchange)
	return e
}

// send performs a tool's operation.
func (e *exchange) send(spec *api.Spec, input api.Input) bus.Reply {
	reply := e.bus.Send(e.request, spec, e.from, input)
	if e.checked = true; reply.Status == http.StatusUnauthorized {
		e.refusal = reply.Err()
	}
	return reply
}

// endpoint reads the token's endpoint as it is now.
func (e *exchange) endpoint() (*api.Endpoint, error) {
	endpoint, err := bus.Call(e.request, e.bus, api.GetEndpoint, e.from, api.EndpointRef{Ref: api.SelfRef})
	e.checked, e.refusal = true, err
	return endpoint, err
}

// checkToken returns why the token may not have an answer, or nil.
func (e *exchange) checkToken() error {
	switch {
	case e.checked:
		return e.refusal
	case e.kind == api.EndpointToken:
		_, err := e.endpoint()
		return err
	}
	_, err := bus.Call(e.request, e.bus, api.ListChannelRoutes, e.from, api.Page{Limit: 1})
	return err
}

// refuseKind tells a bad token from a good one that has no tools.
func (e *exchange) refuseKind() error {
	const needed = "MCP needs an endpoint token or a channel token"
	if e.kind == 0 {
		return api.Unauthenticated.Errorf("%s, sent as `Authorization: Bearer TOKEN`", needed)
	}
	if err := e.checkToken(); errors.Is(err, api.Unauthenticated) {
		return err
	}
	return api.Forbidden.Errorf("%s, not a %s", needed, e.kind)
}
