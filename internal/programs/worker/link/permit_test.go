package link

import (
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
)

func TestAPermitLapsesByEitherClock(t *testing.T) {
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
		permit := StartPermit()
		permit.monotonic = permit.monotonic.Add(-c.monotonic)
		permit.wall = permit.wall.Add(-c.wall)
		if good := permit.Check() == nil; good != c.good {
			t.Errorf("%s: permitted is %v", name, good)
		}
	}
	if (WritePermit{}).Check() == nil {
		t.Error("the zero permit allows a write")
	}
}
