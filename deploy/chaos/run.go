package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// longestOutage bounds every wait for the stack.
const longestOutage = 90 * time.Second

// plan says what to do to a stack.
type plan struct {
	seed   uint64
	faults int
	within time.Duration
	// only, if set, is the faults to inject, by name and in this order.
	only []string
	// browsers adds employees whose workers are real. workerPath is their ambit command, if not this program.
	browsers   bool
	workerPath string
	// smallDisk adds the fault of a full disk.
	smallDisk bool
	// dir receives those workers' logs and browser profiles.
	dir      string
	progress io.Writer
}

// A fault does its harm, holds it for a time and undoes it.
type fault struct {
	kind string
	// member is the part of the stack that it hits, if it hits just one.
	member string
	// It is held for between shortest and longest.
	shortest time.Duration
	longest  time.Duration
	inject   func() (heal func() error, err error)
}

func (f fault) name() string { return strings.TrimSpace(f.kind + " " + f.member) }

// random returns one of the seed's independent streams of numbers.
func (p plan) random(stream uint64) *rand.Rand {
	return rand.New(rand.NewPCG(p.seed, stream)) //nolint:gosec // It is meant to be repeatable.
}

func randomBelow(n int) int { return rand.IntN(n) } //nolint:gosec // It guards nothing.

func run(ctx context.Context, p plan, target stack) (*result, error) {
	defer target.stop()
	at, err := target.start(ctx)
	if err != nil {
		return nil, err
	}
	w := newWorkload(ctx, p, at)
	defer w.close()
	if err := w.begin(); err != nil {
		return nil, err
	}
	r := &result{recoveries: map[string][]time.Duration{}}
	random := p.random(0)
	end := time.Now().Add(p.within)
	faults, err := p.choose(random, faultsOf(target, w))
	if err != nil {
		return nil, err
	}
	for i, f := range faults {
		if time.Now().After(end) {
			break
		}
		w.count("faults", 1)
		heal, err := f.inject()
		if err != nil {
			return nil, err
		}
		sleep(ctx, f.shortest+time.Duration(random.Int64N(int64(f.longest-f.shortest)+1)))
		if err := heal(); err != nil {
			return nil, err
		}
		took, last, err := w.awaitService()
		if err != nil {
			return nil, fmt.Errorf("after %s: %w", f.name(), err)
		}
		r.recoveries[f.kind] = append(r.recoveries[f.kind], took)
		fmt.Fprintf(p.progress, "%s %3d %-27s served again after %5.2f s; waited last for %s\n", time.Now().UTC().Format(time.TimeOnly), i+1, f.name(), took.Seconds(), cmp.Or(last, "nothing"))
		sleep(ctx, 300*time.Millisecond)
	}
	return r, w.finish(r)
}

func faultsOf(target stack, w *workload) []fault {
	rollingRestart := func() (func() error, error) {
		for _, member := range target.members() {
			if member == postgres || strings.HasPrefix(member, "nats") {
				continue
			}
			if err := target.restart(member); err != nil {
				return nil, err
			}
		}
		return func() error { return nil }, nil
	}
	// Every freeze outlasts the worker's lease, and some outlast the five seconds for which a write is allowed.
	freeze := fault{kind: "freeze a worker", shortest: 3 * time.Second, longest: 6 * time.Second, inject: w.freezeWorker}
	faults := []fault{{kind: "rolling restart", inject: rollingRestart}, freeze, freeze}
	faults = append(faults, w.floodFaults()...)
	if processes, ok := target.(*processStack); ok && processes.disk != nil {
		fill := func() (func() error, error) { return w.fillDisk(processes.disk) }
		faults = append(faults, fault{kind: "fill the disk", shortest: 2 * time.Second, longest: 4 * time.Second, inject: fill})
	}
	if w.plan.browsers {
		faults = append(faults,
			fault{kind: "freeze the browser workers", shortest: freeze.shortest, longest: freeze.longest, inject: w.freezeBrowserWorkers},
			fault{kind: "kill the browser workers", longest: time.Second, inject: w.killBrowserWorkers})
	}
	for _, member := range target.members() {
		kill := func() (func() error, error) { return target.kill(member) }
		cutOff := func() (func() error, error) { return target.cutOff(member) }
		faults = append(faults,
			fault{kind: "kill", member: member, longest: time.Second, inject: kill},
			fault{kind: "cut off", member: member, shortest: time.Second / 2, longest: 4 * time.Second, inject: cutOff})
	}
	return faults
}

// choose deals the faults like a deck of cards, so that each comes up equally often.
func (p plan) choose(random *rand.Rand, deck []fault) (chosen []fault, err error) {
	for _, name := range p.only {
		i := slices.IndexFunc(deck, func(f fault) bool { return f.name() == strings.TrimSpace(name) })
		if i < 0 {
			return nil, fmt.Errorf("this stack has no fault named %q", name)
		}
		chosen = append(chosen, deck[i])
	}
	for p.only == nil && len(chosen) < p.faults {
		random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		chosen = append(chosen, deck[:min(len(deck), p.faults-len(chosen))]...)
	}
	return chosen, nil
}

// sleep waits, and reports whether ctx is still live.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
	return ctx.Err() == nil
}
