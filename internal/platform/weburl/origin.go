package weburl

import "strings"

// BareOrigin normalises text that is a scheme, a host and at most a port.
// It reports false for anything more, such as a path, and for a wildcard.
func BareOrigin(text string) (string, bool) {
	u, err := Parse(text)
	if err != nil || !u.IsWeb() || strings.ContainsAny(text, "*{}") || u.String() != u.Origin()+"/" {
		return "", false
	}
	return u.Origin(), true
}
