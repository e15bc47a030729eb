package console

import (
	"fmt"
	"math"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/ambitworks/ambit/internal/platform/wording"
)

// locale is the person's language and the organization's time zone.
type locale struct {
	language wording.Language
	zone     *time.Location
}

// zones keeps one Location for each name, so that locales can be compared.
var zones sync.Map

func zoneNamed(name string) *time.Location {
	zone, ok := zones.Load(name)
	if !ok {
		loaded, err := time.LoadLocation(name)
		if err != nil {
			return time.UTC
		}
		zone, _ = zones.LoadOrStore(name, loaded)
	}
	return zone.(*time.Location)
}

// when formats a time to the minute, with its year if that is not this one.
func (l locale) when(moment time.Time) string {
	moment = moment.In(l.zone)
	if moment.Year() != time.Now().In(l.zone).Year() {
		return moment.Format(l.language.Term("layout", "full"))
	}
	return moment.Format(l.language.Term("layout", "moment"))
}

// clock formats a time to the second.
func (l locale) clock(moment time.Time) string {
	return moment.In(l.zone).Format(l.language.Term("layout", "second"))
}

// day formats a day that is given as YYYY-MM-DD.
func (l locale) day(date string) string {
	parsed, err := time.Parse(time.DateOnly, date)
	if err != nil {
		return date
	}
	return parsed.Format(l.language.Term("layout", "day"))
}

func (l locale) ago(moment time.Time) string {
	switch since := time.Since(moment); {
	case since < time.Minute:
		return l.language.Say("just now")
	case since < time.Hour:
		return l.language.Say("{1} min ago", int(since.Minutes()))
	case since < 48*time.Hour:
		return l.language.Say("{1} h ago", int(since.Hours()))
	default:
		return l.language.Say("{1} days ago", int(since.Hours()/24))
	}
}

func secondsUntil(moment time.Time) int { return max(0, int(time.Until(moment).Seconds())) }

func minutesUntil(moment time.Time) int { return max(0, int(math.Ceil(time.Until(moment).Minutes()))) }

// count groups a number's digits, which both languages do the same way.
func count(number any) string { return message.NewPrinter(language.English).Sprintf("%d", number) }

func size(bytes int) string {
	if bytes < 1<<10 {
		return fmt.Sprintf("%d B", bytes)
	}
	return count(bytes>>10) + " KiB"
}

func initial(name string) string {
	for _, first := range name {
		return strings.ToUpper(string(first))
	}
	return ""
}
