package browser

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/chromedp/cdproto/network"

	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/platform/weburl"
	"github.com/ambitworks/ambit/internal/programs/browser/ledger"
)

// In a gated tab no write request leaves without consent. This file decides which requests
// have it, and gate_stop.go keeps the others until the tab's user sends or drops them.

// gateReportDelay is how long a request that an action may cover waits for its page to say what caused it.
const gateReportDelay = 2 * time.Second

// Consent says which write requests an action may cause.
type Consent int

// The kinds of consent.
const (
	// LoadsOnly lets only the scripts of a page that is loading write, which is like opening the page.
	LoadsOnly Consent = iota
	// Approved also covers every request that the action causes.
	Approved
)

// gate is the state of a gated tab. The tab's mu guards it.
type gate struct {
	// action is the one that is under way, or nil.
	action *gatedAction
	// stopped are the requests that have been neither sent nor dropped, oldest first.
	stopped []*GatedRequest
	// consented holds the requests that the employee agreed to. That covers their redirects too.
	consented map[*ledger.Request]bool
	// sockets are the WebSockets that no app declares harmless, with the window of each. A worker's has none.
	sockets map[network.RequestID]*window
	// socketWrites counts the messages that actions have sent over those.
	socketWrites int
	// news is signalled when a request is stopped.
	news chan struct{}
}

// gatedAction lasts from an action's start until its page is ready.
type gatedAction struct {
	consent Consent
	// documents are the ids of those that the action has asked for, and frames holds the first for each frame.
	documents map[string]bool
	frames    map[string]string
}

// Gate makes every write request of the tab need consent. It must be called before the first navigation.
// The channel is signalled whenever a request has been stopped.
func (t *Tab) Gate(ctx context.Context) (<-chan struct{}, error) {
	news := make(chan struct{}, 1)
	t.mu.Lock()
	t.gate = &gate{consented: map[*ledger.Request]bool{}, sockets: map[network.RequestID]*window{}, news: news}
	for _, w := range t.windows {
		leash(w.sessions[0])
	}
	t.mu.Unlock()
	return news, t.guardWrites(ctx)
}

// WithConsent runs an action in a gated tab. The consent ends when act returns.
func (t *Tab) WithConsent(consent Consent, act func() error) error {
	t.setAction(&gatedAction{consent: consent, documents: map[string]bool{}, frames: map[string]string{}})
	defer t.setAction(nil)
	return act()
}

func (t *Tab) setAction(action *gatedAction) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.gate.action = action
}

// screenOnArrival reports whether the gate has taken a request, as soon as the browser pauses it.
// One that the present action may cover goes in line, and screenInLine looks at it again. mu must be held.
func (t *Tab) screenOnArrival(held *heldRequest) bool {
	g := t.gate
	if g == nil || held.entry == nil || t.welcomeBack(held) {
		return false
	}
	isPage := held.paused.ResourceType == network.ResourceTypeDocument
	selfSubmitted := isPage && g.action.opens(string(held.paused.FrameID), idOf(held.paused))
	request := requestOf(held.paused.Request)
	effect := t.ledger.EffectOf(request)
	switch {
	case effect == ledger.Reads:
		return false
	case effect == ledger.ChangesElsewhere:
		origin, _ := weburl.Origin(request.URL)
		t.note("A write to %s was blocked, because that is outside the route's origins.", origin)
		t.abort(*held, errors.New("it is outside the route's origins"))
		return true
	case held.paused.ResourceType == network.ResourceTypeCSPViolationReport:
		t.abort(*held, errors.New("it is the browser's own report"))
		return true
	case g.consented[held.entry]:
		return false
	case g.action == nil || selfSubmitted:
	case g.action.consent == Approved || !isPage && effect == ledger.MayChange && len(g.action.documents) > 0:
		held.action = g.action
		return false
	}
	t.stop(*held, g.action)
	return true
}

// opens notes that the action brings up a document. It reports whether the frame has had another
// from this action, which then has moved on by itself. A nil action opens nothing.
func (a *gatedAction) opens(frame, document string) bool {
	if a == nil {
		return false
	}
	a.documents[document] = true
	if a.frames[frame] == "" {
		a.frames[frame] = document
	}
	return a.frames[frame] != document
}

// screenInLine reports whether the gate has taken a request that its action turns out not to cover.
// mu must be held, and is released while it waits.
func (t *Tab) screenInLine(held heldRequest) bool {
	if held.action == nil {
		return false
	}
	r := held.entry
	t.waitUntil(gateReportDelay, r.Reported)
	isPage := held.paused.ResourceType == network.ResourceTypeDocument
	loading := !isPage && held.action.documents[r.Document()]
	switch {
	case t.life.Err() != nil:
	case loading && t.ledger.EffectOf(requestOf(held.paused.Request)) == ledger.MayChange:
		return false
	case held.action.consent == Approved && !r.Background():
		t.gate.consented[r] = true
		return false
	}
	t.stop(held, held.action)
	return true
}

// onSocket notes a WebSocket, whose messages can be seen but not held. mu must be held.
func (t *Tab) onSocket(w *window, created network.EventWebSocketCreated) {
	address := "http" + created.URL[min(len("ws"), len(created.URL)):]
	if t.gate != nil && t.ledger.EffectOf(app.Request{Method: http.MethodPost, URL: address}) != ledger.Reads {
		t.gate.sockets[created.RequestID] = w
	}
}

// onSocketMessage counts a message that an action sent, unless that was while a page loaded. mu must be held.
func (t *Tab) onSocketMessage(socket network.RequestID) {
	g := t.gate
	if g == nil || g.action == nil || len(g.action.documents) > 0 {
		return
	}
	if _, undeclared := g.sockets[socket]; undeclared {
		g.socketWrites++
	}
}

// forgetSockets is called when a window's page has gone. One that is merely closed
// still counts, since its page will open another. mu must be held.
func (t *Tab) forgetSockets(gone *window) {
	if t.gate == nil {
		return
	}
	for id, w := range t.gate.sockets {
		if w == gone {
			delete(t.gate.sockets, id)
		}
	}
}

// Sockets reports whether a page of the tab has opened a WebSocket that its app does not declare
// harmless, and how many messages actions have ever sent over such sockets.
func (t *Tab) Sockets() (open bool, writes int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.gate.sockets) > 0, t.gate.socketWrites
}

// Address is where the current window's document came from. Unlike Page, it asks the page nothing.
func (t *Tab) Address() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.windows) == 0 {
		return ""
	}
	return t.windows[len(t.windows)-1].address
}
