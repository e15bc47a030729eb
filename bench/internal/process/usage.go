package process

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Group is the processes of one system, in the order in which they started.
type Group []*Process

// Stop ends them, the last first.
func (g Group) Stop() {
	for _, p := range slices.Backward(g) {
		p.Stop()
	}
}

// Megabytes is their resident memory now. A private PostgreSQL is not counted.
func (g Group) Megabytes() float64 { return g.memory("VmRSS:") }

// PeakMegabytes is the sum of the most that each has had resident.
func (g Group) PeakMegabytes() float64 { return g.memory("VmHWM:") }

func (g Group) memory(field string) (megabytes float64) {
	for _, p := range g {
		_, rest, _ := strings.Cut(read(p.command.Process.Pid, "status"), field)
		var kibibytes float64
		_, _ = fmt.Sscan(rest, &kibibytes)
		megabytes += kibibytes * 1024 / 1e6
	}
	return megabytes
}

// CPU is the processor time that they have used, and that their descendants have.
func (g Group) CPU() (own, descendants time.Duration) {
	for _, p := range g {
		itself, below := cpuOf(p.command.Process.Pid)
		own += itself
		descendants += below
	}
	return own, descendants
}

func cpuOf(pid int) (own, descendants time.Duration) {
	// See proc_pid_stat(5): these are utime, stime, cutime and cstime, counted from after the name.
	const firstTime, tick = 11, 10 * time.Millisecond
	_, stat, _ := strings.Cut(read(pid, "stat"), ") ")
	var times [4]time.Duration
	if fields := strings.Fields(stat); len(fields) > firstTime+len(times) {
		for i := range times {
			ticks, _ := strconv.Atoi(fields[firstTime+i])
			times[i] = time.Duration(ticks) * tick
		}
	}
	own = times[0] + times[1]
	descendants = times[2] + times[3]
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", pid))
	for _, thread := range threads {
		for child := range strings.FieldsSeq(read(pid, "task/"+filepath.Base(thread)+"/children")) {
			id, _ := strconv.Atoi(child)
			itself, below := cpuOf(id)
			descendants += itself + below
		}
	}
	return own, descendants
}

// read returns "" for a process that has ended.
func read(pid int, name string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(content)
}
