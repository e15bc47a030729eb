package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"sync"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

const (
	retryTime = 100 * time.Millisecond
	// hangTime is three times the server's own time limit.
	hangTime = 15 * time.Second
	// workerVerbs stands beside the services in what must answer after a fault.
	workerVerbs api.Service = "workers"
)

// readiness waits no longer than the gateway's own check, and keeps no connection that a fault could leave dead.
var readiness = &http.Client{Timeout: 2 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

// caller makes the clients' calls, and notes how the stack answers.
type caller struct {
	findings
	ctx  context.Context
	at   *addresses
	http *http.Client

	timing   sync.Mutex
	refusals []time.Duration
	// served holds when each service's latest successful call began.
	served map[api.Service]time.Time
}

// ask repeats a call, on any gateway, until it is answered one way or the other.
// repeated says that an earlier try may have taken effect. If the run is abandoned, the goroutine ends.
func ask[In, Out any](c *caller, token string, op api.Op[In, Out], in In) (out *Out, repeated bool, err error) {
	for ; ; repeated = true {
		began := time.Now()
		out, err = client.Call(c.ctx, &client.Client{URL: c.at.gateways[anyBelow(len(c.at.gateways))], Token: token, HTTP: c.http}, op, in)
		switch problem := api.AsError(err); {
		case err == nil:
			c.noteServed(op.Service, began)
			return out, repeated, nil
		case errors.Is(err, api.Unavailable):
			c.timing.Lock()
			c.refusals = append(c.refusals, time.Since(began))
			c.timing.Unlock()
		case errors.Is(err, api.Internal):
			c.violate("%s failed with 500 at %s", op.Name, time.Now().UTC().Format(time.TimeOnly))
		case problem != nil:
			return nil, repeated, err
		case errors.Is(err, context.DeadlineExceeded):
			c.count("calls that a gateway left unanswered", 1)
		}
		if !pause(c.ctx, retryTime) {
			runtime.Goexit()
		}
	}
}

// must is ask for a call that nothing gives cause to refuse. A refusal ends the client.
func must[In, Out any](c *caller, token string, op api.Op[In, Out], in In) *Out {
	out, _, err := ask(c, token, op, in)
	if err != nil {
		c.violate("%s was refused: %v", op.Name, err)
		runtime.Goexit()
	}
	return out
}

// all reads every page of a list.
func all[In, Item any, Paged interface {
	*In
	Paging() *api.Page
}](c *caller, token string, op api.Op[In, api.List[Item]], in In,
) (items []Item) {
	page := Paged(&in).Paging()
	for page.Limit = api.MaxPageSize; ; {
		next := must(c, token, op, in)
		if items, page.Cursor = append(items, next.Items...), next.NextCursor; page.Cursor.IsZero() {
			return items
		}
	}
}

func (c *caller) noteServed(service api.Service, began time.Time) {
	c.timing.Lock()
	defer c.timing.Unlock()
	if began.After(c.served[service]) {
		c.served[service] = began
	}
}

// awaitService returns how long it took until every gateway was ready, and the clients
// had a new call to each service and a new worker's verb succeed. last is what took longest.
func (c *caller) awaitService() (took time.Duration, last string, err error) {
	return c.await(append([]api.Service{workerVerbs}, internalapi.StoringServices...))
}

func (c *caller) await(services []api.Service) (took time.Duration, last string, err error) {
	for since := time.Now(); ; {
		missing := c.unserved(services, since)
		if missing == "" {
			return time.Since(since), last, nil
		}
		if last = missing; !pause(c.ctx, retryTime/2) || time.Since(since) > longestOutage {
			return 0, last, fmt.Errorf("gave up waiting for %s", missing)
		}
	}
}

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
