// Package ledger keeps every request that a task's pages, frames and workers make:
// which action caused it, whether it reads or writes, and how it ended.
//
// From that it tells when a page is ready, which requests must be sent only once,
// and whether a write went through. It knows nothing of the browser and reads no
// clock, and its user keeps calls apart.
package ledger

import (
	"slices"
	"strings"
	"time"

	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/platform/weburl"
)

// keptReads is how many finished reads are remembered, to recognise a poll that renews itself.
const keptReads = 200

// Intent is what an action is meant to do to the site's records.
type Intent int

// The intents.
const (
	// Harmless actions change no record.
	Harmless Intent = iota
	// MayWrite is an agent's action, of which nobody knows beforehand.
	MayWrite
	// Write is a playbook's write step. Even a GET may be what writes.
	Write
)

// Cause is an action, as the ledger knows it.
type Cause struct {
	// Step is the number under which the receipt lists the action's requests.
	Step   int
	Intent Intent
}

// Ledger holds the requests of one task.
type Ledger struct {
	origins []string
	apps    []*app.App
	polls   *Polls

	cause  Cause
	action int
	// stirred is when an action, or a request that is awaited, last began or ended.
	stirred time.Time
	// round counts the actions that may write. A request belongs to the latest of them, because a
	// harmless step, such as leaving a field, often sends what the write before it prepared.
	round     int
	roundStep int
	// socketRound is the latest round in which a page sent a message over a WebSocket.
	socketRound int
	// leadTaken says that the present write step has made its first request.
	leadTaken bool

	// accepted counts the write requests that the site has taken.
	accepted int

	open  map[string]*Request
	reads []*Request // the latest that ended
	// guarded are the requests that had to be sent once, oldest first.
	guarded []*Request
	// loaded holds the documents that the present action brought up.
	loaded map[string]bool
	// plain holds the origins that answer over HTTP/1.
	plain map[string]bool
}

// New returns the ledger of a task that works on these origins, some of which the apps describe.
func New(origins []string, apps []*app.App, polls *Polls) *Ledger {
	origins = slices.Clone(origins)
	for _, a := range apps {
		origins = append(origins, a.Origins...)
	}
	return &Ledger{
		origins: origins, apps: apps, polls: polls,
		open: map[string]*Request{}, loaded: map[string]bool{}, plain: map[string]bool{},
	}
}

// Begin says that the requests from now on are caused by this action.
func (l *Ledger) Begin(cause Cause, now time.Time) {
	l.cause = cause
	l.action++
	l.stirred = now
	l.leadTaken = false
	clear(l.loaded)
	if cause.Intent != Harmless && (l.round == 0 || l.roundStep != cause.Step) {
		l.round++
		l.roundStep = cause.Step
	}
}

// Add records that a page is making a request. The browser reports each request
// twice, in either order, and again for each redirect.
func (l *Ledger) Add(made Made, now time.Time) *Request {
	r := l.open[made.ID]
	if r == nil {
		r = l.newRequest(made, now)
		l.open[made.ID] = r
	}
	if made.Document != "" {
		r.kind = made.Kind // The other report calls a fetch an XHR.
		r.frame = made.Frame
		r.document = made.Document
		r.background = made.Background
		r.whileLoading = r.kind != Page && l.loaded[made.Document]
	}
	if r.kind == Page {
		l.loaded[made.ID] = true
	}
	if r.awaited() {
		l.stirred = now
	}
	return r
}

func (l *Ledger) newRequest(made Made, now time.Time) *Request {
	origin, _ := weburl.Origin(made.URL)
	r := &Request{
		Request: made.Request, id: made.ID, kind: made.Kind, frame: made.Frame, origin: origin,
		step: l.cause.Step, action: l.action, round: l.round, started: now,
		inside: slices.Contains(l.origins, origin),
	}
	l.classify(r)
	return r
}

