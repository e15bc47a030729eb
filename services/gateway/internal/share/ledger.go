// Package share divides a gateway among its callers, so that one who floods it is the only one to suffer.
//
// A request holds a Ticket. Through it, it takes memory for its body (body.go), a turn for each call
// that it makes to a service (calls.go), and memory for its answer until that is read (answer.go).
// Nothing here decides what a caller may do: the services check every credential afresh.
package share

import (
	"container/list"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

// Caller is whom a request is counted against: a credential if it is known, and otherwise an address.
type Caller struct {
	Kind       api.CredentialKind
	Credential uuid.UUID
	Owner      uuid.UUID

	Address string
	// Target tells apart those who share an address, by the webhook that they send to. It may hold a secret.
	Target string
}

func (c Caller) known() bool { return c.Kind != "" }

// groupKey names the callers that share an owner or an address.
type groupKey struct {
	owner uuid.UUID
	// signedIn keeps a person apart from their own programs, which could otherwise lock them out.
	signedIn bool
	address  string
}

// resource is something that is shared out.
type resource int

const (
	requests resource = iota
	passwords
	withdrawals
	waits
	bodyBytes
	answerBytes
	resourceCount
)

// limits says how much of each resource one caller may hold, and all of them together.
var limits = [resourceCount]struct {
	// name is for the log and the metrics, and words is for the caller.
	name, words string
	caller, all int
}{
	requests:    {"requests", "open requests", api.MaxCallerRequests, api.MaxRequestsInFlight},
	passwords:   {"passwords", "password checks", api.MaxWaitingHashes, api.MaxRequestsInFlight},
	withdrawals: {"withdrawals", "open revocations", api.MaxCallerRequests, api.MaxRequestsInFlight},
	waits:       {"waits", "long polls", api.MaxCallerWaits, api.MaxWaitsInFlight},
	bodyBytes:   {"bodies", "memory for request bodies", api.MaxCallerBytes, api.MaxBodyBytesInFlight},
	answerBytes: {"answers", "memory for unread answers", api.MaxCallerBytes, api.MaxBodyBytesInFlight},
}

// holdings is how much of each resource is held.
type holdings [resourceCount]int

// member is a caller that has requests open.
type member struct {
	caller  Caller
	group   *group
	tickets int
	held    holdings
}

// group is an owner or an address that has requests open.
type group struct {
	key     groupKey
	members int
	held    holdings
	pool    *pool
	// lines has one line for each resource before waits.
	lines [waits]line
	// transfers holds the *Ticket of each request that waits for its client to send or to read, oldest first.
	transfers list.List

	// refusals counts those since refusalsSince, and delayed those that are being held back now.
	refusals      int
	refusalsSince time.Time
	lastRefusal   time.Time
	delayed       int
}

// pool is what many groups draw on.
type pool struct{ held holdings }

// Ledger knows what each caller holds.
type Ledger struct {
	// patience is how long a call waits for its turn.
	patience time.Duration
	reporter *reporter

	mu      sync.Mutex
	members map[Caller]*member
	groups  map[groupKey]*group
	// Addresses have a pool of their own, so that no number of them can crowd out a credential.
	credentials, addresses pool
	// latest made the most recent call, at latestAt. Someone else made one at previousAt.
	latest               Caller
	latestAt, previousAt time.Time
}

// NewLedger returns a ledger whose calls wait for their turn for at most patience.
func NewLedger(patience time.Duration, log *slog.Logger) *Ledger {
	return &Ledger{
		patience: patience,
		reporter: &reporter{log: log, lastLogged: map[offence]time.Time{}},
		members:  map[Caller]*member{},
		groups:   map[groupKey]*group{},
	}
}

func (l *Ledger) join(caller Caller) *member {
	m := l.members[caller]
	if m == nil {
		key := groupKey{owner: caller.Owner, signedIn: caller.Kind == api.CredentialSession, address: caller.Address}
		g := l.groups[key]
		if g == nil {
			g = &group{key: key, pool: &l.addresses}
			if caller.known() {
				g.pool = &l.credentials
			}
			l.groups[key] = g
		}
		g.members++
		m = &member{caller: caller, group: g}
		l.members[caller] = m
	}
	m.tickets++
	return m
}

func (l *Ledger) leave(m *member) {
	m.tickets--
	if m.tickets > 0 {
		return
	}
	delete(l.members, m.caller)
	m.group.members--
	if m.group.members == 0 {
		delete(l.groups, m.group.key)
	}
}

// fits reports whether the caller may take this much more.
//
// A group may hold no more than it leaves free. So one group gets half of the pool, and the more groups
// flood, the less each gets: there is room for one that asks for little.
func (m *member) fits(r resource, amount int) bool {
	free := limits[r].all - m.group.pool.held[r] - amount
	return m.held[r]+amount <= limits[r].caller && m.group.held[r]+amount <= free
}

// add takes an amount, or gives it back if it is negative.
func (m *member) add(r resource, amount int) {
	m.held[r] += amount
	m.group.held[r] += amount
	m.group.pool.held[r] += amount
}
