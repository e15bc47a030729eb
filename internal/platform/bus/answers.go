package bus

import (
	"context"
	"runtime"
	"sync"
	"time"
)

// answers sends the replies to one envelope. Those that are ready together share a message, and none waits for another.
type answers struct {
	conn  *Conn
	inbox string
	// done runs after the last reply.
	done context.CancelFunc

	mu   sync.Mutex
	open int
	// ready holds replies that the first of them is about to send.
	ready []byte
	life  *time.Timer
}

func (a *answers) send(place int, reply Reply) {
	a.mu.Lock()
	a.open--
	last := a.open == 0
	first := len(a.ready) == 0
	if len(a.ready)+len(reply.Body) > gatheredBytes {
		a.flush()
		first = true
	}
	a.ready = appendReply(a.ready, place, reply)
	if first && !last {
		a.mu.Unlock()
		// Calls that shared a statement are about to be answered too.
		runtime.Gosched()
		a.mu.Lock()
	}
	if first || last {
		a.flush()
	}
	if last && a.life != nil {
		a.life.Stop()
	}
	a.mu.Unlock()
	if last {
		a.done()
	}
}

func (a *answers) flush() {
	if len(a.ready) > 0 {
		_ = a.conn.NATS.Publish(a.inbox, a.ready)
		a.ready = nil
	}
}

// showLife keeps telling the callers of long polls that they are still held, so that they notice a dead replica in seconds.
func (a *answers) showLife(ctx context.Context) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.life = time.AfterFunc(a.conn.timeout/3, func() {
		if ctx.Err() == nil {
			_ = a.conn.NATS.Publish(a.inbox, appendReply(nil, stillHeld, Reply{}))
			a.showLife(ctx)
		}
	})
}
