package telemetry

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const scrapeTimeout = 3 * time.Second

// Gauge is one figure, read from the database for a scrape.
type Gauge struct {
	Name, Help string
	Value      float64
	// State labels one of several figures of the same name.
	State string
}

// GaugeSource reads some of a service's gauges.
type GaugeSource struct {
	Service string
	Read    func(context.Context) ([]Gauge, error)
}

// Describe implements prometheus.Collector. What a source holds is known only once it is read.
func (GaugeSource) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector. A figure that cannot be read is left out, never shown as zero.
func (s GaugeSource) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	gauges, err := s.Read(ctx)
	if err != nil {
		return
	}
	for _, gauge := range gauges {
		labels := prometheus.Labels{"service": s.Service}
		if gauge.State != "" {
			labels["state"] = gauge.State
		}
		metrics <- prometheus.MustNewConstMetric(prometheus.NewDesc(gauge.Name, gauge.Help, nil, labels), prometheus.GaugeValue, gauge.Value)
	}
}

// Metrics serves the process's metrics and these gauges to Prometheus.
func Metrics(sources []GaugeSource) http.Handler {
	registry := prometheus.NewRegistry()
	for _, source := range sources {
		registry.MustRegister(source)
	}
	return promhttp.HandlerFor(prometheus.Gatherers{prometheus.DefaultGatherer, registry}, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}
