package ledger

import (
	"net/http"
	"slices"
	"time"

	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/platform/weburl"
)

// Effect is what a request may do, for whoever decides whether it leaves.
type Effect int

// The effects.
const (
	// Reads changes nothing.
	Reads Effect = iota
	// MayChange is a write by its method.
	MayChange
	// Changes is a write by its app's own rule.
	Changes
	// ChangesElsewhere is a write to an origin outside the task.
	ChangesElsewhere
)

// EffectOf judges a request, or one hop of it after a redirect.
func (l *Ledger) EffectOf(request app.Request) Effect {
	if !l.isWrite(request) {
		return Reads
	}
	if origin, _ := weburl.Origin(request.URL); !slices.Contains(l.origins, origin) {
		return ChangesElsewhere
	}
	// Only a rule can make a write of a GET.
	request.Method = http.MethodGet
	if l.isWrite(request) {
		return Changes
	}
	return MayChange
}

// Stop records that a request waits for a person. The page can be ready without its answer.
func (l *Ledger) Stop(r *Request) { r.stopped = true }

// Resume records that a stopped request is on its way again.
func (l *Ledger) Resume(r *Request, now time.Time) {
	r.stopped = false
	r.started = now
	l.stirred = now
}

// Repeats reports whether a request is a page's own second try of a write that the site may have stored.
func (l *Ledger) Repeats(r *Request) bool {
	return r.hops == 0 && slices.ContainsFunc(l.guarded, func(earlier *Request) bool {
		return earlier.round == r.round && earlier.mayBeRepeatedBy(r)
	})
}

// Document is the id of the document that made the request. It is empty until the page has reported it.
func (r *Request) Document() string { return r.document }

// Background reports whether a clock or a long timer made the request, and no action.
func (r *Request) Background() bool { return r.background }

// Ended reports whether the request is over: answered, refused, or given up by its page.
func (r *Request) Ended() bool { return !r.ended.IsZero() }
