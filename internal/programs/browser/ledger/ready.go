package ledger

import (
	"crypto/sha256"
	"regexp"
	"slices"
	"sync"
	"time"
)

const (
	// PollAfter is how long a request may stay open on an idle page before it is taken for a poll.
	PollAfter = 5 * time.Second
	// renewal is how soon a poll asks again after its answer.
	renewal = time.Second
	// loopAfter is how many of the same request, one after the other, make a loop.
	loopAfter = 2
	// orphanLife is how long an answer is still awaited after its page has gone.
	orphanLife = 2 * time.Second
	maxPolls   = 1000
)

// Polls remembers, from task to task, the requests that stayed open, so that each is waited for only once.
// The zero value is empty, and several ledgers may share it.
type Polls struct {
	mu   sync.Mutex
	keys map[string]bool
}

func (p *Polls) has(key string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.keys[key]
}

func (p *Polls) add(key string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.keys == nil || len(p.keys) >= maxPolls {
		p.keys = map[string]bool{}
	}
	p.keys[key] = true
}

func (p *Polls) remove(key string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.keys, key)
}

var (
	// stamps are the times and random ids with which pages keep requests out of caches.
	stamps  = regexp.MustCompile(`[0-9a-fA-F]{16,}|\d{8,}`)
	numbers = regexp.MustCompile(`[0-9a-fA-F]{16,}|\d+`)
	query   = regexp.MustCompile(`\?.*`)
)

// keysOf includes the body, because many sites send every call to one address.
func keysOf(r *Request) (key, shape string) {
	whole := append([]byte(r.Method+" "+r.URL+"\n"), r.Body...)
	keySum := sha256.Sum256(stamps.ReplaceAll(whole, nil))
	shapeSum := sha256.Sum256(numbers.ReplaceAll(whole, nil))
	return string(keySum[:]), string(shapeSum[:])
}

// pollKey is what is remembered of a poll. What goes to other sites, mostly analytics, differs each time.
func (r *Request) pollKey() string {
	if r.inside {
		return r.key
	}
	return query.ReplaceAllString(r.URL, "")
}

// isPoll judges a request as it starts.
func (l *Ledger) isPoll(r *Request) bool {
	// A write is awaited whatever its like did in an earlier task.
	mayBeOwnWrite := r.round > 0 && r.write && r.inside && len(l.loaded) == 0
	if !mayBeOwnWrite && l.polls.has(r.pollKey()) {
		return true
	}
	// A page may start its poll anew after a save.
	for _, earlier := range l.open {
		if earlier.poll && earlier.round < r.round && earlier.shape == r.shape {
			return true
		}
	}
	var same, alike int
	next := r.started
	for _, earlier := range slices.Backward(l.reads) {
		if earlier.shape != r.shape || earlier.ended.After(next) {
			continue
		}
		if next.Sub(earlier.ended) > renewal {
			break
		}
		if earlier.poll {
			return true
		}
		if earlier.action != r.action {
			break
		}
		alike++
		if earlier.key == r.key {
			same++
		}
		next = earlier.started
	}
	// A page that reads many records in turn looks like a loop too, so that is given time to end.
	longLoop := alike >= loopAfter && r.started.Sub(next) > PollAfter && !mayBeOwnWrite
	return same >= loopAfter || longLoop
}

// notePollEnded forgets a remembered poll that has been answered. It may only have been slow,
// and if it is a poll it renews itself.
func (l *Ledger) notePollEnded(r *Request, now time.Time) {
	if r.poll && r.lastStatus != 0 {
		l.polls.remove(r.pollKey())
		// What a slow answer sets off is work like any other.
		l.stirred = now
	}
}

// Wait is what stands between a page and being ready.
type Wait struct {
	// Write says that a write has no answer yet. It is awaited until the step's time is up.
	Write bool
	// Until is when the open reads will be taken for polls. It is zero if there are none.
	Until time.Time
}

// Pending returns what the page is still waiting for.
func (l *Ledger) Pending(now time.Time) (wait Wait) {
	idleAt := l.stirred.Add(PollAfter)
	for _, r := range l.open {
		switch {
		case !r.ended.IsZero():
		case !r.orphaned.IsZero() && now.Sub(r.orphaned) >= orphanLife:
			l.Failed(r.id, leftEarly, true, now)
		case !r.awaited():
		case r.isOwnWrite() && r.status == 0, r.lead && r.kind == Page && r.status == 0 && l.ownWrites(r.round) == nil:
			wait.Write = true
		case now.Before(idleAt):
			wait.Until = idleAt
		case r.isOwnWrite():
			l.conclude(r, now) // It was answered, and only its body or the next page goes on.
		default:
			r.poll = true
			l.polls.add(r.pollKey())
		}
	}
	return wait
}

// Unanswered reports whether the page waits for anything that has not been a poll in an earlier task.
func (l *Ledger) Unanswered() bool {
	for _, r := range l.open {
		if r.isCall() && r.ended.IsZero() && !r.background && r.action == l.action && !r.known {
			return true
		}
	}
	return false
}

// Question says what started a call of the present action that has no answer yet.
type Question int

// The kinds of open question.
const (
	NoQuestion Question = iota
	AskedByLoading
	AskedByInput
)

// OpenQuestion is for a step that depends on the site's answers. What an input has asked
// is then no longer remembered as a poll, so that the next task waits for it too.
func (l *Ledger) OpenQuestion() Question {
	open := NoQuestion
	for _, r := range l.open {
		switch {
		case !r.isCall() || !r.ended.IsZero() || !r.inside || r.background || r.known || r.action != l.action:
		case r.whileLoading:
			open = max(open, AskedByLoading)
		default:
			open = AskedByInput
			l.polls.remove(r.pollKey())
		}
	}
	return open
}

// Trouble returns the status of the present action's latest request that the site failed to serve,
// or -1 if it got no answer. It returns 0 if there was no such request.
func (l *Ledger) Trouble() int {
	for _, r := range slices.Backward(l.reads) {
		switch {
		case r.action != l.action || !r.inside || r.background || r.cancelled:
		case r.failure != "":
			return -1
		case isPassing(r.lastStatus):
			return r.lastStatus
		}
	}
	return 0
}
