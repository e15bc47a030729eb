// Package connections lets workers connect to NATS, and disconnects those whose credential has ended.
package connections

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/agentbus/internal/connections/internal/store"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks"
)

const (
	calloutSubject = "$SYS.REQ.USER.AUTH"
	// calloutTimeout is how long NATS waits for the answer. A worker that was let in just
	// before its revocation may appear that much later, so it is looked for until then.
	calloutTimeout = api.WorkerAdmissionTimeout
	// serversAnswerWithin is how long to wait for another list of connections. The number of NATS servers is not known.
	serversAnswerWithin = 500 * time.Millisecond
	maxCallouts         = 512
)

type guard struct {
	*service.Env
	tasks *tasks.Service
}

// queries runs each query as a transaction of its own.
func (g *guard) queries(access pg.Access) *store.Queries { return store.New(g.DB.With(access)) }

// Start answers NATS's auth callout, and begins to look for revoked workers.
func Start(env *service.Env, taskService *tasks.Service) error {
	g := &guard{Env: env, tasks: taskService}
	system, err := g.Callout.DialSystem()
	if err != nil {
		return err
	}
	requests, err := g.Bus.NATS.QueueSubscribeSync(calloutSubject, string(api.AgentBus))
	if err != nil {
		system.Close()
		return err
	}
	g.Go("authenticate workers", func(ctx context.Context) error {
		defer system.Close()
		var answers errgroup.Group
		answers.SetLimit(maxCallouts)
		for ctx.Err() == nil && requests.IsValid() {
			if request, err := requests.NextMsgWithContext(ctx); err == nil {
				answers.Go(func() error {
					g.answerCallout(ctx, request)
					return nil
				})
			}
		}
		return answers.Wait()
	})
	g.Every(calloutTimeout/2, "disconnect revoked workers", func(ctx context.Context) error { return g.disconnectRevoked(ctx, system) }, tasks.RevokedTopic)
	return nil
}

func (g *guard) answerCallout(ctx context.Context, msg *nats.Msg) {
	ctx, cancel := context.WithTimeout(ctx, calloutTimeout)
	defer cancel()
	request, err := jwt.DecodeAuthorizationRequestClaims(string(msg.Data))
	if err != nil {
		return
	}
	response := jwt.NewAuthorizationResponseClaims(request.UserNkey)
	response.Audience = request.Server.ID
	if response.Jwt, err = g.authenticate(ctx, request); errors.Is(err, api.Unauthenticated) {
		response.Error = err.Error()
	} else if err != nil {
		return // A worker takes an early refusal as final, so NATS is left to time out.
	}
	if signed, err := response.Encode(g.Callout.Issuer); err == nil {
		// An answer that is lost refuses the worker, which tries again.
		_ = msg.Respond([]byte(signed))
	}
}

// authenticate returns the NATS user of a live worker token, which reaches only its own subjects.
func (g *guard) authenticate(ctx context.Context, request *jwt.AuthorizationRequestClaims) (string, error) {
	id, err := g.tasks.AuthenticateWorker(ctx, request.ConnectOptions.Token)
	if err != nil {
		return "", err
	}
	user := jwt.NewUserClaims(request.UserNkey)
	user.Name = id.String()
	user.Audience = g.Callout.Account
	user.Pub.Allow.Add(api.WorkerSubject(user.Name, ">"))
	user.Sub.Allow.Add(api.InboxPrefix(user.Name) + ".>")
	return user.Encode(g.Callout.Issuer)
}

func (g *guard) disconnectRevoked(ctx context.Context, system *nats.Conn) error {
	revoked, err := g.queries(pg.For("sweep")).CredentialsToDisconnect(ctx, calloutTimeout.Seconds())
	if len(revoked) == 0 || err != nil {
		return err
	}
	lists, err := system.SubscribeSync(system.NewInbox())
	if err != nil {
		return err
	}
	defer func() { _ = lists.Unsubscribe() }()
	var settled store.MarkDisconnectedParams
	for _, credential := range revoked {
		filter, err := json.Marshal(map[string]any{"auth": true, "user": credential.ID})
		if err := errors.Join(err, system.PublishRequest("$SYS.REQ.SERVER.PING.CONNZ", lists.Subject, filter)); err != nil {
			return errors.Join(api.Unavailable, err)
		}
		g.tasks.ForgetCredential(credential.ID)
		if credential.Settled {
			settled.Ids = append(settled.Ids, credential.ID)
			settled.Owners = append(settled.Owners, credential.AccountID)
		}
	}
	var answers, kicked int
	for list, err := lists.NextMsg(serversAnswerWithin); err == nil; list, err = lists.NextMsg(serversAnswerWithin) {
		count, err := kickListed(system, list.Data)
		if err != nil {
			return errors.Join(api.Unavailable, err)
		}
		answers++
		kicked += count
	}
	// Stop looking for a credential only once NATS has answered, and listed no connection of it.
	if len(settled.Ids) == 0 || kicked > 0 || answers < len(revoked) {
		return nil
	}
	return g.queries(pg.As(settled.Owners...)).MarkDisconnected(ctx, settled)
}

// kickListed closes the connections in one server's answer to CONNZ, and says how many there were.
func kickListed(system *nats.Conn, answer []byte) (int, error) {
	var list struct {
		Server struct {
			ID string `json:"id"`
		} `json:"server"`
		Data struct {
			Connections []struct {
				CID uint64 `json:"cid"`
			} `json:"connections"`
		} `json:"data"`
	}
	if err := json.Unmarshal(answer, &list); err != nil {
		return 0, err
	}
	for _, connection := range list.Data.Connections {
		body, err := json.Marshal(connection)
		// NATS acts only on a request that it could answer.
		if err := errors.Join(err, system.PublishRequest("$SYS.REQ.SERVER."+list.Server.ID+".KICK", system.NewInbox(), body)); err != nil {
			return 0, err
		}
	}
	return len(list.Data.Connections), nil
}
