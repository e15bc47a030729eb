package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

const (
	retryDelay = 100 * time.Millisecond
	// callTimeout is three times the server's own time limit, so it passes only when a gateway hangs.
	callTimeout = 15 * time.Second
	// workerVerbs stands for the worker protocol, which must answer after a fault as each service must.
	workerVerbs api.Service = "workers"
)

// readiness waits no longer than the gateway's own check, and keeps no connection that a fault could leave dead.
var readiness = &http.Client{Timeout: 2 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

// caller makes the clients' calls, and notes how the stack answers.
type caller struct {
	findings
	ctx  context.Context
	at   *access
	http *http.Client

	// floodedSince is nil unless the present fault is a flood.
	floodedSince atomic.Pointer[time.Time]

	timing   sync.Mutex
	refusals []time.Duration
	// served holds when each service's latest successful call began.
	served map[api.Service]time.Time
}

// call tries an operation, on any gateway, until it succeeds or is refused.
// repeated says that an earlier try may have taken effect. If the run is aborted, the goroutine ends.
func call[In, Out any](c *caller, token string, op api.Op[In, Out], in In) (out *Out, repeated bool, err error) {
	for ; ; repeated = true {
		began := time.Now()
		gateway := c.at.gateways[randomBelow(len(c.at.gateways))]
		out, err = client.Call(c.ctx, &client.Client{URL: gateway, Token: token, HTTP: c.http}, op, in)
		if since := c.floodedSince.Load(); since != nil && began.After(*since) && errors.Is(err, api.Unavailable) {
			c.violate("%s failed while another caller flooded: %v", op.Name, err)
		}
		switch problem := api.AsError(err); {
		case err == nil:
			c.noteServed(op.Service, began)
			return out, repeated, nil
		case errors.Is(err, api.Unavailable):
			c.timing.Lock()
			c.refusals = append(c.refusals, time.Since(began))
			c.timing.Unlock()
		case errors.Is(err, api.LowDisk):
			c.count("calls refused for a low disk", 1)
		case errors.Is(err, api.Internal):
			c.violate("%s failed with 500 at %s", op.Name, time.Now().UTC().Format(time.TimeOnly))
		case problem != nil:
			return nil, repeated, err
		case errors.Is(err, context.DeadlineExceeded):
			c.count("calls that a gateway left unanswered", 1)
		}
		if !sleep(c.ctx, retryDelay) {
			runtime.Goexit()
		}
	}
}

// must calls an operation that should not be refused. A refusal is a violation, and ends the goroutine.
func must[In, Out any](c *caller, token string, op api.Op[In, Out], in In) *Out {
	out, _, err := call(c, token, op, in)
	if err != nil {
		c.violate("%s was refused: %v", op.Name, err)
		runtime.Goexit()
	}
	return out
}

// listAll reads every page of a list.
func listAll[In, Item any, Paged interface {
	*In
	Paging() *api.Page
}](c *caller, token string, op api.Op[In, api.List[Item]], in In,
) (items []Item) {
	page := Paged(&in).Paging()
	page.Limit = api.MaxPageSize
	for {
		next := must(c, token, op, in)
		items = append(items, next.Items...)
		if next.NextCursor.IsZero() {
			return items
		}
		page.Cursor = next.NextCursor
	}
}

func (c *caller) noteServed(service api.Service, began time.Time) {
	c.timing.Lock()
	defer c.timing.Unlock()
	if began.After(c.served[service]) {
		c.served[service] = began
	}
}

// awaitService waits until every gateway is ready, and each service and the worker protocol have
// served a call that began after now. last names what it waited for longest.
func (c *caller) awaitService() (took time.Duration, last string, err error) {
	return c.await(append([]api.Service{workerVerbs}, internalapi.StoringServices...))
}

func (c *caller) await(services []api.Service) (took time.Duration, last string, err error) {
	for since := time.Now(); ; {
		missing := c.unserved(services, since)
		if missing == "" {
			return time.Since(since), last, nil
		}
		last = missing
		if !sleep(c.ctx, retryDelay/2) || time.Since(since) > longestOutage {
			return 0, last, fmt.Errorf("gave up waiting for %s", missing)
		}
	}
}

// unserved names the first thing that has not served a call since the given time, or is empty.
func (c *caller) unserved(services []api.Service, since time.Time) string {
	for i, gateway := range c.at.gateways {
		response, err := readiness.Get(gateway + "/readyz")
		if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
			return fmt.Sprintf("the readiness of gateway %d", i+1)
		}
	}
	c.timing.Lock()
	defer c.timing.Unlock()
	for _, service := range services {
		if c.served[service].Before(since) {
			return string(service)
		}
	}
	return ""
}
