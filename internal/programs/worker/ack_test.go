package worker

import (
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
)

func TestAnAcknowledgementLapsesByEitherClock(t *testing.T) {
	const life = api.WriteAcknowledgementLife
	for name, c := range map[string]struct {
		monotonic, wall time.Duration
		good            bool
	}{
		"just given":                  {good: true},
		"the machine slept":           {wall: life},
		"the wall clock was set back": {monotonic: life},
		"it was set far back":         {wall: -time.Hour},
	} {
		ack := startAcknowledgement()
		ack.monotonic, ack.wall = ack.monotonic.Add(-c.monotonic), ack.wall.Add(-c.wall)
		if good := ack.permit() == nil; good != c.good {
			t.Errorf("%s: permitted is %v", name, good)
		}
	}
	if (acknowledgement{}).permit() == nil {
		t.Error("no acknowledgement permits a write")
	}
}
