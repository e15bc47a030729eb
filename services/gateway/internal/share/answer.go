package share

import (
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/ambitworks/ambit/api"
)

const (
	// smallAnswer is what net/http buffers, so writing it waits for no one.
	smallAnswer = 2 << 10
	// answerPiece is how much is written under one deadline.
	answerPiece = 64 << 10
	// overShareStall replaces api.MaxAnswerStall for an answer that is past its caller's share.
	overShareStall = time.Second
)

// Write sends a piece of the answer, and gives up on a client that does not read it.
//
// An answer is never refused for its size, since the work behind it is done. Past the share it is
// only given less time, and the caller's further calls wait until it has read some.
func (t *Ticket) Write(answer []byte) (written int, err error) {
	if len(answer) <= smallAnswer {
		return t.ResponseWriter.Write(answer)
	}
	m := t.lock()
	stall := api.MaxAnswerStall
	if len(answer) > smallBody && !m.fits(answerBytes, len(answer)) {
		stall = overShareStall
	}
	t.beginTransfer(answerBytes)
	t.take(answerBytes, len(answer))
	t.unlock()

	end := time.Now().Add(api.MaxAnswerStall + timeToMove(len(answer)))
	for piece := range slices.Chunk(answer, answerPiece) {
		if err = t.allowWrite(min(stall, time.Until(end))); err != nil {
			break
		}
		var count int
		count, err = t.ResponseWriter.Write(piece)
		written += count
		if err != nil {
			break
		}
	}

	t.lock()
	defer t.unlock()
	if t.cut || os.IsTimeout(err) {
		_ = t.refuse(answerBytes) // The client will not read the refusal, but the log should have it.
	}
	t.endTransfer()
	t.giveBack(answerBytes)
	t.ledger.advance(m.group, requests)
	return written, err
}

// allowWrite notes progress and sets the next deadline. It does so under the lock, so as not to undo a cutOff.
func (t *Ticket) allowWrite(within time.Duration) error {
	t.lock()
	defer t.unlock()
	if t.cut && t.moving == answerBytes && t.transfer == nil {
		return os.ErrDeadlineExceeded
	}
	t.movedAt = time.Now()
	_ = http.NewResponseController(t.ResponseWriter).SetWriteDeadline(t.movedAt.Add(within))
	return nil
}
