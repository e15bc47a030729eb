package browser

import (
	"time"

	"github.com/chromedp/cdproto/page"

	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
)

// How long the page is given for each thing that an action sets off.
const (
	briefly = 500 * time.Millisecond // something was announced, and may never start
	aWhile  = 2 * time.Second        // images and frames, which may never end
	inFull  = time.Hour              // a document: the caller's deadline is the limit
)

// popUp names an announced window in an activity.
const popUp = "pop-up"

// activity is what the tab's windows and frames are loading because of the last action.
// Their requests are in the ledger.
type activity struct {
	until map[string]time.Time // by frame
	// changed is closed and replaced whenever something happens, and events counts those times.
	changed chan struct{}
	events  int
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
	a.events++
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
		Disposition string `json:"disposition"`
		Reason      string `json:"reason"`
	}](event)
	top := string(w.target)
	switch event.Method {
	case page.FrameRequestedNavigation.Method:
		w.submitting = about.Reason == "formSubmissionPost" || about.Reason == "formSubmissionGet"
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
			a.expect(top, aWhile)
		}
	case page.FrameStoppedLoading.Method, page.FrameDetached.Method:
		if about.Frame != top || w.shown {
			a.finish(about.Frame)
		} else {
			a.expect(top, briefly) // An empty pop-up is about to be filled or closed.
		}
	}
}
