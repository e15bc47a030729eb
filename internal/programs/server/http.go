package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/transit"
	"github.com/ambitworks/ambit/services/gateway"
)

// maxAnswerTime outlasts the longest wait of any operation. Large answers and streams set deadlines of their own.
const maxAnswerTime = 10 * time.Minute

func listen(ctx context.Context, setting, address string) (*net.TCPListener, *net.TCPAddr, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		if failure, ok := errors.AsType[*net.OpError](err); ok {
			err = failure.Err
		}
		return nil, nil, fmt.Errorf("cannot listen on %s (%w): stop what uses it, or set %s to a free HOST:PORT", address, err, setting)
	}
	tcp, _ := listener.(*net.TCPListener)
	bound, _ := listener.Addr().(*net.TCPAddr)
	return tcp, bound, nil
}

// localURL is the listener's address for a client on this machine.
func (s *Server) localURL(address *net.TCPAddr) string {
	if s.tls != nil {
		return transit.LocalURL("https", address)
	}
	return transit.LocalURL("http", address)
}

// serveHTTP serves the health routes, and passes everything else to next.
func (s *Server) serveHTTP(listener net.Listener, secure *tls.Config, next http.Handler) *http.Server {
	server := &http.Server{
		TLSConfig: secure.Clone(),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case "/healthz":
				writeHealth(w, nil)
			case "/readyz":
				err := s.Ready(r.Context())
				// A load balancer must go on sending to a gateway on a low disk, or nobody could make room.
				if errors.Is(err, api.LowDisk) && r.URL.Query().Get("disk") == "ignore" {
					err = nil
				}
				writeHealth(w, err)
				s.writeWarnings(w)
			default:
				next.ServeHTTP(w, r)
			}
		}),
		ReadHeaderTimeout: api.MaxHeaderTime, ReadTimeout: api.MaxRequestTime, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: api.MaxHeaderBytes,
		WriteTimeout: maxAnswerTime,
		ErrorLog:     slog.NewLogLogger(s.options.Log.Handler(), slog.LevelWarn),
	}
	limitConnections(server, api.MaxConnections, gateway.RefuseConnection)
	go func() {
		serve := server.Serve
		if secure != nil {
			serve = func(listener net.Listener) error { return server.ServeTLS(listener, "", "") }
		}
		if err := serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.options.Log.Error("stopped serving HTTP", "error", err)
		}
	}()
	return server
}

func writeHealth(w http.ResponseWriter, err error) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	_, _ = w.Write([]byte("ok\n"))
}

// writeWarnings adds a line for each thing that does not work, although requests may.
func (s *Server) writeWarnings(w io.Writer) {
	var warnings []string
	if s.gateway != nil {
		warnings = s.gateway.Warnings()
	} else {
		for _, env := range s.Replicas {
			warnings = append(warnings, env.Warning())
		}
	}
	for _, warning := range warnings {
		if warning != "" {
			_, _ = fmt.Fprintln(w, "warning:", warning)
		}
	}
}

// Ready returns why requests cannot be served, or nil if they can.
func (s *Server) Ready(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, min(s.Config.RequestTimeout, 2*time.Second))
	defer cancel()
	if s.stopping.Load() {
		return errors.New("stopping")
	}
	if s.gateway != nil {
		return s.gateway.Ready(ctx)
	}
	for name, env := range s.Replicas {
		// A round trip, since a broken connection still looks connected for some seconds.
		if env.Bus.NATS.FlushWithContext(ctx) != nil {
			return fmt.Errorf("%s is not connected to NATS", name)
		}
		if env.DB.Ping(ctx) != nil {
			return fmt.Errorf("%s cannot reach its database", name)
		}
	}
	if s.disk.Low() {
		return api.AsError(api.LowDisk)
	}
	return nil
}
