package gateway

import (
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/transit"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

// natsFailoverAfter is how long one NATS server gets before the next is tried.
const natsFailoverAfter = time.Second

// natsProxy passes workers' WebSocket connections to NATS, which authenticates them.
func (g *Gateway) natsProxy() (http.Handler, error) {
	if g.config.NATSWebSocketURL == "" {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			web.Refuse(w, api.NotFound.Errorf("this gateway does not carry NATS: its AMBIT_NATS_WEBSOCKET_URL is not set"))
		}), nil
	}
	policy, err := transit.New(g.config.TrustedNetwork, g.config.CAFile)
	if err != nil {
		return nil, err
	}
	servers := natsServers{transport: &http.Transport{TLSClientConfig: policy.TLS()}}
	for address := range strings.SplitSeq(g.config.NATSWebSocketURL, ",") {
		target, err := url.Parse(strings.TrimSpace(address))
		if err != nil || (target.Scheme != "ws" && target.Scheme != "wss") {
			return nil, errors.New("AMBIT_NATS_WEBSOCKET_URL must be ws:// or wss:// addresses, comma-separated")
		}
		servers.targets = append(servers.targets, &url.URL{
			Scheme: strings.Replace(target.Scheme, "ws", "http", 1),
			Host:   target.Host,
			Path:   "/",
		})
	}
	if len(servers.targets) > 1 {
		servers.transport.DialContext = (&net.Dialer{Timeout: natsFailoverAfter}).DialContext
		servers.transport.TLSHandshakeTimeout = natsFailoverAfter
		servers.transport.ResponseHeaderTimeout = natsFailoverAfter
	}
	proxy := &httputil.ReverseProxy{
		Rewrite:   func(request *httputil.ProxyRequest) { request.Out.Header.Del("Cookie") },
		Transport: servers,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) {
			web.Refuse(w, api.Unavailable.Errorf("NATS did not answer"))
		},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
			web.Refuse(w, api.InvalidRequest.Errorf("this address takes NATS over WebSocket"))
			return
		}
		proxy.ServeHTTP(w, r)
	}), nil
}

// natsServers sends a request to any one server that answers.
type natsServers struct {
	targets   []*url.URL
	transport *http.Transport
}

func (s natsServers) RoundTrip(request *http.Request) (response *http.Response, err error) {
	for _, i := range rand.Perm(len(s.targets)) { //nolint:gosec // It only spreads the load.
		attempt := request.Clone(request.Context())
		attempt.URL = s.targets[i]
		attempt.Host = ""
		response, err = s.transport.RoundTrip(attempt)
		if err == nil {
			break
		}
	}
	return response, err
}
