package lexicon

import (
	"unicode"
	"unicode/utf8"
)

// Reading is what the vocabulary makes of a text.
type Reading struct {
	Topics Topics
	// Foreign is set by letters that no known language uses, and by disguises.
	Foreign bool
	// Known counts the words that the vocabulary has. Numbers, codes and single letters are not words.
	Known int
	// Unknown counts the other words. In a script without spaces, two characters count as one.
	Unknown int
	// Names counts those unknown words that are capitalised in mid-text.
	Names int
	// Intent is the most exact one that a word states, or zero.
	Intent Intent
	// StartsInEnglish means that the first word, where an English label has its verb, is known English.
	StartsInEnglish bool
	// Numbered is set by a number.
	Numbered bool
}

// Read reads a label. In a command, such as a button's label, words like "post"
// and "book" are sensitive where a verb would stand.
func Read(label string, command bool) Reading {
	v := loaded()
	t, atHiddenBreaks, topics := v.scan(label, command)
	r := v.count(t)
	// Pages run the texts of neighbouring elements together: "Next pageShow all".
	if r.Unknown > 0 && t.hasHiddenBreaks {
		if apart := v.count(atHiddenBreaks); apart.Unknown < r.Unknown {
			r = apart
		}
	}
	r.Topics = topics &^ Area
	r.Foreign = t.foreign || t.unknownScript || t.disguised
	return r
}

func (v *vocabulary) count(t text) Reading {
	var r Reading
	for i, w := range t.words {
		switch spelling := t.folded[w.from:w.to]; {
		case w.class == digit:
			r.Numbered = true
		case w.class == ideographic:
			v.countUnspaced(spelling, &r)
		case w.class == symbol, w.letters == 1:
		case v.isParticle(spelling, w):
			// Short words such as "da" and "po" occur in many languages, so they prove nothing.
		case v.knows(spelling, w):
			if r.Known+r.Unknown == 0 {
				r.StartsInEnglish = w.letters > 2 && v.inflects(spelling, v.english)
			}
			r.Known++
			r.Intent = max(r.Intent, v.words[string(spelling)])
		case isCode(t.words, i):
		default:
			r.Unknown++
			if i > 0 && w.capitals > 0 {
				r.Names++
			}
		}
	}
	return r
}

// ReadAddress returns the topics in a path, query or fragment, and whether it
// has words in a script that no known language uses.
func ReadAddress(part string) (topics Topics, unknownScript bool) {
	t, _, topics := loaded().scan(part, false)
	return topics, t.unknownScript || t.disguised
}

// scan gathers the topics of every way of reading s, and returns the two ways of splitting it.
func (v *vocabulary) scan(s string, command bool) (plain, atHiddenBreaks text, topics Topics) {
	if unescaped := Unescape(s); unescaped != s {
		// Unescaping would swallow the start of "100%delete".
		topics = v.match(v.split(s, splitPlain).folded, command)
		s = unescaped
	}
	plain = v.split(s, splitPlain)
	topics |= v.match(plain.folded, command)
	if plain.hasHiddenBreaks {
		atHiddenBreaks = v.split(s, splitAtHiddenBreaks)
		topics |= v.match(atHiddenBreaks.folded, command)
	}
	for _, reading := range undisguise(s, &plain) {
		topics |= v.match(v.split(reading, splitPlain).folded, command)
	}
	return plain, atHiddenBreaks, topics
}

// isParticle recognises the two-letter words of languages other than English.
func (v *vocabulary) isParticle(spelling []byte, w word) bool {
	intent, listed := v.words[string(spelling)]
	return w.letters == 2 && listed && intent == 0 && (w.accented || !v.inflects(spelling, v.english))
}

// isCode recognises the letters of a reference such as SO-1042 or 12kg.
func isCode(words []word, i int) bool {
	w := words[i]
	before := i+1 < len(words) && words[i+1].class == digit
	after := i > 0 && words[i-1].class == digit
	return (before || after) && w.letters <= 4 && w.capitals == w.letters || after && w.letters <= 2
}

const (
	shortestStem = 4 // bytes; shorter ones would make too many foreign words look known
	longestWord  = 40
)

// knows reports whether a word is listed, inflected from a listed word, or
// compounded of such words.
func (v *vocabulary) knows(spelling []byte, w word) bool {
	among := ^languages(0)
	if w.accented {
		among &^= v.english // the Vietnamese "thêm" is not "them"
	}
	return w.letters <= longestWord && (v.inflects(spelling, among) || v.excused[string(spelling)] || v.compounded(spelling, 3))
}

func (v *vocabulary) inflects(spelling []byte, among languages) bool {
	if _, listed := v.words[string(spelling)]; listed && v.stems[string(spelling)]&among != 0 {
		return true
	}
	for cut := len(spelling) - 1; cut >= shortestStem || cut == shortestStem-1 && string(spelling[cut:]) == "s"; cut-- {
		if ending := v.endings[string(spelling[cut:])] & among; ending != 0 && v.stems[string(spelling[:cut])]&ending != 0 {
			return true
		}
	}
	return false
}

func (v *vocabulary) compounded(spelling []byte, parts int) bool {
	for cut := shortestStem; cut <= len(spelling)-shortestStem; cut++ {
		head := spelling[:cut]
		tail := spelling[cut:]
		if v.inflects(head, v.compounds) && (v.inflects(tail, v.compounds) || parts > 2 && v.compounded(tail, parts-1)) {
			return true
		}
	}
	return false
}

// countUnspaced reads a run of Chinese, Japanese or Korean by longest match.
func (v *vocabulary) countUnspaced(run []byte, r *Reading) {
	const longest = 8 * 3 // bytes
	unknown := 0
	for len(run) > 0 {
		size := min(longest, len(run))
		for ; size > 0; size-- {
			if intent, listed := v.words[string(run[:size])]; listed || v.excused[string(run[:size])] {
				r.Known++
				r.Intent = max(r.Intent, intent)
				break
			}
		}
		if size == 0 {
			var char rune
			// Hiragana between known words is mostly grammar.
			char, size = utf8.DecodeRune(run)
			if !unicode.Is(unicode.Hiragana, char) || r.Known == 0 {
				unknown++
			}
		}
		run = run[size:]
	}
	if r.Known == 0 {
		unknown++ // a lone unknown character is a word; beside known ones it is an affix
	}
	r.Unknown += unknown / 2
}
