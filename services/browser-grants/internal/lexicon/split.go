package lexicon

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// text is a string folded to lower-case words without accents.
type text struct {
	folded []byte // " like this "
	words  []word
	// foreign is set by a letter that no known language has.
	foreign bool
	// unknownScript is set by a script that no known language has.
	unknownScript bool
	// disguised is set by a word in two alphabets, or by a change of writing direction.
	disguised bool
	// hasHiddenBreaks is set when splitAtHiddenBreaks would give other words.
	hasHiddenBreaks bool
}

type word struct {
	// The word is folded[from:to] of its text.
	from     int
	to       int
	letters  int
	capitals int
	accented bool
	class    class
}

type class uint8

const (
	separator class = iota
	latin
	cyrillic
	ideographic // Han, kana and Hangul
	digit
	symbol
	invisible
	otherScript
)

type splitMode bool

const (
	// splitPlain reads "DeLete" and "De<zero-width space>lete" as one word.
	splitPlain splitMode = false
	// splitAtHiddenBreaks reads "deleteAccount" and "delete<zero-width space>account" as two.
	splitAtHiddenBreaks splitMode = true
)

// unspaced reports whether r is of a script that writes no spaces between words.
func unspaced(r rune) bool {
	return r >= 0x1100 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul))
}

func classOf(r rune) class {
	switch {
	case 'a' <= r|0x20 && r|0x20 <= 'z':
		return latin
	case '0' <= r && r <= '9':
		return digit
	case r < utf8.RuneSelf:
		if unicode.IsControl(r) && !unicode.IsSpace(r) {
			return invisible
		}
		return separator
	case unicode.In(r, unicode.Cf, unicode.Mn, unicode.Me, unicode.Other_Default_Ignorable_Code_Point):
		return invisible
	case unicode.Is(unicode.Latin, r):
		return latin
	case unicode.Is(unicode.Cyrillic, r):
		return cyrillic
	case unspaced(r):
		return ideographic
	case unicode.IsLetter(r):
		return otherScript
	case unicode.IsDigit(r):
		return digit
	case unicode.Is(unicode.So, r):
		return symbol
	}
	return separator
}

func (v *vocabulary) split(s string, mode splitMode) text {
	s = norm.NFKC.String(s)
	t := text{folded: append(make([]byte, 0, len(s)+8), ' '), words: make([]word, 0, 4)}
	open := false // the last word may still grow
	previous := ' '
	for i, r := range s {
		c := classOf(r)
		if c == invisible {
			t.hasHiddenBreaks = true
			t.disguised = t.disguised || r == '\u202d' || r == '\u202e'
			open = open && mode == splitPlain
			continue
		}
		if c == separator {
			// Buttons often space out their characters, as in "删 除".
			open = open && unicode.IsSpace(r) && t.words[len(t.words)-1].class == ideographic
			previous = r
			continue
		}
		if open {
			last := t.words[len(t.words)-1].class
			t.disguised = t.disguised || last != c && last <= cyrillic && c <= cyrillic
			open = last == c && c != symbol
		}
		if open && startsCamelWord(previous, r, s[i+utf8.RuneLen(r):]) {
			t.hasHiddenBreaks = true
			open = mode == splitPlain
		}
		if !open {
			if len(t.words) > 0 {
				t.folded = append(t.folded, ' ')
			}
			t.words = append(t.words, word{from: len(t.folded), class: c})
		}
		v.appendRune(&t, r, c)
		open = true
		previous = r
	}
	t.folded = append(t.folded, ' ')
	return t
}

// startsCamelWord finds the A of "deleteAccount" and the D of "APIDelete".
func startsCamelWord(previous, r rune, rest string) bool {
	if !unicode.IsUpper(r) {
		return false
	}
	next, _ := utf8.DecodeRuneInString(rest)
	return unicode.IsLower(previous) || unicode.IsLower(next)
}

func (v *vocabulary) appendRune(t *text, r rune, c class) {
	w := &t.words[len(t.words)-1]
	w.letters++
	if unicode.IsUpper(r) {
		w.capitals++
		r = unicode.ToLower(r)
	}
	if r >= utf8.RuneSelf {
		t.unknownScript = t.unknownScript || c == otherScript
		if c <= cyrillic {
			t.foreign = t.foreign || !v.letters[r]
			if parts := norm.NFD.PropertiesString(string(r)).Decomposition(); parts != nil {
				r, _ = utf8.DecodeRune(parts)
				w.accented = true
			}
		}
		if plain, ok := v.folds[r]; ok {
			r = plain
		}
	}
	if r == 'ß' {
		t.folded = append(t.folded, 's')
		r = 's'
	}
	t.folded = utf8.AppendRune(t.folded, r)
	w.to = len(t.folded)
}

// Unescape undoes percent-encoding, also when it was applied several times.
// Unlike url.PathUnescape it leaves a stray percent sign alone, as browsers do.
func Unescape(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	const hex = "0123456789abcdef"
	out := make([]byte, 0, len(s))
	for i := range len(s) {
		out = append(out, s[i])
		for n := len(out); n >= 3 && out[n-3] == '%'; n = len(out) {
			high := strings.IndexRune(hex, unicode.ToLower(rune(out[n-2])))
			low := strings.IndexRune(hex, unicode.ToLower(rune(out[n-1])))
			if high < 0 || low < 0 {
				break
			}
			out = append(out[:n-3], byte(high<<4|low)) //nolint:gosec // two hex digits
		}
	}
	return strings.ToValidUTF8(string(out), " ")
}
