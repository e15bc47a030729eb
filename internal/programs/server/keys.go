package server

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/privatepg"
	"github.com/ambitworks/ambit/internal/platform/seal"
	"github.com/ambitworks/ambit/internal/platform/secretfile"
)

// loadRing reads the key ring, generating one for a private database that does not exist yet.
func loadRing(settings config.Config, dir string) (seal.Ring, error) {
	path := filepath.Join(dir, keysFile)
	if settings.EncryptionKeys == "" && settings.DatabaseURL == "" && missing(path) && missing(privatepg.DataPath(filepath.Join(dir, databasePart))) {
		if err := secretfile.Write(path, seal.NewKey()); err != nil {
			return nil, err
		}
	}
	return readRing(settings, path)
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// readRing reads the key ring from the settings, or for a private database from path.
func readRing(settings config.Config, path string) (seal.Ring, error) {
	source := "AMBIT_ENCRYPTION_KEYS"
	text := settings.EncryptionKeys
	switch {
	case text != "":
	case settings.DatabaseURL != "":
		return nil, errors.New("AMBIT_ENCRYPTION_KEYS is required with an external database. " +
			"For a new one, make a key with `openssl rand -base64 32` and keep it with your backups")
	case missing(path):
		return nil, fmt.Errorf("the database's encryption key is missing: put %s back, or set AMBIT_ENCRYPTION_KEYS", path)
	default:
		stored, err := os.ReadFile(path) //nolint:gosec // The operator's data folder.
		if err != nil {
			return nil, err
		}
		source = path
		text = string(stored)
	}
	ring, err := seal.ParseRing(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return ring, nil
}
