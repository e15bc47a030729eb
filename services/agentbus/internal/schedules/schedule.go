// Package schedules works out when a schedule's occurrences are. It needs no database or clock.
package schedules

import (
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // A container image may have no zone files.

	"github.com/netresearch/go-cron"
)

// Schedule is a cron expression in a time zone.
type Schedule struct {
	// wall finds the next matching reading of a clock. Readings are held as times in UTC, which has no clock changes.
	wall *cron.SpecSchedule
	zone *time.Location
	// hourly is true if it runs in every hour of the day. It then keeps its pace through a clock change.
	hourly bool
}

// ErrZone says that a time zone is not known. Any other error of Parse is about the expression.
var ErrZone = errors.New("must be an IANA name, such as Europe/Berlin")

// The fields are those of crontab(5), in which a day of the month and a day of the week are alternatives.
var parser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor |
	cron.DowOrDom | cron.StepWildcard | cron.StrictDays | cron.LenientSteps | cron.Extended)

// Parse reads five cron fields, or a name such as @daily.
func Parse(expression, zoneName string) (*Schedule, error) {
	zone, err := time.LoadLocation(zoneName)
	// These two names would mean the zone of whichever server reads them.
	if err != nil || zoneName == "" || zoneName == "Local" {
		return nil, ErrZone
	}
	if strings.Contains(expression, "=") {
		return nil, errors.New("must name no time zone; that goes in time_zone")
	}
	const advice = `must be minute, hour, day, month and weekday, such as "30 8 * * mon-fri"`
	parsed, err := parser.Parse(strings.TrimSpace(expression))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", advice, err)
	}
	wall, isCalendar := parsed.(*cron.SpecSchedule)
	if !isCalendar {
		return nil, errors.New(advice)
	}
	wall.Location = time.UTC
	const everyHour = 1<<24 - 1
	return &Schedule{wall: wall, zone: zone, hourly: wall.Hour&everyHour == everyHour}, nil
}

// Next returns the first occurrence after a moment, or the zero time if there is none in five years.
//
// A time of day that a clock change skips runs when the clock jumps, and one that it repeats runs
// the first time. The library's own Next runs that one twice, so it is asked only about readings.
func (s *Schedule) Next(after time.Time) time.Time {
	from := after.Truncate(time.Second).Add(time.Second)
	for {
		// Between start and end the zone's clock is a fixed offset from UTC.
		start, end := from.In(s.zone).ZoneBounds()
		offset := s.offsetAt(from)
		earliest := from.Add(offset)
		if !s.hourly && !start.IsZero() {
			// Go on from where the clock stood before it changed.
			stood := start.Add(s.offsetAt(start.Add(-time.Second)))
			if from.Equal(start) || stood.After(earliest) {
				earliest = stood
			}
		}
		reading := s.wall.Next(earliest.UTC().Add(-time.Second))
		if reading.IsZero() {
			return time.Time{}
		}
		next := reading.Add(-offset)
		if next.Before(from) {
			return from.UTC() // The clock has just jumped over that reading.
		}
		if end.IsZero() {
			return next
		}
		if !end.After(from) {
			// On the last day of a leap year, Go can report a period that has already ended.
			end = end.Add(24 * time.Hour)
		}
		if next.Before(end) {
			return next
		}
		from = end
	}
}

func (s *Schedule) offsetAt(moment time.Time) time.Duration {
	_, seconds := moment.In(s.zone).Zone()
	return time.Duration(seconds) * time.Second
}

// Upcoming returns up to count occurrences, from first on and before until.
func (s *Schedule) Upcoming(first, until time.Time, count int) []time.Time {
	var upcoming []time.Time
	for at := first; !at.IsZero() && at.Before(until) && len(upcoming) < count; at = s.Next(at) {
		upcoming = append(upcoming, at.UTC())
	}
	return upcoming
}

// Due is what a schedule owes at one moment.
type Due struct {
	// Latest is the occurrence to run.
	Latest time.Time
	// Missed counts those before it, and LastMissed holds the newest of them, oldest first.
	Missed     int
	LastMissed []time.Time
	// Next is the first occurrence that is still to come, or the zero time.
	Next time.Time
}

// Due accounts for every occurrence from first, which must be one, up to now. It lists at most keep missed ones.
func (s *Schedule) Due(first, now time.Time, keep int) Due {
	due := Due{Latest: first, Next: s.Next(first)}
	for !due.Next.IsZero() && !due.Next.After(now) {
		due.Missed++
		due.LastMissed = append(due.LastMissed, due.Latest)
		due.LastMissed = due.LastMissed[max(0, len(due.LastMissed)-keep):]
		due.Latest = due.Next
		due.Next = s.Next(due.Next)
	}
	return due
}

// Zone is the time zone in which the schedule is kept.
func (s *Schedule) Zone() *time.Location { return s.zone }
