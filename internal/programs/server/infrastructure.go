package server

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"

	"github.com/ambitworks/ambit/internal/platform/broker"
	"github.com/ambitworks/ambit/internal/platform/restore"
)

// startInfrastructure starts whichever of PostgreSQL and NATS the settings do not name, and readies the database.
func (s *Server) startInfrastructure(ctx context.Context) (err error) {
	stores := len(definitionsOf(s.options.Services)) > 0
	privateDatabase := stores && s.Config.DatabaseURL == ""
	embeddedNATS := s.Config.NATSURL == ""
	if len(s.options.Services) < len(AllServices) && (privateDatabase || embeddedNATS) {
		return errors.New("a single service runs against external servers: set AMBIT_NATS_URL and, except for the gateway, AMBIT_DATABASE_URL")
	}
	var natsAddress *net.TCPAddr
	if embeddedNATS {
		if natsAddress, err = s.tryNATSAddress(ctx); err != nil {
			return err
		}
	}
	var dir string
	if privateDatabase || embeddedNATS {
		var unlock func()
		if dir, unlock, err = lockDataFolder(s.Config); err != nil {
			return err
		}
		s.onStop(unlock)
	}
	if stores {
		if err := s.watchDisk(ctx, dir); err != nil {
			return err
		}
		if err := s.prepareDatabase(ctx, dir); err != nil {
			return err
		}
	}
	if !embeddedNATS {
		return nil
	}
	return s.embedNATS(natsAddress, dir)
}

// tryNATSAddress checks that the address is free and allowed. NATS itself would fail slowly, with an unclear message.
func (s *Server) tryNATSAddress(ctx context.Context) (*net.TCPAddr, error) {
	probe, address, err := listen(ctx, "AMBIT_NATS_ADDR", s.Config.NATSAddr)
	if err != nil {
		return nil, err
	}
	_ = probe.Close()
	if _, port, _ := net.SplitHostPort(s.Config.NATSAddr); port == "0" {
		address.Port = broker.AnyPort
	}
	return address, s.checkListener("AMBIT_NATS_ADDR", address)
}

func (s *Server) prepareDatabase(ctx context.Context, dataDir string) (err error) {
	settings := s.Config
	private := settings.DatabaseURL == ""
	if private {
		database, err := startPrivateDatabase(ctx, settings, dataDir, false, s.options.Log)
		if err != nil {
			return err
		}
		s.onStop(database.Stop)
		s.Config.DatabaseURL = database.URL()
	}
	if s.ring, err = loadRing(settings, dataDir); err != nil || s.options.Shortcuts.Databases != nil {
		return err
	}
	if err := Migrate(ctx, s.Config.DatabaseURL, s.options.Services...); err != nil {
		return err
	}
	if marker := filepath.Join(dataDir, servedFile); private && missing(marker) {
		if err := os.WriteFile(marker, nil, 0o600); err != nil {
			return err
		}
	}
	return restore.RefuseCopy(ctx, s.Config.DatabaseURL)
}
