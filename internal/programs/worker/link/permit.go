package link

import (
	"errors"
	"time"

	"github.com/ambitworks/ambit/api"
)

// ErrLapsed holds back a write whose permit is too old.
var ErrLapsed = errors.New("the write was not acknowledged in time")

// WritePermit is the server's permission to make one write, good for five seconds.
// The zero value has lapsed.
type WritePermit struct{ stopwatch }

// StartPermit must be called just before the server is asked, so that the time of the answer counts too.
func StartPermit() WritePermit { return WritePermit{startStopwatch()} }

// Check is the browser.Permit for the write.
func (p WritePermit) Check() error {
	if !p.within(api.WriteAcknowledgementLife) {
		return ErrLapsed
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
