package ledger

import (
	"bytes"
	"errors"
	"net/http"
	"time"
)

// streaming is how long after its last bytes an answer is taken to be still arriving.
const streaming = 100 * time.Millisecond

// ErrRepeat refuses a page's own second try of a write that the site may have stored.
var ErrRepeat = errors.New("the page tried to send the write again, and was stopped")

// Hold records that a request waits in the worker. It returns the request's entry.
func (l *Ledger) Hold(made Made, now time.Time) *Request {
	r := l.Add(made, now)
	r.held = true
	if r.hops == 0 && !bytes.Equal(r.Body, made.Body) {
		// The page's own report leaves out a body that is large or holds a file.
		r.Request = made.Request
		l.classify(r)
	}
	if r.hops > 0 {
		r.resending = l.isWrite(made.Request)
	}
	return r
}

// MustSendOnce reports whether a held request must leave on a connection that the
// browser will not retry on. It returns ErrRepeat if it must not leave at all.
func (l *Ledger) MustSendOnce(r *Request) (bool, error) {
	if r.round == 0 || !r.ended.IsZero() {
		return false, nil
	}
	if r.hops > 0 {
		return r.resending, nil
	}
	if l.Repeats(r) {
		return false, ErrRepeat
	}
	if l.cause.Intent == Write && !l.leadTaken && r.action == l.action && r.inside && r.awaited() && r.kind != Asset {
		l.leadTaken = true
		r.lead = true
	}
	r.once = r.lead || r.write && (r.inside || r.kind != Beacon)
	if r.once {
		l.guarded = append(l.guarded, r)
	}
	return r.once, nil
}

// mayBeRepeatedBy reports whether the site may have stored r without saying so, and next is another try.
func (r *Request) mayBeRepeatedBy(next *Request) bool {
	switch {
	case r.poll || r.hops == 0 || !r.write && r.kind != Page:
		return false
	case r.cancelled:
		return r.key == next.key
	default:
		// A second try may carry a new serial number.
		return r.shape == next.shape && (r.failure != "" || isPassing(r.status) && r.status != http.StatusTooManyRequests)
	}
}

// isPassing reports whether a status is one that clients try again after.
func isPassing(status int) bool {
	serverError := status >= http.StatusInternalServerError && status != http.StatusNotImplemented
	return serverError || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests
}

// Release records that a held request goes on.
func (l *Ledger) Release(r *Request) {
	r.held = false
	r.sent = false
	r.hops++
}

// Refuse records that the worker kept a request from leaving.
func (l *Ledger) Refuse(r *Request, reason error, now time.Time) {
	r.held = false
	if r.hops == 0 {
		r.failure = reason.Error()
		r.cancelled = true
	}
	l.end(r, now)
}

// Exposed reports whether closing the browser's connections now would cut off a request that matters.
// That spares a request on HTTP/1 that has its connection, and ends all others.
func (l *Ledger) Exposed(now time.Time) bool {
	for _, r := range l.open {
		switch {
		case r.held || r.poll || !r.orphaned.IsZero() || r.sent && l.plain[r.origin]:
		case !r.ended.IsZero():
			if now.Sub(r.heard) < streaming {
				return true
			}
		case r.isOwnWrite():
			return true
		case r.kind == Other && !r.inside:
		case now.Sub(r.started) < PollAfter:
			return true
		}
	}
	return false
}
