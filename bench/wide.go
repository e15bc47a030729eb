package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ambitworks/ambit/bench/internal/deployment"
	"github.com/ambitworks/ambit/bench/internal/load"
	"github.com/ambitworks/ambit/bench/internal/tour"
)

// smallStore is just enough to fill the first page of each list.
var smallStore = tour.Size{Employees: 100, Tasks: 1000, Todos: 1000, Grants: 1000, Events: 5000}

// mostSlowing is how many times its small-store time a call may take on the large store.
const mostSlowing = 2

// wide times every operation on a small store and a large one, lap by lap in turn.
func (b *bench) wide(ctx context.Context, small *deployment.Deployment) error {
	large, err := deployment.Start(ctx, b.binary)
	if err != nil {
		return err
	}
	defer large.Stop()
	largeStore := tour.Size{Employees: b.scaled(fullStaff), Tasks: b.scaled(1e6), Todos: b.scaled(1e6), Grants: b.scaled(1e5), Events: b.scaled(5e6)}
	var tours []*tour.Tour
	for i, size := range []tour.Size{smallStore, largeStore} {
		t, err := tour.Begin(ctx, []*deployment.Deployment{small, large}[i], size.Employees)
		if err != nil {
			return err
		}
		defer t.End()
		if err := t.Fill(size); err != nil {
			return err
		}
		tours = append(tours, t)
	}
	for range b.rounds {
		for _, way := range []tour.Way{tour.MCP, tour.Console, tour.MCP, tour.Console, tour.CLI, tour.MCP, tour.Console, tour.HTTP} {
			for _, t := range tours {
				if err := t.Lap(way); err != nil {
					return err
				}
			}
		}
	}
	if untimed := tours[0].Untimed(); len(untimed) > 0 {
		return fmt.Errorf("the tour leaves out %s", strings.Join(untimed, ", "))
	}
	printTours(tours[0], tours[1], fmt.Sprintf("%+v", largeStore))
	return nil
}

func printTours(small, large *tour.Tour, size string) {
	stops := slices.SortedFunc(maps.Keys(small.Times), func(a, b tour.Stop) int {
		return cmp.Or(cmp.Compare(a.Way, b.Way), cmp.Compare(a.Operation, b.Operation), cmp.Compare(a.Variant, b.Variant))
	})
	each := newTable("Every operation, one at a time, on a small store and on "+size, "Way", "Operation", "Samples", "Small p50 ms", "Large p50 ms", "Ratio", "Ratio of the fastest")
	medians := map[tour.Way][2][]time.Duration{}
	slowed := map[tour.Way][]string{}
	for _, stop := range stops {
		before := load.Quantile(small.Times[stop], 0.5)
		after := load.Quantile(large.Times[stop], 0.5)
		name := strings.TrimSuffix(stop.Operation+", "+stop.Variant, ", ")
		// Noise only adds time, so comparing the fastest calls shows what the larger store itself costs.
		floors := float64(slices.Min(large.Times[stop])) / float64(slices.Min(small.Times[stop]))
		each.row(stop.Way, name, len(small.Times[stop]), before, after, times(float64(after)/float64(before)), times(floors))
		medians[stop.Way] = [2][]time.Duration{append(medians[stop.Way][0], before), append(medians[stop.Way][1], after)}
		if after > mostSlowing*before {
			slowed[stop.Way] = append(slowed[stop.Way], name)
		}
	}
	each.print()
	ways := newTable("The same, by way of calling", "Way", "Calls", "Median call, small ms", "Median call, large ms", fmt.Sprintf("Above %dx", mostSlowing))
	for _, way := range slices.Sorted(maps.Keys(medians)) {
		ways.row(way, len(medians[way][0]), load.Quantile(medians[way][0], 0.5), load.Quantile(medians[way][1], 0.5), strings.Join(slowed[way], "; "))
	}
	ways.print()
}
