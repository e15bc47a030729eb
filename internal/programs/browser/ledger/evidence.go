package ledger

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
)

// statusStaleToken is what several frameworks answer when a form's token has expired.
const statusStaleToken = 419

// Outcome is what the requests say of the latest action that may have written.
type Outcome struct {
	// Sent counts its write requests. A link may write too, so the page that it opens counts.
	Sent int
	// Contacted says that the page has told the site anything at all: by those, by a GET or over a socket.
	Contacted bool
	// Refusal is the first of them that did not go through, or nil.
	Refusal *Refusal
}

// Refusal is a request that the site refused, or did not answer.
type Refusal struct {
	// Call is the method and the address without its query.
	Call string
	// Answered says that the site refused on purpose, so it may be asking the person a question.
	Answered bool
	reason   string
}

func (r *Refusal) Error() string { return fmt.Sprintf("%s (%s)", r.reason, r.Call) }

// Complain records the error that the body of an answer reported.
func (l *Ledger) Complain(id, complaint string) {
	if r := l.open[id]; r != nil {
		r.complaint = complaint
	}
}

// IsEvidence reports whether a request's answer can speak for or against a write.
func (l *Ledger) IsEvidence(id string) bool {
	r := l.open[id]
	return r != nil && r.once && r.inside && !r.poll
}

func (l *Ledger) ownWrites(round int) (own []*Request) {
	for _, r := range l.guarded {
		if r.round == round && r.isOwnWrite() {
			own = append(own, r)
		}
	}
	return own
}

// evidence returns the requests by which a round is judged. If none is surely its write,
// those count that might be: a link's GET, a timer's autosave, or the next page's own call.
func (l *Ledger) evidence(round int) []*Request {
	if own := l.ownWrites(round); own != nil {
		return own
	}
	var possible []*Request
	for _, r := range l.guarded {
		if r.round == round && r.inside && !r.poll {
			possible = append(possible, r)
		}
	}
	return possible
}

// Outcome judges the latest action that may have written.
func (l *Ledger) Outcome() (outcome Outcome) {
	requests := l.evidence(l.round)
	outcome.Contacted = l.round > 0 && l.socketRound == l.round
	for i, r := range requests {
		outcome.Contacted = outcome.Contacted || !r.background
		// A page that polls with POST would otherwise vouch for every click.
		if r.write && !r.background || r.lead && r.kind == Page {
			outcome.Sent++
		}
		reason := r.fault()
		if reason == "" || outcome.Refusal != nil || r.madeGoodBy(requests[i+1:]) {
			continue
		}
		answered := r.failure == "" && r.status != 0 && !isPassing(r.status) && !isPassing(r.lastStatus)
		outcome.Refusal = &Refusal{Call: r.call(), Answered: answered, reason: reason}
	}
	return outcome
}

// AcceptedWrites counts the write requests that the site has taken, whichever action made them.
func (l *Ledger) AcceptedWrites() int { return l.accepted }

// Accepted reports whether the latest action that may have written made this call, and the site took it.
func (l *Ledger) Accepted(call string) bool {
	return slices.ContainsFunc(l.evidence(l.round), func(r *Request) bool { return r.call() == call && r.fault() == "" })
}

func (r *Request) call() string { return r.Method + " " + withoutQuery(r.URL) }

func withoutQuery(address string) string {
	address, _, _ = strings.Cut(address, "?")
	return address
}

// fault says why a request did not go through. It is empty if it did.
func (r *Request) fault() string {
	// A script's GET may only be a search that found nothing, or that the page lost interest in.
	lenient := !r.write && r.kind != Page
	status := max(r.status, r.lastStatus)
	switch {
	case lenient && (r.cancelled || r.failure == "" && !isPassing(status)):
		return ""
	case r.failure != "" && r.hops == 0:
		return "the request was not sent: " + r.failure
	case r.failure != "":
		return "the site's answer was lost: " + r.failure
	case r.status == 0 && r.background:
		return ""
	case r.status == 0:
		return "the site has not answered"
	case status >= http.StatusBadRequest && r.complaint != "":
		return fmt.Sprintf("the site answered %d with %q", status, r.complaint)
	case status >= http.StatusBadRequest:
		return strings.TrimSpace(fmt.Sprintf("the site answered %d %s", status, http.StatusText(status)))
	case r.complaint != "":
		return fmt.Sprintf("the site answered with the error %q", r.complaint)
	}
	return ""
}

// madeGoodBy reports whether a later request took r's place: after the page renewed
// its sign-in, or dropped one autosave for the next.
func (r *Request) madeGoodBy(later []*Request) bool {
	signIn := slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, statusStaleToken}, r.status)
	return slices.ContainsFunc(later, func(next *Request) bool {
		// The second try may differ in its token alone.
		again := next.shape == r.shape || next.call() == r.call() && len(next.Body) == len(r.Body)
		return next.fault() == "" && (signIn && again || r.cancelled && next.call() == r.call())
	})
}

// Receipt lists the write requests that left the browser. isSecret is asked about each of their fields.
func (l *Ledger) Receipt(isSecret func(name, value string) bool) []api.SentRequest {
	var receipt []api.SentRequest
	for _, r := range l.guarded {
		shown := r.write && !r.background && !r.poll || slices.Contains(l.evidence(r.round), r)
		if !shown || r.hops == 0 {
			continue
		}
		fields := app.Fields(r.Request)
		for i, field := range fields {
			if isSecret(field.Name, field.Value) {
				fields[i] = api.SentField{Name: field.Name, Secret: true}
			}
		}
		receipt = append(receipt, api.SentRequest{
			Step: r.step, Method: r.Method, URL: withoutQuery(r.URL), Fields: fields, Status: r.status, Error: r.fault(),
		})
	}
	return receipt
}

// FailedCall returns a call of the present action that the site did not serve, even on a second try, or nil.
// A 403 or a 404 is an answer: many sites say so that there is no such record, or no such feature.
func (l *Ledger) FailedCall() error {
	served := map[string]bool{}
	for _, r := range slices.Backward(l.reads) {
		switch {
		case r.action != l.action || !r.inside || r.background || r.cancelled || !r.isCall() || served[r.shape]:
		case r.failure != "":
			return &Refusal{Call: r.call(), reason: "a request got no answer"}
		case isPassing(r.lastStatus) || r.lastStatus == http.StatusUnauthorized || r.lastStatus == statusStaleToken:
			return &Refusal{Call: r.call(), reason: fmt.Sprintf("a request was answered with %d", r.lastStatus)}
		default:
			served[r.shape] = true
		}
	}
	return nil
}
