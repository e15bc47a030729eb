package server

import (
	"crypto/rand"
	"errors"
	"net"
	"os"
	"path/filepath"

	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/broker"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/service"
)

// embedNATS starts the embedded server. Unless a secret is set, its passwords live only in this process's memory.
func (s *Server) embedNATS(address *net.TCPAddr, dataDir string) error {
	if s.Config.NATSSecret == "" {
		s.Config.NATSSecret = rand.Text() + rand.Text()
	}
	access, err := broker.AccessConfig(broker.Secret(s.Config.NATSSecret), s.Config.NATSAuditPassword)
	if err != nil {
		return err
	}
	dir := filepath.Join(dataDir, streamPart)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if s.embedded, err = broker.Embed(address, s.tls, dir, access, s.options.Log); err != nil {
		return err
	}
	s.onStop(s.embedded.Stop)
	s.Config.NATSURL = s.embedded.URL()
	s.Config.NATSWebSocketURL = s.embedded.WebsocketURL()
	return nil
}

func (s *Server) passwordOf(name api.Service) (broker.Password, error) {
	switch {
	case s.Config.NATSSecret != "":
		return broker.Secret(s.Config.NATSSecret).PasswordOf(name), nil
	case s.Config.NATSPassword != "" && len(s.options.Services) == 1:
		return broker.Password(s.Config.NATSPassword), nil
	}
	return "", errors.New("an external NATS must tell the services and workers apart: set AMBIT_NATS_SECRET " +
		"(or, for one service, AMBIT_NATS_PASSWORD), and configure NATS with the output of `ambit nats-config`")
}

// BusOptions returns how a service reaches NATS.
func (s *Server) BusOptions(name api.Service) (bus.Options, error) {
	password, err := s.passwordOf(name)
	return s.busOptionsFor(string(name), password), err
}

func (s *Server) busOptionsFor(user string, password broker.Password) bus.Options {
	options := bus.Options{URL: s.Config.NATSURL, Timeout: s.Config.RequestTimeout, NATS: []nats.Option{nats.UserInfo(user, string(password))}}
	if s.embedded != nil {
		options.NATS = append(options.NATS, nats.InProcessServer(s.embedded))
		// The listener's URL may begin tls://, which would make the client encrypt a pipe within this process.
		options.URL = nats.DefaultURL
	} else {
		options.NATS = append(options.NATS, s.policy.NATS(options.URL))
	}
	return options
}

func (s *Server) callout() (*service.Callout, error) {
	password, err := s.passwordOf(api.AgentBus)
	if err != nil {
		return nil, err
	}
	issuer, err := password.Issuer()
	return &service.Callout{Issuer: issuer, Account: broker.Account, DialSystem: func() (*nats.Conn, error) {
		return bus.Dial(broker.SystemUser, s.busOptionsFor(broker.SystemUser, password.System()))
	}}, err
}
