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
	"github.com/ambitworks/ambit/internal/platform/telemetry"
)

// Server answers one service's operations.
type Server struct {
	conn           *Conn
	log            *slog.Logger
	outageLog      rate.Sometimes
	routes         map[string]route
	authenticators map[api.Kind]Authenticator
	subscriptions  []*nats.Subscription
	// Long polls have a pool of their own, so that they cannot crowd out quick calls.
	quick, waiting *pool
}

// NewServer returns a server that answers nothing until Serve.
func NewServer(conn *Conn, log *slog.Logger) *Server {
	return &Server{
		conn: conn, log: log, outageLog: rate.Sometimes{Interval: time.Second},
		routes: map[string]route{}, authenticators: map[api.Kind]Authenticator{},
		quick: newPool(api.MaxRequestsInFlight), waiting: newPool(api.MaxWaitingRequests),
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
	s.waiting.close(ctx)
}

func (s *Server) receiveCalls(msg *nats.Msg) {
	route, known := s.routes[msg.Subject]
	deadline, calls := unmarshalCalls(msg.Data)
	if !known || len(calls) == 0 {
		// A replica of another version is no more use than none, which an empty answer stands for.
		_ = s.conn.NATS.Publish(msg.Reply, nil)
		return
	}
	ctx, cancel := context.WithDeadline(context.Background(), deadline.Add(route.spec.Waits))
	replies := &answers{conn: s.conn, inbox: msg.Reply, open: len(calls), done: cancel}
	if route.spec.Waits > 0 {
		replies.showLife(ctx)
	}
	for place := range calls {
		call := &calls[place]
		s.dispatch(ctx, job{
			spec: route.spec, deadline: deadline, traceparent: call.traceparent,
			work:    func(ctx context.Context) (Reply, error) { return s.answer(ctx, route, call, msg.Reply, place) },
			respond: func(reply Reply) { replies.send(place, reply) },
		})
	}
}

func (s *Server) answer(ctx context.Context, route route, call *request, inbox string, place int) (Reply, error) {
	if route.read != nil {
		return route.read(ctx, call)
	}
	admit := func(ctx context.Context) (*auth.Caller, error) {
		return s.admit(ctx, route.spec, call.from, s.authenticate)
	}
	caller, err := admit(ctx)
	if err != nil {
		return Reply{}, err
	}
	if route.spec.Waits > 0 {
		held := *caller
		held.LongPoll = &auth.LongPoll{HangUpTopic: hangUpTopic(inbox, place), Refresh: admit}
		caller = &held
	}
	return route.handle(ctx, caller, call.input)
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
	workers := s.quick
	if j.spec.Waits > 0 {
		workers = s.waiting
	}
	taken := workers.submit(func() {
		started := time.Now()
		if started.After(j.deadline) {
			j.respond(s.refuse(ctx, j.spec, fmt.Errorf("%w: the request arrived after its deadline; if that lasts, compare the servers' clocks", api.Unavailable)))
			return
		}
		ctx, span := telemetry.StartServer(ctx, j.spec.Name, j.traceparent)
		reply := s.attempt(ctx, j.spec, j.work)
		telemetry.EndWithStatus(span, reply.Status)
		telemetry.ObserveRequest(string(s.conn.service), j.spec.Name, reply.Status, started)
		j.respond(reply)
	})
	if !taken {
		j.respond(Refusal(api.Unavailable.Errorf("the %s service is at its limit of open requests", s.conn.service).After(1)))
	}
}
