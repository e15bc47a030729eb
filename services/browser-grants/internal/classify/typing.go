package classify

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/services/browser-grants/internal/lexicon"
)

// secrets refuses typing into a field for a password or a one-time code. It goes by the label
// as well as the field's kind, because "show password" turns a password field into a text field.
func (a *action) secrets() api.ActionReason {
	kind := a.element.FieldKind
	labelledSecret := a.labelTopics&lexicon.Secret != 0 && !a.inSearchField()
	secret := kind == api.FieldPassword || kind == api.FieldOneTimeCode || labelledSecret
	if secret && a.Action.Kind == api.ActionType {
		return api.ReasonSecretField
	}
	return ""
}

func (a *action) field() api.ActionReason {
	switch kind := a.element.FieldKind; {
	case a.element.Download, a.leadsToFile:
		return api.ReasonFileTransfer
	case kind != "" && kind != api.FieldText && kind != api.FieldSearch && kind != api.FieldMultiline:
		return api.ReasonSensitiveField
	}
	return ""
}

func (a *action) typedText() api.ActionReason {
	switch text := a.Action.Text; {
	case utf8.RuneCountInString(text) > api.MaxActionTypedCharacters:
		return api.ReasonLongText
	case text != "" && sensitiveText(text):
		return api.ReasonSensitiveText
	}
	return ""
}

var (
	emailOrURL = regexp.MustCompile(`(?i)\S ?@ ?\S|@\pL|://|^\s*(?://|\\\\)|\b(?:www\.|mailto:|javascript:|data:\w+/)|[\pL\d][.。]\pL{2,}(?:[/:?#\s]|$)|\d+\.\d+\.\d+\.\d+`)
	street     = regexp.MustCompile(`(?i)\d\w?,? (?:[\pL.]+ ){1,3}(?:street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|way|court|place|square|parkway|terrace)\b` +
		`|\d,? (?:rue|avenue|boulevard|chemin|allée|place) \pL|\bp\.? ?o\.? box \d` +
		`|(?:stra(?:ß|ss)e|str\.|weg|platz|gasse|allee|straat|laan|gracht|plein|caddesi|sokak|sokağı) (?:no\W*)?\d` +
		`|(?:^|\PL)(?:calle|avenida|plaza|rua|via|viale|piazza|corso|ulica|ul\.|улица|ул\.|проспект) (?:[\pL.]+,? ){1,4}\d` +
		`|[路街道巷] ?\d+ ?[号號]|\d丁目|[로길] ?\d`)
	date       = regexp.MustCompile(`\b(?:(?:19|20)\d\d[-/.][01]?\d[-/.][0-3]?\d|[0-3]?\d[-/.][0-3]?\d[-/.](?:19|20)\d\d)\b`)
	longNumber = regexp.MustCompile(`\p{Nd}(?:[\s\-./()_]{0,2}\p{Nd}){6,}`)
	keyPrefix  = regexp.MustCompile(`\b(?:[sp]k[-_]|gh[pousr]_|xox[a-z]-|glpat-|whsec_|AKIA|eyJ)[\w-]{6}|-----BEGIN|(?i:\b(?:password|passwd|secret|token|api.?key) ?[:=]|\bbearer \S{8})`)
)

// sensitiveText reports whether typed text looks like personal data, an address on the web or a secret.
func sensitiveText(text string) bool {
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, norm.NFKC.String(text))
	// A tab moves the focus, so the rest would land in a field that nobody judged.
	if strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\r' || unicode.Is(unicode.Co, r)
	}) {
		return true
	}
	if strings.ContainsFunc(text, unicode.IsDigit) && (street.MatchString(text) || longNumber.MatchString(date.ReplaceAllString(text, "date"))) {
		return true
	}
	for token := range strings.FieldsSeq(text) {
		if looksGenerated(token) {
			return true
		}
	}
	return emailOrURL.MatchString(text) || keyPrefix.MatchString(text)
}

// looksGenerated recognises keys and passwords by their mix of characters, and
// lets article numbers such as SKU-1042-XL pass.
func looksGenerated(token string) bool {
	var lower, upper, digits, marks int
	for _, r := range token {
		switch {
		case 'a' <= r && r <= 'z':
			lower++
		case 'A' <= r && r <= 'Z':
			upper++
		case '0' <= r && r <= '9':
			digits++
		case strings.ContainsRune("!#$%&*+=?^~", r):
			marks++
		}
	}
	length := lower + upper + digits + marks
	mixedCase := lower > 0 && upper > 0
	return length >= 16 && (digits > 0 && lower+upper > 0 || lower > 3 && upper > 3) ||
		length >= 12 && digits > 1 && lower > 1 && upper > 1 ||
		length >= 8 && digits > 0 && marks > 0 && (mixedCase || lower > 3)
}
