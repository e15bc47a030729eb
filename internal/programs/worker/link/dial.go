package link

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
)

const (
	// longestRetryPause stays well inside the grace that leases get after an outage.
	longestRetryPause = 3 * time.Second
	// gatewayPath is where the gateway carries NATS over WebSocket.
	gatewayPath = "/nats"
)

// ErrRevoked ends a worker whose token will never work again.
var ErrRevoked = errors.New("the worker token was refused: it is wrong or revoked, or its employee was deactivated. " +
	"`ambit worker create NAME` mints a new one")

var errUnreachable = errors.New("cannot reach Ambit")

// Address returns the NATS address for what a person gave: that itself, or the
// gateway's WebSocket if it is the http or https address of Ambit.
func Address(given string) (string, error) {
	address, err := url.Parse(strings.TrimSpace(given))
	if err != nil || address.Host == "" || address.User != nil {
		return "", errors.New("the address of Ambit looks like wss://ambit.example.com/nats or nats://127.0.0.1:14222")
	}
	address.Scheme = strings.Replace(address.Scheme, "http", "ws", 1)
	address.Path = strings.TrimSuffix(address.Path, "/")
	if strings.HasPrefix(address.Scheme, "ws") {
		address.Path = strings.TrimSuffix(address.Path, gatewayPath) + gatewayPath
	}
	return address.String(), nil
}

// Dial connects with a worker token.
func Dial(given, token string, log *slog.Logger, options ...nats.Option) (*Link, error) {
	credential, wellFormed := api.WorkerID(token)
	if !wellFormed {
		return nil, errors.New("that is not a worker token; `ambit worker create NAME` makes one")
	}
	address, err := Address(given)
	if err != nil {
		return nil, err
	}
	l := &Link{credential: credential, revoked: make(chan struct{})}
	l.connected, l.drop = context.WithCancel(context.Background())
	server := bus.Options{URL: address, NATS: slices.Concat(options, []nats.Option{
		nats.Token(token), nats.CustomInboxPrefix(api.InboxPrefix(credential.String())), nats.Timeout(callTimeout), nats.IgnoreDiscoveredServers(),
	})}
	if parsed, _ := url.Parse(address); strings.HasPrefix(parsed.Scheme, "ws") {
		l.origin = strings.Replace(parsed.Scheme, "ws", "http", 1) + "://" + parsed.Host
		server.URL = parsed.Scheme + "://" + parsed.Host
		server.NATS = append(server.NATS, nats.ProxyPath(parsed.Path))
	}
	var asking sync.Mutex
	l.nats, err = bus.Dial("worker", server,
		nats.CustomReconnectDelay(retryDelay),
		// A fleet's pings would cost more than its heartbeats, which find a dead connection as well.
		nats.PingInterval(nats.DefaultPingInterval),
		nats.DisconnectErrHandler(func(conn *nats.Conn, _ error) {
			l.abandonCalls()
			if !conn.IsClosed() {
				log.Warn("lost the connection to Ambit; reconnecting")
			}
		}),
		nats.ReconnectHandler(func(*nats.Conn) { log.Info("reconnected to Ambit") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if !errors.Is(err, nats.ErrAuthorization) {
				log.Warn("NATS reported an error", "error", err)
			} else if asking.TryLock() {
				go func() {
					if refusesForGood(server) {
						close(l.revoked)
					} else {
						asking.Unlock()
					}
				}()
			}
		}),
	)
	switch {
	case err == nil:
		return l, nil
	case errors.Is(err, nats.ErrAuthorization) && refusesForGood(server):
		return nil, ErrRevoked
	}
	return nil, fmt.Errorf("%w at %s: %w", errUnreachable, given, err)
}

func retryDelay(attempts int) time.Duration {
	return min(time.Duration(attempts)*RetryPause, longestRetryPause)
}

// refusesForGood tells a dead token from an outage, which NATS may refuse in the same
// words. Only a verdict comes early: without one, NATS first waits out its time.
// It asks twice, because a server that is stopping turns everyone away at once.
func refusesForGood(server bus.Options) bool {
	refusesEarly := func() bool {
		asked := startStopwatch()
		conn, err := bus.Dial("worker", server)
		conn.Close()
		return errors.Is(err, nats.ErrAuthorization) && asked.within(api.WorkerAdmissionTimeout)
	}
	return refusesEarly() && Pause(context.Background(), 2*RetryPause) && refusesEarly()
}

// DialPatiently waits for an Ambit that is out of reach, as it is when a laptop starts before its network.
func DialPatiently(ctx context.Context, given, token string, log *slog.Logger, options ...nats.Option) (*Link, error) {
	for attempts := 1; ; attempts++ {
		link, err := Dial(given, token, log, options...)
		if !errors.Is(err, errUnreachable) {
			return link, err
		}
		if attempts == 1 {
			log.Warn("waiting for Ambit, which is down or not at that address", "reason", err)
		}
		if !Pause(ctx, retryDelay(attempts)) {
			return nil, context.Cause(ctx)
		}
	}
}
