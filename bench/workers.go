package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/bench/internal/deployment"
	"github.com/ambitworks/ambit/bench/internal/load"
	"github.com/ambitworks/ambit/client"
)

// claimSeconds is how long `ambit worker` waits in each claim.
const claimSeconds = int(api.MaxWait / time.Second)

// confirm times from sending a confirmation until the worker that was waiting holds the task.
func (b *bench) confirm(ctx context.Context, ambit *deployment.Deployment) error {
	const employees, tasksEach, warmUp = 8, 125, 10
	return b.eachWay(ctx, ambit, func(deployments []*deployment.Deployment) error {
		t := newTable(fmt.Sprintf("Confirmation to the waiting worker's claim, %d employees at once", employees), "System", "Tasks", "p50 ms", "p99 ms", "Target p99 ms")
		for _, d := range deployments {
			if err := d.Hire(ctx, employees); err != nil {
				return err
			}
			delays := make([]time.Duration, employees*tasksEach)
			err := load.Each(ctx, employees, employees, func(n int) error {
				w, err := d.ConnectWorker(ctx, n)
				if err != nil {
					return err
				}
				defer w.Conn.Close()
				// The first few, which wait for database connections to open, are overwritten.
				for i := -warmUp; i < tasksEach && err == nil; i++ {
					delays[n*tasksEach+max(i, 0)], err = confirmOne(ctx, d.Employee(n), w, deployment.HeldRoute(n, 0))
				}
				return err
			})
			if err != nil {
				return err
			}
			t.row(d.Name, len(delays), load.Quantile(delays, 0.5), load.Quantile(delays, 0.99), 25)
		}
		t.print()
		return nil
	})
}

func confirmOne(ctx context.Context, employee *client.Client, w *deployment.Worker, route int) (time.Duration, error) {
	task, err := client.Call(ctx, employee, api.CreateTask, api.NewTask{TaskRequest: api.TaskRequest{Text: deployment.Order(route)}})
	if err != nil {
		return 0, err
	}
	// The pause lets the claim begin to wait, and its random part keeps the employees out of step.
	pause := 30*time.Millisecond + rand.N(100*time.Millisecond) //nolint:gosec // No secret.
	var confirmation errgroup.Group
	var confirmed time.Time
	confirmation.Go(func() error {
		time.Sleep(pause)
		confirmed = time.Now()
		_, err := client.Call(ctx, employee, api.ConfirmTask, api.ByID{ID: task.ID})
		return err
	})
	claim, err := deployment.Ask(ctx, w, api.WorkerClaim, api.ClaimRequest{Lease: w.Lease, WaitSeconds: claimSeconds})
	claimed := time.Now()
	if err := errors.Join(err, confirmation.Wait()); err != nil {
		return 0, err
	}
	if claim.Task == nil || claim.Task.ID != task.ID {
		return 0, errors.New("the worker was not given the confirmed task")
	}
	_, err = deployment.Ask(ctx, w, api.WorkerResult, api.ResultRequest{Lease: w.Lease, TaskID: task.ID, Outcome: api.TaskSucceeded})
	return claimed.Sub(confirmed), err
}

// heartbeats watches idle workers for longer than a lease lasts. Each beats and, as a real one does, waits in a claim.
func (b *bench) heartbeats(ctx context.Context, d *deployment.Deployment) error {
	count := b.scaled(fullStaff)
	if err := d.Hire(ctx, count); err != nil {
		return err
	}
	ctx, finish := context.WithCancelCause(ctx)
	f := &fleet{ctx: ctx, fail: finish}
	defer f.running.Wait()
	defer finish(nil)
	err := load.Each(ctx, count, 32, func(n int) error {
		w, err := d.ConnectWorker(ctx, n)
		if err == nil {
			f.run(w, float64(n)/float64(count))
		}
		return err
	})
	if err != nil {
		return errors.Join(err, context.Cause(ctx))
	}
	f.takeLatencies()
	started := time.Now()
	ownBefore, databaseBefore := d.Processes.CPU()
	for time.Since(started) < b.watch && err == nil {
		time.Sleep(time.Second)
		err = errors.Join(context.Cause(ctx), expectCount(ctx, d.DB, `select count(*) from agentbus.worker_leases
			where fresh_until > (select least(now(), horizon) - lost from agentbus.service_clock)`, count))
	}
	if err != nil {
		return err
	}
	own, database := d.Processes.CPU()
	cores := func(used time.Duration) string {
		return fmt.Sprintf("%.2f", used.Seconds()/time.Since(started).Seconds())
	}
	latencies := f.takeLatencies()
	t := newTable("Heartbeats over NATS; no lease was ever stale", "Workers", "Beats /s", "p50 ms", "p99 ms", "Ambit's cores", "PostgreSQL's cores", "Peak MB", "Target cores")
	t.row(count, float64(len(latencies))/time.Since(started).Seconds(), load.Quantile(latencies, 0.5), load.Quantile(latencies, 0.99),
		cores(own-ownBefore), cores(database-databaseBefore), d.Processes.PeakMegabytes(), "0.5")
	t.print()
	return nil
}

// fleet is many idle workers. The first failure ends them all.
type fleet struct {
	ctx     context.Context
	fail    context.CancelCauseFunc
	running sync.WaitGroup

	mu        sync.Mutex
	latencies []time.Duration
}

// run starts a worker's two loops. phase, from 0 to 1, spreads the workers' beats over the interval.
func (f *fleet) run(w *deployment.Worker, phase float64) {
	f.running.Go(func() {
		for f.ctx.Err() == nil {
			if _, err := deployment.Ask(f.ctx, w, api.WorkerClaim, api.ClaimRequest{Lease: w.Lease, WaitSeconds: claimSeconds}); err != nil {
				f.fail(err)
			}
		}
	})
	f.running.Go(func() {
		defer w.Conn.Close()
		interval := time.Duration(w.Told.HeartbeatSeconds * float64(time.Second))
		for wait := time.Duration(phase * float64(interval)); ; wait = interval {
			select {
			case <-f.ctx.Done():
				return
			case <-time.After(wait):
				f.beat(w)
			}
		}
	})
}

func (f *fleet) beat(w *deployment.Worker) {
	sent := time.Now()
	reply, err := deployment.Ask(f.ctx, w, api.WorkerHeartbeat, w.Beat)
	if err == nil && reply.Epoch != w.Lease.Epoch {
		err = errors.New("a worker lost its lease")
	}
	if err != nil {
		f.fail(err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.latencies = append(f.latencies, time.Since(sent))
}

func (f *fleet) takeLatencies() (taken []time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	taken = f.latencies
	f.latencies = nil
	return taken
}
