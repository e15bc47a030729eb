package deployment

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/ambitworks/ambit/bench/internal/process"
)

// Metrics reads a server's Prometheus metrics.
type Metrics struct{ url string }

// RestartWithMetrics is Restart, with the metrics served.
func (d *Deployment) RestartWithMetrics(ctx context.Context) (Metrics, error) {
	address := process.FreeAddress()
	return Metrics{"http://" + address + "/metrics"}, d.Restart(ctx, "AMBIT_METRICS_ADDR="+address)
}

// Allocated is how many bytes the server has allocated since it started.
func (m Metrics) Allocated(ctx context.Context) (bytes float64, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, m.url, nil)
	if err != nil {
		return 0, err
	}
	// Compressing the answer would allocate a megabyte on some calls and not on others, and spoil the count.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := httpClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err == nil {
		_, value, _ := strings.Cut(string(page), "\ngo_memstats_alloc_bytes_total ")
		_, err = fmt.Sscan(value, &bytes)
	}
	return bytes, err
}
