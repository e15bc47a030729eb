// Package route holds the rules of task types: what may be saved, which requests
// match, and how parameters are read and filled into steps. It needs no database
// or network, so the server and `ambit route try` share it.
package route

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
)

// FieldError names the field of a route or request that is wrong.
type FieldError struct {
	Field   string
	Message string
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Message }

func fieldError(field, format string, args ...any) error {
	return &FieldError{Field: field, Message: fmt.Sprintf(format, args...)}
}

// Route is a checked route in its stored form, ready to match requests.
type Route struct {
	api.Route
	patterns []*regexp.Regexp
	params   params
}

var (
	keyPattern  = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)
	namePattern = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`)
	oddSpace    = regexp.MustCompile(`\p{Zs}`)
)

// Compile checks a route and fills in its defaults. Its errors are *FieldError.
func Compile(definition api.Route) (*Route, error) {
	r := &Route{Route: definition}
	for _, check := range []func() error{r.checkHeader, r.compileOrigins, r.compilePatterns, r.compileParams, r.checkSteps} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	if encoded, err := json.Marshal(r.RouteDefinition); err != nil || len(encoded) > api.MaxRouteBytes {
		return nil, fieldError("steps", "the route must be valid Unicode and at most %d bytes", api.MaxRouteBytes)
	}
	return r, nil
}

// Timeout is how long one run of a task may take.
func (r *Route) Timeout() time.Duration {
	switch {
	case r.TimeoutSeconds > 0:
		return time.Duration(r.TimeoutSeconds) * time.Second
	case r.Kind == api.RouteAgent:
		return api.DefaultAgentTimeout
	default:
		return api.DefaultPlaybookTimeout
	}
}

func (r *Route) checkHeader() error {
	r.Title = strings.TrimSpace(r.Title)
	if r.Enabled == nil {
		r.Enabled = new(true)
	}
	switch {
	case !keyPattern.MatchString(r.Key):
		return fieldError("key", "%q must be 1 to 64 letters, digits, dots, dashes or underscores, such as sales-order", r.Key)
	case r.Title == "":
		return fieldError("title", "is required")
	case utf8.RuneCountInString(r.Title) > api.MaxRouteTitle || strings.ContainsFunc(r.Title, unicode.IsControl):
		return fieldError("title", "must be one line of 1 to %d characters, with no tab or other control character", api.MaxRouteTitle)
	case r.Kind != api.RoutePlaybook && r.Kind != api.RouteAgent:
		return fieldError("kind", "must be playbook or agent, not %.40q", r.Kind)
	case r.Unattended && r.Kind != api.RoutePlaybook:
		return fieldError("unattended", "is only for a playbook, whose steps are known beforehand")
	}
	return checkSeconds("timeout_seconds", r.TimeoutSeconds, api.MaxTaskTimeout)
}

func checkSeconds(field string, seconds int, most time.Duration) error {
	if seconds < 0 || seconds > int(most.Seconds()) {
		return fieldError(field, "must be 1 to %.0f", most.Seconds())
	}
	return nil
}

func (r *Route) compileOrigins() error {
	if len(r.Origins) == 0 || len(r.Origins) > api.MaxRouteOrigins {
		return fieldError("origins", "must list 1 to %d origins, such as https://erp.example.com", api.MaxRouteOrigins)
	}
	var origins []string
	for i, given := range r.Origins {
		origin, ok := weburl.BareOrigin(given)
		if !ok {
			return fieldError(fmt.Sprintf("origins[%d]", i),
				"must be a scheme, a host and at most a port, such as https://erp.example.com, with no path or wildcard")
		}
		if !slices.Contains(origins, origin) {
			origins = append(origins, origin)
		}
	}
	r.Origins = origins
	return nil
}

func (r *Route) compilePatterns() error {
	if len(r.Match) > api.MaxRoutePatterns {
		return fieldError("match", "must have at most %d patterns", api.MaxRoutePatterns)
	}
	for i, source := range r.Match {
		pattern, err := compilePattern(fmt.Sprintf("match[%d]", i), source)
		if err != nil {
			return err
		}
		r.patterns = append(r.patterns, pattern)
	}
	return nil
}

func compilePattern(field, source string) (*regexp.Regexp, error) {
	if utf8.RuneCountInString(source) > api.MaxPatternLength {
		return nil, fieldError(field, "must be at most %d characters", api.MaxPatternLength)
	}
	if strings.ContainsAny(source, "\b\x00") {
		return nil, fieldError(field, `holds a control character; inside double quotes, write \b as \\b`)
	}
	// Requests are matched with plain spaces only, so a no-break space pasted into a pattern would never match.
	pattern, err := regexp.Compile(oddSpace.ReplaceAllString(source, " "))
	if err != nil {
		return nil, fieldError(field, "is not an RE2 pattern: %s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return pattern, nil
}
