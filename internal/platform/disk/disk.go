// Package disk watches the file system that holds the database, so that new work stops while there is still room to make room.
package disk

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/ambitworks/ambit/api"
)

const (
	// lookInterval is short, since deliveries can write a hundred megabytes a second.
	lookInterval = 100 * time.Millisecond
	// fullTime is how long the disk counts as low after PostgreSQL has found it full.
	fullTime     = 10 * time.Second
	recoveryTime = 30 * time.Second

	// The default floor is a tenth of the disk, within these bounds, and at most a quarter of a very small one.
	lowestFloor  = 128 << 20
	highestFloor = 1 << 30
)

// Watch knows whether the disk is low. A nil Watch never finds it so.
type Watch struct {
	path string
	// floor is how much must be free.
	floor int64
	log   *slog.Logger

	low         atomic.Bool
	free, total atomic.Int64
	reusable    atomic.Int64
	// fullAt is when PostgreSQL last found the disk full, and lowAt when it was last low, in Unix nanoseconds.
	fullAt, lowAt atomic.Int64
}

// NewWatch watches the file system of path. With no path, it knows only what NoteFull tells it. A floor of 0 is the default.
func NewWatch(path string, floor int64, log *slog.Logger) (*Watch, error) {
	w := &Watch{path: path, floor: floor, log: log}
	if path == "" {
		return w, nil
	}
	_, total, err := Space(path)
	if err != nil {
		return nil, fmt.Errorf("measure the disk of %s: %w", path, err)
	}
	if floor == 0 {
		w.floor = min(max(total/10, lowestFloor), highestFloor, total/4)
	}
	w.look()
	return w, nil
}

// Run keeps the watch current until ctx ends, and calls looked after each look.
func (w *Watch) Run(ctx context.Context, looked func(api.Disk)) {
	for {
		w.look()
		looked(w.Status())
		select {
		case <-ctx.Done():
			return
		case <-time.After(lookInterval):
		}
	}
}

func (w *Watch) look() {
	low := time.Since(time.Unix(0, w.fullAt.Load())) < fullTime
	if free, total, err := Space(w.path); err == nil {
		w.free.Store(free)
		w.total.Store(total)
		low = low || w.lacksRoom(free)
	}
	if low {
		w.lowAt.Store(time.Now().UnixNano())
	}
	if w.low.Swap(low) == low {
		return
	}
	if low {
		w.log.Warn("the disk is low, so new work is refused until there is room", "free_mib", w.free.Load()>>20, "floor_mib", w.floor>>20)
	} else {
		w.log.Info("the disk has room again", "free_mib", w.free.Load()>>20)
	}
}

func (w *Watch) lacksRoom(free int64) bool {
	needed := w.floor
	if w.low.Load() {
		// A little more, so that it does not flap.
		needed += w.floor / 8
	}
	if w.reusable.Load() >= w.floor {
		// New rows go where old ones were. Half of the floor is still kept, since those may be in other tables.
		needed /= 2
	}
	return free < needed
}

// Low reports whether new work must be refused.
func (w *Watch) Low() bool { return w != nil && w.low.Load() }

// Recovering reports whether the disk is low or has just been. Making room goes on meanwhile, or it would stay just above its floor.
func (w *Watch) Recovering() bool {
	return w != nil && time.Since(time.Unix(0, w.lowAt.Load())) < recoveryTime
}

// Status describes the disk.
func (w *Watch) Status() api.Disk {
	if w == nil {
		return api.Disk{}
	}
	return api.Disk{Low: w.low.Load(), FreeBytes: w.free.Load(), TotalBytes: w.total.Load(), FloorBytes: w.floor}
}

// NoteFull says that PostgreSQL has run out of space, which is all that is known of a disk on another machine.
func (w *Watch) NoteFull() {
	if w != nil {
		w.fullAt.Store(time.Now().UnixNano())
	}
}

// NoteReusable says how much space is free within the database's own files.
func (w *Watch) NoteReusable(bytes int64) { w.reusable.Store(bytes) }
