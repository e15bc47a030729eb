package app

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// secretParts mark a secret anywhere in a name, whatever stands between its words.
	secretParts = []string{
		"password", "passwd", "passwort", "passphrase", "passcode", "contraseña", "motdepasse", "密码", "密碼", "口令", "验证码", "密钥",
		"token", "csrf", "xsrf", "authenticity", "nonce", "sectok", "formkey", "viewstate", "eventvalidation", "samlresponse",
		"session", "sessid", "sesskey", "cookie", "authorization", "credential", "signature",
		"apikey", "accesskey", "authkey", "privatekey", "secretkey", "clientsecret", "apisecret", "appsecret",
		"cardnum", "cardno", "ccnum", "creditcard", "securitycode", "verificationcode", "recoverycode", "onetimecode",
	}
	// secretWords mark one only as a whole word: "pin" is in "shipping", and "secret" in "secretary".
	secretWords = []string{
		"secret", "secrets", "pass", "pwd", "pw", "pin", "otp", "totp", "mfa", "twofa", "cvv", "cvc", "csc", "sid", "jwt", "auth", "bearer", "ssn",
	}

	wordPattern = regexp.MustCompile(`\p{Lu}?[\p{Ll}\p{Lo}]+|\p{Lu}+`)
	// labelPattern finds the names in text that has fields of its own: an address, XML or a query language.
	labelPattern = regexp.MustCompile(`<[\pL\pN_:.-]+|[\pL\pN_.\[\]%-]+(?:\\?["'])?\s*[=:]|\bname\s*=\s*["'][^"']*`)
)

// isSecretName reports whether a field's name says that its value is a secret.
func isSecretName(name string) bool {
	words := wordPattern.FindAllString(name, -1)
	joined := strings.ToLower(strings.Join(words, ""))
	return slices.ContainsFunc(secretParts, func(part string) bool { return strings.Contains(joined, part) }) ||
		slices.ContainsFunc(words, func(word string) bool { return slices.Contains(secretWords, strings.ToLower(word)) })
}

// holdsSecret reports whether text names a secret within it, as in /reset?token=1 or <password>.
func holdsSecret(text string) bool {
	return strings.ContainsAny(text, "<=:") && slices.ContainsFunc(labelPattern.FindAllString(text, -1), isSecretName)
}

// labelsSecret reports whether an object's members are a pair such as {"name": "password", "value": "…"}.
func labelsSecret(members []field) bool {
	return slices.ContainsFunc(members, func(f field) bool {
		return slices.Contains([]string{"name", "key", "field", "id", "type"}, strings.ToLower(f.name)) && isSecretName(cut(f.value))
	})
}
