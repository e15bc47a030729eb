package meaning

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// amount is a number with a currency or a unit on either side. Each of those is at most a short word.
	amount = regexp.MustCompile(`^(-?)([\pL\p{Sc}]{0,4}) ?([-+−]?)(\d[\d.,' ’]*\d|\d|[.,]\d+) ?([\pL\p{Sc}%]{0,6}\.?)$`)
	// bookkeepersMinus is a negative amount in brackets, or with its sign last.
	bookkeepersMinus = regexp.MustCompile(`^\(([^()]*\d[^()]*)\)$|^(.*\d)-$`)
	// The ways of writing a number. The first group is the whole part, and the second the fraction.
	pointNumber = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|[1-9]\d{0,2}(?:['’ ]\d{3})+)(?:\.(\d+))?$`)
	commaNumber = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:\.\d{3})+|[1-9]\d{0,2}(?:['’ ]\d{3})+)(?:,(\d+))?$`)
	leadingZero = regexp.MustCompile(`^0\d`)
	notDigits   = regexp.MustCompile(`\D`)
	// multipliers look like units, and change the amount.
	multipliers = []string{"k", "m", "mio", "mio.", "bn", "千", "万", "亿"}
)

// number is a text that reads as a number.
type number struct {
	digits, unit string
	// point and comma are its value if that is the decimal mark, or "" if it cannot be.
	point, comma string
}

func readNumber(text string) (n number, ok bool) {
	parts := amount.FindStringSubmatch(bookkeepersMinus.ReplaceAllString(text, "-$1$2"))
	if parts == nil {
		return n, false
	}
	sign := ""
	if parts[1] != "" || parts[3] == "-" || parts[3] == "−" {
		sign = "-"
	}
	n = number{digits: parts[4], unit: parts[2] + parts[5]}
	n.point = valueOf(sign, pointNumber.FindStringSubmatch(n.digits))
	n.comma = valueOf(sign, commaNumber.FindStringSubmatch(n.digits))
	return n, n.point != "" || n.comma != ""
}

// valueOf spells a number in one way.
func valueOf(sign string, parts []string) string {
	if parts == nil {
		return ""
	}
	whole := strings.TrimLeft(notDigits.ReplaceAllString(parts[1], ""), "0")
	fraction := strings.TrimRight(parts[2], "0")
	if whole+fraction == "" {
		sign = ""
	}
	return sign + whole + "." + fraction
}

// ambiguous reports whether the number is like 1,250, which is a thousand times more in one country than in the next.
func (n number) ambiguous() bool { return n.point != "" && n.comma != "" && n.point != n.comma }

// sameNumber compares two texts by value. areNumbers is false if that is not the way to compare them.
func sameNumber(confirmed, shown string) (same, areNumbers bool) {
	was, wasNumber := readNumber(confirmed)
	is, isNumber := readNumber(shown)
	if !wasNumber || !isNumber {
		return false, false
	}
	if was.unit != is.unit && (was.unit != "" && !isCurrencySign(was.unit) || was.unit != "" && is.unit != "" || slices.Contains(multipliers, is.unit)) {
		return false, true
	}
	// With a zero in front it is a code, and the zero belongs to it.
	if leadingZero.MatchString(was.digits) {
		return was.point == is.point && notDigits.ReplaceAllString(was.digits, "") == notDigits.ReplaceAllString(is.digits, ""), true
	}
	if was.ambiguous() {
		// It is read with a decimal point, unless the page has kept its dot and put a decimal comma after it.
		keptAsThousands := is.point == "" && is.comma == was.comma && strings.HasPrefix(is.digits, was.digits+",")
		return keptAsThousands || is.point == was.point, true
	}
	for _, value := range []string{was.point, was.comma} {
		if value != "" && (value == is.point || value == is.comma) {
			return true, true
		}
	}
	return false, true
}

// Misleads reports whether shown, which is Same as confirmed in one country, is a thousand times
// more or less where the decimal mark is that one. A mask with three decimals turns 1250 into 1.250.
func Misleads(confirmed, shown, decimalMark string) bool {
	was, wasNumber := readNumber(fold(confirmed))
	is, isNumber := readNumber(fold(shown))
	if !wasNumber || !isNumber || was.ambiguous() || !is.ambiguous() {
		return false
	}
	value := is.point
	if decimalMark == "," {
		value = is.comma
	}
	return value != was.point && value != was.comma
}

var currencySign = regexp.MustCompile(`^\p{Sc}$`)

func isCurrencySign(unit string) bool { return currencySign.MatchString(unit) }
