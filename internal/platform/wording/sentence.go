package wording

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Sentence keeps Ambit's own words apart from the values that came from a route,
// a request, an agent or a page, so that none of those can pass for Ambit's.
type Sentence []Piece

// Piece is part of a sentence.
type Piece struct {
	// Text has nothing in it that hides or reorders text: see Reveal.
	Text string
	// Quoted marks a value from outside, which a page sets off from the words around it.
	Quoted bool
	// plain is how the piece is written where there is no markup.
	plain string
}

// String writes the sentence as one line of plain text.
func (s Sentence) String() string {
	var line strings.Builder
	for _, piece := range s {
		line.WriteString(piece.plain)
	}
	return line.String()
}

func ownWords(text string) Sentence { return Sentence{{Text: text, plain: text}} }

// quoted is for free text, which plain text puts in quotes.
func quoted(text string) Sentence {
	return Sentence{{Text: Reveal(text), Quoted: true, plain: strconv.Quote(text)}}
}

// literal is for an address, a selector or a name, which plain text leaves bare so that it can be copied.
func literal(text string) Sentence {
	shown := Reveal(text)
	return Sentence{{Text: shown, Quoted: true, plain: shown}}
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

// compose translates a phrase, and asks value for each name that it has in braces.
func (l Language) compose(phrase string, value func(name string) Sentence) Sentence {
	text := l.lookup(phrase, phrase)
	var sentence Sentence
	from := 0
	for _, at := range placeholder.FindAllStringIndex(text, -1) {
		sentence = append(sentence, ownWords(text[from:at[0]])...)
		sentence = append(sentence, value(text[at[0]+1:at[1]-1])...)
		from = at[1]
	}
	return append(sentence, ownWords(text[from:])...)
}

// Reveal spells out the characters that would hide or reorder text, so that
// what a person agrees to is what they read.
func Reveal(text string) string {
	var shown strings.Builder
	for _, r := range text {
		switch {
		case r == '\n':
			shown.WriteRune('↵')
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && !unicode.Is(unicode.Join_Control, r):
			fmt.Fprintf(&shown, "‹%U›", r)
		default:
			shown.WriteRune(r)
		}
	}
	return shown.String()
}
