package bus

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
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
	// A worker's clock may be wrong, so its deadline starts on arrival.
	deadline := time.Now().Add(s.conn.timeout)
	ctx, cancel := context.WithDeadline(context.Background(), deadline.Add(handler.spec.Waits))
	s.dispatch(ctx, job{
		spec: handler.spec, deadline: deadline, traceparent: msg.Header.Get("traceparent"),
		work: func(ctx context.Context) (Reply, error) {
			return handler.handle(ctx, &auth.Caller{Kind: api.WorkerToken, CredentialID: id}, api.Input{Body: msg.Data})
		},
		respond: func(reply Reply) {
			respond(reply)
			cancel()
		},
	})
}
