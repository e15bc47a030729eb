package route

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

func escapeURL(value string) string {
	return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
}

var (
	pastTheHost = regexp.MustCompile(`(?i)^\s*https?://[^\s/\\?#]+[/?#]`)
	openEscape  = regexp.MustCompile(`%[0-9A-Fa-f]?$`)
	dotSegment  = regexp.MustCompile(`(?i)^(\.|%2e){0,2}$`)
)

func checkPlaceInURL(before string) (problem, standIn string) {
	if !pastTheHost.MatchString(before) || openEscape.MatchString(before) {
		return "may stand only in the path, query or fragment, and not inside a % escape", ""
	}
	return "", "https://host/x"
}

// reshapesPath reports whether a value made a segment of the path, or of a
// fragment used as one, empty or a dot segment. Browsers resolve those even when
// they are escaped, so /orders/../delete cannot be kept as text.
func reshapesPath(source, filled string) bool {
	segments := func(address string) []string {
		address, fragment, _ := strings.Cut(address, "#")
		path, _, _ := strings.Cut(address, "?")
		fragment, _, _ = strings.Cut(fragment, "?")
		return strings.Split(strings.ReplaceAll(path+"/"+fragment, `\`, "/"), "/")
	}
	before := segments(source)
	for i, segment := range segments(filled) {
		if segment != before[i] && dotSegment.MatchString(strings.TrimSpace(segment)) {
			return true
		}
	}
	return false
}

// escapeCSS writes hexadecimal escapes, which mean the same in a CSS string and in an identifier.
func escapeCSS(value string) string {
	var escaped strings.Builder
	for i, r := range value {
		letter := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r == '_' || r > 0xa0
		if letter || i > 0 && (r == '-' || r >= '0' && r <= '9') {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, `\%x `, r)
		}
	}
	return escaped.String()
}

var (
	closedCSS     = regexp.MustCompile(`(?s)^(?:[^"'\\]|\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')*`)
	idOrClass     = regexp.MustCompile(`[#.][\w-]*$`)
	openCSSEscape = regexp.MustCompile(`\\[0-9A-Fa-f]{0,6}$`)
)

func checkPlaceInCSS(before string) (problem, standIn string) {
	openString := before[len(closedCSS.FindString(before)):]
	switch {
	case openCSSEscape.MatchString(before):
	case openString != "":
		return "", openString[:1] + "x"
	case idOrClass.MatchString(before):
		return "", "#x"
	}
	return `may stand only inside quotes, as in [data-sku="{{sku}}"], or in an id or class, as in #row-{{id}}`, ""
}
