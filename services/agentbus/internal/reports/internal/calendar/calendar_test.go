package calendar

import (
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
)

// These zones change their clocks at midnight, by half an hour, or by a whole day.
func TestEveryMomentFallsOnItsLocalDay(t *testing.T) {
	for _, zone := range []string{"Asia/Shanghai", "Europe/Berlin", "America/Santiago", "America/Havana", "Atlantic/Azores", "Asia/Amman", "Australia/Lord_Howe", "Pacific/Apia"} {
		days, err := Between("2011-01-01", "2019-12-31", zone, time.Now())
		if err != nil {
			t.Fatal(err)
		}
		for i, name := range days.Names {
			first := days.Midnights[i]
			end := days.Midnights[i+1]
			for _, moment := range []time.Time{first, end.Add(-time.Nanosecond)} {
				if got := moment.In(days.Zone).Format(time.DateOnly); got != name && first.Before(end) {
					t.Errorf("%s: %s is counted on %s", zone, moment, name)
				}
			}
		}
	}
}

func TestDefaultsAndRefusals(t *testing.T) {
	evening := time.Date(2027, 3, 30, 17, 0, 0, 0, time.UTC)
	days, err := Between("", "", "Asia/Shanghai", evening)
	if err != nil || days.Names[0] != "2027-03-02" || days.Names[len(days.Names)-1] != "2027-03-31" {
		t.Errorf("got %v, %v", days.Names, err)
	}
	for _, tc := range [][4]string{
		{"from", "31.03.2027", "", "UTC"}, {"to", "", "2027-02-30", "UTC"}, {"from", "2027-03-02", "2027-03-01", "UTC"},
		{"from", "0001-01-01", "9999-12-31", "UTC"}, {"time_zone", "", "", "Mars/Olympus"}, {"time_zone", "", "", "Local"},
	} {
		if _, err := Between(tc[1], tc[2], tc[3], evening); err == nil || api.AsError(err).Field != tc[0] {
			t.Errorf("%v: got %v", tc, err)
		}
	}
}
