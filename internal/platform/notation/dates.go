package notation

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

type dateOrder int

const (
	unknownOrder dateOrder = iota
	dayFirst
	monthFirst
	yearFirst
)

var (
	inDigits = regexp.MustCompile(`^(\d{4}|\d\d?) ?([-./年]) ?(\d\d?) ?[-./月] ?(\d{4}|\d\d?) ?[日号.]?$`)
	// namedMonths are the layouts in which a date cannot be misread.
	namedMonths = []string{"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006"}
)

// ReadDate returns a date in its plain form. One that starts with its year, or names its month, is read in every locale.
func (l Locale) ReadDate(text string) (string, error) {
	for _, layout := range namedMonths {
		if day, err := time.Parse(layout, text); err == nil {
			return day.Format(time.DateOnly), nil
		}
	}
	parts := inDigits.FindStringSubmatch(text)
	if parts == nil {
		return "", errors.New("must be a date with its year, such as 2027-01-31")
	}
	var days []time.Time
	for _, order := range l.ordersOf(parts[1], parts[2], parts[4]) {
		if day, exists := order.read(parts[1], parts[3], parts[4]); exists && !slices.ContainsFunc(days, day.Equal) {
			days = append(days, day)
		}
	}
	switch {
	case len(days) == 1:
		return days[0].Format(time.DateOnly), nil
	case len(days) == 0 && l.order != unknownOrder:
		return "", fmt.Errorf("is no day of the calendar as dates are written in %s; write it as in 2027-01-31", l)
	case len(days) == 0:
		return "", errors.New("is no day of the calendar; write it as in 2027-01-31")
	}
	var readings, spellings []string
	for _, day := range days {
		readings = append(readings, day.Format("2 January 2006"))
		spellings = append(spellings, day.Format(time.DateOnly))
	}
	return "", fmt.Errorf("%s could mean %s; write %s", text, strings.Join(readings, " or "), strings.Join(spellings, " or "))
}

// ordersOf lists the orders in which a date with these first and last parts may have been written.
func (l Locale) ordersOf(first, separator, last string) []dateOrder {
	const yearDigits = 4
	yearIsLast := len(last) == yearDigits
	switch {
	case len(first) == yearDigits || separator == "年":
		return []dateOrder{yearFirst}
	case separator == "." && yearIsLast && l.order != monthFirst:
		return []dateOrder{dayFirst}
	case l.order == dayFirst || l.order == monthFirst || l.order == yearFirst && !yearIsLast:
		return []dateOrder{l.order}
	}
	return []dateOrder{dayFirst, monthFirst, yearFirst}
}

func (o dateOrder) read(first, second, third string) (date time.Time, exists bool) {
	parts := map[dateOrder][3]string{dayFirst: {third, second, first}, monthFirst: {third, first, second}, yearFirst: {first, second, third}}[o]
	layout := "2006-1-2"
	if len(parts[0]) == len("06") {
		layout = "06-1-2"
	}
	date, err := time.Parse(layout, strings.Join(parts[:], "-"))
	return date, err == nil
}

// DateFormat is the format in which a site of this locale most likely takes a date, or "" for the plain form.
func (l Locale) DateFormat() string {
	// The languages whose short dates have dots, from Unicode's CLDR.
	dotted := []string{"bg", "cs", "da", "de", "et", "fi", "hr", "lv", "nb", "no", "pl", "ro", "ru", "sk", "sl", "sr", "tr", "uk"}
	base, _, _ := strings.Cut(l.tag, "-")
	switch {
	case l.order == monthFirst:
		return "MM/DD/YYYY"
	case l.order != dayFirst:
		return ""
	case slices.Contains(dotted, base):
		return "DD.MM.YYYY"
	case base == "nl":
		return "DD-MM-YYYY"
	}
	return "DD/MM/YYYY"
}

var (
	formatPart = regexp.MustCompile(`(?i)y+|m+|d+|%[ymdb]`)
	layouts    = map[string]string{
		"YYYY": "2006", "YY": "06", "MMMM": "January", "MMM": "Jan", "MM": "01", "M": "1", "DD": "02", "D": "2",
		"%Y": "2006", "%y": "06", "%B": "January", "%b": "Jan", "%m": "01", "%d": "02",
	}
)

func layoutOf(part string) string {
	if !strings.HasPrefix(part, "%") {
		part = strings.ToUpper(part)
	}
	return layouts[part]
}

// CheckDateFormat refuses a format that does not hold a year, a month and a day, once each.
func CheckDateFormat(format string) error {
	var units []string
	for _, part := range formatPart.FindAllString(format, -1) {
		if layoutOf(part) == "" {
			units = append(units, "?")
		}
		units = append(units, strings.ReplaceAll(strings.ToUpper(part[len(part)-1:]), "B", "M"))
	}
	slices.Sort(units)
	between := formatPart.ReplaceAllString(format, "")
	if strings.Join(units, "") != "DMY" || strings.Trim(between, " ,./-年月日년월일") != "" {
		return errors.New("must hold a year, a month and a day, such as DD.MM.YYYY, M/D/YY or D MMM YYYY")
	}
	return nil
}

// WriteDate writes a plain date in a format that CheckDateFormat accepts. An empty format or date changes nothing.
func WriteDate(plain, format string) string {
	day, err := time.Parse(time.DateOnly, plain)
	if err != nil || format == "" {
		return plain
	}
	return formatPart.ReplaceAllStringFunc(format, func(part string) string { return day.Format(layoutOf(part)) })
}
