package service

import (
	"context"
	"time"

	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

const (
	deactivationsInterval = 5 * time.Second
	// deactivationsOverlap reads recent deactivations again, because they may commit out of order.
	deactivationsOverlap = 30 * time.Second
)

// OnDeactivation calls tidy for each account that was deactivated or promoted: at
// once if the signal arrives, and otherwise within seconds or at the next start.
// It may be called again for the same deactivation. Refusals must not wait for it:
// they compare generations when the request arrives.
func (e *Env) OnDeactivation(tidy func(context.Context, internalapi.Deactivation) error) {
	var newest time.Time
	tidied := map[internalapi.Deactivation]bool{}
	e.Every(deactivationsInterval, "tidy up after ended accounts", func(ctx context.Context) error {
		recent := map[internalapi.Deactivation]bool{}
		after := internalapi.Deactivation{}
		if !newest.IsZero() {
			after.At = newest.Add(-deactivationsOverlap)
		}
		for {
			page, err := bus.Call(ctx, e.Bus, internalapi.ListDeactivations, bus.From{}, internalapi.DeactivationQuery{After: after})
			if err != nil {
				return err
			}
			if len(page.Items) == 0 {
				tidied = recent
				return nil
			}
			for _, after = range page.Items {
				if !tidied[after] {
					if err := tidy(ctx, after); err != nil {
						return err
					}
				}
				recent[after] = true
				newest = after.At
			}
		}
	}, bus.DeactivationsTopic)
}
