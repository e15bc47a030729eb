package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/privatepg"
	"github.com/ambitworks/ambit/internal/platform/restore"
)

// What the data folder holds. Only this user can read each part, whatever the folder's own mode.
const (
	lockFile     = "lock"
	keysFile     = "encryption-keys"
	databasePart = "database"
	streamPart   = "stream"
	// servedFile says that the folder's database has been served, and so must never be replaced by an empty one.
	servedFile = "served"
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

// startPrivateDatabase starts the data folder's database. It creates one only in a
// folder that has never been served, or for a backup that is being restored.
func startPrivateDatabase(ctx context.Context, settings config.Config, dir string, restoring bool, log *slog.Logger) (*privatepg.Server, error) {
	if err := CheckDataFolder(dir); err != nil && !restoring {
		return nil, err
	}
	// The key is made before the database, so that no database ever exists without its key.
	if _, err := loadRing(settings, dir); err != nil {
		return nil, err
	}
	database, err := privatepg.Start(ctx, privatepg.Options{Dir: filepath.Join(dir, databasePart), BinDir: settings.PostgresBinDir, Log: log})
	if err != nil || restoring || !wasServed(dir) {
		return database, err
	}
	// A restore that failed leaves a database with nothing in it.
	if empty, err := restore.IsEmpty(ctx, database.URL()); err != nil || empty {
		err = cmp.Or(err, restore.RefuseCopy(ctx, database.URL()), databaseGone(dir))
		database.Stop()
		return nil, err
	}
	return database, nil
}

// CheckDataFolder refuses a data folder that has lost its private database.
func CheckDataFolder(dir string) error {
	if wasServed(dir) && missing(privatepg.DataPath(filepath.Join(dir, databasePart))) {
		return databaseGone(dir)
	}
	return nil
}

// wasServed also goes by the stream, since the first release left no other trace.
func wasServed(dir string) bool {
	return !missing(filepath.Join(dir, servedFile)) || !missing(filepath.Join(dir, streamPart))
}

func databaseGone(dir string) error {
	return fmt.Errorf("the data folder %s has been served before, but its database is gone from %s. Put that back, or load a backup "+
		"with `ambit restore FILE`. If the database is elsewhere, set AMBIT_DATABASE_URL. To start empty, set AMBIT_DATA_DIR to a new folder",
		dir, filepath.Join(dir, databasePart))
}

// OpenDatabase gives a maintenance command the database that `ambit serve` uses
// with these settings. A private one is joined if it runs, and started if not.
func OpenDatabase(ctx context.Context, settings config.Config, log *slog.Logger) (url string, release func(), err error) {
	return openDatabase(ctx, settings, false, log)
}

func openDatabase(ctx context.Context, settings config.Config, restoring bool, log *slog.Logger) (url string, release func(), err error) {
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
		database, err = startPrivateDatabase(ctx, settings, dir, restoring, log)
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
