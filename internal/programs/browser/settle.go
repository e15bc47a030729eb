package browser

import (
	"context"
	"errors"
	"time"

	"github.com/ambitworks/ambit/internal/programs/browser/ledger"
)

const (
	// restlessAfter is how long an action waits for reads and timers that keep coming.
	restlessAfter = 10 * time.Second
	// glanceInterval is how often a page that is not yet ready may be looked at.
	glanceInterval = 100 * time.Millisecond
	// longestTimer is the longest timer that the probe waits for.
	longestTimer = 3 * time.Second
)

// Permit is asked at the last moment before an action, and stops it by returning
// an error. A nil Permit always allows.
type Permit func() error

// Intend says what the next actions are for. From the first that may write,
// each write request leaves on a connection that the browser will not retry on.
func (t *Tab) Intend(ctx context.Context, cause ledger.Cause) error {
	t.cause = cause
	if cause.Intent == ledger.Harmless {
		return nil
	}
	return t.guardWrites(ctx)
}

// Meanwhile sets what is called now and then while an action's page is not yet ready and no write is
// under way. A message may come and go in that time. It may read the tab, and must not act.
// If it returns true, the page's timers are awaited no longer.
func (t *Tab) Meanwhile(glance func(context.Context) bool) { t.glance = glance }

// begin starts an action, if permit allows it.
func (t *Tab) begin(permit Permit) error {
	if permit != nil {
		if err := permit(); err != nil {
			return err
		}
	}
	t.beginAs(t.cause)
	return nil
}

func (t *Tab) beginAs(cause ledger.Cause) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.refusal = nil
	t.earlierEdit = t.lastEdit
	clear(t.activity.until)
	for _, w := range t.windows {
		w.submitting = false
	}
	t.ledger.Begin(cause, time.Now())
	t.eventsAtBegin = t.activity.events
}

// pending is what the browser, as against the page's scripts, is still doing.
type pending struct {
	// remaining is how much longer its reads and frames are worth waiting for.
	remaining time.Duration
	// write and document are awaited for as long as the caller lets them be.
	write, document bool
	dialog          bool
	changed         <-chan struct{}
	events          int
}

func (t *Tab) pending() pending {
	t.mu.Lock()
	defer t.mu.Unlock()
	requests := t.ledger.Pending(time.Now())
	loading := t.activity.remaining()
	return pending{
		remaining: max(loading, time.Until(requests.Until)), write: requests.Write, document: loading > aWhile,
		dialog: t.dialog != nil || t.frozen(), changed: t.activity.changed, events: t.activity.events,
	}
}

func (p pending) idle() bool { return p.remaining <= 0 && !p.write }

// OpenQuestion says whether the last action has asked the site something that is not answered yet.
func (t *Tab) OpenQuestion() ledger.Question {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ledger.OpenQuestion()
}

// Restless reports whether the last action returned before its page was ready, because that took long.
func (t *Tab) Restless() bool { return t.restless }

// Settle waits until the page has finished what was started, or shows a dialog. Reads and
// timers that keep coming end the wait without an error, and leave the tab Restless.
// It returns the refusal, if the page was kept from leaving the origins or from a download.
func (t *Tab) Settle(ctx context.Context) error {
	t.restless = false
	giveUp := time.Now().Add(max(restlessAfter, t.longestTimer))
	nextGlance := time.Now()
	for {
		before := t.pending()
		essential := before.write || before.document
		switch {
		case before.dialog:
			return t.takeRefusal()
		case !essential && (errors.Is(ctx.Err(), context.DeadlineExceeded) || time.Now().After(giveUp)):
			t.restless = true
			return t.takeRefusal()
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case essential:
			giveUp = time.Now().Add(max(restlessAfter, t.longestTimer))
		}
		if before.idle() {
			// The scripts are asked last, since an answer's handlers run after the browser has reported it.
			if t.scriptsAreQuiet(ctx) && t.pending().events == before.events {
				return t.takeRefusal()
			}
		} else if err := t.awaitChange(ctx, before); err != nil {
			return err
		}
		if now := t.pending(); t.glance != nil && !now.write && !now.document && time.Now().After(nextGlance) {
			if t.glance(ctx) && t.pending().idle() {
				return t.takeRefusal()
			}
			nextGlance = time.Now().Add(glanceInterval)
		}
	}
}

// Linger is Settle for the last action's timers of up to that length, where Settle takes only short ones.
// Some pages put a save off, to offer Undo.
func (t *Tab) Linger(ctx context.Context, longest time.Duration) error {
	t.longestTimer = longest
	defer func() { t.longestTimer = longestTimer }()
	return t.Settle(ctx)
}

func (t *Tab) awaitChange(ctx context.Context, p pending) error {
	patience := glanceInterval
	if p.remaining > 0 {
		patience = min(patience, p.remaining)
	}
	select {
	case <-p.changed:
	case <-time.After(patience):
	case <-ctx.Done():
	case <-t.browser.Done():
		return ErrClosed
	}
	return nil
}

// scriptsAreQuiet waits a little for the timers and redraws of each frame, and reports whether they are over.
func (t *Tab) scriptsAreQuiet(ctx context.Context) bool {
	frames, err := t.readFrames(ctx)
	for _, f := range frames {
		var quiet bool
		if quiet, err = invoke[bool](ctx, f, "quiet", glanceInterval.Milliseconds(), t.longestTimer.Milliseconds()); err == nil && !quiet {
			return false
		}
	}
	// A page that cannot be asked, such as the browser's error page, has nothing more to do.
	// One that went away meanwhile has left events behind, which the caller sees.
	return ctx.Err() == nil || err == nil
}

// settleUnless is Settle, with a short cut if the only frame has just said that it is quiet.
func (t *Tab) settleUnless(ctx context.Context, quiet bool) error {
	if quiet && t.isUndisturbed() {
		t.restless = false
		return t.takeRefusal()
	}
	return t.Settle(ctx)
}

// isUndisturbed reports whether the tab has one frame, and the browser has done nothing there since the action began.
func (t *Tab) isUndisturbed() bool {
	now := t.pending()
	return now.idle() && now.events == t.eventsAtBegin && len(t.listed) == 1
}

// takeRefusal returns, once, why the page was kept from going somewhere.
func (t *Tab) takeRefusal() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	refusal := t.refusal
	t.refusal = nil
	return refusal
}

// FailedCall returns a request of the last action that the site did not serve, or nil.
func (t *Tab) FailedCall() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ledger.FailedCall()
}
