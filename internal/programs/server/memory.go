package server

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap may grow by garbageAllowance between collections, or by minGrowthPercent if that is more.
const (
	garbageAllowance = 64 << 20
	minGrowthPercent = 25
	// The runtime also multiplies its 4 MiB minimum heap by GOGC, so a GOGC above this would exceed the allowance.
	maxGrowthPercent = 100 * garbageAllowance / (4 << 20)
)

// PaceCollector sets the process's garbage collector for serving, unless GOGC is set.
//
// By default the heap doubles between collections. A busy server with a small heap then collects a
// hundred times a second, and one with a large heap uses twice the memory that it needs. A memory limit
// would fix only the second problem, and collects constantly once the heap outgrows it.
// docs/performance.md measures the gain.
func PaceCollector() {
	if os.Getenv("GOGC") == "" {
		pace(struct{}{})
	}
}

// pace sets GOGC for the size of the live heap, and has itself called again after the next collection.
func pace(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(live)
	total := uint64(1)
	for _, sample := range live {
		total += sample.Value.Uint64()
	}
	percent := 100 * garbageAllowance / total
	percent = min(max(percent, minGrowthPercent), maxGrowthPercent)
	debug.SetGCPercent(int(percent))
	// Nothing refers to this object, so the next collection frees it and runs the cleanup.
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}
