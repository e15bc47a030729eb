// Package names decides when two usernames or ERP accounts are the same.
package names

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold returns the form in which names are compared: letter case, outer
// spaces, invisible characters and Unicode form make no difference.
func Fold(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) {
		return strings.ToLower(strings.TrimSpace(name))
	}
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name)
	return strings.TrimSpace(norm.NFKC.String(cases.Fold().String(norm.NFKC.String(visible))))
}
