package route

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Message is a request's text, prepared once for matching against many routes.
//
// It is kept in two spellings of equal length in characters. Patterns may match
// either, but values come from the first where they can: the full-width brackets
// in 华为（北京） are part of that customer's name.
type Message struct {
	plain  string
	narrow string
}

// NewMessage prepares text as chat clients and input methods deliver it.
func NewMessage(text string) Message {
	plain := Plain(text)
	return Message{plain: plain, narrow: strings.Map(narrow, plain)}
}

// Plain trims text, drops invisible marks, and spells spaces, line ends, and
// full-width letters and digits as ASCII does. It is gentler than NFKC, which
// would turn 10² into 102.
func Plain(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\u200b' || r == '\u2060' || r == '\ufeff' || unicode.Is(unicode.Bidi_Control, r):
			return -1
		case r == '\r':
			return '\n'
		case unicode.Is(unicode.Zs, r):
			return ' '
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return narrow(r)
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
	return strings.TrimSpace(norm.NFC.String(text))
}

func narrow(r rune) rune {
	if properties := width.LookupRune(r); properties.Kind() == width.EastAsianFullwidth {
		return properties.Narrow()
	}
	return r
}

// Matches reports whether any of the route's patterns finds the message.
func (r *Route) Matches(m Message) bool {
	for _, pattern := range r.patterns {
		if pattern.MatchString(m.plain) || m.narrow != m.plain && pattern.MatchString(m.narrow) {
			return true
		}
	}
	return false
}

// captures returns the named groups of the first pattern that matches.
func (r *Route) captures(m Message) map[string]string {
	for _, pattern := range r.patterns {
		for _, spelling := range []string{m.plain, m.narrow} {
			if spans := pattern.FindStringSubmatchIndex(spelling); spans != nil {
				return m.groups(pattern, spelling, spans)
			}
		}
	}
	return map[string]string{}
}

func (m Message) groups(pattern *regexp.Regexp, spelling string, spans []int) map[string]string {
	values := map[string]string{}
	for i, name := range pattern.SubexpNames() {
		start := spans[2*i]
		end := spans[2*i+1]
		if name == "" || start == end {
			continue
		}
		value := spelling[start:end]
		if length := utf8.RuneCountInString(value); spelling != m.plain && length != len(value) {
			first := utf8.RuneCountInString(spelling[:start])
			value = string([]rune(m.plain)[first : first+length])
		}
		values[name] = strings.TrimSpace(value)
	}
	return values
}
