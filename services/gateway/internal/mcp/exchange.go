package mcp

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
)

// exchange is one HTTP request, which carries one message.
type exchange struct {
	// request is the HTTP request's context. Unlike those that the SDK hands out, it ends when the client hangs up.
	request context.Context
	bus     *bus.Conn
	from    bus.From
	kind    api.Kind

	// checked is set once a service has checked the token. A tool's own call does, which saves a second one.
	checked bool
	// tokenErr is the service's reason, if it did not accept the token.
	tokenErr error
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange {
	e, _ := ctx.Value(exchangeKey{}).(*exchange)
	return e
}

// send calls a tool's operation.
func (e *exchange) send(spec *api.Spec, input api.Input) bus.Reply {
	// The services answer sooner. This bounds a call to one that has hung, and leaves a second for the answer to travel.
	ctx, cancel := context.WithTimeout(e.request, api.MaxMCPCallTime-time.Second)
	defer cancel()
	reply := e.bus.Send(ctx, spec, e.from, input)
	e.checked = true
	if reply.Status == http.StatusUnauthorized {
		e.tokenErr = reply.Err()
	}
	return reply
}

// endpoint reads the token's endpoint as it is now.
func (e *exchange) endpoint() (*api.Endpoint, error) {
	endpoint, err := bus.Call(e.request, e.bus, api.GetEndpoint, e.from, api.EndpointRef{Ref: api.SelfRef})
	e.checked = true
	e.tokenErr = err
	return endpoint, err
}

// checkToken returns nil if the token is live. It makes a cheap call if no service has seen the token yet.
func (e *exchange) checkToken() error {
	switch {
	case e.checked:
		return e.tokenErr
	case e.kind == api.EndpointToken:
		_, err := e.endpoint()
		return err
	}
	_, err := bus.Call(e.request, e.bus, api.ListChannelRoutes, e.from, api.Page{Limit: 1})
	return err
}

// refuseKind refuses a kind of token that has no tools: with 403 if the token is live, and otherwise with 401.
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
