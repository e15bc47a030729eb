// Package app holds the rules of apps: what may be saved, how an account is read
// from an identity page, which requests are writes, and what a receipt shows of
// one. It is pure, so the server and the worker share it.
package app

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
)

// App is a checked app in its stored form.
type App struct {
	api.App
	account *regexp.Regexp // nil takes the element's whole text
	reads   []rule
	writes  []rule
}

var keyPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// Compile checks an app and normalises its addresses. Its errors are *api.Error, and name the field.
func Compile(definition api.App) (*App, error) {
	a := &App{App: definition}
	for _, check := range []func() error{a.checkHeader, a.compileOrigins, a.compileIdentity, a.compileRules, a.checkNotation, a.checkOrdinary} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	if encoded, err := json.Marshal(a.AppDefinition); err != nil || len(encoded) > api.MaxAppBytes {
		return nil, api.Invalid("reads", "the app must be valid Unicode and at most %d bytes", api.MaxAppBytes)
	}
	return a, nil
}

// Account picks the account out of the identity element's text: the pattern's first
// group, or else its whole match. It is empty if the pattern does not match.
func (a *App) Account(text string) string {
	text = strings.TrimSpace(text)
	if a.account == nil {
		return text
	}
	match := a.account.FindStringSubmatch(text)
	switch len(match) {
	case 0:
		return ""
	case 1:
		return strings.TrimSpace(match[0])
	default:
		return strings.TrimSpace(match[1])
	}
}

func (a *App) checkHeader() error {
	a.Title = strings.TrimSpace(a.Title)
	if !keyPattern.MatchString(a.Key) {
		return api.Invalid("key", "%q must be 1 to 64 letters, digits, dots, dashes or underscores, such as erp", a.Key)
	}
	if a.Title == "" || utf8.RuneCountInString(a.Title) > api.MaxRouteTitle || strings.ContainsFunc(a.Title, unicode.IsControl) {
		return api.Invalid("title", "must be one line of 1 to %d characters", api.MaxRouteTitle)
	}
	return nil
}

func (a *App) compileOrigins() error {
	if len(a.Origins) == 0 || len(a.Origins) > api.MaxRouteOrigins {
		return api.Invalid("origins", "must list 1 to %d origins, such as https://erp.example.com", api.MaxRouteOrigins)
	}
	var origins []string
	for i, given := range a.Origins {
		origin, ok := weburl.BareOrigin(given)
		if !ok {
			return api.Invalid(fmt.Sprintf("origins[%d]", i),
				"must be a scheme, a host and at most a port, such as https://erp.example.com, with no path or wildcard")
		}
		if !slices.Contains(origins, origin) {
			origins = append(origins, origin)
		}
	}
	a.Origins = origins
	return nil
}

func (a *App) compileIdentity() error {
	identity := &a.Identity
	if identity.None {
		if *identity != (api.AppIdentity{None: true}) {
			return api.Invalid("identity.none", "cannot be given with url, selector or pattern")
		}
		return nil
	}
	if *identity == (api.AppIdentity{}) {
		return api.Invalid("identity", "needs a url and a selector, or none: true for a site with no sign-in")
	}
	page, err := weburl.Parse(identity.URL)
	if err != nil || page.UserInfo || !slices.Contains(a.Origins, page.Origin()) {
		return api.Invalid("identity.url", "must be a page within the app's origins, such as %s/", a.Origins[0])
	}
	identity.URL = page.String()
	identity.Selector = strings.TrimSpace(identity.Selector)
	if identity.Selector == "" {
		return api.Invalid("identity.selector", "must be the CSS selector of the element that names the account; in YAML, put one that starts with # in quotes")
	}
	a.account, err = compilePattern("identity.pattern", identity.Pattern)
	return err
}

func (a *App) checkOrdinary() error {
	if len(a.Ordinary) > api.MaxAppRules {
		return api.Invalid("ordinary", "must have at most %d prefixes", api.MaxAppRules)
	}
	for i, prefix := range a.Ordinary {
		if !strings.HasPrefix(prefix, "/") || strings.ContainsAny(prefix, "?#*") {
			return api.Invalid(fmt.Sprintf("ordinary[%d]", i), "must be the start of a path, such as /wp-admin/, with no query or wildcard")
		}
	}
	return nil
}

// compilePattern returns nil for an empty pattern.
func compilePattern(field, source string) (*regexp.Regexp, error) {
	switch {
	case source == "":
		return nil, nil
	case utf8.RuneCountInString(source) > api.MaxPatternLength:
		return nil, api.Invalid(field, "must be at most %d characters", api.MaxPatternLength)
	case strings.ContainsAny(source, "\b\x00"):
		return nil, api.Invalid(field, `holds a control character; inside double quotes, write \b as \\b`)
	}
	pattern, err := regexp.Compile(source)
	if err != nil {
		return nil, api.Invalid(field, "is not an RE2 pattern: %s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return pattern, nil
}
