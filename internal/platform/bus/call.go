package bus

import (
	"context"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/apischema"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
)

// From is who a call is made for. Calls between services leave it zero.
type From struct {
	Token string
	// Address is the client's network address.
	Address string
}

// Call performs an operation over the bus.
func Call[In, Out any](ctx context.Context, c *Conn, op api.Op[In, Out], from From, in In) (*Out, error) {
	raw, err := op.Encode(in)
	if err != nil {
		return nil, err
	}
	reply := c.Send(ctx, op.Spec, from, raw)
	if err := reply.Err(); err != nil {
		return nil, err
	}
	return op.DecodeOutput(reply.Body)
}

// Send performs an operation on raw input, which the handling service checks.
// Failures come back as a Reply too. A timeout is 503, and the operation may still have been carried out.
func (c *Conn) Send(ctx context.Context, spec *api.Spec, from From, input api.Input) Reply {
	if c.Intercept != nil {
		return c.Intercept(ctx, spec, from, input, func() Reply { return c.sendTraced(ctx, spec, from, input) })
	}
	return c.sendTraced(ctx, spec, from, input)
}

func (c *Conn) sendTraced(ctx context.Context, spec *api.Spec, from From, input api.Input) Reply {
	if spec.Callers == auth.Peer {
		input.Header = credentialHeaders(ctx)
	}
	ctx, span := telemetry.StartClient(ctx, "nats", spec.Name)
	reply := c.send(ctx, spec, request{from: from, traceparent: telemetry.Traceparent(ctx), input: input})
	telemetry.EndWithStatus(span, reply.Status)
	return reply
}

func (c *Conn) send(ctx context.Context, spec *api.Spec, call request) Reply {
	frame := call.marshal()
	if len(frame) > api.MaxMessageBytes-framingBytes {
		return Refusal(apischema.BodyTooLarge(spec))
	}
	// Zero leaves the deadline to the bus's own timeout.
	var earlyDeadline time.Time
	if own, ok := ctx.Deadline(); ok && time.Until(own) < c.timeout {
		earlyDeadline = own
	}
	pending := c.sender.start(spec, frame, earlyDeadline)
	select {
	case reply := <-pending.reply:
		if reply.Status != noAnswer {
			return reply
		}
	case <-ctx.Done():
		c.sender.abandon(pending)
		if spec.Waits > 0 {
			// Tell the service to stop waiting, or the poll could claim work for a caller who will never see it.
			_ = c.NATS.Publish(SignalSubjects(spec.Service)+hangUpTopic(pending.batch.inbox, pending.index), nil)
		}
	}
	return Refusal(api.Unavailable.Errorf("the %s service did not answer", spec.Service))
}
