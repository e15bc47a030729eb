// Package notation reads numbers and dates as an organization writes them, and writes them as a
// site does. In between they have one plain form: -1250.5 and 2027-01-31.
package notation

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Locale is a way of writing numbers and dates. The zero value knows none: it
// reads whatever can mean only one thing, and writes the plain form.
type Locale struct {
	tag string
	// DecimalMark is "." or ",", or "" if it is not known.
	DecimalMark string
	order       dateOrder
}

// The regions that do not put the day first, from the short date formats of Unicode's CLDR.
var (
	monthFirstRegions = []string{"US", "AS", "GU", "MP", "PH", "PR", "UM", "VI"}
	// Canada and South Africa are listed for their official order. Both others are in use there too.
	yearFirstRegions = []string{"CN", "TW", "JP", "KR", "KP", "MN", "HU", "LT", "SE", "IR", "NP", "CA", "ZA"}
)

// ParseLocale reads a BCP 47 tag, such as de-DE. An empty one is the zero Locale.
func ParseLocale(name string) (Locale, error) {
	name = strings.TrimSpace(name)
	if name == "" {
		return Locale{}, nil
	}
	tag, err := language.Parse(name)
	if base, sure := tag.Base(); err != nil || sure != language.Exact || base.String() == "und" {
		return Locale{}, errors.New("must be a language and a region, such as en-US, en-GB, de-DE or zh-CN")
	}
	l := Locale{tag: tag.String(), DecimalMark: ".", order: dayFirst}
	if strings.Contains(message.NewPrinter(tag).Sprintf("%.1f", 1.5), ",") {
		l.DecimalMark = ","
	}
	region, sure := tag.Region()
	switch {
	case sure != language.Exact && region.String() == "US":
		l.order = unknownOrder // English alone does not say which.
	case slices.Contains(monthFirstRegions, region.String()):
		l.order = monthFirst
	case slices.Contains(yearFirstRegions, region.String()):
		l.order = yearFirst
	}
	return l, nil
}

// String returns the tag in its usual spelling.
func (l Locale) String() string { return l.tag }
