package telemetry

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var requestSeconds = promauto.NewHistogramVec(prometheus.HistogramOpts{
	Name:    "ambit_request_duration_seconds",
	Help:    "Time to answer an operation, by the service that measured it and the class of the status.",
	Buckets: []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, 1, 5, 60},
}, []string{"service", "operation", "status"})

// ShareRefusals counts by the share, the caller and the caller's owner.
var ShareRefusals = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "ambit_share_refusals_total",
	Help: "Requests that were refused or cut off because their caller was past its share.",
}, []string{"share", "caller", "owner"})

var statusClasses = [...]string{"", "1xx", "2xx", "3xx", "4xx", "5xx"}

// ObserveRequest counts an answered request.
func ObserveRequest(service, operation string, status int, started time.Time) {
	requestSeconds.WithLabelValues(service, operation, statusClasses[min(status/100, 5)]).Observe(time.Since(started).Seconds())
}
