package broker

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/ambitworks/ambit/internal/platform/transit"
)

// AnyPort has the server pick a free port.
const AnyPort = server.RANDOM_PORT

// Embedded is a NATS server with JetStream inside this process.
type Embedded struct {
	*server.Server
	scheme string
	// jetStream is its configuration at the start.
	jetStream *server.JetStreamConfig
}

// Embed starts a server on address, which keeps its stream in dir and takes its users from access, an AccessConfig.
// If secure is not nil, its listener accepts only TLS.
func Embed(address *net.TCPAddr, secure *tls.Config, dir, access string, log *slog.Logger) (*Embedded, error) {
	options := &server.Options{}
	if err := options.ProcessConfigString(access); err != nil {
		return nil, fmt.Errorf("configure NATS: %w", err)
	}
	options.Host = address.IP.String()
	options.Port = address.Port
	options.TLSConfig = secure
	options.TLSTimeout = 5
	// Ping seldom: services in this process cannot lose their connection, and a busy machine must not look like an outage.
	options.PingInterval = 30 * time.Second
	options.NoSigs = true
	options.DisableJetStreamBanner = true
	options.JetStream = true
	options.StoreDir = dir
	options.JetStreamMaxStore = 1 << 40
	// Only the gateway's proxy is meant to use this listener.
	options.Websocket = server.WebsocketOpts{Host: "127.0.0.1", Port: AnyPort, NoTLS: true}
	nats, err := server.NewServer(options)
	if err != nil {
		return nil, fmt.Errorf("configure NATS: %w", err)
	}
	nats.SetLogger(logger{log.With("service", "nats")}, false, false)
	nats.Start()
	if !nats.ReadyForConnections(10 * time.Second) {
		nats.Shutdown()
		return nil, errors.New("the embedded NATS did not start; the log has the cause")
	}
	if secure != nil {
		return &Embedded{nats, "tls", nats.JetStreamConfig()}, nil
	}
	return &Embedded{nats, "nats", nats.JetStreamConfig()}, nil
}

// URL is the listener's address for a client on this machine.
func (e *Embedded) URL() string {
	address, _ := e.Addr().(*net.TCPAddr)
	return transit.LocalURL(e.scheme, address)
}

// ResumeStream starts JetStream afresh if a write has failed, as on a full disk. It would otherwise refuse every later one.
func (e *Embedded) ResumeStream() error {
	if e.JetStreamEnabled() && !strings.Contains(e.Healthz(nil).Error, "write error") {
		return nil
	}
	if err := e.ShutdownJetStream(); err != nil {
		return err
	}
	if err := e.EnableJetStream(e.jetStream); err != nil {
		return errors.Join(err, e.ShutdownJetStream())
	}
	return nil
}

// Stop shuts the server down and waits for the stream to be written.
func (e *Embedded) Stop() {
	e.Shutdown()
	e.WaitForShutdown()
}

// logger passes on errors. It lowers notices and warnings to debug level, since they are about settings that Ambit chose on purpose.
type logger struct{ log *slog.Logger }

func (l logger) Fatalf(format string, args ...any)  { l.log.Error(fmt.Sprintf(format, args...)) }
func (l logger) Errorf(format string, args ...any)  { l.log.Warn(fmt.Sprintf(format, args...)) }
func (l logger) Warnf(format string, args ...any)   { l.log.Debug(fmt.Sprintf(format, args...)) }
func (l logger) Noticef(format string, args ...any) { l.log.Debug(fmt.Sprintf(format, args...)) }
func (logger) Debugf(string, ...any)                {}
func (logger) Tracef(string, ...any)                {}
