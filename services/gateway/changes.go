package gateway

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

const (
	// streamCheckInterval is how often an idle stream checks its sign-in, in case that expired or a
	// signal was lost. It then sends a comment, which keeps proxies from closing the connection.
	streamCheckInterval = 15 * time.Second
	// noticeSpacing is the least time between two notices, so that a burst of changes makes only a few.
	noticeSpacing = 200 * time.Millisecond
)

func (g *Gateway) watchChanges(ctx context.Context, from bus.From, _ *api.Empty, out *web.Stream) error {
	me, err := bus.Call(ctx, g.bus, api.GetMe, from, api.Empty{})
	if err != nil {
		return err
	}
	if !g.streams.add(me.ID, 1) {
		return api.RateLimited.Errorf("an account may have %d streams open", api.MaxStreamsPerAccount)
	}
	defer g.streams.add(me.ID, -1)
	changed, stop := g.bus.Signals.Watch(bus.AccountTopic(me.ID), bus.SettingsTopic)
	defer stop()

	// However the stream ends, the client learns why when it connects again.
	piece := "retry: 1000\n\n"
	for g.stillSignedIn(ctx, from) {
		if _, err := io.WriteString(out, piece); err != nil {
			break
		}
		time.Sleep(noticeSpacing)
		select {
		case <-changed:
			piece = "event: changed\ndata: {}\n\n"
		case <-time.After(streamCheckInterval):
			piece = ":\n\n"
		case <-g.bus.Signals.Stopped():
			return nil
		case <-ctx.Done():
			return nil
		}
	}
	if !out.Begun() {
		return api.Unauthenticated
	}
	return nil
}

func (g *Gateway) stillSignedIn(ctx context.Context, from bus.From) bool {
	return !g.bus.Send(ctx, api.GetMe.Spec, from, api.Input{}).Failed()
}

// streamCount counts each account's open streams.
type streamCount struct {
	mu   sync.Mutex
	open map[uuid.UUID]int
}

// add changes an account's count, and reports whether it did: not if that would exceed the limit.
func (c *streamCount) add(account uuid.UUID, change int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open[account]+change > api.MaxStreamsPerAccount {
		return false
	}
	if c.open == nil {
		c.open = map[uuid.UUID]int{}
	}
	c.open[account] += change
	if c.open[account] == 0 {
		delete(c.open, account)
	}
	return true
}
