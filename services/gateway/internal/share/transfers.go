package share

import (
	"net/http"
	"time"

	"github.com/ambitworks/ambit/api"
)

// A transfer is a body that is being received, or an answer that is being sent. Its client sets the pace.
// One that has not moved progressBytes in stallTime has stalled, and gives way to whoever needs its room.
const (
	progressBytes = 32 << 10
	stallTime     = 500 * time.Millisecond
)

// The functions of this file need the ledger locked.

func (t *Ticket) beginTransfer(r resource) {
	t.endTransfer()
	transfers := &t.member.group.transfers
	if transfers.Len() >= api.MaxOwnerTransfers {
		// The oldest is ended instead of the newest. Strangers may share the address, and theirs is over in a moment.
		ticketAt(transfers.Front().Value).cutOff()
	}
	t.transfer = transfers.PushBack(t)
	t.moving = r
	t.movedAt = time.Now()
}

func ticketAt(value any) *Ticket {
	t, _ := value.(*Ticket)
	return t
}

func (t *Ticket) endTransfer() {
	if t.transfer != nil {
		t.member.group.transfers.Remove(t.transfer)
		t.transfer = nil
	}
}

func (t *Ticket) stalled(r resource) bool {
	return t.moving == r && t.held[r] > 0 && time.Since(t.movedAt) > stallTime
}

// cutOff makes another request's read or write fail at once.
func (t *Ticket) cutOff() {
	t.endTransfer()
	t.giveBack(t.moving)
	t.cut = true
	past := time.Unix(1, 0)
	control := http.NewResponseController(t.ResponseWriter)
	if t.moving == bodyBytes {
		_ = control.SetReadDeadline(past)
	} else {
		_ = control.SetWriteDeadline(past)
	}
}

// makeRoom cuts off stalled uploads until the caller may take amount, and reports whether it may.
// They are the caller's own, or those of a group that holds no less than the caller's.
func (l *Ledger) makeRoom(m *member, amount int) bool {
	if m.fits(bodyBytes, amount) || m.cutStalled(m.group, amount) {
		return true
	}
	for _, g := range l.groups {
		if g.pool == m.group.pool && g.held[bodyBytes] > m.group.held[bodyBytes] && m.cutStalled(g, amount) {
			return true
		}
	}
	return false
}

func (m *member) cutStalled(g *group, amount int) (fits bool) {
	for next := g.transfers.Front(); next != nil; {
		other := ticketAt(next.Value)
		next = next.Next()
		// Only its own uploads can help a caller that has used up its own share.
		helps := other.member == m || m.held[bodyBytes]+amount <= limits[bodyBytes].caller
		if helps && other.stalled(bodyBytes) {
			other.cutOff()
			if m.fits(bodyBytes, amount) {
				return true
			}
		}
	}
	return false
}

// stoppedReading reports whether the caller has let half of its share of answers stall.
func (m *member) stoppedReading() bool {
	half := limits[answerBytes].caller / 2
	if m.held[answerBytes] < half {
		return false
	}
	unread := 0
	for next := m.group.transfers.Front(); next != nil; next = next.Next() {
		if t := ticketAt(next.Value); t.member == m && t.stalled(answerBytes) {
			unread += t.held[answerBytes]
		}
	}
	return unread >= half
}
