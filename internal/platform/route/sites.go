package route

import (
	"cmp"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/notation"
)

// style is how one site wants numbers and dates typed. The zero value is their plain form.
type style struct {
	decimalMark string
	dateFormat  string
}

// styleOf reads an app's settings, which were checked when it was saved. The app may be nil.
func styleOf(site *api.App) style {
	if site == nil {
		return style{}
	}
	locale, _ := notation.ParseLocale(site.Locale)
	return style{decimalMark: locale.DecimalMark, dateFormat: cmp.Or(site.DateFormat, locale.DateFormat())}
}

// of keeps the part of a style that applies to a parameter's type.
func (s style) of(p *param) style {
	switch p.Type {
	case api.ParamNumber:
		return style{decimalMark: s.decimalMark}
	case api.ParamDate:
		return style{dateFormat: s.dateFormat}
	default:
		return style{}
	}
}

func (s style) write(plain string) string {
	return notation.WriteDate(notation.WriteNumber(plain, s.decimalMark), s.dateFormat)
}
