package schedules_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ambitworks/ambit/services/agentbus/internal/schedules"
)

func parse(t *testing.T, expression, zone string) *schedules.Schedule {
	t.Helper()
	schedule, err := schedules.Parse(expression, zone)
	if err != nil {
		t.Fatal(err)
	}
	return schedule
}

func TestOccurrences(t *testing.T) {
	for _, c := range []struct{ name, cron, zone, after, want string }{
		{"a morning keeps its hour in spring", "0 8 * * *", "Europe/Berlin", "2027-03-27T00:00:00Z", "03-27 08:00+01 03-28 08:00+02"},
		{"a skipped time runs when the clock jumps", "30 2 * * *", "Europe/Berlin", "2027-03-27T12:00:00Z", "03-28 03:00+02 03-29 02:30+02"},
		{"several skipped times run once", "0,30 2,3 * * *", "Europe/Berlin", "2027-03-27T12:00:00Z", "03-28 03:00+02 03-28 03:30+02"},
		{"a repeated time runs once", "30 1 * * *", "America/New_York", "2027-11-06T12:00:00Z", "11-07 01:30-04 11-08 01:30-05"},
		{"every hour is every real hour", "@hourly", "America/New_York", "2027-11-07T04:30:00Z", "11-07 01:00-04 11-07 01:00-05 11-07 02:00-05"},
		{"midnight is skipped", "@daily", "America/Santiago", "2027-09-04T12:00:00Z", "09-05 01:00-03 09-06 00:00-03"},
		{"the last day of the month", "0 17 L * *", "Asia/Shanghai", "2028-02-01T00:00:00Z", "02-29 17:00+08 03-31 17:00+08"},
		{"a day or a weekday, as in crontab", "0 9 1 * fri", "UTC", "2027-01-28T00:00:00Z", "01-29 09:00+00 02-01 09:00+00"},
		{"the end of a leap year", "0 9 * * *", "Europe/Berlin", "2028-12-30T12:00:00Z", "12-31 09:00+01 01-01 09:00+01"},
	} {
		t.Run(c.name, func(t *testing.T) {
			schedule := parse(t, c.cron, c.zone)
			zone, _ := time.LoadLocation(c.zone)
			at, _ := time.Parse(time.RFC3339, c.after)
			var got []string
			for range len(strings.Fields(c.want)) / 2 {
				at = schedule.Next(at)
				got = append(got, at.In(zone).Format("01-02 15:04-07"))
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %v, want %s", got, c.want)
			}
		})
	}
}

func TestBadSchedulesAreRefused(t *testing.T) {
	for _, expression := range []string{"", "every morning", "* * * * * *", "61 * * * *", "0 0 30 2 *", "@every 1s", "TZ=UTC 0 8 * * *"} {
		if _, err := schedules.Parse(expression, "UTC"); err == nil || errors.Is(err, schedules.ErrZone) {
			t.Errorf("%q: got %v", expression, err)
		}
	}
	for _, zone := range []string{"", "Local", "Berlin", "../etc/passwd"} {
		if _, err := schedules.Parse("@daily", zone); !errors.Is(err, schedules.ErrZone) {
			t.Errorf("%q: got %v", zone, err)
		}
	}
}

// watchClock is the rule in its plainest form: look at the zone's clock every quarter of an hour.
// A time of day is due when the clock first reaches or passes it. An hourly one is due whenever the clock shows it.
func watchClock(zone *time.Location, from, until time.Time, hours []int, minute int) (due []time.Time) {
	const step = 15 * time.Minute
	reading := func(at time.Time) time.Time {
		_, offset := at.In(zone).Zone()
		return at.Add(time.Duration(offset) * time.Second)
	}
	matches := func(r time.Time) bool {
		return r.Minute() == minute && (hours == nil || slices.Contains(hours, r.Hour()))
	}
	highest := reading(from)
	for at := from.Add(step); at.Before(until); at = at.Add(step) {
		passed := false
		for highest.Before(reading(at)) {
			highest = highest.Add(step)
			passed = passed || matches(highest)
		}
		if hours == nil && matches(reading(at)) || hours != nil && passed {
			due = append(due, at)
		}
	}
	return due
}

func TestSchedulesAgreeWithWatchingTheClock(t *testing.T) {
	zones := []string{"Europe/Berlin", "America/New_York", "America/Santiago", "Australia/Lord_Howe", "Africa/Cairo", "Pacific/Chatham", "Antarctica/Troll"}
	random := rand.New(rand.NewPCG(16, 1))
	for range 500 {
		name := zones[random.IntN(len(zones))]
		zone, _ := time.LoadLocation(name)
		_, change := time.Date(2027+random.IntN(15), time.Month(1+random.IntN(12)), 1, 0, 0, 0, 0, zone).ZoneBounds()
		from := change.UTC().Truncate(time.Hour).Add(-48 * time.Hour)
		until := change.Add(48 * time.Hour)
		minute := 15 * random.IntN(4)
		expression := fmt.Sprintf("%d * * * *", minute)
		var hours []int
		if random.IntN(4) > 0 {
			hours = []int{random.IntN(4), (23 + random.IntN(5)) % 24}
			expression = fmt.Sprintf("%d %d,%d * * *", minute, hours[0], hours[1])
		}
		schedule := parse(t, expression, name)
		want := watchClock(zone, from, until, hours, minute)
		if got := schedule.Upcoming(schedule.Next(from), until, 1000); !slices.EqualFunc(got, want, time.Time.Equal) {
			t.Fatalf("%q in %s around %s:\n got %v\nwant %v", expression, name, change, got, want)
		}

		// Asking at any moment, inside a repeated hour too, gives the same occurrences.
		now := change.Add(time.Duration(random.Int64N(int64(6*time.Hour))) - 3*time.Hour)
		past := slices.IndexFunc(want, now.Before)
		if got := schedule.Next(now); !got.Equal(want[past]) {
			t.Fatalf("%q in %s after %s: got %s, want %s", expression, name, now, got, want[past])
		}
		const keep = 3
		due := schedule.Due(want[0], now, keep)
		listed := want[max(0, past-1-keep) : past-1]
		if !due.Latest.Equal(want[past-1]) || !due.Next.Equal(want[past]) || due.Missed != past-1 || !slices.EqualFunc(due.LastMissed, listed, time.Time.Equal) {
			t.Fatalf("%q in %s at %s: got %+v of %v", expression, name, now, due, want)
		}
	}
}
