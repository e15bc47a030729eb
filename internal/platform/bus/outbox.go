package bus

import (
	"runtime"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
)

// gatheredBytes is how large a message may grow by taking in more calls or replies.
const gatheredBytes = 64 << 10

// unanswered is the status of a call that NATS could not deliver, or that met with silence.
const unanswered = 0

// An envelope is the calls of one operation that were made at the same moment. They
// travel as one NATS message, which costs about as much for fifty calls as for one.
type envelope struct {
	// inbox is the subject of the replies.
	inbox    string
	deadline time.Time
	frames   [][]byte
	size     int
	// replies has nil for a call that is over.
	replies []chan Reply
	open    int
	silence *time.Timer
}

// posting is one call's place in an envelope.
type posting struct {
	envelope *envelope
	place    int
	reply    chan Reply
}

// outbox sends a connection's calls and hands out their replies.
type outbox struct {
	conn  *Conn
	inbox string

	mu        sync.Mutex
	lastID    int64
	gathering map[*api.Spec]*envelope
	sent      map[string]*envelope // by inbox
}

func newOutbox(conn *Conn, inbox string) *outbox {
	return &outbox{conn: conn, inbox: inbox, gathering: map[*api.Spec]*envelope{}, sent: map[string]*envelope{}}
}

// post sends a call. One with a deadline of its own travels alone, since an envelope has only one.
func (o *outbox) post(spec *api.Spec, frame []byte, deadline time.Time) posting {
	reply := make(chan Reply, 1)
	o.mu.Lock()
	e := o.gathering[spec]
	opens := e == nil || !deadline.IsZero() || e.size+len(frame) > gatheredBytes
	gathers := opens && deadline.IsZero() && len(o.sent) > 0
	if opens {
		o.lastID++
		e = &envelope{inbox: o.inbox + strconv.FormatInt(o.lastID, 36), deadline: deadline}
	}
	if gathers {
		o.gathering[spec] = e
	}
	posted := posting{e, len(e.replies), reply}
	e.frames = append(e.frames, frame)
	e.replies = append(e.replies, reply)
	e.size = e.size + len(frame)
	e.open = e.open + 1
	o.mu.Unlock()

	if gathers {
		// Under load, calls that are about to be made get the processor first and so join this envelope.
		runtime.Gosched()
	}
	if opens {
		o.send(spec, e)
	}
	return posted
}

func (o *outbox) send(spec *api.Spec, e *envelope) {
	if e.deadline.IsZero() {
		e.deadline = time.Now().Add(o.conn.timeout)
	}
	o.mu.Lock()
	if o.gathering[spec] == e {
		delete(o.gathering, spec)
	}
	frames := e.frames
	e.frames, o.sent[e.inbox] = nil, e
	e.silence = time.AfterFunc(o.conn.timeout, func() { o.fail(e) })
	o.mu.Unlock()
	if o.conn.NATS.PublishRequest(Subject(spec), e.inbox, marshalCalls(e.deadline, frames)) != nil {
		o.fail(e)
	}
}

func (o *outbox) receive(msg *nats.Msg) {
	o.mu.Lock()
	defer o.mu.Unlock()
	e := o.sent[msg.Subject]
	if e == nil {
		return
	}
	if len(msg.Data) == 0 { // This is how NATS says "no responders".
		o.settleAll(e)
	}
	for place, reply := range unmarshalReplies(msg.Data) {
		if place == stillHeld {
			e.silence.Reset(o.conn.timeout)
		} else if place >= 0 && place < len(e.replies) {
			o.settle(e, place, reply)
		}
	}
}

func (o *outbox) abandon(posted posting) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.settle(posted.envelope, posted.place, Reply{Status: unanswered})
}

func (o *outbox) fail(e *envelope) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.settleAll(e)
}

func (o *outbox) failAll() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, e := range o.sent {
		o.settleAll(e)
	}
}

func (o *outbox) settleAll(e *envelope) {
	for place := range e.replies {
		o.settle(e, place, Reply{Status: unanswered})
	}
}

// settle ends a call, once. The call that opened an envelope cannot end before it is sent.
func (o *outbox) settle(e *envelope, place int, reply Reply) {
	if e.replies[place] == nil {
		return
	}
	e.replies[place] <- reply
	e.replies[place] = nil
	if e.open--; e.open == 0 {
		e.silence.Stop()
		delete(o.sent, e.inbox)
	}
}
