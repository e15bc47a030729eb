package bus

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
)

// StatusHeader holds the HTTP status of a refusal that is sent to a worker.
const StatusHeader = "Ambit-Status"

// receiveFromWorker takes plain JSON on ambit.worker.ID.VERB. The id in the subject
// can be trusted, because NATS lets a worker publish only under its own.
func (s *Server) receiveFromWorker(msg *nats.Msg) {
	tokens := strings.Split(msg.Subject, ".")
	if len(tokens) != 4 {
		return
	}
	idText := tokens[2]
	verb := tokens[3]
	id, err := uuid.Parse(idText)
	// NATS does not check a reply subject against the sender's rights. Without this check,
	// a worker could have agentbus publish to any subject that agentbus may.
	if err != nil || (msg.Reply != "" && !strings.HasPrefix(msg.Reply, api.InboxPrefix(idText)+".")) {
		return
	}
	respond := func(reply Reply) {
		answer := &nats.Msg{Subject: msg.Reply, Data: reply.Body}
		if reply.Failed() {
			answer.Header = nats.Header{StatusHeader: {strconv.Itoa(reply.Status)}}
		}
		if msg.Reply != "" {
			_ = s.conn.NATS.PublishMsg(answer)
		}
	}
	handler, known := s.handlers[api.WorkerSubject("*", verb)]
	if !known {
		respond(Refusal(api.NotFound.Errorf("workers have no such verb")))
		return
	}
	open := s.workers.openBy(id)
	if open.Add(1) > api.MaxWorkerRequests {
		open.Add(-1)
		s.outageLog.Do(func() {
			s.log.Warn("a caller is past its share", "share", "requests", "caller", "worker_token "+idText)
		})
		telemetry.ShareRefusals.WithLabelValues("requests", "worker_token "+idText, "").Inc()
		respond(Refusal(api.RateLimited.Errorf("this worker is past its share of open requests").After(1)))
		return
	}
	// A worker's clock may be wrong, so its deadline starts on arrival.
	deadline := time.Now().Add(s.conn.timeout)
	ctx, cancel := context.WithDeadline(context.Background(), deadline.Add(handler.spec.Waits))
	s.dispatch(ctx, job{
		spec: handler.spec, deadline: deadline, traceparent: msg.Header.Get("traceparent"),
		work: func(ctx context.Context) (Reply, error) {
			return handler.handle(ctx, &auth.Caller{Kind: api.WorkerToken, CredentialID: id}, api.Input{Body: msg.Data})
		},
		respond: func(reply Reply) {
			open.Add(-1)
			respond(reply)
			cancel()
		},
	})
}

// workerShares counts each worker's open requests, which reach a service without passing a gateway.
// It has an entry for each credential that NATS has let in since the replica started.
type workerShares struct{ counts sync.Map }

func (w *workerShares) openBy(credential uuid.UUID) *atomic.Int64 {
	entry, known := w.counts.Load(credential)
	if !known {
		entry, _ = w.counts.LoadOrStore(credential, new(atomic.Int64))
	}
	count, _ := entry.(*atomic.Int64)
	return count
}
