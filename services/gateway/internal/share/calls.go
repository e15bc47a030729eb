package share

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/ambitworks/ambit/api"
)

// windows is how much weight of a group's calls the services work on at once. The rest wait in its line,
// where they delay nobody else.
var windows = [waits]int{requests: 128, passwords: 2, withdrawals: 16}

const (
	// bytesPerWeight is how much body weighs as much as a call.
	bytesPerWeight = 256 << 10
	// floodTime is how long a line must last to be a flood and not a burst.
	floodTime = 500 * time.Millisecond
	// A flooding group gets its whole window for probeTime in every probeInterval.
	// That empties the line of an honest caller that an outage has put behind.
	probeTime     = 100 * time.Millisecond
	probeInterval = 15 * time.Second
	// passwordRest follows each password check of a flood, since even one at a time would keep a processor busy.
	passwordRest = 200 * time.Millisecond
)

// line holds a group's calls of one kind.
type line struct {
	// running is the weight of those that have their turn.
	running int
	waiting []*waiter
	// since is when waiting was last empty.
	since time.Time
}

type waiter struct {
	ticket *Ticket
	weight int
	// turn receives nil when the call may go, or else its refusal.
	turn chan error
}

// Admit waits until a call to a service may be sent, or refuses it. done must be called once it is answered.
// A call that belongs to no request is not counted.
func (l *Ledger) Admit(ctx context.Context, spec *api.Spec, token string, input api.Input) (done func(), err error) {
	t, _ := ctx.Value(ticketKey{}).(*Ticket)
	if t == nil {
		return func() {}, nil
	}
	r := t.resourceFor(spec, token, input)
	weight := max(spec.Weight, 1) + len(input.Body)/bytesPerWeight
	w, err := t.open(r, weight)
	if err != nil {
		return nil, err
	}
	if w != nil {
		if err := t.await(ctx, r, w); err != nil {
			return nil, err
		}
	}
	return func() { t.finish(r, weight) }, nil
}

// finish ends a call that has been answered, and passes its turn on.
func (t *Ticket) finish(r resource, weight int) {
	m := t.lock()
	defer t.unlock()
	m.add(r, -1)
	if r == waits {
		return
	}
	l := t.ledger
	g := m.group
	if r != passwords || !l.floods(g, r, t.caller) {
		l.endTurn(g, r, weight)
		return
	}
	time.AfterFunc(passwordRest, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.endTurn(g, r, weight)
	})
}

func (l *Ledger) endTurn(g *group, r resource, weight int) {
	g.lines[r].running -= weight
	l.advance(g, r)
}

const waitParameter = "wait_seconds"

func (t *Ticket) resourceFor(spec *api.Spec, token string, input api.Input) resource {
	switch {
	case spec.Withdraws && t.caller.known():
		return withdrawals
	case spec == api.SignIn.Spec || spec == api.ChangePassword.Spec:
		return passwords
	case spec.Waits == 0 || !t.caller.known():
		return requests
	case api.KindOf(token) == api.ChannelToken, input.Params.Has(waitParameter), bytes.Contains(input.Body, []byte(waitParameter)):
		// An agent's browser calls wait without being asked to. A wrong guess only picks the other share.
		return waits
	}
	return requests
}

// open counts a call. It returns a waiter if the call must wait for its turn.
func (t *Ticket) open(r resource, weight int) (*waiter, error) {
	m := t.lock()
	defer t.unlock()
	l := t.ledger
	l.noteCall(t.caller)
	switch {
	case !m.fits(r, 1):
		return nil, t.refuse(r)
	case r != withdrawals && m.stoppedReading():
		return nil, t.refuse(answerBytes)
	case r == waits && t.held[bodyBytes] > smallAnswer && m.holdsHalf(bodyBytes):
		// A long poll keeps its body for a minute, so they may not take all of the caller's memory.
		t.giveBack(bodyBytes)
		return nil, t.refuse(bodyBytes)
	}
	m.add(r, 1)
	if r == waits {
		return nil, nil
	}
	line := &m.group.lines[r]
	if len(line.waiting) == 0 {
		if line.running+weight <= windows[r] && m.hasRead(r) {
			line.running += weight
			return nil, nil
		}
		line.since = time.Now()
	}
	w := &waiter{ticket: t, weight: weight, turn: make(chan error, 1)}
	line.waiting = append(line.waiting, w)
	l.advance(m.group, r)
	return w, nil
}

func (m *member) holdsHalf(r resource) bool {
	return m.held[r] > limits[r].caller/2 || m.group.held[r] > limits[r].caller
}

// hasRead reports whether the caller has read enough of its answers to be given another.
func (m *member) hasRead(r resource) bool {
	return r != requests || m.held[answerBytes] < limits[answerBytes].caller
}

func (t *Ticket) await(ctx context.Context, r resource, w *waiter) error {
	timeout := time.NewTimer(t.ledger.patience)
	defer timeout.Stop()
	select {
	case err := <-w.turn:
		return err
	case <-timeout.C:
	case <-ctx.Done():
	}
	m := t.lock()
	defer t.unlock()
	line := &m.group.lines[r]
	place := slices.Index(line.waiting, w)
	if place < 0 {
		return <-w.turn
	}
	line.waiting = slices.Delete(line.waiting, place, place+1)
	m.add(r, -1)
	if ctx.Err() != nil {
		return api.Unavailable
	}
	return t.refuse(r)
}

// advance gives waiting calls their turn while the group's window has room.
func (l *Ledger) advance(g *group, r resource) {
	line := &g.lines[r]
	for len(line.waiting) > 0 {
		place := line.next(r)
		if place < 0 {
			return
		}
		w := line.waiting[place]
		// Whatever the services work on delays every other call, so a flood gets one at a time.
		if line.running > 0 && (line.running+w.weight > windows[r] || l.floods(g, r, w.ticket.caller)) {
			return
		}
		line.waiting = slices.Delete(line.waiting, place, place+1)
		if m := w.ticket.member; r != withdrawals && m.stoppedReading() {
			m.add(r, -1)
			w.turn <- w.ticket.refuse(answerBytes)
			continue
		}
		line.running += w.weight
		w.turn <- nil
	}
}

// next is the place of the oldest call of the caller that has the fewest open, or -1 if none may go.
func (line *line) next(r resource) int {
	best := -1
	var lightest *member
	for place, w := range line.waiting {
		m := w.ticket.member
		if m != lightest && m.hasRead(r) && (lightest == nil || m.held[r] < lightest.held[r]) {
			best = place
			lightest = m
		}
	}
	return best
}

// floods reports whether a group goes on past its share while callers other than next want the gateway too.
func (l *Ledger) floods(g *group, r resource, next Caller) bool {
	now := time.Now()
	age := now.Sub(g.lines[r].since)
	persists := now.Sub(g.lastRefusal) < time.Second && age > floodTime && age%probeInterval > probeTime
	othersCalledAt := l.latestAt
	if l.latest == next {
		othersCalledAt = l.previousAt
	}
	return persists && now.Sub(othersCalledAt) < time.Second
}

func (l *Ledger) noteCall(caller Caller) {
	if caller != l.latest {
		l.latest = caller
		l.previousAt = l.latestAt
	}
	l.latestAt = time.Now()
}
