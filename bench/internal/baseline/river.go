package baseline

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/ambitworks/ambit/internal/platform/coalesce"
)

// The arguments that have this program run ServeRiver and ServeRiverBatched.
const (
	RiverRole        = "serve-river"
	RiverBatchedRole = "serve-river-batched"
)

// Secret signs deliveries.
const Secret = "a benchmark's webhook secret"

// Signature is the X-Hub-Signature-256 of a body.
func Signature(body []byte) string {
	mac := hmac.New(sha256.New, []byte(Secret))
	mac.Write(body)
	return "sha256=" + hex.EncodeToString(mac.Sum(nil))
}

type delivery struct {
	Payload json.RawMessage `json:"payload"`
}

func (delivery) Kind() string { return "delivery" }

type inserter func(context.Context, delivery) error

// ServeRiver checks each delivery's signature and inserts a job, which a worker in
// the same process completes. It seals nothing and cannot tell a repeat.
func ServeRiver(ctx context.Context, address, database string) error {
	return serveRiver(ctx, address, database, func(jobs *river.Client[pgx.Tx]) inserter {
		return func(ctx context.Context, job delivery) error {
			_, err := jobs.Insert(ctx, job, nil)
			return err
		}
	})
}

// ServeRiverBatched is ServeRiver with concurrent inserts gathered by Ambit's own coalescer.
func ServeRiverBatched(ctx context.Context, address, database string) error {
	return serveRiver(ctx, address, database, func(jobs *river.Client[pgx.Tx]) inserter {
		batches := coalesce.New(func(ctx context.Context, calls []*coalesce.Call[delivery, struct{}]) error {
			_, err := jobs.InsertManyFast(ctx, coalesce.Inputs(calls, func(job delivery) river.InsertManyParams { return river.InsertManyParams{Args: job} }))
			return err
		})
		return func(ctx context.Context, job delivery) error {
			_, err := batches.Do(ctx, job)
			return err
		}
	})
}

func serveRiver(ctx context.Context, address, database string, insertWith func(*river.Client[pgx.Tx]) inserter) error {
	pool, err := connect(ctx, database)
	if err != nil {
		return err
	}
	driver := riverpgxv5.New(pool)
	migrator, err := rivermigrate.New(driver, nil)
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[delivery]) error { return nil }))
	// River fetches at most MaxWorkers jobs in each FetchCooldown, so these leave it no ceiling.
	jobs, err := river.NewClient(driver, &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 2000}},
		FetchCooldown: 20 * time.Millisecond, FetchPollInterval: 50 * time.Millisecond,
	})
	if err != nil {
		return err
	}
	if err := jobs.Start(ctx); err != nil {
		return err
	}
	insert := insertWith(jobs)
	return serve(ctx, address, http.StatusAccepted, func(r *http.Request) ([]byte, error) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return nil, err
		}
		if !hmac.Equal([]byte(r.Header.Get("X-Hub-Signature-256")), []byte(Signature(body))) {
			return nil, errors.New("wrong signature")
		}
		return []byte(`{"duplicate":false}`), insert(ctx, delivery{body})
	})
}
