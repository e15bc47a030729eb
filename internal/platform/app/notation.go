package app

import (
	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/notation"
)

func (a *App) checkNotation() error {
	locale, err := notation.ParseLocale(a.Locale)
	if err != nil {
		return api.Invalid("locale", "%v", err)
	}
	a.Locale = locale.String()
	if a.DateFormat == "" {
		return nil
	}
	if err := notation.CheckDateFormat(a.DateFormat); err != nil {
		return api.Invalid("date_format", "%v", err)
	}
	return nil
}
