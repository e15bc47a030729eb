// Package bus carries operations between services over NATS.
//
// A caller uses Call or Conn.Send. A service registers handlers on a Server with Handle; the Server
// authenticates and authorizes each call, and decodes its input, before the handler runs.
// Signals wake long polls on every replica.
package bus

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nuid"

	"github.com/ambitworks/ambit/api"
)

// Conn is one replica's connection to the bus.
type Conn struct {
	// NATS is the connection itself, for what is not an operation or a signal.
	NATS *nats.Conn
	// Signals wakes long polls, on this replica and the others.
	Signals *Signals
	// Intercept, if it is set before the first call, is given each call in place of sending it. It may delay or refuse it.
	Intercept func(ctx context.Context, spec *api.Spec, from From, input api.Input, send func() Reply) Reply

	service api.Service
	timeout time.Duration
	sender  *sender
}

// Options are how to reach NATS.
type Options struct {
	URL string
	// NATS holds the user, password and transport.
	NATS []nats.Option
	// Timeout is how long a call waits for its answer, or for the next keep-alive of a long poll.
	Timeout time.Duration
}

// Dial connects to NATS for as long as the process lives, through any outage.
func Dial(name string, options Options, more ...nats.Option) (*nats.Conn, error) {
	all := append([]nats.Option{
		nats.Name("ambit " + name), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(250 * time.Millisecond), nats.ReconnectJitter(100*time.Millisecond, 100*time.Millisecond),
		nats.PingInterval(2 * time.Second), nats.MaxPingsOutstanding(3),
		// Do not buffer during an outage: a buffered request would run long after its caller was told that it failed.
		nats.ReconnectBufSize(-1),
	}, options.NATS...)
	return nats.Connect(options.URL, append(all, more...)...)
}

// Connect joins the bus as a service.
func Connect(service api.Service, options Options, log *slog.Logger) (*Conn, error) {
	c := &Conn{service: service, timeout: options.Timeout}
	c.Signals = newSignals(c)
	c.sender = newSender(c, api.InboxPrefix(string(service))+"."+nuid.Next()+".")
	var err error
	c.NATS, err = Dial(string(service), options,
		nats.CustomInboxPrefix(api.InboxPrefix(string(service))),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				log.Warn("lost NATS; reconnecting", "error", err)
			}
			c.sender.failAll()
		}),
		nats.ReconnectHandler(func(*nats.Conn) {
			log.Info("reconnected to NATS")
			c.Signals.wakeAll()
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Error("NATS reported an error", "error", err) }),
	)
	if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w", err)
	}
	_, err = c.NATS.Subscribe(c.sender.inboxPrefix+"*", c.sender.receive)
	if err == nil {
		err = c.Signals.listen()
	}
	if err != nil {
		c.NATS.Close()
		return nil, err
	}
	return c, nil
}

// Close leaves the bus, after sending what was published.
func (c *Conn) Close() {
	_ = c.NATS.FlushTimeout(time.Second)
	c.NATS.Close()
}
