package app

import (
	"regexp"
	"strings"

	"github.com/ambitworks/ambit/api"
)

// masked stands for a secret in running text.
const masked = "••••"

var (
	// labelledValue finds "password: x", "PIN=1" and "the API key is x". Its first group may name a secret.
	labelledValue = regexp.MustCompile(`(?i)((?:(?:api|access|secret|private|security|verification|recovery) )?[\pL_-]+)(["']?\s*[=:：]\s*| is |是)("[^"]*"|'[^']*'|[^\s&,;，。]+)`)
	// passwordAndValue needs no sign between the two, if the value could not be the sentence's next word.
	passwordAndValue = regexp.MustCompile(`(?i)\b(password|passcode|passphrase|pin)( +)(\S*[\d!@#$%^&*]\S*)`)
	cardNumber       = regexp.MustCompile(`\b[3-6]\d{3}(?:[ -]?\d){11,12}\b`)
)

// MaskSecrets returns running text without the values that it calls secrets, and without card numbers.
func MaskSecrets(text string) string {
	var kept strings.Builder
	for {
		match := labelledValue.FindStringSubmatchIndex(text)
		if match == nil {
			break
		}
		// What follows another label is read again, since it may hold one itself.
		kept.WriteString(text[:match[6]])
		next := match[6]
		if isSecretName(text[match[2]:match[3]]) {
			kept.WriteString(masked)
			next = match[7]
		}
		text = text[next:]
	}
	text = passwordAndValue.ReplaceAllString(kept.String()+text, "$1$2"+masked)
	return cardNumber.ReplaceAllStringFunc(text, func(number string) string {
		if hasCheckDigit(number) {
			return masked
		}
		return number
	})
}

// hasCheckDigit applies Luhn's test, which every card number passes.
func hasCheckDigit(number string) bool {
	number = strings.NewReplacer(" ", "", "-", "").Replace(number)
	sum := 0
	for i := range len(number) {
		digit := int(number[len(number)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	return sum%10 == 0
}

// NamesSecret reports whether a field's name says that its value is a secret.
func NamesSecret(name string) bool { return isSecretName(cut(name)) }

// CardText masks text, and cuts it to what a card shows.
func CardText(text string) string {
	runes := []rune(strings.ToValidUTF8(text, "\ufffd"))
	// A secret that straddles the cut must still be recognised.
	runes = []rune(MaskSecrets(string(runes[:min(len(runes), 2*api.MaxCardText)])))
	if len(runes) > api.MaxCardText {
		return string(runes[:api.MaxCardText-1]) + "…"
	}
	return string(runes)
}
