package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/ambitworks/ambit/bench/internal/deployment"
	"github.com/ambitworks/ambit/bench/internal/load"
	"github.com/ambitworks/ambit/bench/internal/process"
)

// system is one side of a comparison.
type system struct {
	name, address string
	processes     process.Group
	request       load.Request
	// target is how many times this system's rate Ambit's should be at the most connections, or 0.
	target float64
	// prepare, if set, runs before each round.
	prepare func(context.Context) error
	// settle, if set, verifies that everything acknowledged so far was carried out,
	// and returns when the last of it was. The round lasts until then.
	settle func(ctx context.Context, acknowledged int) (time.Time, error)

	acknowledged int
}

type outcome struct {
	rates     []float64
	latencies []time.Duration
	// own and database are the processor time of the system's servers and of PostgreSQL.
	own, database time.Duration
}

// microsecondsEach divides a processor time by the number of requests.
func (o outcome) microsecondsEach(used time.Duration) float64 {
	return float64(used.Microseconds()) / float64(len(o.latencies))
}

// compare interleaves the systems' rounds, so that a slow minute of the machine costs each alike.
// The first system must be Ambit. Each PostgreSQL is a child of an Ambit process, and its processor time is read through that.
func (b *bench) compare(ctx context.Context, title string, systems []*system) error {
	var all process.Group
	for _, s := range systems {
		all = append(all, s.processes...)
	}
	for _, s := range systems {
		if err := s.measure(ctx, slices.Max(b.connections), b.round/2, all, new(outcome)); err != nil {
			return err
		}
	}
	t := newTable(title, "Connections", "System", "Rate /s", "Range", "p50 ms", "p99 ms", "CPU µs", "PostgreSQL µs", "Peak MB", "Ambit's rate is", "Target")
	for _, connections := range b.connections {
		outcomes := make([]outcome, len(systems))
		for round := range b.rounds {
			for turn := range systems {
				i := (turn + round) % len(systems)
				if err := systems[i].measure(ctx, connections, b.round, all, &outcomes[i]); err != nil {
					return fmt.Errorf("%s: %w", systems[i].name, err)
				}
			}
		}
		for i, s := range systems {
			o := outcomes[i]
			ratio := ""
			target := ""
			rate := load.Quantile(o.rates, 0.5)
			if i > 0 {
				ratio = times(load.Quantile(outcomes[0].rates, 0.5) / rate)
			}
			if s.target > 0 && connections == slices.Max(b.connections) {
				target = fmt.Sprintf("%gx", s.target)
			}
			t.row(connections, s.name, rate, fmt.Sprintf("%.0f to %.0f", slices.Min(o.rates), slices.Max(o.rates)),
				load.Quantile(o.latencies, 0.5), load.Quantile(o.latencies, 0.99), o.microsecondsEach(o.own), o.microsecondsEach(o.database),
				s.processes.PeakMegabytes(), ratio, target)
		}
	}
	t.print()
	return nil
}

// measure runs one round and adds it to o.
func (s *system) measure(ctx context.Context, connections int, duration time.Duration, databaseParent process.Group, o *outcome) error {
	if s.prepare != nil {
		if err := s.prepare(ctx); err != nil {
			return err
		}
	}
	ownBefore, _ := s.processes.CPU()
	_, databaseBefore := databaseParent.CPU()
	result, err := load.Run(ctx, s.address, connections, duration, s.request)
	if err != nil {
		return err
	}
	own, _ := s.processes.CPU()
	_, database := databaseParent.CPU()
	if s.acknowledged += len(result.Latencies); s.settle != nil {
		var settled time.Time
		if settled, err = s.settle(ctx, s.acknowledged); settled.After(result.Ended) {
			result.Ended = settled
		}
	}
	o.rates = append(o.rates, result.Rate())
	o.latencies = append(o.latencies, result.Latencies...)
	o.own = o.own + own - ownBefore
	o.database = o.database + database - databaseBefore
	return err
}

// startBaseline runs this program in a role, on a new database beside Ambit's.
func startBaseline(ctx context.Context, beside *deployment.Deployment, name, role, database string) (s *system, db *pgxpool.Pool, stop func(), err error) {
	if database, err = beside.NewDatabase(ctx, database); err != nil {
		return nil, nil, nil, err
	}
	if db, err = pgxpool.New(ctx, database); err != nil {
		return nil, nil, nil, err
	}
	address := process.FreeAddress()
	server, err := process.Start(ctx, beside.Dir, process.Command(ctx, nil, "/proc/self/exe", role, address, database), process.Listens(address))
	if err != nil {
		db.Close()
		return nil, nil, nil, err
	}
	return &system{name: name, address: address, processes: process.Group{server}}, db, func() { server.Stop(); db.Close() }, nil
}

// awaitNone waits until a query finds no row.
func awaitNone(ctx context.Context, db *pgxpool.Pool, query string) error {
	return load.Until(ctx, func() (none bool, err error) {
		err = db.QueryRow(ctx, "select not exists ("+query+")").Scan(&none)
		return none, err
	})
}

// expectCount fails unless a query of one number gives this one.
func expectCount(ctx context.Context, db *pgxpool.Pool, query string, want int) error {
	var got int
	err := db.QueryRow(ctx, query).Scan(&got)
	if err == nil && got != want {
		return fmt.Errorf("%s gives %d, want %d", query, got, want)
	}
	return err
}
