package app

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
)

// operationFields are the names under which sites commonly say what a request is to do, the most telling first.
var operationFields = []string{
	"method", "operationname", "action", "call", "do", "op", "operation", "cmd", "command", "act", "function", "func", "fn",
	"rest_route", "route", "event", "eventtarget", "task", "query",
}

var (
	// operationName is a value that names an operation, as against one that a person typed.
	operationName = regexp.MustCompile(`^/?[A-Za-z_][\w./:$-]{0,99}$`)
	// graphQLStart is the part of a GraphQL document that says what it does.
	graphQLStart = regexp.MustCompile(`^\s*(query|mutation|subscription)\b\s*\w*`)
	// plainSegment is a part of a path that is no id: a word, a file's name or a version.
	plainSegment = regexp.MustCompile(`^(?:[A-Za-z_.~-]{0,40}|v\d{1,2}(?:\.\d)?)$`)
	// idSegment is one that is nothing but an id, as against a name with a digit in it.
	idSegment = regexp.MustCompile(`^[[:xdigit:]-]*\d[[:xdigit:]-]*$|^[A-Z]{1,6}-?\d+$`)
	digits    = regexp.MustCompile(`\d+`)
	// idInRoute is a number that is a whole part of a route, as in /posts/7/views.
	idInRoute = regexp.MustCompile(`/\d+\b`)
)

// IsActionField reports whether a parameter's name says that its value is something to do.
// The names from rest_route on may also name a part of the site.
func IsActionField(name string) bool {
	rank := operationRank(name)
	return rank >= 0 && rank < slices.Index(operationFields, "rest_route")
}

// operationRank takes _action and do[save] for action and do.
func operationRank(name string) int {
	name, _, _ = strings.Cut(strings.ToLower(name), "[")
	return slices.Index(operationFields, strings.TrimLeft(name, "_"))
}

// Kinds returns the kind of a request, or of each different call in a batch. It returns none
// if the body cannot be read, since then nothing tells one operation from another.
func Kinds(r Request) []api.RequestKind {
	address, err := weburl.Parse(r.URL)
	_, body := r.body()
	if err != nil || body == opaque || body == malformed {
		return nil
	}
	var kinds []api.RequestKind
	calls, _ := r.calls()
	for _, c := range calls {
		kind := api.RequestKind{Method: r.Method, Origin: address.Origin(), Rule: api.RequestRule{Path: withoutIDs(address.Path) + "$"}}
		traits := c.describe(&kind.Rule)
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", kind.Method, kind.Origin, pathTraits(address.Path), traits))
		kind.Key = hex.EncodeToString(sum[:16])
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// describe narrows a rule to the call's operation. It returns all that tells the call from one of
// another kind: the names of its fields, and the values of those that name an operation.
func (c call) describe(rule *api.RequestRule) (traits []string) {
	best := len(operationFields)
	for _, f := range slices.Concat(c.query, c.body) {
		rank := operationRank(f.name)
		pattern, named := operationPattern(f)
		if rank < 0 || !named {
			traits = append(traits, digits.ReplaceAllString(f.name, "0"))
			// No rule may hold such a value, but op=1 and op=2 are still different operations.
			if IsActionField(f.name) && !strings.HasSuffix(f.name, "]") {
				traits = append(traits, f.name+"="+f.value)
			}
			continue
		}
		traits = append(traits, f.name+"="+pattern)
		if rank < best {
			best = rank
			rule.Field = f.name
			rule.Pattern = pattern
		}
	}
	slices.Sort(traits)
	return slices.Compact(traits)
}

// operationPattern returns the pattern that matches a field's operation with any ids, if it names one.
func operationPattern(f field) (pattern string, named bool) {
	switch {
	case strings.EqualFold(f.name, "query"):
		start := strings.TrimSpace(graphQLStart.FindString(f.value))
		return `^\s*` + regexp.QuoteMeta(start) + `\b`, start != ""
	case strings.HasSuffix(f.name, "]"):
		// The name says it, as in do[save], and the value is only the button's caption.
		return "", !digits.MatchString(f.name)
	case operationName.MatchString(f.value):
		return "^" + idInRoute.ReplaceAllString(regexp.QuoteMeta(f.value), `/\d+`) + "$", true
	}
	return "", false
}

// withoutIDs puts a * for each segment of a path that may be an id.
func withoutIDs(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if !plainSegment.MatchString(segment) {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

// pathTraits keeps more of a path than withoutIDs may show: of a name with digits, it keeps the letters.
func pathTraits(path string) []string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		segments[i] = digits.ReplaceAllString(segment, "0")
		if idSegment.MatchString(segment) {
			segments[i] = "*"
		}
	}
	return segments
}
