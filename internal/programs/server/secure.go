package server

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/transit"
)

// setUpTLS loads the certificate, and refuses to reach any server in the clear across an untrusted network.
func (s *Server) setUpTLS() (err error) {
	if s.policy, err = transit.New(s.Config.TrustedNetwork, s.Config.CAFile); err != nil {
		return err
	}
	if s.Config.TLSCert != "" {
		certificate, err := transit.LoadCertificate(s.Config.TLSCert, s.Config.TLSKey)
		if err != nil {
			return fmt.Errorf("AMBIT_TLS_CERT and AMBIT_TLS_KEY: %w", err)
		}
		s.tls = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	}
	for setting, addresses := range map[string]string{"AMBIT_NATS_URL": s.Config.NATSURL, "AMBIT_NATS_WEBSOCKET_URL": s.Config.NATSWebSocketURL} {
		if err := s.policy.Check(addresses); addresses != "" && err != nil {
			return fmt.Errorf("%s: %w", setting, err)
		}
	}
	return checkDatabase(s.Config)
}

func (s *Server) checkListener(setting string, address *net.TCPAddr) error {
	if s.tls != nil {
		return nil
	}
	if err := s.policy.AllowClear(address.IP.String(), "set AMBIT_TLS_CERT and AMBIT_TLS_KEY"); err != nil {
		return fmt.Errorf("%s: %w", setting, err)
	}
	return nil
}

// checkDatabase refuses a URL that could connect unencrypted. It checks the driver's
// fallbacks too, since sslmode=prefer falls back to no encryption.
func checkDatabase(settings config.Config) error {
	parsed, unreadable := pgconn.ParseConfig(settings.DatabaseURL)
	if settings.DatabaseURL == "" || unreadable != nil {
		return nil //nolint:nilerr // Connecting reports it, without quoting the password.
	}
	policy, err := transit.New(settings.TrustedNetwork, "")
	for _, way := range append(parsed.Fallbacks, &pgconn.FallbackConfig{Host: parsed.Host, TLSConfig: parsed.TLSConfig}) {
		if network, _ := pgconn.NetworkAddress(way.Host, way.Port); network == "tcp" && way.TLSConfig == nil {
			err = cmp.Or(err, policy.AllowClear(way.Host, "add sslmode=verify-full"))
		}
	}
	if err != nil {
		return fmt.Errorf("AMBIT_DATABASE_URL: %w", err)
	}
	return nil
}

// explainCertificate adds the remedy to a refusal of the database's certificate.
func explainCertificate(err error) error {
	if _, refused := errors.AsType[*tls.CertificateVerificationError](err); !refused {
		return err
	}
	return fmt.Errorf("%w\nAMBIT_DATABASE_URL must name a host that is in PostgreSQL's certificate, "+
		"and a private authority with sslrootcert=FILE. AMBIT_CA_FILE does not apply to it", err)
}
