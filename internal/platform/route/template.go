package route

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ambitworks/ambit/api"
)

var placeholder = regexp.MustCompile(`\{\{ *(\w+) *\}\}`)

// template is a field of a step that may hold parameters.
type template struct {
	name  string
	value *string
	// isWords marks a field that people read, in which a number or a date is written as the site writes it.
	isWords bool
	// escape keeps a value from being read as the field's syntax.
	escape func(string) string
	// checkPlace is given the text before a parameter, and returns a problem if no escaping
	// is safe there. Otherwise it returns a short stand-in for that text and the value. The next
	// call gets the stand-in in their place, which keeps the check linear in the field's length.
	checkPlace func(before string) (problem, standIn string)
}

func templates(s *api.Step) []template {
	verbatim := func(value string) string { return value }
	anywhere := func(string) (_, _ string) { return "", "" }
	return []template{
		{"url", &s.URL, false, escapeURL, checkPlaceInURL},
		{"selector", &s.Selector, false, escapeCSS, checkPlaceInCSS},
		{"name", &s.Name, true, verbatim, anywhere},
		{"text", &s.Text, true, verbatim, anywhere},
		{"option", &s.Option, true, verbatim, anywhere},
		{"file", &s.File, false, verbatim, anywhere},
		{"note", &s.Note, false, verbatim, anywhere},
		{"within.selector", &s.Within.Selector, false, escapeCSS, checkPlaceInCSS},
		{"within.name", &s.Within.Name, true, verbatim, anywhere},
		{"within.text", &s.Within.Text, true, verbatim, anywhere},
	}
}

// checkTemplate checks the parameters in one field, and makes each of them required.
// Those that an if around the field has tested stay optional.
func (n names) checkTemplate(path string, field template) error {
	source := *field.value
	if utf8.RuneCountInString(source) > api.MaxStepFieldLength || strings.ContainsRune(source, 0) {
		return fieldError(path, "must be text of at most %d characters", api.MaxStepFieldLength)
	}
	if strings.Contains(placeholder.ReplaceAllString(source, "x"), "{{") {
		return fieldError(path, "has a {{ that does not start a parameter such as {{customer}}")
	}
	var problem, standIn string
	from := 0
	for _, span := range placeholder.FindAllStringSubmatchIndex(source, -1) {
		name := source[span[2]:span[3]]
		if !n.has(name) {
			return fieldError(path, "{{%s}} is not among the route's params, the fields of an each around the step, or what earlier steps read", name)
		}
		p := cmp.Or(n.declared(name), &param{})
		if p.Type == api.ParamList {
			return fieldError(path, "{{%s}} is a list; use its fields inside an each step", name)
		}
		if err := checkFileUse(path, name, p.Type); err != nil {
			return err
		}
		if !slices.Contains(n.tested, name) {
			p.optional = false
		}
		problem, standIn = field.checkPlace(standIn + source[from:span[0]])
		if problem != "" {
			return fieldError(path, "{{%s}} %s", name, problem)
		}
		from = span[1]
	}
	return nil
}
