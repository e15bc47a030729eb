// Package calendar turns a report's local days into moments.
package calendar

import (
	"time"
	_ "time/tzdata" // A container image may have no zone files.

	"github.com/ambitworks/ambit/api"
)

// Days is a run of local days.
type Days struct {
	Zone *time.Location
	// Names holds each day as YYYY-MM-DD.
	Names []string
	// Midnights holds the start of each day, and then the end of the last.
	Midnights []time.Time
}

// Between returns the days from one to another, inclusive. Either may be empty.
func Between(from, to, zoneName string, now time.Time) (Days, error) {
	zone, err := time.LoadLocation(zoneName)
	if err != nil || zoneName == "Local" {
		return Days{}, api.Invalid("time_zone", "must be an IANA name, such as Asia/Shanghai")
	}
	today := now.In(zone).Format(time.DateOnly)
	if to == "" {
		to = max(today, from)
	}
	first, fromErr := time.Parse(time.DateOnly, from)
	last, toErr := time.Parse(time.DateOnly, to)
	switch {
	case from != "" && fromErr != nil:
		return Days{}, api.Invalid("from", "must be a day, as YYYY-MM-DD")
	case toErr != nil:
		return Days{}, api.Invalid("to", "must be a day, as YYYY-MM-DD")
	case from == "":
		first = last.AddDate(0, 0, 1-api.DefaultDashboardDays)
	case first.After(last):
		return Days{}, api.Invalid("from", "must not be after to")
	case last.After(first.AddDate(0, 0, api.MaxDashboardDays-1)):
		return Days{}, api.Invalid("from", "a report covers at most %d days", api.MaxDashboardDays)
	}
	days := Days{Zone: zone, Midnights: []time.Time{start(first, zone)}}
	for day := first; !day.After(last); day = day.AddDate(0, 0, 1) {
		days.Names = append(days.Names, day.Format(time.DateOnly))
		days.Midnights = append(days.Midnights, start(day.AddDate(0, 0, 1), zone))
	}
	return days, nil
}

// start returns a day's first moment, even where daylight saving skips midnight or repeats it.
func start(day time.Time, zone *time.Location) time.Time {
	name := day.Format(time.DateOnly)
	before := func(t time.Time) bool { return t.Format(time.DateOnly) < name }
	midnight := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, zone)
	changed, changes := midnight.ZoneBounds()
	if before(midnight) && !changes.IsZero() {
		return changes
	}
	if earlier := changed.Add(-time.Second); !changed.IsZero() && !before(earlier) {
		_, offset := earlier.Zone()
		return day.Add(-time.Duration(offset) * time.Second).In(zone)
	}
	return midnight
}
