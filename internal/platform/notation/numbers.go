package notation

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// The ways of writing a number, by decimal mark. The groups are the sign, the whole part and the fraction.
var numberPatterns = map[string]*regexp.Regexp{
	".": regexp.MustCompile(`^([-+−]?)(\d*|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|[1-9]\d{0,2}(?:['’ ]\d{3})+)(?:\.(\d+))?$`),
	",": regexp.MustCompile(`^([-+−]?)(\d*|[1-9]\d{0,2}(?:\.\d{3})+|[1-9]\d{0,2}(?:['’ ]\d{3})+)(?:,(\d+))?$`),
}

var notDigits = regexp.MustCompile(`\D`)

// readWith returns the plain form of a number that is written with this decimal mark, or "".
func readWith(mark, text string) string {
	parts := numberPatterns[mark].FindStringSubmatch(text)
	if parts == nil || parts[2]+parts[3] == "" {
		return ""
	}
	plain := cmp.Or(strings.TrimLeft(notDigits.ReplaceAllString(parts[2], ""), "0"), "0")
	if parts[3] != "" {
		plain += "." + parts[3]
	}
	if parts[1] != "" && parts[1] != "+" && strings.Trim(plain, "0.") != "" {
		plain = "-" + plain
	}
	return plain
}

// ReadNumber returns a number in its plain form, with as many decimals as it was given.
//
// A known locale takes only its own way of writing. Where 1.5 came from, 1.125 may come
// from too, and a locale with a decimal comma would read that as a thousand times more.
func (l Locale) ReadNumber(text string) (string, error) {
	point := readWith(".", text)
	comma := readWith(",", text)
	switch {
	case point == "" && comma == "":
		return "", fmt.Errorf("must be a number with no unit, such as %s", WriteNumber("1250.5", l.DecimalMark))
	case l.DecimalMark != "":
		if own := readWith(l.DecimalMark, text); own != "" {
			return own, nil
		}
		return "", fmt.Errorf("must be written as numbers are in %s, such as %s", l, WriteNumber("1250.5", l.DecimalMark))
	case point != "" && comma != "" && point != comma:
		whole := notDigits.ReplaceAllString(text, "")
		if strings.HasPrefix(point, "-") {
			whole = "-" + whole
		}
		fraction := point
		if fraction == whole {
			fraction = comma
		}
		return "", fmt.Errorf("%s could mean %s or %s; write %[2]s or %[4]s0, or have an administrator set the organization's locale",
			text, whole, strings.TrimSuffix(strings.TrimRight(fraction, "0"), "."), fraction)
	}
	return cmp.Or(point, comma), nil
}

// ReadExact returns the plain form of a number as JSON and spreadsheets store it.
func ReadExact(text string) (string, error) {
	if strings.ContainsAny(text, "eE") {
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			text = strconv.FormatFloat(value, 'f', -1, 64)
		}
	}
	if plain := readWith(".", text); plain != "" {
		return plain, nil
	}
	return "", errors.New("must be a number, such as 1250.5")
}

// WriteNumber writes a plain number with a decimal mark, which may be "". It never groups digits: every site takes them ungrouped.
func WriteNumber(plain, decimalMark string) string {
	return strings.Replace(plain, ".", cmp.Or(decimalMark, "."), 1)
}
