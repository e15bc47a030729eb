package meaning

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	// moment is a date, a time or both, in digits alone.
	moment = regexp.MustCompile(`^(\d{1,4}[-./年] ?\d{1,2}[-./月] ?\d{1,4}[日.]?)?[ t]?(\d{1,2}:\d\d(?::\d\d)?)?$`)
	digits = regexp.MustCompile(`\d+`)
	// namedMonths are the layouts in which a date cannot be misread.
	namedMonths = []string{"Jan 2, 2006", "January 2, 2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "Mon, Jan 2, 2006"}
)

// when is a text that reads as a date or a time.
type when struct {
	// parts are the date's numbers as written, and days the dates that it could be.
	parts []int
	days  []string
	clock string
}

func readMoment(text string) (w when, ok bool) {
	for _, layout := range namedMonths {
		if day, err := time.Parse(layout, text); err == nil {
			return when{days: []string{day.Format(time.DateOnly)}}, true
		}
	}
	found := moment.FindStringSubmatch(text)
	if found == nil || text == "" {
		return w, false
	}
	if found[2] != "" {
		clock := append(numbersIn(found[2]), 0)
		w.clock = time.Date(0, 1, 1, clock[0], clock[1], clock[2], 0, time.UTC).Format(time.TimeOnly)
	}
	if found[1] == "" {
		return w, true
	}
	w.parts = numbersIn(found[1])
	first := w.parts[0]
	second := w.parts[1]
	third := w.parts[2]
	const months = 12
	switch {
	case first > 1000:
		w.days = dayOf(first, second, third)
	case third < 1000: // A short year could stand at either end.
	case strings.Contains(found[1], ".") || first > months:
		w.days = dayOf(third, second, first)
	default:
		w.days = slices.Compact(append(dayOf(third, first, second), dayOf(third, second, first)...))
	}
	return w, true
}

func numbersIn(text string) (numbers []int) {
	for _, run := range digits.FindAllString(text, -1) {
		number, _ := strconv.Atoi(run)
		numbers = append(numbers, number)
	}
	return numbers
}

// dayOf returns the date, or nothing if the calendar has no such day.
func dayOf(year, month, day int) []string {
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if int(date.Month()) != month || date.Day() != day {
		return nil
	}
	return []string{date.Format(time.DateOnly)}
}

// sameMoment reports whether shown is the confirmed date or time, padded or in the site's own order.
func sameMoment(confirmed, shown string) bool {
	was, wasMoment := readMoment(confirmed)
	is, isMoment := readMoment(shown)
	const midnight = "00:00:00"
	if !wasMoment || !isMoment || was.clock != is.clock && (was.clock != "" || is.clock != midnight) {
		return false
	}
	if len(was.days) == 1 && len(is.days) > 0 {
		return slices.Contains(is.days, was.days[0])
	}
	// The confirmed date could be either of two, so its parts must stay in their order.
	if len(was.parts) > 0 && len(is.parts) > 0 && was.parts[2] < 100 && is.parts[2] == was.parts[2]+2000 {
		was.parts[2] = is.parts[2]
	}
	return slices.Equal(was.parts, is.parts) && (len(was.parts) > 0 || len(was.days)+len(is.days) == 0)
}

// withDayClock turns "2:30 pm" into "14:30". Any other text stays as it is.
func withDayClock(text string) string {
	for _, layout := range []string{"3:04 pm", "3:04pm"} {
		if clock, err := time.Parse(layout, text); err == nil {
			return clock.Format("15:04")
		}
	}
	return text
}

var hoursAndMinutes = regexp.MustCompile(`^(\d+):([0-5]\d)$`)

// sameHours reports whether shown is a number of hours, such as 2.5, as hours and minutes.
func sameHours(confirmed, shown string) bool {
	hours, err := strconv.ParseFloat(strings.Replace(confirmed, ",", ".", 1), 64)
	if err != nil || !hoursAndMinutes.MatchString(shown) {
		return false
	}
	parts := numbersIn(shown)
	return time.Duration(hours*float64(time.Hour)).Round(time.Second) == time.Duration(parts[0])*time.Hour+time.Duration(parts[1])*time.Minute
}
