package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/bench/internal/baseline"
	"github.com/ambitworks/ambit/bench/internal/deployment"
	"github.com/ambitworks/ambit/bench/internal/load"
	"github.com/ambitworks/ambit/client"
)

// agents is how many connections claim and complete todos, beside those that deliver.
const agents = 4

var eventText = strings.Repeat("word ", 50)

// signedEvent is the n-th delivery, as GitHub would send it.
func signedEvent(n int64, text string) (headers string, body []byte) {
	body = fmt.Appendf(nil, `{"action":"opened","number":%d,"title":"%s"}`, n, text)
	return fmt.Sprintf("X-GitHub-Event: issues\r\nX-GitHub-Delivery: %d\r\nX-Hub-Signature-256: %s\r\n", n, baseline.Signature(body)), body
}

func delivering(path string) load.Request {
	var sent atomic.Int64
	return func(conn *load.Conn) error {
		headers, body := signedEvent(sent.Add(1), eventText)
		return conn.Expect(path, headers, body, http.StatusAccepted, `"duplicate":false`)
	}
}

func (b *bench) queue(ctx context.Context, ambit *deployment.Deployment) error {
	return b.eachWay(ctx, ambit, func(deployments []*deployment.Deployment) error {
		ctx, stopAgents := context.WithCancel(ctx)
		defer stopAgents()
		var systems []*system
		for _, d := range deployments {
			s, err := queueOn(ctx, d)
			if err != nil {
				return err
			}
			systems = append(systems, s)
		}
		for i, river := range []struct {
			name, role string
			target     float64
		}{{"River, single inserts", baseline.RiverRole, 2}, {"River, batched inserts", baseline.RiverBatchedRole, 0}} {
			if !b.peers {
				break
			}
			s, db, stop, err := startBaseline(ctx, ambit, river.name, river.role, fmt.Sprint("river", i))
			if err != nil {
				return err
			}
			defer stop()
			s.request = delivering("/")
			s.settle = riverSettler(db)
			s.target = river.target
			systems = append(systems, s)
		}
		return b.compare(ctx, "Signed delivery, claim, complete (latencies are the delivery's)", systems)
	})
}

// riverSettler takes the time at which the last job ran, which leaves out River's wait before it stores a completion.
func riverSettler(db *pgxpool.Pool) func(context.Context, int) (time.Time, error) {
	return func(ctx context.Context, acknowledged int) (last time.Time, err error) {
		err = errors.Join(
			awaitNone(ctx, db, `select from river_job where state in ('available', 'running')`),
			db.QueryRow(ctx, `select max(finalized_at) from river_job where state = 'completed'`).Scan(&last),
			expectCount(ctx, db, `select count(*) from river_job where state = 'completed'`, acknowledged))
		return last, err
	}
}

// vendWebhook gives employee 0 an endpoint with a GitHub webhook, and returns its token and the webhook's path.
func vendWebhook(ctx context.Context, d *deployment.Deployment) (token, path string, err error) {
	work := []string{"work"}
	endpoint, err := client.Call(ctx, d.Employee(0), api.VendEndpoint,
		api.NewEndpoint{Slug: "agent", ScopeQueues: work, WebhookQueues: work, WebhookSourceTypes: []string{"github"}, WebhookMax: 1})
	if err != nil {
		return "", "", err
	}
	webhook, err := client.Call(ctx, d.Employee(0), api.CreateWebhook, api.NewWebhook{Ref: endpoint.Slug, SourceType: "github", Queue: "work", Secret: baseline.Secret})
	if err != nil {
		return "", "", err
	}
	return endpoint.Token, strings.TrimPrefix(webhook.IngestURL, d.Admin.URL), nil
}

func queueOn(ctx context.Context, d *deployment.Deployment) (*system, error) {
	if err := d.Hire(ctx, 1); err != nil {
		return nil, err
	}
	token, path, err := vendWebhook(ctx, d)
	if err != nil {
		return nil, err
	}
	var completed atomic.Int64
	group, working := errgroup.WithContext(ctx)
	for range agents {
		group.Go(func() error { return work(working, d.Address, load.Bearer(token), &completed) })
	}
	settle := func(ctx context.Context, acknowledged int) (time.Time, error) {
		err := load.Until(ctx, func() (bool, error) { return completed.Load() >= int64(acknowledged), context.Cause(working) })
		return time.Now(), errors.Join(err, expectCount(ctx, d.DB, `select count(*) from scopes.todos where state = 'done' and attempt = 1`, acknowledged))
	}
	return &system{name: d.Name, address: d.Address, processes: d.Processes, request: delivering(path), settle: settle}, nil
}

// work claims whatever is ready and completes it, until ctx ends.
func work(ctx context.Context, address, bearer string, completed *atomic.Int64) error {
	conn, err := load.Dial(address)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, conn.Close)
	claim := fmt.Appendf(nil, `{"queue":"work","max":%d,"wait_seconds":30}`, api.MaxTodosPerCall)
	for {
		status, answer, err := conn.Post(api.ClaimTodos.Path, bearer, claim)
		if err != nil {
			return err
		}
		// A claim's items have the fields that a completion's need.
		var leases api.TodoCompletions
		if err := json.Unmarshal(answer, &leases); err != nil || status != http.StatusOK {
			return fmt.Errorf("a claim answered %d: %.400s", status, answer)
		}
		if len(leases.Items) == 0 {
			continue
		}
		body, err := json.Marshal(leases)
		if err := errors.Join(err, conn.Expect(api.CompleteTodos.Path, bearer, body, http.StatusOK, `"completed":true`)); err != nil {
			return err
		}
		completed.Add(int64(len(leases.Items)))
	}
}
