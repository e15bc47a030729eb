package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/apischema"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
)

// Handler carries out an operation for a caller who has been authorized, on input that has been checked.
//
// A worker's Caller has only Kind and CredentialID, which NATS vouches for:
// the handler checks the credential, in the statement that does the work.
type Handler[In, Out any] func(ctx context.Context, caller *auth.Caller, in *In) (*Out, error)

// Authenticator resolves a token afresh. It returns api.Unauthenticated for one that is not live.
type Authenticator func(ctx context.Context, token string) (*auth.Caller, error)

// registration is how the server answers one operation.
type registration struct {
	spec   *api.Spec
	handle func(context.Context, *auth.Caller, api.Input) (Reply, error)
	// read is set instead of handle by HandleRead. It identifies the caller itself.
	read func(context.Context, *request) (Reply, error)
}

// Handle makes the server answer an operation. A handler with an Empty output may return nil for it.
func Handle[In, Out any](s *Server, op api.Op[In, Out], handler Handler[In, Out]) {
	s.handlers[Subject(op.Spec)] = registration{spec: op.Spec, handle: func(ctx context.Context, caller *auth.Caller, raw api.Input) (Reply, error) {
		in, err := apischema.Decode(op, raw)
		if err != nil {
			return Reply{}, err
		}
		out, err := handler(auth.WithCredential(ctx, credentialOf(caller, raw)), caller, in)
		if err != nil {
			return Reply{}, err
		}
		if out == nil {
			out = new(Out)
		}
		return Success(op.Spec, out)
	}}
}

// Reader answers an operation and authenticates its token in one round trip to the database.
// It runs before the caller is authorized, so it must change nothing. Its output is dropped if the caller is refused.
type Reader[In, Out any] func(ctx context.Context, token string, in *In) (*auth.Caller, *Out, error)

// HandleRead makes the server answer an operation that takes a token, with a Reader.
func HandleRead[In, Out any](s *Server, op api.Op[In, Out], reader Reader[In, Out]) {
	s.handlers[Subject(op.Spec)] = registration{spec: op.Spec, read: func(ctx context.Context, call *request) (Reply, error) {
		in, invalid := apischema.Decode(op, call.input)
		var out *Out
		_, err := s.identify(ctx, op.Spec, call.from, func(ctx context.Context, token string) (caller *auth.Caller, err error) {
			if invalid != nil {
				// Authenticate anyway, so that a caller who may not call gets 401 or 403, and learns nothing about the input.
				return s.authenticate(ctx, token)
			}
			caller, out, err = reader(ctx, token, in)
			return caller, err
		})
		if err := cmp.Or(err, invalid); err != nil {
			return Reply{}, err
		}
		return Success(op.Spec, out)
	}}
}

// statusChooser is an output that picks its own HTTP status.
type statusChooser interface{ HTTPStatus() int }

// bodyChooser is an output that may leave the answer's body out.
type bodyChooser interface{ HTTPEmpty() bool }

// Success is the reply that carries an operation's output, given as a pointer.
func Success(spec *api.Spec, out any) (reply Reply, err error) {
	reply.Status = spec.Status
	if chooser, ok := out.(statusChooser); ok {
		reply.Status = chooser.HTTPStatus()
	}
	if chooser, ok := out.(bodyChooser); ok && chooser.HTTPEmpty() {
		return reply, nil
	}
	if file, ok := out.(*api.File); ok {
		reply.Body = file.Body
	} else {
		reply.Body, err = api.Marshal(out)
		if err != nil {
			return reply, err
		}
	}
	if len(reply.Body) > api.MaxMessageBytes-framingBytes {
		return reply, api.TooLarge.Errorf("the answer would be above %d MiB; ask for fewer items", api.MaxMessageBytes>>20)
	}
	return reply, nil
}

// Authenticate sets how the server resolves tokens of these kinds.
func (s *Server) Authenticate(kinds api.Kind, authenticator Authenticator) {
	for kind := api.Kind(1); kind != 0; kind <<= 1 {
		if kinds&kind != 0 {
			s.authenticators[kind] = authenticator
		}
	}
}

func (s *Server) authenticate(ctx context.Context, token string) (*auth.Caller, error) {
	return s.authenticators[api.KindOf(token)](ctx, token)
}

// identify authenticates the caller, and checks that it may call the operation.
// Nothing is cached, which is why a revocation binds the very next request.
func (s *Server) identify(ctx context.Context, spec *api.Spec, from From, authenticate Authenticator) (*auth.Caller, error) {
	if spec.Callers == api.Anyone || spec.Callers == auth.Peer {
		return &auth.Caller{Kind: spec.Callers, Address: from.Address}, nil
	}
	kind := api.KindOf(from.Token)
	switch {
	case from.Token == "":
		return nil, api.Unauthenticated.Errorf("send %s as `Authorization: Bearer TOKEN`", withArticle(spec.Callers))
	case kind == 0:
		return nil, api.Unauthenticated
	}
	// A token of the wrong kind is authenticated first where this service can, so that a revoked one gets 401 and not 403.
	wrongKind := spec.Callers&kind == 0
	var caller *auth.Caller
	if s.authenticators[kind] != nil {
		var err error
		if caller, err = authenticate(ctx, from.Token); err != nil {
			return nil, err
		}
	}
	if wrongKind || caller == nil {
		return nil, api.Forbidden.Errorf("this needs %s, not %s", withArticle(spec.Callers), withArticle(kind))
	}
	return caller, caller.Authorize(spec)
}

func withArticle(kinds api.Kind) string {
	if name := kinds.String(); strings.HasPrefix(name, "e") {
		return "an " + name
	}
	return "a " + kinds.String()
}

// runGuarded runs work and turns its failure or panic into a refusal.
func (s *Server) runGuarded(ctx context.Context, spec *api.Spec, work func(context.Context) (Reply, error)) (reply Reply) {
	defer func() {
		if cause := recover(); cause != nil {
			reply = s.refuse(ctx, spec, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
	}()
	reply, err := work(ctx)
	if err != nil {
		return s.refuse(ctx, spec, err)
	}
	return reply
}

// refuse hides the cause of a failure from the caller and keeps it for the log.
func (s *Server) refuse(ctx context.Context, spec *api.Spec, err error) Reply {
	if pg.IsDiskFull(err) {
		s.Disk.NoteFull()
	}
	problem := api.AsError(err)
	if problem == nil && (errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)) {
		problem = api.AsError(api.Unavailable)
	}
	switch {
	case problem == nil:
		s.log.ErrorContext(ctx, "operation failed", "operation", spec.Name, "error", err)
		problem = api.AsError(api.Internal)
	case problem.Code == api.Unavailable && !errors.Is(err, context.Canceled): // A caller that hung up is no outage.
		s.outageLog.Do(func() { s.log.WarnContext(ctx, "operation unavailable", "operation", spec.Name, "error", err) })
	}
	return Refusal(problem)
}
