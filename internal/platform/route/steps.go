package route

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
)

// shape lists the fields that one kind of step must and may have.
type shape struct {
	needsElement bool
	needs, takes []string
}

var shapes = map[api.StepKind]shape{
	api.StepNavigate: {needs: []string{"url"}, takes: []string{"write", "repeatable"}},
	api.StepClick:    {needsElement: true, takes: acting()},
	api.StepType:     {needsElement: true, takes: acting("text")},
	api.StepSelect:   {needsElement: true, needs: []string{"option"}, takes: acting()},
	api.StepCheck:    {needsElement: true, takes: acting("checked")},
	api.StepPress:    {needs: []string{"key"}, takes: acting()},
	api.StepExpect:   {takes: []string{"role", "name", "selector", "text", "exact", "absent", "repeatable"}},
	api.StepRead:     {needsElement: true, needs: []string{"as"}, takes: []string{"role", "name", "selector", "optional", "repeatable"}},
}

func acting(more ...string) []string {
	return append(more, "role", "name", "selector", "repeatable", "write")
}

var rolePattern = regexp.MustCompile(`^[A-Za-z-]{1,40}$`)

func (r *Route) checkSteps() error {
	switch {
	case r.Kind == api.RouteAgent && len(r.Steps) > 0:
		return fieldError("steps", "an agent route has no steps")
	case r.Kind == api.RoutePlaybook && (len(r.Steps) == 0 || len(r.Steps) > api.MaxRouteSteps):
		return fieldError("steps", "a playbook needs 1 to %d steps", api.MaxRouteSteps)
	}
	var outputs []string
	for i, step := range r.Steps {
		at := fmt.Sprintf("steps[%d]", i)
		if err := checkShape(at, step); err != nil {
			return err
		}
		if err := r.checkTemplates(at, step); err != nil {
			return err
		}
		if step.As != "" && slices.Contains(outputs, step.As) {
			return fieldError(at+".as", "%s is read twice", step.As)
		}
		outputs = append(outputs, step.As)
	}
	return nil
}

func checkShape(at string, s api.Step) error {
	shape, known := shapes[s.Do]
	if !known {
		return fieldError(at+".do", "must be navigate, click, type, select, check, press, expect or read")
	}
	for _, field := range []struct {
		name string
		set  bool
	}{
		{"url", s.URL != ""}, {"role", s.Role != ""}, {"name", s.Name != ""}, {"selector", s.Selector != ""},
		{"text", s.Text != ""}, {"option", s.Option != ""}, {"checked", s.Checked != nil}, {"key", s.Key != ""},
		{"as", s.As != ""}, {"repeatable", s.Repeatable}, {"write", s.Write},
		{"exact", s.Exact}, {"absent", s.Absent}, {"optional", s.Optional},
	} {
		needed := slices.Contains(shape.needs, field.name)
		if needed && !field.set {
			return fieldError(at+"."+field.name, "is required in a %s step", s.Do)
		}
		if field.set && !needed && !slices.Contains(shape.takes, field.name) {
			return fieldError(at+"."+field.name, "has no meaning in a %s step", s.Do)
		}
	}
	named := s.Role != "" || strings.TrimSpace(s.Name) != ""
	hasElement := named || strings.TrimSpace(s.Selector) != ""
	switch {
	case named && s.Selector != "":
		return fieldError(at+".selector", "give either a selector, or a role and name")
	case shape.needsElement && !hasElement:
		return fieldError(at, "a %s step needs a role and name, or a selector", s.Do)
	case s.Do == api.StepExpect && !hasElement && strings.TrimSpace(s.Text) == "":
		return fieldError(at+".text", "an expect step needs a text, an element or both")
	case s.Role != "" && !rolePattern.MatchString(s.Role):
		return fieldError(at+".role", "must be an ARIA role, such as button or textbox")
	case s.Key != "" && !slices.Contains(api.StepKeys, s.Key):
		return fieldError(at+".key", "must be one of %s", strings.Join(api.StepKeys, ", "))
	case s.As != "" && !namePattern.MatchString(s.As):
		return fieldError(at+".as", "must be letters, digits and underscores, such as order_number")
	case s.Repeatable && s.Write:
		return fieldError(at+".write", "a step cannot be both a write and repeatable")
	}
	return checkSeconds(at+".timeout_seconds", s.TimeoutSeconds, api.MaxStepTimeout)
}

func (r *Route) checkTemplates(at string, s api.Step) error {
	for _, field := range templates(&s) {
		source, where := *field.value, at+"."+field.name
		if utf8.RuneCountInString(source) > api.MaxStepFieldLength || strings.ContainsRune(source, 0) {
			return fieldError(where, "must be text of at most %d characters", api.MaxStepFieldLength)
		}
		if strings.Contains(placeholder.ReplaceAllString(source, "x"), "{{") {
			return fieldError(where, "has a {{ that does not start a parameter such as {{customer}}")
		}
		var problem, standIn string
		from := 0
		for _, span := range placeholder.FindAllStringSubmatchIndex(source, -1) {
			name := source[span[2]:span[3]]
			p := r.param(name)
			if p == nil {
				return fieldError(where, "{{%s}} is not among the route's params", name)
			}
			p.optional = false
			if problem, standIn = field.misplaced(standIn + source[from:span[0]]); problem != "" {
				return fieldError(where, "{{%s}} %s", name, problem)
			}
			from = span[1]
		}
	}
	if s.Do != api.StepNavigate {
		return nil
	}
	origin, err := weburl.Origin(placeholder.ReplaceAllString(s.URL, "x"))
	if err != nil {
		return fieldError(at+".url", "must be a whole address, such as %s/orders", r.Origins[0])
	}
	if !slices.Contains(r.Origins, origin) {
		return fieldError(at+".url", "%s is not among the route's origins", origin)
	}
	return nil
}
