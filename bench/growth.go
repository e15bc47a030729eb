package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/bench/internal/deployment"
	"github.com/ambitworks/ambit/bench/internal/load"
)

// Each size is called once to warm up, and then mostCalls times. If a round's time runs out first, fewestCalls are enough.
const (
	fewestCalls = 3
	mostCalls   = 15
)

// input is something whose size a user chooses.
type input struct {
	name  string
	usual int
	// limit is the largest that is taken. An input without one is tried at a hundred times the usual.
	limit int
	// prepare does what must come first, and returns the call to time.
	prepare func(size int) (timedCall, error)
}

// timedCall is given a new number each time.
type timedCall = func(call int) error

// growth times each input at its usual size, at ten times that, at its limit and just past it.
func (b *bench) growth(ctx context.Context, d *deployment.Deployment) error {
	metrics, err := d.RestartWithMetrics(ctx)
	if err != nil {
		return err
	}
	inputs, err := growingInputs(ctx, d)
	if err != nil {
		return err
	}
	t := newTable("Growth: one call at a time", "Input", "Sizes", "Median ms", "KB allocated by the server", "Refusal past the limit, ms")
	for _, in := range inputs {
		var sizes, medians, allocations []string
		for _, size := range slices.Compact([]int{in.usual, 10 * in.usual, cmp.Or(in.limit, 100*in.usual)}) {
			median, allocated, err := b.timeSize(ctx, metrics, in, size)
			if err != nil {
				return fmt.Errorf("%s, %d: %w", in.name, size, err)
			}
			sizes = append(sizes, fmt.Sprint(size))
			medians = append(medians, fmt.Sprintf("%.1f", median.Seconds()*1000))
			allocations = append(allocations, fmt.Sprintf("%.0f", allocated/1000))
		}
		var refusal any = "no limit"
		if in.limit > 0 {
			if refusal, _, err = b.timeSize(ctx, metrics, in, in.limit+1); err != nil {
				return fmt.Errorf("%s, past the limit: %w", in.name, err)
			}
		}
		t.row(in.name, strings.Join(sizes, " / "), strings.Join(medians, " / "), strings.Join(allocations, " / "), refusal)
	}
	t.print()
	fmt.Printf("\nThe server's resident memory peaked at %.0f MB.\n", d.Processes.PeakMegabytes())
	return nil
}

// timeSize returns a call's median time and mean allocation. What reading the metrics allocates is subtracted.
func (b *bench) timeSize(ctx context.Context, metrics deployment.Metrics, in input, size int) (time.Duration, float64, error) {
	call, err := in.prepare(size)
	if err != nil {
		return 0, 0, err
	}
	if in.limit > 0 && size > in.limit {
		tooLarge := call
		call = func(number int) error { return wantRefusal(tooLarge(number)) }
	}
	if err := call(0); err != nil {
		return 0, 0, err
	}
	// What was prepared sets off work in the background, such as relaying its audit events.
	time.Sleep(b.round / 4)
	first, firstErr := metrics.Allocated(ctx)
	before, beforeErr := metrics.Allocated(ctx)
	var took []time.Duration
	for began := time.Now(); len(took) < fewestCalls || len(took) < mostCalls && time.Since(began) < b.round; {
		started := time.Now()
		if err := call(1 + len(took)); err != nil {
			return 0, 0, err
		}
		took = append(took, time.Since(started))
	}
	after, err := metrics.Allocated(ctx)
	return load.Quantile(took, 0.5), (after - before - (before - first)) / float64(len(took)), errors.Join(firstErr, beforeErr, err)
}

func wantRefusal(err error) error {
	if err == nil {
		return errors.New("it was taken")
	}
	if refusal := api.AsError(err); refusal != nil && refusal.Code.Info().Status < http.StatusInternalServerError {
		return nil
	}
	return err
}
