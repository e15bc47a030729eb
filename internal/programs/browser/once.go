package browser

import (
	"cmp"
	"context"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/fetch"

	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
	"github.com/ambitworks/ambit/internal/programs/browser/ledger"
)

// Chromium sends a request again, unseen by the page, when a connection that it had used before
// closes without an answer or answers 408. It never does so on a new connection. Promise 4
// therefore rests on this file: each write waits here until the browser has dropped its old
// connections, and every other request waits behind it, so that none makes a new one old.

const (
	// reportDelay is how much later than the browser a page may tell of a request.
	reportDelay = 100 * time.Millisecond
	// connectTimeout is how long other requests wait for a write to get its connection.
	connectTimeout = 30 * time.Second
)

// heldRequest waits in the browser until the worker lets it go.
type heldRequest struct {
	session devtools.Session
	paused  fetch.EventRequestPaused
	entry   *ledger.Request // nil for what the ledger does not follow
	// action is the one that may cover a write in a gated tab.
	action *gatedAction
	// headers replace the request's own, unless there are none.
	headers []*fetch.HeaderEntry
}

// guardWrites makes every request of the tab pass through sendHeld from now on.
func (t *Tab) guardWrites(ctx context.Context) error {
	if err := t.browser.connections.prepare(ctx); err != nil {
		return err
	}
	t.mu.Lock()
	var sessions []devtools.Session
	if !t.guarding {
		sessions = slices.Clone(t.workers)
		for _, w := range t.windows {
			sessions = append(sessions, w.sessions...)
		}
	}
	t.guarding = true
	params := fetch.EnableParams{Patterns: t.patterns()}
	t.mu.Unlock()
	for _, session := range sessions {
		if t.Dialog() != nil {
			devtools.Send(session, fetch.Enable, params) // The page answers nothing, and takes this before it goes on.
		} else if _, err := call(ctx, t, session, fetch.Enable, params); err != nil && ctx.Err() != nil {
			return err
		}
	}
	return nil
}

// patterns are the requests that wait for the worker. mu must be held.
func (t *Tab) patterns() []*fetch.RequestPattern {
	patterns := t.bounds.patterns()
	if t.guarding {
		patterns = append(patterns, &fetch.RequestPattern{URLPattern: "*"})
	}
	return patterns
}

// hold puts a request in line. mu must be held.
func (t *Tab) hold(session devtools.Session, paused fetch.EventRequestPaused) {
	held := heldRequest{session: session, paused: paused}
	// A preflight shares the id of the request that it asks about.
	if paused.Request.Method != http.MethodOptions {
		held.entry = t.ledger.Hold(ledger.Made{
			Request: requestOf(paused.Request), ID: idOf(paused), Frame: string(paused.FrameID), Kind: requestKinds[paused.ResourceType],
		}, time.Now())
	}
	if t.screenOnArrival(&held) {
		return
	}
	t.held = append(t.held, held)
	t.activity.signal()
	if len(t.held) == 1 {
		go t.sendHeld()
	}
}

func idOf(paused fetch.EventRequestPaused) string {
	return cmp.Or(string(paused.NetworkID), string(paused.RequestID))
}

// sendHeld lets the waiting requests go, in order, until there are none.
func (t *Tab) sendHeld() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.held) > 0 {
		held := t.held[0]
		if err := t.send(held); err != nil {
			t.abort(held, err)
			t.note("A request was not sent: %v.", err)
		}
		t.held = t.held[1:]
		t.activity.signal()
	}
}

// send lets one request go, or says why not. mu must be held, and is released while it waits.
func (t *Tab) send(held heldRequest) error {
	release := fetch.ContinueRequestParams{RequestID: held.paused.RequestID, Headers: held.headers}
	r := held.entry
	if err := context.Cause(t.life); err != nil {
		return err
	}
	if r == nil {
		devtools.Send(held.session, fetch.ContinueRequest, release)
		return nil
	}
	if t.screenInLine(held) {
		return nil
	}
	t.waitUntil(reportDelay, r.Reported)
	once, err := t.ledger.MustSendOnce(r)
	if once {
		err = t.clearTheWay(held)
	}
	if err != nil {
		return err
	}
	t.ledger.Release(r)
	if once {
		release.InterceptResponse = new(true)
	}
	devtools.Send(held.session, fetch.ContinueRequest, release)
	if once {
		t.waitUntil(connectTimeout, r.Sent)
	}
	return nil
}

// clearTheWay has a write allowed, and leaves the browser with no connection to reuse for it.
func (t *Tab) clearTheWay(held heldRequest) error {
	if allow := t.allowWrite; allow != nil {
		write := Write{From: headerOf(held.paused.Request, "Origin"), URL: held.paused.Request.URL}
		write.Consented = t.gate != nil && t.gate.consented[held.entry]
		t.mu.Unlock()
		err := allow(write)
		t.mu.Lock()
		if err != nil {
			return err
		}
	}
	t.waitUntil(inFull, func() bool { return !t.ledger.Exposed(time.Now()) })
	t.mu.Unlock()
	defer t.mu.Lock()
	return t.browser.connections.closeAll(t.life)
}

// Write is a request that may change a record, as it waits to leave.
type Write struct {
	// From is the origin of the page that sends it, if the browser says.
	From, URL string
	// Consented says that it passes a gate by someone's consent, and not as part of a page's loading.
	Consented bool
}

// AskBeforeWrites sets what is asked before each write request leaves, or clears it. It is called on
// another goroutine and may take its time. If it returns an error, the request is never sent.
func (t *Tab) AskBeforeWrites(allow func(Write) error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.allowWrite = allow
}

// RefuseWrites keeps every write request of the tab from leaving, from now on.
func (t *Tab) RefuseWrites(ctx context.Context, reason error) error {
	t.AskBeforeWrites(func(Write) error { return reason })
	return t.Intend(ctx, ledger.Cause{Step: t.cause.Step, Intent: ledger.MayWrite})
}

// waitUntil waits for done to hold, but not for long nor past the tab's end. mu must be held, and is released meanwhile.
func (t *Tab) waitUntil(patience time.Duration, done func() bool) {
	end := time.Now().Add(patience)
	for !done() && time.Now().Before(end) && t.life.Err() == nil {
		changed := t.activity.changed
		t.mu.Unlock()
		select {
		case <-changed:
		case <-time.After(min(glanceInterval, time.Until(end))):
		case <-t.life.Done():
		}
		t.mu.Lock()
	}
}

// onAnswer sees an answer before its page does. mu must be held.
func (t *Tab) onAnswer(session devtools.Session, paused fetch.EventRequestPaused) {
	id := idOf(paused)
	status := int(paused.ResponseStatusCode)
	pass := func() {
		if status != 0 {
			t.ledger.Answered(id, status, time.Now())
		}
		t.activity.signal()
		t.passAnswer(session, paused)
	}
	kind, _, _ := mime.ParseMediaType(answerHeaderOf(paused, "Content-Type"))
	isJSON := kind == "application/json" || strings.HasSuffix(kind, "+json")
	if !t.ledger.IsEvidence(id) || !isJSON && (kind != "text/plain" || status < http.StatusBadRequest) {
		pass()
		return
	}
	// The body is read now, because it is gone once the page has moved on.
	t.ledger.Sent(id)
	go func() {
		answer, _ := devtools.Call(t.life, session, fetch.GetResponseBody, fetch.GetResponseBodyParams{RequestID: paused.RequestID})
		complaint := ledger.ComplaintIn(status, answer.Body)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.ledger.Complain(id, complaint)
		pass()
	}()
}
