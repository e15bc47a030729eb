package route

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ambitworks/ambit/api"
)

type param struct {
	api.Param
	whole *regexp.Regexp // nil accepts any value
	// optional marks a named group that is not declared, and that no step needs a value of.
	optional bool
}

func (r *Route) param(name string) *param {
	for i := range r.params {
		if r.params[i].Name == name {
			return &r.params[i]
		}
	}
	return nil
}

func (r *Route) compileParams() error {
	if len(r.Params) > api.MaxRouteParams {
		return fieldError("params", "must have at most %d parameters", api.MaxRouteParams)
	}
	for i, declared := range r.Params {
		field := fmt.Sprintf("params[%d]", i)
		if !namePattern.MatchString(declared.Name) {
			return fieldError(field+".name", "must be letters, digits and underscores, such as order_number")
		}
		if r.param(declared.Name) != nil {
			return fieldError(field+".name", "%s is declared twice", declared.Name)
		}
		p := param{Param: declared}
		if declared.Pattern != "" {
			whole, err := compilePattern(field+".pattern", declared.Pattern)
			if err != nil {
				return err
			}
			whole.Longest()
			p.whole = whole
		}
		if declared.Default != nil && *declared.Default != "" {
			if _, problem := p.accept(*declared.Default); problem != "" {
				return fieldError(field+".default", "%s", problem)
			}
		}
		r.params = append(r.params, p)
	}
	for _, pattern := range r.patterns {
		for _, name := range pattern.SubexpNames() {
			if name != "" && r.param(name) == nil {
				r.params = append(r.params, param{Param: api.Param{Name: name}, optional: true})
			}
		}
	}
	if len(r.params) > api.MaxRouteParams {
		return fieldError("match", "must name at most %d groups", api.MaxRouteParams)
	}
	return nil
}

// accept returns the value to use, or what is wrong with it. The problem never
// quotes the value, which is task content.
func (p *param) accept(value string) (accepted, problem string) {
	switch {
	case utf8.RuneCountInString(value) > api.MaxTaskText:
		return "", fmt.Sprintf("must be at most %d characters", api.MaxTaskText)
	case strings.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }):
		return "", "must not hold control characters"
	case p.whole == nil:
		return value, ""
	}
	for _, spelling := range []string{value, strings.Map(narrow, value)} {
		if span := p.whole.FindStringIndex(spelling); span != nil && span[1]-span[0] == len(spelling) {
			return spelling, ""
		}
	}
	return "", "must match " + p.Pattern
}

// Bind reads a request's parameters: those given outright, else those that the
// message supplies, else the defaults. Its errors are *FieldError.
func (r *Route) Bind(m Message, given map[string]string) (map[string]string, error) {
	values := r.captures(m)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if r.param(name) == nil {
			return nil, fieldError("params."+name, "route %s has no such parameter", r.Key)
		}
		values[name] = Plain(given[name])
	}
	for _, p := range r.params {
		value := values[p.Name]
		switch {
		case value != "":
			accepted, problem := p.accept(value)
			if problem != "" {
				return nil, fieldError("params."+p.Name, "%s", problem)
			}
			values[p.Name] = accepted
		case p.Default != nil:
			values[p.Name] = *p.Default
		case !p.optional:
			return nil, fieldError("params."+p.Name, "is required, and the request does not supply it")
		}
	}
	return values, nil
}
