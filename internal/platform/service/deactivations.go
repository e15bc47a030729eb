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

// OnDeactivation calls cleanUp for each account that was deactivated or promoted: at once if the
// signal arrives, and otherwise within seconds or at the next start. It may be called again for the same one.
//
// It is only for cleaning up. To refuse a request, compare generations when it arrives: see AccountState.Honors.
func (e *Env) OnDeactivation(cleanUp func(context.Context, internalapi.Deactivation) error) {
	var newest time.Time
	// handled holds what the last sweep saw, so that the overlap does not clean up twice.
	handled := map[internalapi.Deactivation]bool{}
	e.Every(deactivationsInterval, "clean up after deactivated accounts", func(ctx context.Context) error {
		seen := map[internalapi.Deactivation]bool{}
		var query internalapi.DeactivationQuery
		if !newest.IsZero() {
			query.After.At = newest.Add(-deactivationsOverlap)
		}
		for {
			page, err := bus.Call(ctx, e.Bus, internalapi.ListDeactivations, bus.From{}, query)
			if err != nil {
				return err
			}
			if len(page.Items) == 0 {
				handled = seen
				return nil
			}
			for _, deactivation := range page.Items {
				if !handled[deactivation] {
					if err := cleanUp(ctx, deactivation); err != nil {
						return err
					}
				}
				seen[deactivation] = true
				newest = deactivation.At
				query.After = deactivation
			}
		}
	}, bus.DeactivationsTopic)
}
