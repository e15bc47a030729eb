package authz

import (
	"context"
	"strings"
	"time"
	_ "time/tzdata" // A container may have no time zone files.

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/notation"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/authz/internal/store"
)

// languages maps the usual spellings of the console's languages to their tags.
var languages = map[string]string{"en": "en", "en-us": "en", "en-gb": "en", "zh": "zh-CN", "zh-cn": "zh-CN", "zh-hans": "zh-CN"}

func (s *authz) getSettings(ctx context.Context, _ *auth.Caller, _ *api.Empty) (*api.Settings, error) {
	row, err := store.New(s.DB.With(pg.Access{})).GetSettings(ctx)
	return viewSettings(row), err
}

func (s *authz) updateSettings(ctx context.Context, caller *auth.Caller, in *api.SettingsChange) (*api.Settings, error) {
	if err := normalizeSettings(in); err != nil {
		return nil, err
	}
	var row store.Setting
	err := s.DB.Tx(ctx, pg.Access{}, func(tx *pg.Tx) (err error) {
		if row, err = store.New(tx).LockSettings(ctx); err != nil {
			return err
		}
		changes := audit.Data{}
		setField(changes, "organization_name", &row.OrganizationName, in.OrganizationName)
		setField(changes, "time_zone", &row.TimeZone, in.TimeZone)
		setField(changes, "language", &row.Language, in.Language)
		setField(changes, "locale", &row.Locale, in.Locale)
		setField(changes, "paused", &row.Paused, in.Paused)
		if len(changes) == 0 {
			return nil
		}
		if err := store.New(tx.Later()).UpdateSettings(ctx, store.UpdateSettingsParams(*viewSettings(row))); err != nil {
			return err
		}
		tx.AfterCommit(func() { s.Signals.Notify(bus.SettingsTopic) })
		return s.Audit.Record(ctx, tx, audit.Entry{
			Type:    audit.SettingsUpdated,
			Actor:   caller.Account.ID,
			Subject: row.OrganizationID,
			Data:    changes,
		})
	})
	return viewSettings(row), err
}

// normalizeSettings checks the wanted values and puts them in their stored form.
func normalizeSettings(in *api.SettingsChange) (err error) {
	if in.OrganizationName != nil {
		if *in.OrganizationName, err = oneLine("organization_name", *in.OrganizationName); err != nil {
			return err
		}
	}
	if in.TimeZone != nil {
		*in.TimeZone = strings.TrimSpace(*in.TimeZone)
		if _, err := time.LoadLocation(*in.TimeZone); err != nil || *in.TimeZone == "" || *in.TimeZone == "Local" {
			return api.Invalid("time_zone", "must be an IANA name, such as Asia/Shanghai or Europe/Berlin")
		}
	}
	if in.Locale != nil {
		locale, err := notation.ParseLocale(*in.Locale)
		if err != nil {
			return api.Invalid("locale", "%v", err)
		}
		*in.Locale = locale.String()
	}
	if in.Language != nil {
		spelling := strings.ToLower(strings.ReplaceAll(strings.TrimSpace(*in.Language), "_", "-"))
		*in.Language = languages[spelling]
		if *in.Language == "" {
			return api.Invalid("language", "must be en or zh-CN")
		}
	}
	return nil
}

func viewSettings(row store.Setting) *api.Settings {
	return &api.Settings{OrganizationName: row.OrganizationName, TimeZone: row.TimeZone, Language: row.Language, Locale: row.Locale, Paused: row.Paused}
}
