package server

import (
	"context"
	"net/http"
	"sync"

	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
)

// serveMetrics opens the listener for monitoring, which stays apart from the public one.
func (s *Server) serveMetrics(ctx context.Context) error {
	if s.Config.MetricsAddr == "" {
		return nil
	}
	listener, address, err := listen(ctx, "AMBIT_METRICS_ADDR", s.Config.MetricsAddr)
	if err != nil {
		return err
	}
	s.Config.MetricsAddr = address.String()
	var sources []telemetry.GaugeSource
	for name, env := range s.Replicas {
		sources = append(sources, telemetry.GaugeSource{Service: string(name), Read: env.Audit.Gauges})
		if read := upkeepOf[name].gauges; read != nil {
			sources = append(sources, telemetry.GaugeSource{Service: string(name), Read: func(ctx context.Context) ([]telemetry.Gauge, error) {
				return read(ctx, env.DB)
			}})
		}
	}
	if s.disk != nil {
		sources = append(sources, telemetry.GaugeSource{Service: "disk", Read: s.diskGauges})
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", telemetry.Metrics(sources))
	s.metrics = s.serveHTTP(listener, nil, routes)
	return nil
}

// withdrawWhileDatabaseIsDown keeps a replica that cannot reach its database from taking its share of the requests.
func withdrawWhileDatabaseIsDown(ctx context.Context, env *service.Env) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var watching sync.WaitGroup
	watching.Go(func() {
		env.DB.Watch(ctx, func(reachable bool) {
			if !reachable {
				env.Log.Warn("lost the database; taking no requests until it answers")
				env.Server.Withdraw()
				return
			}
			env.Log.Info("reached the database again")
			// If NATS is down too, the subscriptions are sent when it returns.
			_ = env.Server.Serve()
		})
	})
	return func() {
		cancel()
		watching.Wait()
	}
}
