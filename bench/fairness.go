package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/bench/internal/deployment"
	"github.com/ambitworks/ambit/bench/internal/load"
	"github.com/ambitworks/ambit/client"
	floods "github.com/ambitworks/ambit/internal/ambittest/flood"
)

const (
	// bystanderPause is the time between a bystander's calls.
	bystanderPause = 2 * time.Millisecond
	// floodOnset is how long a flood runs before the bystander is timed, so that all its connections are open.
	floodOnset = 1500 * time.Millisecond
	// mostFloodSlowing is how many times its quiet p99 a bystander's may be during a flood.
	mostFloodSlowing = 3
)

// floodAddress is another address of loopback, so that the flood has one of its own.
var floodAddress = net.IPv4(127, 0, 0, 2)

// fairness times one employee's calls while another floods the gateway. Any call of the first that fails ends it.
func (b *bench) fairness(ctx context.Context, d *deployment.Deployment) error {
	if err := d.Hire(ctx, 2); err != nil {
		return err
	}
	_, hook, err := vendWebhook(ctx, d)
	if err != nil {
		return err
	}
	all, err := floods.Prepare(ctx, d.Employee(1), deployment.EmployeeName(1), deployment.Password)
	if err != nil {
		return err
	}
	bystander := bystanderOf(d, hook)
	t := newTable("One caller floods; another delivers and asks for evaluations, and every one of its calls succeeds",
		"Flood", "Connections", "Refused /s", "Quiet p99 ms", "Flooded p99 ms", "Ratio", "Target", "Pause and resume ms", "Peak MB")
	for _, f := range all {
		quiet, err := b.timeBystander(ctx, d, bystander)
		if err != nil {
			return err
		}
		began := time.Now()
		running := f.Start(ctx, d.Address, floodAddress)
		time.Sleep(floodOnset)
		flooded, err := b.timeBystander(ctx, d, bystander)
		var pausing time.Duration
		if err == nil {
			pausing, err = pauseAndResume(ctx, d)
		}
		running.Stop()
		if err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
		t.row(f.Name, f.Connections, float64(running.Refused.Load())/time.Since(began).Seconds(), quiet, flooded,
			times(float64(flooded)/float64(quiet)), times(mostFloodSlowing), pausing, d.Processes.PeakMegabytes())
		time.Sleep(floodOnset) // The gateway is closing the flood's connections.
	}
	t.print()
	return nil
}

// bystanderOf makes a call that stores, with no credential, and then one that reads, with a sign-in.
func bystanderOf(d *deployment.Deployment, hook string) []load.Request {
	question := fmt.Appendf(nil, `{"subject":{"type":"account","id":%q},"action":{"name":"execute"},"resource":{"type":"route","id":%q}}`,
		deployment.EmployeeID(0), deployment.RouteKey(0))
	return []load.Request{delivering(hook), func(conn *load.Conn) error {
		return conn.Expect(api.Evaluate.Path, load.Bearer(d.Admin.Token), question, http.StatusOK, `"decision"`)
	}}
}

// timeBystander returns the p99 of its calls, which it makes in turn.
func (b *bench) timeBystander(ctx context.Context, d *deployment.Deployment, calls []load.Request) (time.Duration, error) {
	var took []time.Duration
	_, err := load.Run(ctx, d.Address, 1, 2*b.round, func(conn *load.Conn) error {
		time.Sleep(bystanderPause)
		began := time.Now()
		err := calls[len(took)%len(calls)](conn)
		took = append(took, time.Since(began))
		return err
	})
	return load.Quantile(took, 0.99), err
}

func pauseAndResume(ctx context.Context, d *deployment.Deployment) (time.Duration, error) {
	began := time.Now()
	for _, paused := range []bool{true, false} {
		if _, err := client.Call(ctx, d.Admin, api.UpdateSettings, api.SettingsChange{Paused: &paused}); err != nil {
			return 0, err
		}
	}
	return time.Since(began), nil
}
