// Package server puts a process together: the services that it runs, and the
// PostgreSQL and NATS that it starts for them unless it is given others.
package server

import (
	"context"
	"crypto/tls"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/broker"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/disk"
	"github.com/ambitworks/ambit/internal/platform/seal"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/internal/platform/transit"
	"github.com/ambitworks/ambit/services/gateway"
)

// drainTime is how long a shutdown waits for the running requests.
const drainTime = 8 * time.Second

// Options say what to run.
type Options struct {
	Config config.Config
	// Services are those to run. Empty runs all.
	Services []api.Service
	Log      *slog.Logger
	// Notices receives the first administrator's generated password.
	Notices io.Writer
	// Shortcuts is zero except in tests.
	Shortcuts service.Shortcuts
}

// Server is a running process.
type Server struct {
	// Config is the settings, with the addresses of what was started filled in.
	Config config.Config
	// URL is the HTTP listener's address for a client on this machine.
	URL string
	// Replicas are the services that it runs, apart from the gateway.
	Replicas map[api.Service]*service.Env

	options Options
	ring    seal.Ring
	policy  transit.Policy
	// tls is nil without a certificate.
	tls      *tls.Config
	embedded *broker.Embedded
	// disk is nil for a gateway alone.
	disk     *disk.Watch
	gateway  *gateway.Gateway
	http     *http.Server
	metrics  *http.Server
	cleanups []func()
	stopping atomic.Bool
	stopOnce sync.Once
}

// Start returns once requests can be served.
func Start(ctx context.Context, options Options) (*Server, error) {
	if len(options.Services) == 0 {
		options.Services = AllServices
	}
	s := &Server{Config: options.Config, Replicas: map[api.Service]*service.Env{}, options: options}
	if err := s.start(ctx); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func (s *Server) start(ctx context.Context) error {
	if err := s.setUpTLS(); err != nil {
		return err
	}
	listener, address, err := listen(ctx, "AMBIT_HTTP_ADDR", s.Config.HTTPAddr)
	if err != nil {
		return err
	}
	s.onStop(func() { _ = listener.Close() })
	s.URL = s.localURL(address)
	s.Config.HTTPAddr = address.String()
	if slices.Contains(s.options.Services, api.Gateway) {
		if err := s.checkListener("AMBIT_HTTP_ADDR", address); err != nil {
			return err
		}
	}
	if s.Config.PublicURL == "" {
		s.Config.PublicURL = s.URL
	}
	if err := s.startInfrastructure(ctx); err != nil {
		return err
	}
	for _, definition := range definitionsOf(s.options.Services) {
		if err := s.startReplica(ctx, definition); err != nil {
			return err
		}
	}
	if s.disk != nil {
		s.inBackground(ctx, s.keepReclaiming)
	}
	handler := http.NotFoundHandler()
	if slices.Contains(s.options.Services, api.Gateway) {
		options, err := s.BusOptions(api.Gateway)
		if err != nil {
			return err
		}
		if s.gateway, err = gateway.New(s.Config, options, s.options.Log); err != nil {
			return err
		}
		s.onStop(s.gateway.Close)
		handler = s.gateway
	}
	s.http = s.serveHTTP(listener, s.tls, handler)
	return s.serveMetrics(ctx)
}

func (s *Server) startReplica(ctx context.Context, definition service.Definition) (err error) {
	platform := service.Platform{Config: s.Config, Log: s.options.Log, Notices: s.options.Notices, Ring: s.ring, Disk: s.disk, Shortcuts: s.options.Shortcuts}
	if platform.NATS, err = s.BusOptions(definition.Name); err != nil {
		return err
	}
	if definition.Name == api.AgentBus {
		if platform.Callout, err = s.callout(); err != nil {
			return err
		}
	}
	env, err := service.Run(ctx, definition, platform)
	if err != nil {
		return err
	}
	s.Replicas[definition.Name] = env
	s.onStop(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
		defer cancel()
		env.Stop(ctx)
	})
	if s.embedded == nil {
		s.onStop(withdrawWhileDatabaseIsDown(ctx, env))
	}
	return nil
}

func (s *Server) onStop(cleanup func()) { s.cleanups = append(s.cleanups, cleanup) }

// Stop finishes the running requests and then stops everything, callers before what they call.
func (s *Server) Stop() {
	s.stopOnce.Do(func() {
		s.stopping.Store(true)
		for _, env := range s.Replicas {
			env.Signals.Stop()
		}
		if s.gateway != nil {
			s.gateway.EndStreams()
		}
		if s.http != nil {
			ctx, cancel := context.WithTimeout(context.Background(), drainTime)
			defer cancel()
			if s.http.Shutdown(ctx) != nil {
				_ = s.http.Close()
			}
		}
		for _, cleanup := range slices.Backward(s.cleanups) {
			cleanup()
		}
		if s.metrics != nil {
			_ = s.metrics.Close()
		}
	})
}
