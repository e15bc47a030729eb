package app

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
)

// rule is one of an app's reads or writes.
type rule struct {
	path    *regexp.Regexp // searches a path without percent-escapes
	field   string         // empty if the path alone decides
	pattern *regexp.Regexp // nil matches every value
}

func (r rule) matches(value string) bool { return r.pattern == nil || r.pattern.MatchString(value) }

func (a *App) compileRules() (err error) {
	if a.reads, err = compileRules("reads", a.Reads); err != nil {
		return err
	}
	a.writes, err = compileRules("writes", a.Writes)
	return err
}

func compileRules(list string, given []api.RequestRule) ([]rule, error) {
	if len(given) > api.MaxAppRules {
		return nil, api.Invalid(list, "must have at most %d rules", api.MaxAppRules)
	}
	rules := make([]rule, len(given))
	for i, r := range given {
		at := fmt.Sprintf("%s[%d]", list, i)
		switch {
		case !strings.HasPrefix(r.Path, "/"):
			return nil, api.Invalid(at+".path", "must be the start of a path, such as /api/search")
		case strings.ContainsAny(wholeSegmentStars.ReplaceAllString(r.Path, ""), "?#*"):
			return nil, api.Invalid(at+".path", "is a prefix with no query, and no wildcard but a * between slashes; match a query parameter with field and pattern")
		case r.Pattern != "" && r.Field == "":
			return nil, api.Invalid(at+".field", "must name the field whose value the pattern searches")
		}
		pattern, err := compilePattern(at+".pattern", r.Pattern)
		if err != nil {
			return nil, err
		}
		rules[i] = rule{path: compilePath(r.Path), field: r.Field, pattern: pattern}
	}
	return rules, nil
}

// wholeSegmentStars finds each * that is a whole segment. One at the very end would add nothing to a prefix.
var wholeSegmentStars = regexp.MustCompile(`(?:/\*)+(?:/|\$$)`)

func compilePath(path string) *regexp.Regexp {
	path, whole := strings.CutSuffix(path, "$")
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		segments[i] = regexp.QuoteMeta(strings.ToValidUTF8(unescapePath(segment), "\ufffd"))
		if segment == "*" {
			segments[i] = "[^/]+"
		}
	}
	source := "^" + strings.Join(segments, "/")
	if whole {
		source += "$"
	}
	return regexp.MustCompile(source)
}

// IsWrite reports whether a request may change a record. It does unless its method is GET,
// HEAD or OPTIONS, or a rule says otherwise. Writes win over reads, and doubt is a write.
//
// Rules count only on the app's origins, and a nil App has none. To ask whether a
// WebSocket is harmless, give its ws or wss address with the method POST.
func (a *App) IsWrite(r Request) bool {
	byMethod := r.Method != http.MethodGet && r.Method != http.MethodHead && r.Method != http.MethodOptions
	if a == nil || len(a.reads)+len(a.writes) == 0 {
		return byMethod
	}
	if rest, isSocket := strings.CutPrefix(r.URL, "ws"); isSocket {
		r.URL = "http" + rest
	}
	address, err := weburl.Parse(r.URL)
	if err != nil {
		return byMethod || len(a.writes) > 0
	}
	if !slices.Contains(a.Origins, address.Origin()) {
		return byMethod
	}
	path := unescapePath(address.Path)
	// The browser has resolved plain dot segments. One that is left was escaped, and the site may still follow it.
	if slices.Contains(strings.FieldsFunc(path, func(c rune) bool { return c == '/' || c == '\\' || c == ';' }), "..") {
		return byMethod || len(a.writes) > 0
	}
	writes := rulesFor(a.writes, path)
	reads := rulesFor(a.reads, path)
	switch {
	case slices.ContainsFunc(writes, hasNoField):
		return true
	case len(writes) == 0 && (!byMethod || slices.ContainsFunc(reads, hasNoField)):
		return false
	case len(writes) == 0 && len(reads) == 0:
		return true
	}
	calls, readable := r.calls()
	if !readable {
		return true
	}
	return slices.ContainsFunc(calls, func(c call) bool { return c.matchesAny(writes) || byMethod && !c.isRead(reads) })
}

func hasNoField(r rule) bool { return r.field == "" }

func rulesFor(rules []rule, path string) []rule {
	var found []rule
	for _, r := range rules {
		if r.path.MatchString(path) {
			found = append(found, r)
		}
	}
	return found
}

func unescapePath(path string) string {
	if plain, err := url.PathUnescape(path); err == nil {
		return plain
	}
	return path
}

// call is one operation that a request asks for. A batch has several, which share the query.
type call struct {
	query, body []field
}

// calls reports false if the body cannot be read as what it says that it is.
func (r Request) calls() ([]call, bool) {
	query := r.query()
	body, kind := r.body()
	if kind != jsonBatch || len(body) == 0 {
		return []call{{query, body}}, kind != malformed
	}
	calls := make([]call, len(body))
	for i, item := range body {
		calls[i] = call{query, item.children}
	}
	return calls, true
}

// values returns every value that the call gives a field. A list counts as the field given several times.
func (c call) values(name string) []string {
	var values []string
	for _, f := range slices.Concat(c.query, c.body) {
		switch {
		case f.name != name:
		case f.isList && len(f.children) > 0:
			for _, item := range f.children {
				values = append(values, item.value)
			}
		default:
			values = append(values, f.value)
		}
	}
	return values
}

func (c call) matchesAny(rules []rule) bool {
	return slices.ContainsFunc(rules, func(r rule) bool { return slices.ContainsFunc(c.values(r.field), r.matches) })
}

// isRead reports whether the call has a field all of whose values are reads, each by any of the rules.
func (c call) isRead(reads []rule) bool {
	return slices.ContainsFunc(reads, func(named rule) bool {
		values := c.values(named.field)
		unknown := func(value string) bool {
			return !slices.ContainsFunc(reads, func(r rule) bool { return r.field == named.field && r.matches(value) })
		}
		return hasNoField(named) || len(values) > 0 && !slices.ContainsFunc(values, unknown)
	})
}
