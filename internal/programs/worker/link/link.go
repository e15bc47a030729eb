// Package link is a worker's connection to Ambit.
package link

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
)

const (
	// callTimeout is how long an answer is awaited, beyond what a claim is asked to wait.
	callTimeout = 10 * time.Second
	// RetryPause is the time between tries of a call that got no answer.
	RetryPause = 500 * time.Millisecond
	// A call that is silent for suspectAfter has NATS pinged, which must answer within pongTimeout.
	suspectAfter = 2 * time.Second
	pongTimeout  = 4 * time.Second
)

// Link is a worker's connection to Ambit. It reconnects for as long as it is open.
type Link struct {
	nats       *nats.Conn
	credential uuid.UUID
	origin     string
	revoked    chan struct{}
	probing    sync.Mutex

	mu sync.Mutex
	// connected ends when the connection drops, and with it the calls whose answers are lost.
	connected context.Context
	drop      context.CancelFunc
}

// Close disconnects.
func (l *Link) Close() { l.nats.Close() }

// Origin is the gateway's, if the link goes through it.
func (l *Link) Origin() string { return l.origin }

// Revoked is closed once Ambit has refused the token for good.
func (l *Link) Revoked() <-chan struct{} { return l.revoked }

// Listen subscribes to the commands for the lease of that epoch.
func (l *Link) Listen(epoch int64, receive nats.MsgHandler) (*nats.Subscription, error) {
	return l.nats.Subscribe(api.CommandSubject(l.credential, epoch), receive)
}

func (l *Link) abandonCalls() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.drop()
	l.connected, l.drop = context.WithCancel(context.Background())
}

// probe reconnects if the connection has died without a word, as it does when a laptop changes networks.
func (l *Link) probe() {
	if !l.probing.TryLock() {
		return
	}
	defer l.probing.Unlock()
	if l.nats.IsConnected() && errors.Is(l.nats.FlushTimeout(pongTimeout), nats.ErrTimeout) {
		_ = l.nats.ForceReconnect()
	}
}

// Call sends one of the worker's verbs. No answer is api.Unavailable, and does not mean that nothing was stored.
func Call[In, Out any](ctx context.Context, l *Link, op api.Op[In, Out], in In) (*Out, error) {
	body, err := api.Marshal(in)
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, callTimeout+op.Waits)
	defer cancel()
	l.mu.Lock()
	defer context.AfterFunc(l.connected, cancel)()
	l.mu.Unlock()
	if op.Waits == 0 {
		defer time.AfterFunc(suspectAfter, l.probe).Stop()
	}

	answer, err := l.nats.RequestWithContext(waiting, strings.Replace(op.Subject(), "*", l.credential.String(), 1), body)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, api.Unavailable.Errorf("Ambit did not answer")
	case answer.Header.Get(bus.StatusHeader) != "":
		if refusal := api.DecodeError(answer.Data); refusal != nil {
			return nil, refusal
		}
		return nil, api.Internal
	}
	out := new(Out)
	return out, json.Unmarshal(answer.Data, out)
}

// Pause waits for that long, and reports false if ctx ends first.
func Pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
