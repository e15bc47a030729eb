// Package gateway is Ambit's HTTP server. It stores nothing and decides nothing:
// it passes each call, with its credential, to the service that owns it.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-chi/chi/v5"
	"golang.org/x/sync/singleflight"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/services/gateway/internal/console"
	"github.com/ambitworks/ambit/services/gateway/internal/share"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

// Gateway is one replica of the gateway.
type Gateway struct {
	config  config.Config
	bus     *bus.Conn
	log     *slog.Logger
	router  chi.Router
	shares  *share.Ledger
	holders holders
	// readiness lets the probes of one moment share an answer, so that a flood of them costs the services little.
	readiness singleflight.Group
	warnings  atomic.Value
	streams   streamCount
}

// New connects a gateway to the bus.
func New(settings config.Config, options bus.Options, log *slog.Logger) (*Gateway, error) {
	log = log.With("service", api.Gateway)
	conn, err := bus.Connect(api.Gateway, options, log)
	if err != nil {
		return nil, err
	}
	g := &Gateway{
		config: settings,
		bus:    conn,
		log:    log,
		router: chi.NewRouter(),
		shares: share.NewLedger(options.Timeout, log),
	}
	conn.Intercept = g.admit
	if err := g.mountRoutes(); err != nil {
		conn.Close()
		return nil, err
	}
	return g, nil
}

func (g *Gateway) mountRoutes() error {
	for _, spec := range api.Catalog() {
		if spec == api.CreateBatch.Spec || spec == api.GetBatch.Spec {
			g.mount(spec, g.forwardWithAllRows(spec))
		} else if spec.Path != "" && spec.Service != api.Gateway {
			g.mount(spec, g.forward(spec))
		}
	}
	handle(g, api.GetStorage, g.getStorage)
	handle(g, api.GetQuotas, g.getQuotas)
	handle(g, api.ListAudit, g.listAudit)
	stream(g, api.ExportAudit, g.exportAudit)
	g.mountAuditProofs()
	stream(g, api.ExportDashboard, g.exportDashboard)
	stream(g, api.WatchChanges, g.watchChanges)
	g.mountFiles()
	g.mountAttachment(api.ExportBatch.Spec, g.sendBatchResults)
	handle(g, api.DiscoverDecisionPoint, g.discoverDecisionPoint)

	console.Mount(g.router, g.config, g.bus, g.log)
	g.router.Get("/openapi.json", serveOpenAPI(g.config.PublicURL))
	g.router.Handle("/mcp", g.serveMCP())
	workers, err := g.natsProxy()
	if err != nil {
		return err
	}
	g.router.Handle("/nats", workers)
	g.router.NotFound(func(w http.ResponseWriter, _ *http.Request) {
		web.Refuse(w, api.NotFound.Errorf("no such route; /openapi.json lists them"))
	})
	g.router.MethodNotAllowed(g.refuseMethod)
	return nil
}

func (g *Gateway) refuseMethod(w http.ResponseWriter, r *http.Request) {
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if g.router.Match(chi.NewRouteContext(), method, r.URL.Path) {
			w.Header().Add("Allow", method)
		}
	}
	web.Refuse(w, api.MethodNotAllowed)
}

// RefuseConnection answers a request on a connection that is over the limit.
func RefuseConnection(w http.ResponseWriter, _ *http.Request) {
	w.Header()["X-Ambit"] = ambitMark
	web.Refuse(w, api.Unavailable.Errorf("the gateway is at its limit of %d connections", api.MaxConnections).After(1))
}

// ambitMark is the value of the header X-Ambit. Sharing it saves every response an allocation.
var ambitMark = []string{"1"}

// ServeHTTP implements http.Handler.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Promise 8: a worker refuses any page that carries this header, under whatever name it reached Ambit.
	w.Header()["X-Ambit"] = ambitMark
	if r.URL.Path == "/" && r.Header.Get("Upgrade") != "" {
		// Some NATS clients cannot be given a path.
		r.URL.Path = "/nats"
	}
	g.shares.Serve(g.callerOf(r), g.router, w, r)
}

func (g *Gateway) discoverDecisionPoint(context.Context, bus.From, *api.Empty) (*api.DecisionPoint, error) {
	base := g.config.PublicURL
	return &api.DecisionPoint{
		PolicyDecisionPoint: base,
		Evaluation:          base + api.Evaluate.Path,
		Evaluations:         base + api.EvaluateMany.Path,
	}, nil
}

// Ready names the services that do not answer. If all do, it returns api.LowDisk or nil.
func (g *Gateway) Ready(ctx context.Context) error {
	_, err, _ := g.readiness.Do("", func() (any, error) {
		// The probe that began it may hang up while others wait.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), min(g.config.RequestTimeout, readyTimeout))
		defer cancel()
		return nil, g.askServices(ctx)
	})
	return err
}

// Warnings returns what each service added to its last answer to Ready, which is mostly "".
func (g *Gateway) Warnings() []string {
	warnings, _ := g.warnings.Load().([]string)
	return warnings
}

const readyTimeout = 2 * time.Second

func (g *Gateway) askServices(ctx context.Context) error {
	failures := make([]error, len(internalapi.StoringServices))
	warnings := make([]string, len(internalapi.StoringServices))
	var checks sync.WaitGroup
	var lowDisk atomic.Bool
	for i, service := range internalapi.StoringServices {
		checks.Go(func() {
			ready, err := bus.Call(ctx, g.bus, internalapi.CheckReady[service], bus.From{}, api.Empty{})
			if err == nil {
				warnings[i] = ready.Warning
			}
			if errors.Is(err, api.LowDisk) {
				lowDisk.Store(true)
			} else if err != nil {
				failures[i] = fmt.Errorf("%s is not ready", service)
			}
		})
	}
	checks.Wait()
	g.warnings.Store(warnings)
	if err := errors.Join(failures...); err != nil || !lowDisk.Load() {
		return err
	}
	return api.AsError(api.LowDisk)
}

// EndStreams closes the live-update streams, so that a shutdown need not wait for them.
func (g *Gateway) EndStreams() { g.bus.Signals.Stop() }

// Close leaves the bus.
func (g *Gateway) Close() { g.bus.Close() }
