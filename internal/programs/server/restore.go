package server

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/platform/seal"
	"github.com/ambitworks/ambit/internal/platform/service"
)

// Restore loads a backup into an empty database, unless file is "", and then makes
// the database safe to serve. If it is cut short after the loading, it can be run again with no file.
func Restore(ctx context.Context, settings config.Config, file string, log *slog.Logger) (*restore.Report, error) {
	dir, err := settings.DataFolder()
	if err != nil && settings.DatabaseURL == "" {
		return nil, err
	}
	// Read the keys first. Opening a new private database would generate a new key, which cannot decrypt the backup.
	ring, err := readRing(settings, filepath.Join(dir, keysFile))
	if err != nil {
		return nil, err
	}
	url, release, err := OpenDatabase(ctx, settings, log)
	if err != nil {
		return nil, err
	}
	defer release()
	settings.DatabaseURL = url
	if err := restore.Load(ctx, url, file, settings.PostgresBinDir); err != nil {
		return nil, err
	}
	if err := Migrate(ctx, url, AllServices...); err != nil {
		return nil, err
	}
	report := &restore.Report{}
	err = EachStore(ctx, settings, func(name api.Service, env *service.Env) (err error) {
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
		return nil, fmt.Errorf("%w\nThe backup is loaded. Put that right, then run `ambit restore` with no file", err)
	}
	report.SortTokens()
	// Adopt comes last, so that a restore that stops halfway leaves a database that is still refused.
	return report, restore.Adopt(ctx, url)
}
