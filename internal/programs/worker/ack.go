package worker

import (
	"errors"
	"time"

	"github.com/ambitworks/ambit/api"
)

// errUnannounced holds back a write that has no acknowledgement, or one that has lapsed.
var errUnannounced = errors.New("the write was not acknowledged in time")

// acknowledgement is leave for one write, counted from just before it was asked for.
// The zero value has lapsed.
type acknowledgement struct{ stopwatch }

func startAcknowledgement() acknowledgement { return acknowledgement{startStopwatch()} }

// permit is the browser.Permit for the write.
func (a acknowledgement) permit() error {
	if !a.within(api.WriteAcknowledgementLife) {
		return errUnannounced
	}
	return nil
}

// stopwatch reads two clocks, each of which sees what the other misses: the monotonic
// one stands still while the machine sleeps, and the wall clock can be set back.
type stopwatch struct{ monotonic, wall time.Time }

func startStopwatch() stopwatch {
	now := time.Now()
	return stopwatch{monotonic: now, wall: now.Round(0)}
}

// within reports whether less than that much time has surely passed.
func (s stopwatch) within(limit time.Duration) bool {
	return time.Since(s.monotonic) < limit && time.Since(s.wall).Abs() < limit
}
