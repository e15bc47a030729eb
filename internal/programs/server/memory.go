package server

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap may grow by garbageAllowance between collections, or by leastGrowthPercent if that is more.
const (
	garbageAllowance   = 64 << 20
	leastGrowthPercent = 25
	// The runtime scales its smallest heap, 4 MiB, by the percentage too.
	mostGrowthPercent = 100 * garbageAllowance / (4 << 20)
)

// PaceCollector sets the process's garbage collector for serving, unless GOGC is set.
//
// By default the heap doubles between collections. That is a hundred collections a
// second for a busy server that holds little, and twice the memory for one that holds
// much. A memory limit would mend only the second, and thrashes once it is outgrown.
func PaceCollector() {
	if os.Getenv("GOGC") == "" {
		pace(struct{}{})
	}
}

// pace runs again after each collection.
func pace(struct{}) {
	held := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(held)
	total := uint64(1)
	for _, sample := range held {
		total += sample.Value.Uint64()
	}
	debug.SetGCPercent(int(min(max(100*garbageAllowance/total, leastGrowthPercent), mostGrowthPercent)))
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}
