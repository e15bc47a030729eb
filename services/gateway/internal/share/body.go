package share

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/ambitworks/ambit/api"
)

const (
	// smallBody is a size that always finds room, so that no upload can hold up a sign-in or a revocation.
	// The limits on transfers and open requests bound what such bodies add up to.
	smallBody = 64 << 10
	// An upload waits roomWait for others of its caller to end or to stall, and looks every roomInterval.
	roomWait     = time.Second
	roomInterval = 20 * time.Millisecond
)

// meteredBody takes memory from the caller's share before it reads. The request keeps it until it ends.
type meteredBody struct {
	io.ReadCloser
	ticket *Ticket
	// announced is the Content-Length, or -1.
	announced  int64
	unfinished bool
	// read is how much has arrived, and reserved how much has been taken from the share.
	read, reserved int
	// part is how much the handler keeps at a time, or 0 if it keeps all.
	part int
	// noted is what read was when its progress was last noted.
	noted int
	err   error
}

// ReadInParts says that the request's handler keeps only this much of the body at a time. Call it before reading.
func ReadInParts(ctx context.Context, part int) {
	if t, ok := ctx.Value(ticketKey{}).(*Ticket); ok {
		t.body.part = part
	}
}

func (b *meteredBody) Read(buffer []byte) (int, error) {
	if b.err == nil && b.read >= b.reserved {
		b.err = b.reserve()
	}
	if b.err != nil {
		return 0, b.err
	}
	count, err := b.ReadCloser.Read(buffer[:min(len(buffer), b.reserved-b.read)])
	b.read += count
	if err == nil && int64(b.read) == b.announced {
		err = io.EOF
	}
	if err != nil || b.read-b.noted >= progressBytes {
		b.err = b.note(err)
	}
	if b.err != nil && b.unfinished {
		return 0, b.err
	}
	return count, b.err
}

// note records progress, or the end of the body if err is set. It returns the error that the reader should see.
func (b *meteredBody) note(err error) error {
	t := b.ticket
	t.lock()
	defer t.unlock()
	if t.cut {
		return t.refuse(bodyBytes)
	}
	if err == nil {
		b.noted = b.read
		t.movedAt = time.Now()
		return nil
	}
	t.endTransfer()
	if err == io.EOF { //nolint:errorlint // A Reader returns io.EOF itself.
		b.unfinished = false
		t.take(bodyBytes, min(0, b.read-t.held[bodyBytes]))
	}
	return err
}

// reserve takes room for all that was announced, so that uploads which have begun can finish.
// A body of unknown length takes half as much again each time.
func (b *meteredBody) reserve() error {
	amount := int(min(b.announced, api.MaxCallerBytes))
	if b.announced < 0 || b.reserved > 0 {
		amount = max(smallBody, min(b.reserved/2, api.MaxCallerBytes-b.reserved))
	}
	if b.part > 0 {
		amount = b.part
	}
	if b.part > 0 && b.reserved > 0 {
		b.reserved += b.part // The same room serves for the next part.
		return nil
	}
	t := b.ticket
	m := t.lock()
	defer t.unlock()
	if b.reserved == 0 {
		t.beginTransfer(bodyBytes)
	}
	for waited := time.Duration(0); !t.cut; waited += roomInterval {
		if b.reserved+amount <= smallBody || t.ledger.makeRoom(m, amount) {
			t.take(bodyBytes, amount)
			b.reserved += amount
			b.allowTime()
			return nil
		}
		if waited >= roomWait {
			break
		}
		t.unlock()
		time.Sleep(roomInterval)
		t.lock()
		t.movedAt = time.Now() // It has waited for the gateway, and not for its client.
	}
	t.endTransfer()
	t.giveBack(bodyBytes)
	return t.refuse(bodyBytes)
}

// allowTime gives a body longer than api.MaxRequestTime if it could not arrive in that time at api.MinTransferBytes a second.
func (b *meteredBody) allowTime() {
	if needed := timeToMove(b.reserved - b.read); needed > api.MaxRequestTime {
		_ = http.NewResponseController(b.ticket.ResponseWriter).SetReadDeadline(time.Now().Add(needed))
	}
}

func timeToMove(size int) time.Duration {
	return time.Duration(size/api.MinTransferBytes) * time.Second
}
