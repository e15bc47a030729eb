package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"
)

// recoveryTarget is how soon after a fault all should be served again.
const recoveryTarget = 5 * time.Second

// result is what a run found.
type result struct {
	// recoveries are the times from the end of each fault until all was served again, by kind of fault.
	recoveries map[string][]time.Duration
	// refusals are the times that each 503 took.
	refusals   []time.Duration
	counts     map[string]int
	violations []string
}

// findings gathers counts and violations from all clients.
type findings struct {
	mu         sync.Mutex
	counts     map[string]int
	violations []string
}

func (f *findings) count(what string, n int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.counts == nil {
		f.counts = map[string]int{}
	}
	f.counts[what] += n
}

func (f *findings) violate(format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.violations = append(f.violations, fmt.Sprintf(format, args...))
}

func (r *result) slowRecoveries() (count int) {
	for _, times := range r.recoveries {
		for _, took := range times {
			if took > recoveryTarget {
				count++
			}
		}
	}
	return count
}

func (r *result) print(out io.Writer) {
	const mostShown = 20
	fmt.Fprintf(out, "\n%-49s %6s %7s %7s %7s\n", "Seconds", "count", "median", "p99", "most")
	row := func(name string, times []time.Duration) {
		if len(times) == 0 {
			return
		}
		slices.Sort(times)
		percentile := func(p int) float64 { return times[min(len(times)*p/100, len(times)-1)].Seconds() }
		fmt.Fprintf(out, "%-49s %6d %7.2f %7.2f %7.2f\n", name, len(times), percentile(50), percentile(99), percentile(100))
	}
	for _, kind := range slices.Sorted(maps.Keys(r.recoveries)) {
		row("to serve again after: "+kind, r.recoveries[kind])
	}
	row("to answer 503", r.refusals)
	fmt.Fprintln(out)
	for _, what := range slices.Sorted(maps.Keys(r.counts)) {
		fmt.Fprintf(out, "%8d %s\n", r.counts[what], what)
	}
	fmt.Fprintf(out, "%8d recoveries that took more than %s\n", r.slowRecoveries(), recoveryTarget)
	fmt.Fprintf(out, "%8d violations\n", len(r.violations))
	for _, violation := range r.violations[:min(len(r.violations), mostShown)] {
		fmt.Fprintln(out, "  "+violation)
	}
}
