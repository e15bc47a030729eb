package load

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// Request makes one request and verifies its answer.
type Request func(*Conn) error

// Result is one round.
type Result struct {
	Started, Ended time.Time
	Latencies      []time.Duration
}

// Rate is the requests a second.
func (r Result) Rate() float64 { return float64(len(r.Latencies)) / r.Ended.Sub(r.Started).Seconds() }

// Run keeps one request open on each connection for this long. A wrong answer ends it.
func Run(ctx context.Context, address string, connections int, duration time.Duration, request Request) (Result, error) {
	conns := make([]*Conn, connections)
	for i := range conns {
		conn, err := Dial(address)
		if err != nil {
			return Result{}, err
		}
		defer conn.Close()
		conns[i] = conn
	}
	latencies := make([][]time.Duration, connections)
	senders, ctx := errgroup.WithContext(ctx)
	started := time.Now()
	for i, conn := range conns {
		senders.Go(func() error {
			for sent := time.Now(); sent.Sub(started) < duration && ctx.Err() == nil; {
				if err := request(conn); err != nil {
					return err
				}
				answered := time.Now()
				latencies[i] = append(latencies[i], answered.Sub(sent))
				sent = answered
			}
			return ctx.Err()
		})
	}
	err := senders.Wait()
	return Result{Started: started, Ended: time.Now(), Latencies: slices.Concat(latencies...)}, err
}

// Quantile returns the value that this share of the values does not exceed. It sorts them.
func Quantile[T cmp.Ordered](values []T, share float64) (value T) {
	if len(values) == 0 {
		return value
	}
	slices.Sort(values)
	return values[min(int(share*float64(len(values))), len(values)-1)]
}

// Each runs work for 0 to count-1, several at a time, as seeding does.
func Each(ctx context.Context, count, atOnce int, work func(int) error) error {
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i := 0; i < count && failed.Err() == nil; i++ {
		group.Go(func() error { return work(i) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// Until polls a condition, for at most two minutes.
func Until(ctx context.Context, holds func() (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for ctx.Err() == nil {
		if done, err := holds(); done || err != nil {
			return err
		}
		time.Sleep(5 * time.Millisecond)
	}
	return ctx.Err()
}
