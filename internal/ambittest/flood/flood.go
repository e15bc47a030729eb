// Package flood plays a caller who takes all that it can of a gateway, for the tests, the benchmark and the chaos run.
package flood

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
)

// Flood is one way to be past a share.
type Flood struct {
	Name string
	// Share is the share that it exhausts, as the log and the metrics name it.
	Share       string
	Connections int

	request []byte
	// deaf clients never read an answer.
	deaf bool
}

// Prepare gives an employee an endpoint, a webhook and a large todo, and returns every flood that can be made with them.
// username and password are what the flood of sign-ins sends.
func Prepare(ctx context.Context, employee *client.Client, username, password string) ([]Flood, error) {
	queues := []string{"large", "empty"}
	endpoint, err := client.Call(ctx, employee, api.VendEndpoint, api.NewEndpoint{
		Slug: "flood", ScopeQueues: queues, WebhookQueues: queues, WebhookSourceTypes: []string{"generic"}, WebhookMax: 1,
	})
	if err != nil {
		return nil, err
	}
	webhook, err := client.Call(ctx, employee, api.CreateWebhook, api.NewWebhook{Ref: endpoint.Slug, SourceType: "generic", Queue: "large"})
	if err != nil {
		return nil, err
	}
	large := bytes.Repeat([]byte("x"), 5_000_000)
	hook := path.Base(webhook.IngestURL)
	todo, err := client.Call(ctx, employee.WithToken(""), api.Deliver, api.Delivery{Hook: hook, Body: large})
	if err != nil {
		return nil, err
	}
	upload := request("POST "+api.IngestPath+hook, "", string(large))
	poll := `{"queue":"empty","wait_seconds":60}`
	claim := "POST " + api.ClaimTodos.Path
	signIn := fmt.Sprintf(`{"username":%q,"password":%q}`, username, password)
	return []Flood{
		{Name: "stalled uploads", Share: "bodies", Connections: 16, request: upload[:len(upload)-1]},
		{Name: "padded long polls", Share: "bodies", Connections: 160, request: request(claim, endpoint.Token, poll+strings.Repeat(" ", 250_000))},
		{Name: "long polls", Share: "waits", Connections: api.MaxCallerWaits + 200, request: request(claim, endpoint.Token, poll)},
		{Name: "unread answers", Share: "answers", Connections: 40, request: request("GET /api/v1/todos/"+todo.TodoID.String(), employee.Token, ""), deaf: true},
		{Name: "open requests", Share: "requests", Connections: 2 * api.MaxCallerRequests, request: request("GET "+api.ListQueues.Path, endpoint.Token, "")},
		{Name: "sign-ins", Share: "passwords", Connections: 3 * api.MaxWaitingHashes, request: request("POST "+api.SignIn.Path, "", signIn)},
	}, nil
}

func request(line, token, body string) []byte {
	head := fmt.Sprintf("%s HTTP/1.1\r\nHost: ambit\r\nContent-Type: application/json\r\nContent-Length: %d\r\n", line, len(body))
	if token != "" {
		head += "Authorization: Bearer " + token + "\r\n"
	}
	return []byte(head + "\r\n" + body)
}

// Running is a flood under way.
type Running struct {
	// Refused counts the answers of 429, and Failed those of 500 and above.
	Refused, Failed atomic.Int64

	cancel  context.CancelFunc
	clients sync.WaitGroup
}

// Start floods the gateway at HOST:PORT until Stop, ignoring Retry-After. from is the address to send from, or nil for any.
func (f Flood) Start(ctx context.Context, address string, from net.IP) *Running {
	r := &Running{}
	ctx, r.cancel = context.WithCancel(ctx)
	dialer := &net.Dialer{LocalAddr: &net.TCPAddr{IP: from}}
	for range f.Connections {
		r.clients.Go(func() {
			for ctx.Err() == nil {
				conn, err := dialer.DialContext(ctx, "tcp", address)
				if err != nil {
					time.Sleep(50 * time.Millisecond)
					continue
				}
				r.repeat(ctx, f, conn)
			}
		})
	}
	return r
}

// repeat sends the request again and again, until the connection or ctx ends.
func (r *Running) repeat(ctx context.Context, f Flood, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	answers := bufio.NewReader(conn)
	for {
		// A server that refuses early stops reading, and its answer is there all the same.
		_, _ = conn.Write(f.request)
		if f.deaf {
			<-ctx.Done()
			return
		}
		response, err := http.ReadResponse(answers, nil)
		if err != nil {
			return
		}
		_, _ = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
		if response.StatusCode == http.StatusTooManyRequests {
			r.Refused.Add(1)
		} else if response.StatusCode >= http.StatusInternalServerError {
			r.Failed.Add(1)
		}
		if response.Close {
			return
		}
	}
}

// Stop closes the flood's connections.
func (r *Running) Stop() {
	r.cancel()
	r.clients.Wait()
}
