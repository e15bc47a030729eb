// Package devtools starts or reaches a Chromium and speaks its protocol.
//
// It uses chromedp's transports and cdproto's types, but routes messages itself:
// a guard must see each new frame and pop-up before it runs, and see events in
// order, and chromedp's own targets offer neither.
package devtools

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

var (
	// ErrClosed reports that the browser has gone.
	ErrClosed = errors.New("the browser was closed")
	// ErrDetached reports that a session's page or frame has gone.
	ErrDetached = errors.New("the page was closed")
)

// Conn is a connection to one browser.
type Conn struct {
	transport chromedp.Transport
	done      chan struct{}
	release   func() // ends a browser that Launch started

	mu       sync.Mutex
	lastID   int64
	pending  map[int64]pendingCall
	handlers map[target.SessionID]func(Event)
}

type pendingCall struct {
	session target.SessionID
	reply   chan *cdproto.Message // closed if the session ends first
}

// Session addresses one page or out-of-process frame; with no ID, the browser itself.
type Session struct {
	conn *Conn
	ID   target.SessionID
}

// Event is a notification from a session.
type Event struct {
	Method string
	params jsonv2.Value
}

func newConn(transport chromedp.Transport) *Conn {
	c := &Conn{
		transport: transport,
		done:      make(chan struct{}),
		release:   func() {},
		pending:   map[int64]pendingCall{},
		handlers:  map[target.SessionID]func(Event){},
	}
	go c.read()
	return c
}

// Session returns the session with that id.
func (c *Conn) Session(id target.SessionID) Session { return Session{c, id} }

// Done is closed when the connection ends.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Close disconnects, and ends the browser if Launch started it.
func (c *Conn) Close() {
	c.release()
	_ = c.transport.Close()
}

func (c *Conn) read() {
	defer close(c.done)
	for {
		msg := new(cdproto.Message)
		if c.transport.Read(context.Background(), msg) != nil {
			return
		}
		c.mu.Lock()
		call, awaited := c.pending[msg.ID]
		delete(c.pending, msg.ID)
		handle := c.handlers[msg.SessionID]
		c.mu.Unlock()

		event := Event{string(msg.Method), msg.Params}
		if awaited {
			call.reply <- msg
		} else if msg.ID == 0 && handle != nil {
			handle(event)
		}
		if event.Method == target.DetachedFromTarget.Method {
			c.forget(Decode[target.EventDetachedFromTarget](event).SessionID)
		}
	}
}

// forget fails a finished session's calls, which the browser will never answer.
func (c *Conn) forget(session target.SessionID) {
	if session == "" {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.handlers, session)
	for id, call := range c.pending {
		if call.session == session {
			close(call.reply)
			delete(c.pending, id)
		}
	}
}

// Handle passes the session's events to handle, in order and ahead of any later
// reply. It runs on the connection's reader, so it may Send but must not Call.
func (s Session) Handle(handle func(Event)) {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	s.conn.handlers[s.ID] = handle
}

func (s Session) write(method string, params any, reply chan *cdproto.Message) (int64, error) {
	encoded, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	if err != nil {
		return 0, err
	}
	c := s.conn
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	if reply != nil {
		c.pending[id] = pendingCall{s.ID, reply}
	}
	c.mu.Unlock()
	msg := &cdproto.Message{ID: id, SessionID: s.ID, Method: cdproto.MethodType(method), Params: encoded}
	if c.transport.Write(context.Background(), msg) != nil {
		return id, ErrClosed
	}
	return id, nil
}

// Send issues a command and ignores its answer. The browser takes commands in order.
func Send[P, R any](s Session, command cdp.Command[P, R], params P) {
	_, _ = s.write(command.Method, params, nil)
}

// Call issues a command and waits for its answer.
func Call[P, R any](ctx context.Context, s Session, command cdp.Command[P, R], params P) (result R, err error) {
	if ctx.Err() != nil {
		return result, context.Cause(ctx)
	}
	reply := make(chan *cdproto.Message, 1)
	id, err := s.write(command.Method, params, reply)
	defer func() {
		s.conn.mu.Lock()
		defer s.conn.mu.Unlock()
		delete(s.conn.pending, id)
	}()
	if err != nil {
		return result, err
	}
	select {
	case <-ctx.Done():
		return result, context.Cause(ctx)
	case <-s.conn.done:
		return result, ErrClosed
	case msg, answered := <-reply:
		if !answered {
			return result, ErrDetached
		}
		if msg.Error != nil {
			return result, fmt.Errorf("%s: %w", command.Method, msg.Error)
		}
		err = jsonv2.Unmarshal(msg.Result, &result, chromedp.DefaultUnmarshalOptions)
		return result, err
	}
}

// Decode reads an event's parameters. What cannot be read stays zero.
func Decode[E any](event Event) (params E) {
	_ = jsonv2.Unmarshal(event.params, &params, chromedp.DefaultUnmarshalOptions)
	return params
}
