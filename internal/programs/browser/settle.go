package browser

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
)

// How long the page is given for each thing that an action sets off.
const (
	briefly = 500 * time.Millisecond // something was announced, and may never start
	aWhile  = 2 * time.Second        // images, frames and background requests, which may never end
	inFull  = time.Hour              // a document: the caller's deadline is the limit
)

// popUp names an announced window in an activity.
const popUp = "pop-up"

// Permit is asked at the last moment before an action, and stops it by returning
// an error. A nil Permit always allows.
type Permit func() error

// activity is what the page is still doing because of the last action.
type activity struct {
	began   time.Time
	until   map[string]time.Time // by frame or request
	changed chan struct{}        // closed and replaced when something finishes
}

func newActivity() activity {
	return activity{until: map[string]time.Time{}, changed: make(chan struct{})}
}

func (a *activity) expect(key string, patience time.Duration) {
	a.until[key] = time.Now().Add(patience)
	a.signal()
}

func (a *activity) finish(key string) {
	delete(a.until, key)
	a.signal()
}

func (a *activity) signal() {
	close(a.changed)
	a.changed = make(chan struct{})
}

// remaining is how much longer it is worth waiting.
func (a *activity) remaining() (longest time.Duration) {
	for _, until := range a.until {
		longest = max(longest, time.Until(until))
	}
	return longest
}

func (a *activity) track(w *window, event devtools.Event) {
	about := devtools.Decode[struct {
		Frame       string `json:"frameId"`
		Request     string `json:"requestId"`
		Type        string `json:"type"`
		Disposition string `json:"disposition"`
	}](event)
	top := string(w.target)
	switch event.Method {
	case page.FrameRequestedNavigation.Method:
		if about.Disposition == "currentTab" {
			a.expect(about.Frame, briefly)
		}
	case page.WindowOpen.Method:
		a.expect(popUp, aWhile)
	case page.FrameStartedLoading.Method, page.FrameStartedNavigating.Method:
		if about.Frame == top {
			a.expect(top, inFull)
		} else {
			a.expect(about.Frame, aWhile)
		}
	case page.DomContentEventFired.Method:
		if _, loading := a.until[top]; loading {
			a.began = time.Now()
			a.expect(top, aWhile)
		}
	case page.FrameStoppedLoading.Method, page.FrameDetached.Method:
		if about.Frame != top || w.shown {
			a.finish(about.Frame)
		} else {
			a.expect(top, briefly) // An empty pop-up is about to be filled or closed.
		}
	case network.RequestWillBeSent.Method:
		// A page that polls is never quiet, so only what starts soon after the action counts.
		if (about.Type == "XHR" || about.Type == "Fetch") && time.Since(a.began) < briefly {
			a.expect(about.Request, aWhile)
		}
	case network.LoadingFinished.Method, network.LoadingFailed.Method:
		a.finish(about.Request)
	}
}

// begin starts an action, if permit allows it.
func (t *Tab) begin(permit Permit) error {
	t.mu.Lock()
	t.refusal = nil
	t.activity.began = time.Now()
	clear(t.activity.until)
	t.mu.Unlock()
	if permit == nil {
		return nil
	}
	return permit()
}

// settle waits for what the action set off, or for a dialog. It returns the
// refusal, if the action led outside the origins or to a download.
func (t *Tab) settle(ctx context.Context) error {
	for {
		t.mu.Lock()
		remaining, changed, blocked := t.activity.remaining(), t.activity.changed, t.dialog != nil
		t.mu.Unlock()
		if blocked || remaining <= 0 {
			return t.takeRefusal()
		}
		select {
		case <-changed:
		case <-time.After(remaining):
		case <-t.browser.Done():
			return ErrClosed
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// takeRefusal returns, once, why the page was kept from going somewhere.
func (t *Tab) takeRefusal() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	refusal := t.refusal
	t.refusal = nil
	return refusal
}
