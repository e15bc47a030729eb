package gateway

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/apischema"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

// answerer answers a request whose input has been read. It returns the zero Reply if it has written the response itself.
type answerer func(ctx context.Context, w http.ResponseWriter, from bus.From, input api.Input) bus.Reply

func (g *Gateway) forward(spec *api.Spec) answerer {
	return func(ctx context.Context, _ http.ResponseWriter, from bus.From, input api.Input) bus.Reply {
		return g.bus.Send(ctx, spec, from, input)
	}
}

// handle mounts an operation that the gateway answers itself. The gateway does not check the
// credential: the handler passes it on to the services that it calls, and they do.
func handle[In, Out any](g *Gateway, op api.Op[In, Out], handler func(context.Context, bus.From, *In) (*Out, error)) {
	answerWith(g, op, func(ctx context.Context, _ http.ResponseWriter, from bus.From, in *In) (bus.Reply, error) {
		out, err := handler(ctx, from, in)
		if err != nil {
			return bus.Reply{}, err
		}
		return bus.Success(op.Spec, out)
	})
}

// stream is handle for an answer that is written piece by piece. The response begins with the
// handler's first write; a failure after that cuts the connection, so that half an export never looks whole.
func stream[In any](g *Gateway, op api.Op[In, api.File], handler func(context.Context, bus.From, *In, *web.Stream) error) {
	answerWith(g, op, func(ctx context.Context, w http.ResponseWriter, from bus.From, in *In) (bus.Reply, error) {
		out := web.NewStream(w, op.Media)
		err := handler(ctx, from, in, out)
		if err != nil && out.Begun() {
			panic(http.ErrAbortHandler)
		}
		return bus.Reply{}, err
	})
}

func answerWith[In, Out any](g *Gateway, op api.Op[In, Out], typed func(context.Context, http.ResponseWriter, bus.From, *In) (bus.Reply, error)) {
	g.mount(op.Spec, func(ctx context.Context, w http.ResponseWriter, from bus.From, input api.Input) bus.Reply {
		if from.Token == "" && op.Callers != api.Anyone {
			return web.Refusal(api.Unauthenticated)
		}
		in, err := apischema.Decode(op, input)
		if err != nil {
			return web.Refusal(err)
		}
		reply, err := typed(ctx, w, from, in)
		if err != nil {
			if api.AsError(err) == nil && ctx.Err() == nil {
				g.log.ErrorContext(ctx, "operation failed", "operation", op.Name, "error", err)
			}
			return web.Refusal(err)
		}
		return reply
	})
}

func (g *Gateway) mount(spec *api.Spec, answer answerer) {
	spanName := spec.Method + " " + spec.Path
	// A browser can send only a cookie for a download, an image or an event
	// stream. Nothing else takes it, so no other site can make a change with it.
	takesCookie := spec.Method == http.MethodGet && spec.Media != ""
	g.router.MethodFunc(spec.Method, spec.Path, func(w http.ResponseWriter, r *http.Request) {
		started := time.Now()
		ctx, span := telemetry.StartServer(r.Context(), spanName, r.Header.Get("Traceparent"))
		if id := r.Header["X-Request-Id"]; id != nil {
			w.Header()["X-Request-Id"] = id
		}
		from := bus.From{Token: web.BearerToken(r)}
		if from.Token == "" && takesCookie {
			from.Token = web.SessionToken(r)
		}
		if spec == api.SignIn.Spec {
			from.Address = web.ClientAddress(r, g.config.TrustedProxies)
		}
		var reply bus.Reply
		input, err := readInput(r, spec)
		if err != nil {
			reply = web.Refusal(err)
		} else {
			reply = answer(ctx, w, from, input)
		}
		status := http.StatusOK
		if reply.Status != 0 {
			status = reply.Status
			web.WriteReply(w, spec.Media, reply)
		}
		telemetry.EndWithStatus(span, status)
		telemetry.ObserveRequest(string(api.Gateway), spec.Name, status, started)
	})
}

// readInput reads the parameters, headers and body that the operation declares.
func readInput(r *http.Request, spec *api.Spec) (input api.Input, err error) {
	if input.Params, err = readParams(r, spec); err != nil {
		return input, err
	}
	if spec.JSONOnly && !web.MayBeJSON(r) {
		return input, api.InvalidRequest.Errorf("send the body with Content-Type: application/json")
	}
	if apischema.TakesAllHeaders(spec) {
		input.Header = r.Header
	}
	input.Body, err = readBody(r, spec)
	return input, err
}

func readParams(r *http.Request, spec *api.Spec) (url.Values, error) {
	if r.URL.RawQuery == "" && len(spec.Parameters()) == 0 {
		return nil, nil
	}
	params, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, api.InvalidRequest.Errorf("the query is not URL-encoded properly")
	}
	for _, parameter := range spec.Parameters() {
		switch parameter.Place {
		case api.InPath:
			value := chi.URLParam(r, parameter.Name)
			// chi routes on the escaped path when there is one.
			if unescaped, err := url.PathUnescape(value); err == nil && r.URL.RawPath != "" {
				value = unescaped
			}
			params[parameter.Name] = []string{value}
		case api.InHeader:
			params[parameter.Name] = r.Header.Values(parameter.Name)
		case api.InQuery:
		}
	}
	return params, nil
}

// readBody reads a whole body. Reading takes from the caller's share, and fails with a refusal past it.
func readBody(r *http.Request, spec *api.Spec) ([]byte, error) {
	if r.ContentLength > int64(spec.MaxBody) {
		return nil, apischema.BodyTooLarge(spec)
	}
	if r.ContentLength == 0 {
		return nil, nil
	}
	content, err := readAll(r.Body, r.ContentLength, spec.MaxBody+1)
	switch {
	case errors.Is(err, api.RateLimited):
		return nil, err
	case err != nil:
		return nil, api.InvalidRequest.Errorf("the body did not arrive whole")
	case len(content) > spec.MaxBody:
		return nil, apischema.BodyTooLarge(spec)
	}
	return content, nil
}

// readAll allocates a small body at its announced size. A larger one grows as it arrives,
// so that a false Content-Length costs no memory.
func readAll(body io.Reader, announced int64, limit int) ([]byte, error) {
	const smallBody = 64 << 10
	if announced < 0 || announced > smallBody {
		return io.ReadAll(io.LimitReader(body, int64(limit)))
	}
	content := make([]byte, announced)
	_, err := io.ReadFull(body, content)
	return content, err
}
