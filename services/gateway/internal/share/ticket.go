package share

import (
	"container/list"
	"context"
	"net/http"
	"time"

	"github.com/ambitworks/ambit/api"
)

const (
	// quickRefusals is how many refusals a second a group gets at once. Later ones are held back for
	// refusalDelay, or a client that ignores Retry-After would keep the processors busy with them.
	quickRefusals = 128
	refusalDelay  = 500 * time.Millisecond
	// maxDelayed keeps the refusals that are held back from taking up the gateway's connections.
	maxDelayed = api.MaxConnections / 4
)

// Ticket is one request's part of its caller's share. It is also the request's ResponseWriter.
type Ticket struct {
	http.ResponseWriter
	ledger *Ledger
	caller Caller
	body   meteredBody

	// The ledger's lock guards the rest. member is nil until the request takes something.
	member *member
	// held is the memory that the request holds.
	held holdings
	// transfer is its place among its group's transfers, of moving, which last made progress at movedAt.
	transfer *list.Element
	moving   resource
	movedAt  time.Time
	// cut is set once its transfer has been ended to make room.
	cut bool
	// past is the share for which it was refused, or nil.
	past *resource
}

type ticketKey struct{}

// Serve passes a request to next, and counts all that it takes against the caller.
func (l *Ledger) Serve(caller Caller, next http.Handler, w http.ResponseWriter, r *http.Request) {
	t := &Ticket{ResponseWriter: w, ledger: l, caller: caller}
	defer t.close()
	r = r.WithContext(context.WithValue(r.Context(), ticketKey{}, t))
	if r.ContentLength != 0 {
		t.body = meteredBody{ReadCloser: r.Body, ticket: t, announced: r.ContentLength, unfinished: true}
		r.Body = &t.body
	}
	next.ServeHTTP(t, r)
}

// OnBehalfOf counts the calls that are made under the returned context against the caller, until done is called.
func (l *Ledger) OnBehalfOf(ctx context.Context, caller Caller) (_ context.Context, done func()) {
	t := &Ticket{ledger: l, caller: caller}
	return context.WithValue(ctx, ticketKey{}, t), t.close
}

// Unwrap lets an http.ResponseController reach the connection.
func (t *Ticket) Unwrap() http.ResponseWriter { return t.ResponseWriter }

// lock locks the ledger, and returns the caller's entry in it.
func (t *Ticket) lock() *member {
	t.ledger.mu.Lock()
	if t.member == nil {
		t.member = t.ledger.join(t.caller)
	}
	return t.member
}

func (t *Ticket) unlock() { t.ledger.mu.Unlock() }

func (t *Ticket) close() {
	m := t.lock()
	t.endTransfer()
	t.giveBack(bodyBytes)
	t.giveBack(answerBytes)
	t.ledger.leave(m)
	past := t.past
	t.unlock()
	if past != nil {
		t.ledger.reporter.report(t.caller, *past)
	}
}

func (t *Ticket) take(r resource, amount int) {
	t.held[r] += amount
	t.member.add(r, amount)
}

func (t *Ticket) giveBack(r resource) { t.take(r, -t.held[r]) }

// refuse notes that the caller is past a share, and returns the refusal. The ledger must be locked.
func (t *Ticket) refuse(r resource) error {
	t.past = &r
	g := t.member.group
	g.lastRefusal = time.Now()
	if g.lastRefusal.Sub(g.refusalsSince) > time.Second {
		g.refusalsSince = g.lastRefusal
		g.refusals = 0
	}
	g.refusals++
	who := "this address"
	if t.caller.known() {
		who = "this credential, or its owner,"
	}
	return api.RateLimited.Errorf("%s is past its share of %s", who, limits[r].words).With("share", limits[r].name).After(1)
}

// WriteHeader implements http.ResponseWriter.
func (t *Ticket) WriteHeader(status int) {
	if t.body.unfinished {
		// To keep the connection, net/http would wait for the rest of the body before it answers.
		t.Header().Set("Connection", "close")
	}
	if status == http.StatusTooManyRequests {
		t.slowDown()
	}
	t.ResponseWriter.WriteHeader(status)
}

// slowDown holds a refusal back if the group has had many.
func (t *Ticket) slowDown() {
	g := t.lock().group
	delay := t.past != nil && g.refusals > quickRefusals && g.delayed < maxDelayed
	if delay {
		g.delayed++
	}
	t.unlock()
	if !delay {
		return
	}
	time.Sleep(refusalDelay)
	t.lock()
	g.delayed--
	t.unlock()
}
