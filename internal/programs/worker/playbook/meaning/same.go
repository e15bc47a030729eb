// Package meaning decides whether what a page shows still means what the employee confirmed.
// In doubt it says no: a task that stops costs a minute, and a wrong record costs more.
package meaning

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// minCodeLength is how long a code must be for its separators to be mere decoration.
// Without them 555-0142 is the same telephone number, but 1/2 is not 12.
const minCodeLength = 6

// Same reports whether a field that was given confirmed, and now shows shown, has only formatted it.
func Same(confirmed, shown string) bool {
	confirmed = fold(confirmed)
	shown = fold(shown)
	if confirmed == shown {
		return true
	}
	if confirmed == "" {
		return isBlank(shown)
	}
	if same, areNumbers := sameNumber(confirmed, shown); areNumbers {
		return same
	}
	return sameMoment(confirmed, withDayClock(shown)) || sameHours(confirmed, shown) || sameCode(confirmed, shown)
}

// fold leaves out what never changes a value's meaning: case, width, spacing and invisible marks.
func fold(text string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, text)
	// Compatibility forms would turn ½ and ² into other numbers, so only widths are folded.
	return squeeze(cases.Fold().String(width.Fold.String(visible)))
}

func squeeze(text string) string { return norm.NFC.String(strings.Join(strings.Fields(text), " ")) }

// isBlank reports whether a field shows only its mask, or the zero that stands for no amount.
func isBlank(shown string) bool {
	return !strings.ContainsFunc(shown, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) && r != '0' })
}

// sameCode reports whether a mask has only added separators to a code, or changed those of a long one.
func sameCode(confirmed, shown string) bool {
	// A sign, or a separator between digits, would change an amount.
	if strings.HasPrefix(confirmed, "-") != strings.HasPrefix(shown, "-") {
		return false
	}
	bare := withoutSeparators(confirmed)
	if bare == "" || bare != withoutSeparators(shown) {
		return false
	}
	// Dots separate the parts of an address or a version, and must stay where they were.
	if strings.Contains(confirmed, ".") && strings.Contains(shown, ".") {
		return strings.ReplaceAll(confirmed, " ", "") == strings.ReplaceAll(shown, " ", "")
	}
	return bare == confirmed || len(bare) >= minCodeLength && !strings.Contains(confirmed, ".") && keepsGroups(confirmed, shown)
}

// keepsGroups reports whether shown can be told to have the same parts: 1/11/2030 is not 11/1/2030.
func keepsGroups(confirmed, shown string) bool {
	date, isDate := readMoment(confirmed)
	if shown == withoutSeparators(shown) {
		return len(date.days) == 0 // A date field drops the separators that it does not take, and is left with no date.
	}
	return !isDate
}

func withoutSeparators(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" -./:()_", r) {
			return -1
		}
		return r
	}, text)
}

// Completes reports whether shown is an entry that a look-up would suggest for what was typed.
func Completes(typed, shown string) bool {
	typed = fold(typed)
	shown = fold(shown)
	for _, at := range indexes(shown, typed) {
		before := shown[:at]
		after := shown[at+len(typed):]
		if !continuesWord(lastRune(before), firstRune(typed)) && !continuesNumber(before, typed, after) {
			return true
		}
	}
	return false
}

// Names reports whether shown is the typed code with its entry's name beside it, as in "4010 - Travel".
func Names(typed, shown string) bool {
	code := regexp.QuoteMeta(fold(typed))
	withName := `^(?:` + code + `(?: [-–—|·/] |: | [(\[])|[(\[]` + code + `[)\]] ).*\pL|\pL.* [(\[]` + code + `[)\]]$`
	named, _ := regexp.MatchString(withName, fold(shown))
	return named
}

// InEditor reports whether a code editor shows text and nothing else. It draws line numbers
// too, and of a long text only the lines that are in view, which after typing are the last.
func InEditor(text, drawn string) bool {
	wanted := codeLines(text)
	shown := codeLines(drawn)
	if len(wanted) == 0 && strings.TrimSpace(text) != "" {
		return Says(drawn, text) || strings.Contains(text, "\n") && len(shown) == 0
	}
	if len(shown) == 0 || len(shown) > len(wanted) {
		return len(wanted) == 0 && len(shown) == 0
	}
	if len(shown) < len(wanted) && len(shown) < minLinesInView {
		return false
	}
	return strings.Join(wanted[len(wanted)-len(shown):], "\n") == strings.Join(shown, "\n")
}

// minLinesInView is how many lines even a small editor draws.
const minLinesInView = 10

// codeLines leaves out spacing, which editors change, and lines that are only a number.
func codeLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		line = strings.ReplaceAll(fold(line), " ", "")
		if strings.Trim(line, "0123456789") != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
