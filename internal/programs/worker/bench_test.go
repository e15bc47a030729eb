package worker_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

func median(durations []time.Duration) float64 {
	slices.Sort(durations)
	return float64(durations[len(durations)/2]) / float64(time.Millisecond)
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// BenchmarkCoveredClick clicks the same button in turn through the HTTP API, under
// a grant, and straight in a second tab. The difference is all that Ambit adds:
// the gateway, the relay, reading the facts, the checks, and spending from the grant.
func BenchmarkCoveredClick(b *testing.B) {
	a := newAgent(b).enter()
	a.visit(`<button>Next</button>`)
	ref := a.ref("Next")
	tab, err := chromium.OpenTab(b.Context(), []string{home})
	if err != nil {
		b.Fatal(err)
	}
	defer tab.Close()
	if err := tab.Navigate(b.Context(), home+"/stock/view", nil); err != nil {
		b.Fatal(err)
	}
	button, err := tab.Look(b.Context(), browser.Query{Role: "button"}, "")
	if err != nil {
		b.Fatal(err)
	}
	var gated, bare []time.Duration
	for b.Loop() {
		var result *api.AgentResult
		took := timed(func() { result = a.clickRef(ref) })
		if result.Reason == api.ReasonGrantExhausted {
			a.answer(result, api.ApproveForTask, "")
			continue
		}
		a.want(api.AgentDone, result)
		gated = append(gated, took)
		bare = append(bare, timed(func() { err = button.Click(b.Context(), nil) }))
		if err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(median(gated), "gated-ms")
	b.ReportMetric(median(bare), "bare-ms")
	b.ReportMetric(median(gated)-median(bare), "added-ms")
}

// BenchmarkSnapshotOf5000Rows times the first snapshot of a page that has just loaded, through the HTTP API.
func BenchmarkSnapshotOf5000Rows(b *testing.B) {
	a := newAgent(b).enter()
	var table strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&table, `<tr><td>P-%d<td><a href="/stock/%d">Steel bolt</a><td>Leeds<td>%d<td><button>Details</button>`, i, i, i*7)
	}
	var took []time.Duration
	var snapshot *api.AgentSnapshot
	for b.Loop() {
		a.visit("<table>" + table.String() + "</table>")
		took = append(took, timed(func() { snapshot = a.snapshot() }))
	}
	b.ReportMetric(median(took), "median-ms")
	b.ReportMetric(float64(len(snapshot.Snapshot)), "bytes")
}
