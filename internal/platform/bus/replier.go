package bus

import (
	"context"
	"runtime"
	"sync"
	"time"
)

// replier sends the replies to one batch of calls. Replies that are ready together
// share a message, but none waits for a call that is still running.
type replier struct {
	conn  *Conn
	inbox string
	// done runs after the last reply.
	done context.CancelFunc

	mu         sync.Mutex
	unanswered int
	// unsent holds encoded replies. Whoever added the first of them sends them all.
	unsent    []byte
	keepAlive *time.Timer
}

func (r *replier) send(index int, reply Reply) {
	r.mu.Lock()
	r.unanswered--
	isLast := r.unanswered == 0
	if len(r.unsent)+len(reply.Body) > maxBatchBytes {
		r.flush()
	}
	isFirst := len(r.unsent) == 0
	r.unsent = appendReply(r.unsent, index, reply)
	if isFirst && !isLast {
		r.mu.Unlock()
		// Calls that shared an SQL statement with this one are about to be answered too, so let them run first.
		runtime.Gosched()
		r.mu.Lock()
	}
	if isFirst || isLast {
		r.flush()
	}
	if isLast && r.keepAlive != nil {
		r.keepAlive.Stop()
	}
	r.mu.Unlock()
	if isLast {
		r.done()
	}
}

func (r *replier) flush() {
	if len(r.unsent) > 0 {
		_ = r.conn.NATS.Publish(r.inbox, r.unsent)
		r.unsent = nil
	}
}

// sendKeepAlives tells the sender, until ctx ends, that its long polls are still open.
// When they stop, the sender knows in seconds that this replica has died.
func (r *replier) sendKeepAlives(ctx context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.keepAlive = time.AfterFunc(r.conn.timeout/3, func() {
		if ctx.Err() == nil {
			_ = r.conn.NATS.Publish(r.inbox, appendReply(nil, keepAliveIndex, Reply{}))
			r.sendKeepAlives(ctx)
		}
	})
}
