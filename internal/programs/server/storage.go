package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/privatepg"
)

// What the data folder holds. Only this user can read each part, whatever the folder's own mode.
const (
	lockFile     = "lock"
	keysFile     = "encryption-keys"
	databasePart = "database"
	streamPart   = "stream"
)

var errFolderInUse = errors.New("another Ambit is using the data folder")

// lockDataFolder keeps the folder for this process. The lock ends with the process, however it ends.
func lockDataFolder(settings config.Config) (dir string, unlock func(), err error) {
	if dir, err = settings.DataFolder(); err != nil {
		return "", nil, err
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	locked := false
	if err = os.MkdirAll(dir, 0o700); err == nil {
		locked, err = lock.TryLock()
	}
	if err != nil {
		return dir, nil, fmt.Errorf("use the data folder: %w; set AMBIT_DATA_DIR to one that you can write", err)
	}
	if !locked {
		return dir, nil, fmt.Errorf("%w %s: stop it, or set AMBIT_DATA_DIR to another folder", errFolderInUse, dir)
	}
	return dir, func() { _ = lock.Unlock() }, nil
}

func startPrivateDatabase(ctx context.Context, settings config.Config, dir string, log *slog.Logger) (*privatepg.Server, error) {
	return privatepg.Start(ctx, privatepg.Options{Dir: filepath.Join(dir, databasePart), BinDir: settings.PostgresBinDir, Log: log})
}

// OpenDatabase gives a maintenance command the database that `ambit serve` uses
// with these settings. A private one is joined if it runs, and started if not.
func OpenDatabase(ctx context.Context, settings config.Config, log *slog.Logger) (url string, release func(), err error) {
	if settings.DatabaseURL != "" {
		return settings.DatabaseURL, func() {}, checkDatabase(settings)
	}
	dir, unlock, err := lockDataFolder(settings)
	var database *privatepg.Server
	switch {
	case errors.Is(err, errFolderInUse):
		unlock = func() {}
		database, err = privatepg.Attach(filepath.Join(dir, databasePart))
	case err != nil:
		return "", nil, err
	default:
		// The key is made before the database, so that no database ever exists without its key.
		if _, err = loadRing(settings, dir); err == nil {
			database, err = startPrivateDatabase(ctx, settings, dir, log)
		}
	}
	if err != nil {
		unlock()
		return "", nil, err
	}
	return database.URL(), func() {
		database.Stop()
		unlock()
	}, nil
}
