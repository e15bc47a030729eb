package notation

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func locale(t rapid.TB, name string) Locale {
	l, err := ParseLocale(name)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return l
}

// expect takes a want that starts with ! for part of a refusal.
func expect(t *testing.T, read func(Locale, string) (string, error), cases [][3]string) {
	t.Helper()
	for _, c := range cases {
		got, err := read(locale(t, c[0]), c[1])
		if refusal, refused := strings.CutPrefix(c[2], "!"); refused != (err != nil) || refused && !strings.Contains(err.Error(), refusal) || !refused && got != c[2] {
			t.Errorf("%q in %q: got %q, %v; want %s", c[1], c[0], got, err, c[2])
		}
	}
}

func TestReadNumber(t *testing.T) {
	expect(t, Locale.ReadNumber, [][3]string{
		{"", "12", "12"}, {"", "1,5", "1.5"}, {"", "12.50", "12.50"}, {"", "0.125", "0.125"}, {"", "1.250,5", "1250.5"},
		{"", "1,250,000", "1250000"}, {"", "1 250", "1250"}, {"", "−3", "-3"}, {"", "-0", "0"}, {"", ".5", "0.5"},
		{"", "1,250", "!1250 or 1.25;"}, {"", "-1.250", "!-1250 or -1.25;"}, {"", "2.000", "!2000 or 2;"},
		{"", "12 kg", "!no unit"}, {"", "-", "!must be a number"}, {"", "1,2,3", "!must be a number"}, {"", "1e3", "!must be a number"},
		{"en-US", "1,250", "1250"}, {"en-IN", "12,34,567.5", "1234567.5"}, {"en-US", "1,5", "!in en-US"},
		{"de", "1.250", "1250"}, {"de_DE", "1,250", "1.250"}, {"de-DE", "1.5", "!such as 1250,5"}, {"de-CH", "1’250.5", "1250.5"},
	})
}

func TestReadDate(t *testing.T) {
	expect(t, Locale.ReadDate, [][3]string{
		{"", "2027-03-04", "2027-03-04"}, {"", "2027年3月4日", "2027-03-04"}, {"", "4 march 2027", "2027-03-04"}, {"", "4.3.2027", "2027-03-04"},
		{"", "13/04/2027", "2027-04-13"}, {"", "04/13/2027", "2027-04-13"}, {"", "4/4/2027", "2027-04-04"},
		{"", "03/04/2027", "!3 April 2027 or 4 March 2027"}, {"en", "03/04/2027", "!could mean"}, {"zh-CN", "03/04/2027", "!could mean"},
		{"", "13/04/27", "!13 April 2027 or 27 April 2013"}, {"", "2027-02-30", "!no day"}, {"", "tomorrow", "!must be a date"},
		{"en-US", "03/04/2027", "2027-03-04"}, {"en-GB", "03/04/27", "2027-04-03"}, {"en-US", "13/04/2027", "!in en-US"},
	})
}

func TestWhatALocaleWritesItReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := locale(t, rapid.SampledFrom([]string{"en-US", "en-GB", "de-DE", "fr-FR", "nl", "zh-CN", "pt-BR", "de-CH"}).Draw(t, "locale"))
		number := fmt.Sprintf("%d.%03d", rapid.IntRange(-5000, 5000).Draw(t, "whole"), rapid.IntRange(1, 999).Draw(t, "fraction"))
		if got, err := l.ReadNumber(WriteNumber(number, l.DecimalMark)); got != number {
			t.Fatalf("%s came back as %s: %v", number, got, err)
		}
		date := time.Date(2020, 1, rapid.IntRange(1, 4000).Draw(t, "day"), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		if got, err := l.ReadDate(WriteDate(date, l.DateFormat())); got != date {
			t.Fatalf("%s came back as %s: %v", date, got, err)
		}
	})
}

func TestDateFormats(t *testing.T) {
	for format, want := range map[string]string{
		"DD.MM.YYYY": "04.03.2027", "m/d/yy": "3/4/27", "D MMM YYYY": "4 Mar 2027", "%m/%d/%Y": "03/04/2027", "YYYY年M月D日": "2027年3月4日",
		"DD.MM": "", "DD.MM.YYY": "", "02.01.2006": "", "YYYY-MM-DD hh": "", "DD/DD/YYYY": "",
	} {
		if err := CheckDateFormat(format); (err == nil) != (want != "") || err == nil && WriteDate("2027-03-04", format) != want {
			t.Errorf("%s: got %s, %v", format, WriteDate("2027-03-04", format), err)
		}
	}
	for _, name := range []string{"German", "und", "12"} {
		if _, err := ParseLocale(name); err == nil {
			t.Errorf("%s passed for a locale", name)
		}
	}
}
