// Package summary says what a task is, and how it went, in a team lead's words.
package summary

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/wording"
)

// Phrase names a text among the catalog's report terms.
type Phrase string

// In returns the phrase in a language, which is English unless it is zh-CN.
func (p Phrase) In(language string) string { return wording.Language(language).Term("report", p) }

// What stands in for a request that is not shown.
const (
	SentBySystem Phrase = "sent_by_system"
	Erased       Phrase = "erased"
)

// Explain says where a task stands and why.
func Explain(status api.TaskStatus, cause api.TaskCause, unresolved bool) Phrase {
	if unresolved {
		return "unchecked"
	}
	if because := Phrase("because_" + cause); status.Finished() && wording.English.Knows("report", because) {
		return because
	}
	return Phrase(status)
}

// Status merges every unfinished status into one.
func Status(status api.TaskStatus) api.DashboardStatus {
	if status.Finished() {
		return api.DashboardStatus(status)
	}
	return api.DashboardInProgress
}

var machineShapes = regexp.MustCompile(strings.Join([]string{
	`\{\s*\\?["']?[\w$@.-]+\\?["']?\s*[:=]`,                 // an object
	`^\{[^{}]*\}$|^\[\s*(["'\[{][\s\S]*|[\d\s,.-]*)\]$`,     // an empty object, or an array
	`</[A-Za-z][\w:.-]*>|<[?!]\w|<[A-Za-z][^<>]*(/>|=["'])`, // markup
	`\w+=[^\s&]*&\w+=`,                               // form fields
	`^[a-z][a-z0-9+.-]*://\S+$`,                      // an address alone
	`(?i:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})`, // a UUID
	`(?i:\b[0-9a-f]{32,}\b)|\beyJ[\w-]{10}`,          // a hash, or encoded JSON
	`Traceback \(most recent|goroutine \d+ \[|\w+(Error|Exception): |\.(go|py|js|java|ts):\d+`,
	"```",
}, "|"))

var longWord = regexp.MustCompile(`[A-Za-z0-9+/_=-]{40,}`)

// MachineShaped reports whether a request holds a payload, an internal id, a token or a technical failure.
func MachineShaped(text string) bool {
	text = strings.TrimSpace(text)
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
		return true
	}
	// Most requests are short and plain, and an export judges a million of them.
	const shortestToken = 32
	if !strings.ContainsAny(text, "{[<=:`(") && !strings.Contains(text, "eyJ") && longestWord(text) < shortestToken {
		return false
	}
	for _, word := range longWord.FindAllString(text, -1) {
		if strings.ContainsAny(word, "0123456789+=") {
			return true
		}
	}
	return machineShapes.MatchString(text)
}

func longestWord(text string) (longest int) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }) {
		longest = max(longest, len(word))
	}
	return longest
}
