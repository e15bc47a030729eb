package browser

import (
	"context"

	"github.com/ambitworks/ambit/internal/platform/app"
)

// Observe sets what is told of each request that the tab's pages make, or clears it. It must not use the tab.
func (t *Tab) Observe(observer func(app.Request)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.observer = observer
}

// AwaitClosing waits until a person has closed the tab or its browser, or ctx ends.
func (t *Tab) AwaitClosing(ctx context.Context) {
	for {
		t.mu.Lock()
		open := len(t.windows)
		changed := t.activity.changed
		t.mu.Unlock()
		if open == 0 {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		case <-t.browser.Done():
			return
		}
	}
}
