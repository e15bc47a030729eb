package bus

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
)

// A signal tells a waiter to read the database again. It carries no data, and may be lost.

// SettingsTopic is signalled by authz when the settings change.
const SettingsTopic = "settings"

// RetentionTopic is signalled by authz when the time for which data is kept changes.
const RetentionTopic = "retention"

// DeactivationsTopic is signalled by authz when an account is deactivated or promoted.
const DeactivationsTopic = "endings"

// RevocationsTopic is signalled by authz when an account loses a route grant.
const RevocationsTopic = "revocations"

// AccountTopic is signalled when something that this account can see, or may do, has changed.
// Every service hears authz's signals on it, and the gateway's live updates hear every service's.
func AccountTopic(id uuid.UUID) string { return "account." + id.String() }

func hangUpTopic(inbox string, index int) string {
	return "hangup." + inbox + "." + strconv.Itoa(index)
}

// SignalSubjects is the prefix of the subjects that carry a service's signals.
func SignalSubjects(service api.Service) string { return "ambit.signal." + string(service) + "." }

// SignalsHeardBy returns the subjects of the signals that reach a service.
func SignalsHeardBy(service api.Service) []string {
	switch service {
	case api.Gateway:
		return []string{SignalSubjects("*") + "account.*", SignalSubjects(api.Authz) + SettingsTopic}
	case api.Authz:
		return []string{SignalSubjects(api.Authz) + ">"}
	default:
		return []string{SignalSubjects(service) + ">", SignalSubjects(api.Authz) + ">"}
	}
}

// Signals wakes waiters on every replica. A topic becomes part of a NATS subject, so it must hold no user's text.
type Signals struct {
	conn    *Conn
	stopped chan struct{}
	stop    func()

	mu       sync.Mutex
	watchers map[string]map[chan struct{}]struct{}
}

func newSignals(conn *Conn) *Signals {
	s := &Signals{conn: conn, stopped: make(chan struct{}), watchers: map[string]map[chan struct{}]struct{}{}}
	s.stop = sync.OnceFunc(func() { close(s.stopped) })
	return s
}

func (s *Signals) listen() error {
	for _, subject := range SignalsHeardBy(s.conn.service) {
		if _, err := s.conn.NATS.Subscribe(subject, s.receive); err != nil {
			return err
		}
	}
	return nil
}

// Notify signals topics. Call it after the commit.
func (s *Signals) Notify(topics ...string) {
	for _, topic := range topics {
		_ = s.conn.NATS.Publish(SignalSubjects(s.conn.service)+topic, nil)
	}
}

// NotifyAccounts signals many accounts' topics in few messages.
// The first topic is in a message's subject, and the others are in its body.
func (s *Signals) NotifyAccounts(accounts []uuid.UUID) {
	const perMessage = 1000
	for some := range slices.Chunk(accounts, perMessage) {
		var more []byte
		for _, id := range some[1:] {
			more = append(more, ' ')
			more = append(more, AccountTopic(id)...)
		}
		_ = s.conn.NATS.Publish(SignalSubjects(s.conn.service)+AccountTopic(some[0]), more)
	}
}

// Watch returns a channel that is ready once any of the topics has been signalled.
func (s *Signals) Watch(topics ...string) (signalled <-chan struct{}, stop func()) {
	watcher := make(chan struct{}, 1)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, topic := range topics {
		if s.watchers[topic] == nil {
			s.watchers[topic] = map[chan struct{}]struct{}{}
		}
		s.watchers[topic][watcher] = struct{}{}
	}
	return watcher, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, topic := range topics {
			delete(s.watchers[topic], watcher)
			if len(s.watchers[topic]) == 0 {
				delete(s.watchers, topic)
			}
		}
	}
}

// Stop ends every long poll as if its time were up, for a shutdown.
func (s *Signals) Stop() { s.stop() }

// Stopped is closed by Stop.
func (s *Signals) Stopped() <-chan struct{} { return s.stopped }

func (s *Signals) receive(msg *nats.Msg) {
	// The subject is ambit.signal.SERVICE.TOPIC.
	const beforeTopic = 3
	tokens := strings.SplitN(msg.Subject, ".", beforeTopic+1)
	if len(tokens) <= beforeTopic {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	wake(s.watchers[tokens[beforeTopic]])
	for topic := range strings.FieldsSeq(string(msg.Data)) {
		wake(s.watchers[topic])
	}
}

// wakeAll makes up for signals that were lost in an outage.
func (s *Signals) wakeAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, watchers := range s.watchers {
		wake(watchers)
	}
}

func wake(watchers map[chan struct{}]struct{}) {
	for watcher := range watchers {
		select {
		case watcher <- struct{}{}:
		default:
		}
	}
}

// Wait describes a long poll.
type Wait struct {
	// For is how long to wait. Zero tries once.
	For time.Duration
	// Topics wake the poll. So does any change to the caller's account.
	Topics []string
	// Also is a further channel that wakes the poll. If polls share it, each value sent wakes only one of them.
	Also <-chan struct{}
	// Every tries again this often as well, for what changes with time alone. Zero never does.
	Every time.Duration
}

// Poll calls try until it reports done or fails, and once more when the time
// is up. Before each call but the first it checks the credential afresh.
func (s *Signals) Poll(ctx context.Context, caller *auth.Caller, wait Wait, try func(*auth.Caller) (done bool, err error)) error {
	if wait.For <= 0 {
		_, err := try(caller)
		return err
	}
	// Watch before the first try, so that no change between the two is missed.
	signalled, stop := s.Watch(append([]string{AccountTopic(caller.Account.ID)}, wait.Topics...)...)
	defer stop()
	poll := caller.LongPoll
	var hungUp <-chan struct{}
	if poll != nil {
		hungUp, stop = s.Watch(poll.HangUpTopic)
		defer stop()
	}
	end := time.Now().Add(wait.For)
	for {
		done, err := try(caller)
		left := time.Until(end)
		if done || err != nil || left <= 0 {
			return err
		}
		if wait.Every > 0 {
			left = min(left, wait.Every)
		}
		select {
		case <-signalled:
		case <-wait.Also:
		case <-time.After(left):
		case <-s.stopped:
			end = time.Now()
		case <-hungUp:
			return context.Canceled
		case <-ctx.Done():
			return ctx.Err()
		}
		if poll != nil {
			// The credential may have been revoked during the wait, and then must get nothing more.
			caller, err = poll.Refresh(ctx)
			if err != nil {
				return err
			}
		}
	}
}