// classify works out what follows from a request's method, address and body.
func (l *Ledger) classify(r *Request) {
	r.write = l.isWrite(r.Request)
	r.key, r.shape = keysOf(r)
	r.poll = l.isPoll(r)
	r.known = r.poll
}

func (l *Ledger) isWrite(request app.Request) bool {
	origin, _ := weburl.Origin(request.URL)
	var owner *app.App
	for _, a := range l.apps {
		if slices.Contains(a.Origins, origin) {
			owner = a
		}
	}
	return owner.IsWrite(request)
}

// SentOverSocket records a WebSocket message, of which the ledger can know no more.
func (l *Ledger) SentOverSocket() { l.socketRound = l.round }

// Sent records that a request has left on its connection.
func (l *Ledger) Sent(id string) {
	if r := l.open[id]; r != nil {
		r.sent = true
	}
}

// Answered records the status of an answer. A redirect's is replaced by that of its target.
func (l *Ledger) Answered(id string, status int, now time.Time) {
	r := l.open[id]
	if r == nil {
		return
	}
	r.sent = true
	r.lastStatus = status
	r.heard = now
	if r.status == 0 || r.resending {
		r.status = status
		r.resending = false
	}
	// No page will report the end of these.
	if (r.kind == Beacon || !r.orphaned.IsZero()) && !isRedirect(status) {
		l.end(r, now)
	}
}

// Delivered records that the page has an answer's headers, and the protocol that they came by.
func (l *Ledger) Delivered(id string, status int, protocol string, now time.Time) {
	r := l.open[id]
	if r == nil {
		return
	}
	l.plain[r.origin] = strings.HasPrefix(protocol, "http/1")
	l.Answered(id, status, now)
	// The browser never reports the end of a fetch whose body the page does not read.
	if r.kind == Fetch && r.ended.IsZero() {
		l.conclude(r, now)
	}
}

// Heard records that more of an answer's body has arrived.
func (l *Ledger) Heard(id string, now time.Time) {
	if r := l.open[id]; r != nil {
		r.heard = now
	}
}

// Finished records that the whole answer has arrived.
func (l *Ledger) Finished(id string, now time.Time) {
	if r := l.open[id]; r != nil {
		l.end(r, now)
	}
}

// Failed records that a request broke off. If cancelled is set, the page or the worker gave it up.
func (l *Ledger) Failed(id, reason string, cancelled bool, now time.Time) {
	r := l.open[id]
	if r == nil {
		return
	}
	if r.failure == "" && (!cancelled || r.status == 0) {
		r.failure = reason
		r.cancelled = cancelled
	}
	l.end(r, now)
}

// Left records that a frame now shows another document, or has gone if that is empty.
// The browser reports nothing more of what the old one had asked for.
func (l *Ledger) Left(frame, document string, now time.Time) {
	for _, r := range l.open {
		switch {
		case r.frame != frame || r.id == document || document != "" && (r.document == document || r.kind == Page):
		case r.once && r.lastStatus == 0 && r.orphaned.IsZero():
			r.orphaned = now // It may have been made to outlive its page.
		case r.orphaned.IsZero():
			l.Failed(r.id, leftEarly, true, now)
		}
	}
}

// conclude marks a request as over for the page. Its body may still be arriving.
func (l *Ledger) conclude(r *Request, now time.Time) {
	l.notePollEnded(r, now)
	if r.awaited() {
		l.stirred = now
	}
	r.ended = now
	if r.write && r.inside && !r.background && !r.poll && r.fault() == "" {
		l.accepted++
	}
	if r.kind != Asset && r.kind != Other {
		l.reads = append(l.reads[max(0, len(l.reads)-keptReads):], r)
	}
	if !r.once {
		r.Body = nil
	}
}

func (l *Ledger) end(r *Request, now time.Time) {
	if r.ended.IsZero() {
		l.conclude(r, now)
	}
	delete(l.open, r.id)
}
