package bus

import (
	"runtime"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
)

// maxBatchBytes is how large a message may grow by taking in more calls or replies.
const maxBatchBytes = 64 << 10

// noAnswer is the status of a call that NATS could not deliver, or that timed out.
const noAnswer = 0

// A batch is the calls of one operation that were made at the same moment. They
// travel as one NATS message, which costs about as much for fifty calls as for one.
type batch struct {
	// inbox is the subject of the replies.
	inbox    string
	deadline time.Time
	// frames holds the encoded calls until they are sent, and size their total length.
	frames [][]byte
	size   int
	// replies has a channel for each call, which is nil once the call has ended.
	replies    []chan Reply
	unanswered int
	// timeout fails the batch if the service says nothing for too long.
	timeout *time.Timer
}

// pendingCall is a call that waits for its reply.
type pendingCall struct {
	batch *batch
	index int
	reply chan Reply
}

// sender sends a connection's calls and hands out their replies.
type sender struct {
	conn *Conn
	// inboxPrefix begins the inbox of each batch.
	inboxPrefix string

	mu     sync.Mutex
	lastID int64
	// filling holds, for each operation, the batch that further calls may still join.
	filling map[*api.Spec]*batch
	// sent holds the batches that wait for replies, by inbox.
	sent map[string]*batch
}

func newSender(conn *Conn, inboxPrefix string) *sender {
	return &sender{conn: conn, inboxPrefix: inboxPrefix, filling: map[*api.Spec]*batch{}, sent: map[string]*batch{}}
}

// start sends a call, or adds it to a batch that is about to be sent.
// A call with a deadline of its own travels alone, since a batch has only one deadline.
func (s *sender) start(spec *api.Spec, frame []byte, deadline time.Time) pendingCall {
	reply := make(chan Reply, 1)
	s.mu.Lock()
	b := s.filling[spec]
	isFirst := b == nil || !deadline.IsZero() || b.size+len(frame) > maxBatchBytes
	// With nothing else in flight, no other call is likely to come, so a lone call is not delayed.
	letOthersJoin := isFirst && deadline.IsZero() && len(s.sent) > 0
	if isFirst {
		s.lastID++
		b = &batch{inbox: s.inboxPrefix + strconv.FormatInt(s.lastID, 36), deadline: deadline}
	}
	if letOthersJoin {
		s.filling[spec] = b
	}
	call := pendingCall{batch: b, index: len(b.replies), reply: reply}
	b.frames = append(b.frames, frame)
	b.replies = append(b.replies, reply)
	b.size += len(frame)
	b.unanswered++
	s.mu.Unlock()

	if letOthersJoin {
		// Goroutines that are about to make the same call get the processor first, and so join this batch.
		runtime.Gosched()
	}
	if isFirst {
		s.send(spec, b)
	}
	return call
}

func (s *sender) send(spec *api.Spec, b *batch) {
	if b.deadline.IsZero() {
		b.deadline = time.Now().Add(s.conn.timeout)
	}
	s.mu.Lock()
	if s.filling[spec] == b {
		delete(s.filling, spec)
	}
	frames := b.frames
	b.frames = nil
	s.sent[b.inbox] = b
	b.timeout = time.AfterFunc(s.conn.timeout, func() { s.fail(b) })
	s.mu.Unlock()
	if err := s.conn.NATS.PublishRequest(Subject(spec), b.inbox, marshalCalls(b.deadline, frames)); err != nil {
		s.fail(b)
	}
}

func (s *sender) receive(msg *nats.Msg) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := s.sent[msg.Subject]
	if b == nil {
		return
	}
	// An empty message is how NATS says "no responders", and how a service says that it cannot read the calls.
	if len(msg.Data) == 0 {
		s.failLocked(b)
	}
	for index, reply := range unmarshalReplies(msg.Data) {
		if index == keepAliveIndex {
			b.timeout.Reset(s.conn.timeout)
		} else if index >= 0 && index < len(b.replies) {
			s.finishLocked(b, index, reply)
		}
	}
}

// abandon ends a call whose caller has stopped waiting.
func (s *sender) abandon(call pendingCall) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finishLocked(call.batch, call.index, Reply{Status: noAnswer})
}

func (s *sender) fail(b *batch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failLocked(b)
}

func (s *sender) failAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.sent {
		s.failLocked(b)
	}
}

func (s *sender) failLocked(b *batch) {
	for index := range b.replies {
		s.finishLocked(b, index, Reply{Status: noAnswer})
	}
}

// finishLocked gives a call its reply, unless it has had one.
func (s *sender) finishLocked(b *batch, index int, reply Reply) {
	if b.replies[index] == nil {
		return
	}
	b.replies[index] <- reply
	b.replies[index] = nil
	b.unanswered--
	if b.unanswered == 0 {
		// The timer exists by now: the batch's first call sends it, and cannot end before that.
		b.timeout.Stop()
		delete(s.sent, b.inbox)
	}
}
