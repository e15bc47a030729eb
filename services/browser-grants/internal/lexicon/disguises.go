package lexicon

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Each letter of the first string looks like the one below it in the second.
const (
	lookAlikes = "аАвВеЕкКмМнНоОрРсСтТуУхХіІјЈѕЅԁӏɡαΑΒεΕΗιΙκΚΜνΝοΟρΡτΤυΥχΧΖ"
	asLatin    = "aAbBeEkKmMhHoOpPcCtTyYxXiIjJsSdlgaABeEHiIkKMvNoOpPtTuYxXZ"
)

var toLatin, toCyrillic = func() (*strings.Replacer, *strings.Replacer) {
	var forth, back []string
	for i, r := range []rune(lookAlikes) {
		forth = append(forth, string(r), asLatin[i:i+1])
		if unicode.Is(unicode.Cyrillic, r) {
			back = append(back, asLatin[i:i+1], string(r))
		}
	}
	return strings.NewReplacer(forth...), strings.NewReplacer(back...)
}()

var (
	digitsAsL = strings.NewReplacer("0", "o", "1", "l", "3", "e", "4", "a", "5", "s", "I", "l", "|", "l", "@", "a")
	digitsAsI = strings.NewReplacer("0", "o", "1", "i", "3", "e", "4", "a", "5", "s", "l", "i", "!", "i")
	spacedOut = regexp.MustCompile(`(?:^|\PL)\pL(?:\PL{1,2}\pL){2,}(?:\PL|$)`)
)

// undisguise returns the other ways in which a person might read s, given its
// plain reading t. Most texts have none.
func undisguise(s string, t *text) []string {
	var readings []string
	has := func(c class) bool { return slices.ContainsFunc(t.words, func(w word) bool { return w.class == c }) }
	if has(latin) && (has(cyrillic) || t.unknownScript || t.foreign) {
		readings = append(readings, toLatin.Replace(s), toCyrillic.Replace(s))
	}
	if hasLetterSubstitute(s) {
		readings = append(readings, digitsAsL.Replace(s), digitsAsI.Replace(s))
	}
	singles := 0
	for _, w := range t.words {
		if w.letters == 1 && w.class <= cyrillic {
			singles++
		}
	}
	if singles >= 3 {
		readings = append(readings, spacedOut.ReplaceAllStringFunc(s, func(run string) string {
			return " " + strings.Join(strings.FieldsFunc(run, func(r rune) bool { return !unicode.IsLetter(r) }), "") + " "
		}))
	}
	return readings
}

// hasLetterSubstitute looks for a character that stands between two letters and could
// pass for a third, as in "De1ete".
func hasLetterSubstitute(s string) bool {
	for i := 1; i+1 < len(s); i++ {
		if strings.IndexByte("01345I|@!", s[i]) >= 0 && classOf(rune(s[i-1])) == latin && classOf(rune(s[i+1])) == latin &&
			(s[i] != 'I' || s[i+1] >= 'a') {
			return true
		}
	}
	return false
}
