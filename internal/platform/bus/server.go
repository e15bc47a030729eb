package bus

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/time/rate"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/disk"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
)

// lowDiskRetrySeconds is long, since it takes a person to make room.
const lowDiskRetrySeconds = 60

// Server answers one service's operations.
type Server struct {
	// Disk, if it is set before Serve, has operations that add work refused while it is low.
	Disk *disk.Watch

	conn           *Conn
	log            *slog.Logger
	outageLog      rate.Sometimes
	handlers       map[string]registration
	authenticators map[api.Kind]Authenticator
	subscriptions  []*nats.Subscription
	// Long polls have a pool of their own, so that they cannot crowd out quick calls.
	quick, longPolls *pool
	// reserved is for withdrawals, and for the look-ups of tokens and accounts that they depend on.
	reserved *pool
	workers  workerShares
}

// NewServer returns a server that answers nothing until Serve.
func NewServer(conn *Conn, log *slog.Logger) *Server {
	return &Server{
		conn: conn, log: log, outageLog: rate.Sometimes{Interval: time.Second},
		handlers: map[string]registration{}, authenticators: map[api.Kind]Authenticator{},
		quick: newPool(api.MaxRequestsInFlight), longPolls: newPool(api.MaxWaitingRequests), reserved: newPool(api.MaxRequestsInFlight),
	}
}

// Serve starts answering. Replicas share the requests through a queue group.
func (s *Server) Serve() error {
	service := s.conn.service
	receivers := map[string]nats.MsgHandler{
		CallSubjects(service) + ">": s.receiveCalls,
		PeerSubjects(service) + ">": s.receiveCalls,
	}
	if service == api.AgentBus {
		receivers[api.WorkerSubject("*", "*")] = s.receiveFromWorker
	}
	for subject, receive := range receivers {
		subscription, err := s.conn.NATS.QueueSubscribe(subject, string(service), receive)
		if err != nil {
			return err
		}
		s.subscriptions = append(s.subscriptions, subscription)
	}
	return s.conn.NATS.Flush()
}

// Withdraw leaves the queue group until the next Serve. Requests then go to the
// other replicas, or are refused at once if there are none. It must not overlap Serve or Drain.
func (s *Server) Withdraw() {
	for _, subscription := range s.subscriptions {
		_ = subscription.Drain()
	}
	s.subscriptions = nil
}

// Drain stops taking requests, ends the long polls, and waits for what is running, until ctx ends.
func (s *Server) Drain(ctx context.Context) {
	for _, subscription := range s.subscriptions {
		closed := subscription.StatusChanged(nats.SubscriptionClosed)
		if s.conn.NATS.IsConnected() && subscription.Drain() == nil {
			select {
			case <-closed:
			case <-ctx.Done():
			}
		}
	}
	s.conn.Signals.Stop()
	s.quick.close(ctx)
	s.reserved.close(ctx)
	s.longPolls.close(ctx)
}

func (s *Server) receiveCalls(msg *nats.Msg) {
	if version := versionOf(msg); version != frameVersion {
		s.outageLog.Do(func() {
			s.log.Warn("refused calls in a bus format that this release cannot read; finish the upgrade", "version", version)
		})
		_ = s.conn.NATS.Publish(msg.Reply, nil)
		return
	}
	handler, known := s.handlers[msg.Subject]
	deadline, calls := unmarshalCalls(msg.Data)
	if !known || len(calls) == 0 {
		// The caller may be of a newer release. It takes an empty answer as it takes "no responders": 503.
		_ = s.conn.NATS.Publish(msg.Reply, nil)
		return
	}
	ctx, cancel := context.WithDeadline(context.Background(), deadline.Add(handler.spec.Waits))
	replies := &replier{conn: s.conn, inbox: msg.Reply, unanswered: len(calls), done: cancel}
	if handler.spec.Waits > 0 {
		replies.sendKeepAlives(ctx)
	}
	for index := range calls {
		call := &calls[index]
		s.dispatch(ctx, job{
			spec: handler.spec, deadline: deadline, traceparent: call.traceparent,
			work:    func(ctx context.Context) (Reply, error) { return s.answer(ctx, handler, call, msg.Reply, index) },
			respond: func(reply Reply) { replies.send(index, reply) },
		})
	}
}

func (s *Server) answer(ctx context.Context, handler registration, call *request, inbox string, index int) (Reply, error) {
	if handler.read != nil {
		return handler.read(ctx, call)
	}
	identify := func(ctx context.Context) (*auth.Caller, error) {
		return s.identify(ctx, handler.spec, call.from, s.authenticate)
	}
	caller, err := identify(ctx)
	if err != nil {
		return Reply{}, err
	}
	if s.Disk.Low() && handler.spec.AddsWork() {
		return Reply{}, api.AsError(api.LowDisk).After(lowDiskRetrySeconds)
	}
	if handler.spec.Waits > 0 {
		// Copy it, since calls in one batch may share a Caller.
		polling := *caller
		polling.LongPoll = &auth.LongPoll{HangUpTopic: hangUpTopic(inbox, index), Refresh: identify}
		caller = &polling
	}
	return handler.handle(ctx, caller, call.input)
}

// job is a request that has arrived.
type job struct {
	spec *api.Spec
	// deadline is when its caller stops waiting for it to begin.
	deadline    time.Time
	traceparent string
	work        func(context.Context) (Reply, error)
	respond     func(Reply)
}

func (s *Server) dispatch(ctx context.Context, j job) {
	runner := s.quick
	switch {
	case j.spec.Waits > 0:
		runner = s.longPolls
	case j.spec.Withdraws:
		runner = s.reserved
		ctx = pg.WithReserve(ctx)
	case j.spec.Callers == auth.Peer && j.spec.Service == api.Authz:
		runner = s.reserved
	}
	accepted := runner.submit(func() {
		started := time.Now()
		if started.After(j.deadline) {
			// Its caller has already been told 503, and may have sent it again.
			j.respond(s.refuse(ctx, j.spec, fmt.Errorf("%w: the request arrived after its deadline; if that lasts, compare the servers' clocks", api.Unavailable)))
			return
		}
		ctx, span := telemetry.StartServer(ctx, j.spec.Name, j.traceparent)
		reply := s.runGuarded(ctx, j.spec, j.work)
		telemetry.EndWithStatus(span, reply.Status)
		telemetry.ObserveRequest(string(s.conn.service), j.spec.Name, reply.Status, started)
		j.respond(reply)
	})
	if !accepted {
		j.respond(Refusal(api.Unavailable.Errorf("the %s service is at its limit of open requests", s.conn.service).After(1)))
	}
}
