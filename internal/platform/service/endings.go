package service

import (
	"context"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
)

const (
	endingsInterval = 5 * time.Second
	// endingsOverlap reads recent endings again, because they may commit out of order.
	endingsOverlap = 30 * time.Second
)

// OnEnding calls tidy for each account that was deactivated or promoted: at
// once if the signal arrives, and otherwise within seconds or at the next start.
// It may be called again for the same ending. Refusals must not wait for it:
// they compare generations when the request arrives.
func (e *Env) OnEnding(tidy func(context.Context, api.Ending) error) {
	var newest time.Time
	tidied := map[api.Ending]bool{}
	e.Every(endingsInterval, "tidy up after ended accounts", func(ctx context.Context) error {
		recent := map[api.Ending]bool{}
		after := api.Ending{}
		if !newest.IsZero() {
			after.At = newest.Add(-endingsOverlap)
		}
		for {
			page, err := bus.Call(ctx, e.Bus, api.ReadEndings, bus.From{}, api.EndingsQuery{After: after})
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
				recent[after], newest = true, after.At
			}
		}
	}, bus.EndingsTopic)
}
