package server

import (
	"context"
	"log/slog"
	"path/filepath"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/platform/seal"
	"github.com/ambitworks/ambit/internal/platform/service"
)

// CheckBackup reads a whole backup, and checks that the encryption keys open it. It touches no database.
func CheckBackup(ctx context.Context, settings config.Config, file string) (*restore.Backup, error) {
	ring, err := storedRing(settings)
	if err != nil {
		return nil, err
	}
	backup, err := restore.Check(ctx, file, settings.PostgresBinDir)
	if err != nil {
		return nil, err
	}
	return backup, backup.CheckKeys(ring)
}

// storedRing never generates a key, as opening a new private database does: that one could decrypt no backup.
func storedRing(settings config.Config) (seal.Ring, error) {
	dir, err := settings.DataFolder()
	if err != nil && settings.DatabaseURL == "" {
		return nil, err
	}
	return readRing(settings, filepath.Join(dir, keysFile))
}

// Restore loads a backup, unless file is "", and makes the database safe to serve. With replace the
// database may hold data. If anything fails, it holds what it held before.
func Restore(ctx context.Context, settings config.Config, file string, replace bool, log *slog.Logger) (*restore.Report, error) {
	ring, err := storedRing(settings)
	if err != nil {
		return nil, err
	}
	var backup *restore.Backup
	if file != "" {
		if backup, err = CheckBackup(ctx, settings, file); err != nil {
			return nil, err
		}
	}
	url, release, err := openDatabase(ctx, settings, true, log)
	if err != nil {
		return nil, err
	}
	defer release()
	settings.DatabaseURL = url
	report := &restore.Report{}
	err = restore.Load(ctx, url, backup, replace, func() error { return makeSafe(ctx, settings, ring, report) })
	return report, err
}

// makeSafe brings a restored database up to date, and has each service end what may be out of date in it.
func makeSafe(ctx context.Context, settings config.Config, ring seal.Ring, report *restore.Report) error {
	if err := Migrate(ctx, settings.DatabaseURL, AllServices...); err != nil {
		return err
	}
	err := EachStore(ctx, settings, func(name api.Service, env *service.Env) (err error) {
		if env.Vault, err = seal.Open(ctx, env.DB, ring); err != nil {
			return err
		}
		return env.DB.Tx(ctx, pg.Access{}, func(tx *pg.Tx) error {
			if err := tx.RunAsLogin(ctx); err != nil {
				return err
			}
			return upkeepOf[name].afterRestore(ctx, env, tx, report)
		})
	})
	if err != nil {
		return err
	}
	report.SortTokens()
	// Adopt comes last, so that a restore that stops halfway leaves a database that is still refused.
	return restore.Adopt(ctx, settings.DatabaseURL)
}
