package playbook

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
)

var queryValue = regexp.MustCompile(`[^?&=]+`)

// checkEncoding makes sure that a site whose pages are not UTF-8 has understood the address.
// Some read their addresses as UTF-8 and some in their pages' encoding, and only the page tells which.
func (t *turn) checkEncoding(ctx context.Context) error {
	address, fragment, hasFragment := strings.Cut(t.step.URL, "#")
	base, query, _ := strings.Cut(address, "?")
	var values []string
	for _, part := range queryValue.FindAllString(query, -1) {
		if value, beyondASCII := unescape(part); beyondASCII {
			values = append(values, value)
		}
	}
	if len(values) == 0 || t.tab.Dialog() != nil {
		return nil
	}
	page, err := t.tab.Page(ctx)
	if err != nil || page.Charset == "UTF-8" || t.showsAll(ctx, values) {
		return err
	}
	misread := fmt.Errorf("the site's pages are in %s and this one does not show %q, so the site may have misread the address; "+
		"type the value into a field instead", page.Charset, strings.Join(values, ", "))
	encoding, err := htmlindex.Get(page.Charset)
	if err != nil || t.isWrite {
		return misread
	}
	recoded := base + "?" + queryValue.ReplaceAllStringFunc(query, func(part string) string {
		value, beyondASCII := unescape(part)
		encoded, err := encoding.NewEncoder().String(value)
		if !beyondASCII || err != nil {
			return part
		}
		return url.QueryEscape(encoded)
	})
	if hasFragment {
		recoded += "#" + fragment
	}
	if err := t.tab.Navigate(ctx, recoded, nil); err != nil || t.showsAll(ctx, values) {
		return err
	}
	return misread
}

// fitsCharset reports whether a form can submit the text. The browser would send "&#321;" for a letter that it cannot.
func fitsCharset(text, charset string) bool {
	encoding, err := htmlindex.Get(charset)
	if err != nil {
		return true
	}
	_, err = encoding.NewEncoder().String(text)
	return err == nil
}

// unescape also reports whether a part of a query is UTF-8 text that other encodings spell differently.
func unescape(part string) (value string, beyondASCII bool) {
	value, err := url.QueryUnescape(part)
	return value, err == nil && utf8.ValidString(value) && strings.ContainsFunc(value, func(r rune) bool { return r > unicode.MaxASCII })
}

func (t *turn) showsAll(ctx context.Context, values []string) bool {
	page, err := t.tab.Overview(ctx)
	shown := page.Text + "\n" + strings.Join(page.Values, "\n")
	return err == nil && !slices.ContainsFunc(values, func(value string) bool { return !strings.Contains(shown, strings.TrimSpace(value)) })
}
