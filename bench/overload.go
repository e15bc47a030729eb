package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/bench/internal/deployment"
	"github.com/ambitworks/ambit/bench/internal/load"
)

// flood is more of one kind of request than the server takes at once.
type flood struct {
	name        string
	connections int
	path        string
	// next returns a request, and what its answer must contain unless it is shed.
	next func() (headers string, body []byte, want string)
}

func (b *bench) overload(ctx context.Context, d *deployment.Deployment) error {
	employees := b.scaled(fullStaff)
	engine, err := ambitEngine(ctx, d, employees)
	if err != nil {
		return err
	}
	_, hook, err := vendWebhook(ctx, d)
	if err != nil {
		return err
	}
	ask := questions(engine, employees)
	large := strings.Repeat("x", 1<<20)
	var sent atomic.Int64
	floods := []flood{
		{"Evaluations", b.scaled(4096), engine.Path, func() (string, []byte, string) {
			body, want := ask()
			return engine.Headers, body, want
		}},
		{"Deliveries of 1 MiB", 256, hook, func() (string, []byte, string) {
			headers, body := signedEvent(sent.Add(1), large)
			return headers, body, `"queued"`
		}},
		{"Sign-ins", 512, api.SignIn.Path, func() (string, []byte, string) {
			name := deployment.EmployeeName(int(sent.Add(1)) % employees)
			return "", fmt.Appendf(nil, `{"username":%q,"password":%q}`, name, deployment.Password), `"token"`
		}},
	}
	t := newTable("Overload; every answer was right, 429 or 503", "Flood", "Connections", "Served /s", "Shed /s", "Peak MB, first half", "Peak MB, second half", "Target MB")
	for _, f := range floods {
		if err := d.Restart(ctx, "AMBIT_TODO_QUOTA_MIB=1000000"); err != nil {
			return err
		}
		var served, shed atomic.Int64
		var peaks [2]float64
		started := time.Now()
		for half := range peaks {
			if err := f.run(ctx, d.Address, 2*b.round, &served, &shed); err != nil {
				return fmt.Errorf("%s: %w", f.name, err)
			}
			peaks[half] = d.Processes.PeakMegabytes()
		}
		seconds := time.Since(started).Seconds()
		t.row(f.name, f.connections, float64(served.Load())/seconds, float64(shed.Load())/seconds, peaks[0], peaks[1], 300)
	}
	t.print()
	return nil
}

func (f flood) run(ctx context.Context, address string, duration time.Duration, served, shed *atomic.Int64) error {
	_, err := load.Run(ctx, address, f.connections, duration, func(conn *load.Conn) error {
		headers, body, want := f.next()
		status, answer, err := conn.Post(f.path, headers, body)
		switch {
		case err != nil:
			return err
		case status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable:
			shed.Add(1)
		case status < http.StatusMultipleChoices && bytes.Contains(answer, []byte(want)):
			served.Add(1)
		default:
			return fmt.Errorf("answered %d %.400s", status, answer)
		}
		return nil
	})
	return err
}
