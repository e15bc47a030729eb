package meaning

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// lookBack is how many bytes before a match can hold a negation or the start of a number.
const lookBack = 80

var (
	// negation ends a text whose next words are denied. Helping words may stand between.
	negation = regexp.MustCompile(`(?i)(?:(?:^|[^\pL])(?:not|no|never|non|cannot|nothing|none|(?:no|zero|kein\pL*|aucune?) \pL+|nichts|rien|nada|nicht|kein\pL*|pas|não|niet|nie|не|inte|ikke|ej|không|안|못)|(?:^|\s)0 \pL+|n['’]t|(?:unable|failed) to)` +
		`(?:[ -](?:be|been|being|is|was|were|has|have|could|wurden?|yet|fully|successfully|été|encore|être|se|ha|fue|foi|sido|stat[oa]|è|został\pL*|был\pL*|erfolgreich))*[ -]$` +
		`|(?:^|[^\pL])un-$` +
		`|(?:未|不|没有?|沒有?|非|无法?|無法?|미)(?:能|予|被|曾|经|經|可|成功)* ?$`)
	// denial starts the rest of a sentence in the languages that put the negation last.
	denial = regexp.MustCompile(`^(?:(?:に|が|は|を)?(?:でき|され|し)?(?:てい)?(?:ません|ない|なかった)|(?:되|하)지 (?:않|못)|(?:に|が)?失[败敗]|[未不]成功| (?:has )?failed| fehlgeschlagen)`)

	numberBefore = regexp.MustCompile(`\d[.,]?$|(?:^|[^\pL\d])[-−.]$`)
	numberAfter  = regexp.MustCompile(`^[.,]?\d`)
	codeAfter    = regexp.MustCompile(`^[-/]\d`)
	// noCents ends a whole number. Three zeros would be thousands.
	noCents = regexp.MustCompile(`^[.,](?:0|00|0000)(?:[.,]?$|[^\d.,]|[.,]\D)`)
	spacing = regexp.MustCompile(`[\s\p{Zs}]+`)
)

// Says reports whether text holds the wanted words: as whole words and whole numbers, and not denied.
func Says(text, wanted string) bool { return Count(text, wanted) > 0 }

// Count returns how often text Says the wanted words. They may run over a line break; a negation does not.
func Count(text, wanted string) (count int) {
	wanted = squeeze(wanted)
	lined := spacing.ReplaceAllStringFunc(norm.NFC.String(text), func(gap string) string {
		if strings.Contains(gap, "\n") {
			return "\n"
		}
		return " "
	})
	for _, at := range indexes(strings.ReplaceAll(lined, "\n", " "), wanted) {
		before := lined[max(0, at-lookBack):at]
		after := lined[at+len(wanted):]
		after = after[:min(len(after), lookBack)]
		whole := !continuesWord(lastRune(before), firstRune(wanted)) && !continuesWord(firstRune(after), lastRune(wanted))
		if whole && !continuesNumber(before, wanted, after) && !isDenied(before, wanted, after) {
			count++
		}
	}
	return count
}

// Mentions is Count, whatever the case of the letters.
func Mentions(text, wanted string) int { return Count(strings.ToLower(text), strings.ToLower(wanted)) }

// Is reports whether wanted is all of the text. With byLine, it may be all of one line.
func Is(text, wanted string, byLine bool) bool {
	wanted = squeeze(wanted)
	for line := range strings.Lines(text) {
		if byLine && squeeze(line) == wanted {
			return true
		}
	}
	return squeeze(text) == wanted
}

func indexes(text, part string) (found []int) {
	for from := 0; part != ""; {
		at := strings.Index(text[from:], part)
		if at < 0 {
			break
		}
		found = append(found, from+at)
		_, size := utf8.DecodeRuneInString(part)
		from += at + size
	}
	return found
}

// continuesWord reports whether a neighbour makes the letter at a match's edge part of a longer word.
func continuesWord(neighbour, edge rune) bool {
	return isSpacedLetter(edge) && (isSpacedLetter(neighbour) || unicode.IsMark(neighbour) || unicode.IsDigit(neighbour))
}

// isSpacedLetter reports whether the letter's script puts spaces around words. Korean attaches its endings.
func isSpacedLetter(r rune) bool {
	const longVowelMark = 'ー'
	return unicode.IsLetter(r) && r != longVowelMark && !unicode.In(r,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
}

// continuesNumber reports whether the digits at a match's edge are part of another number.
func continuesNumber(before, match, after string) bool {
	if unicode.IsDigit(firstRune(match)) && numberBefore.MatchString(before) {
		return true
	}
	isCode := strings.ContainsFunc(match, unicode.IsLetter)
	if isCode && unicode.IsDigit(lastRune(match)) && codeAfter.MatchString(after) {
		return true
	}
	return unicode.IsDigit(lastRune(match)) && numberAfter.MatchString(after) && !noCents.MatchString(after)
}

func isDenied(before, match, after string) bool {
	// In "Order no SO-12", the word means number.
	first, _, _ := strings.Cut(match, " ")
	if strings.ContainsFunc(first, unicode.IsDigit) {
		return false
	}
	return negation.MatchString(before) || denial.MatchString(after)
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}
