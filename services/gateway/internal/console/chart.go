package console

import (
	"slices"

	"github.com/ambitworks/ambit/api"
)

const (
	chartGridLines = 4
	chartLabels    = 6
	// barFill is how much of its slot a bar takes.
	barFill = 0.68
)

// chart is a stacked bar chart. Its lengths are percentages, so that it fills any width without scaling its text.
type chart struct {
	Bars []bar
	// Ticks are the grid's values, from the top down.
	Ticks []tick
}

type tick struct {
	Value int64
	Y     float64
}

type bar struct {
	api.DashboardCounts
	Days string
	Link string
	// Label is set on the few bars that have room for one.
	Label            string
	X, Width, Middle float64
	Segments         []segment
}

// segment is one status's part of a bar. Start is counted from the bar's base, and Top from the chart's upper edge.
type segment struct {
	Status             api.DashboardStatus
	Count              int64
	Start, Length, Top float64
}

func stack(counts api.DashboardCounts, whole int64) []segment {
	segments := make([]segment, len(dashboardStatuses))
	start := 0.0
	for i, count := range []int64{counts.Succeeded, counts.InProgress, counts.Failed, counts.Cancelled} {
		length := 100 * float64(count) / float64(max(whole, 1))
		segments[i] = segment{dashboardStatuses[i], count, start, length, 100 - start - length}
		start += length
	}
	return segments
}

func (v *visit) chart(days []api.DashboardDay) chart {
	var c chart
	var highest int64
	daysInBar := max(1, (len(days)+api.MaxChartBars-1)/api.MaxChartBars)
	for group := range slices.Chunk(days, daysInBar) {
		first := group[0].Day
		last := group[len(group)-1].Day
		b := bar{Days: v.day(first), Label: v.day(first), Link: v.link("from", first, "to", last)}
		if first != last {
			b.Days += " – " + v.day(last)
		}
		for _, day := range group {
			b.Total += day.Total
			b.Succeeded += day.Succeeded
			b.InProgress += day.InProgress
			b.Failed += day.Failed
			b.Cancelled += day.Cancelled
		}
		c.Bars = append(c.Bars, b)
		highest = max(highest, b.Total)
	}
	step := gridStep(highest)
	for line := range int64(chartGridLines + 1) {
		c.Ticks = append(c.Ticks, tick{(chartGridLines - line) * step, 100 * float64(line) / chartGridLines})
	}
	slot := 100 / float64(max(len(c.Bars), 1))
	labelEvery := (len(c.Bars) + chartLabels - 1) / chartLabels
	for i := range c.Bars {
		b := &c.Bars[i]
		b.Middle = slot * (float64(i) + 0.5)
		b.Width = min(slot*barFill, 8)
		b.X = b.Middle - b.Width/2
		b.Segments = stack(b.DashboardCounts, step*chartGridLines)
		if i%labelEvery != labelEvery/2 {
			b.Label = ""
		}
	}
	return c
}

// gridStep is the smallest round number whose grid reaches the highest bar.
func gridStep(highest int64) int64 {
	for magnitude := int64(1); ; magnitude *= 10 {
		for _, factor := range []int64{1, 2, 3, 4, 5, 6, 8} {
			if step := factor * magnitude; step*chartGridLines >= highest {
				return step
			}
		}
	}
}
