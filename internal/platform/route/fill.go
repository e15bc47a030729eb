package route

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
)

var placeholder = regexp.MustCompile(`\{\{ *(\w+) *\}\}`)

// template is a field of a step that may hold parameters.
type template struct {
	name  string
	value *string
	// escape keeps a value from being read as the field's syntax.
	escape func(string) string
	// misplaced says why no escaping is safe after the given text, if so. Otherwise it returns a
	// short text that ends in the same place once a value is there, so that none is read twice.
	misplaced func(before string) (problem, standIn string)
}

func templates(s *api.Step) []template {
	verbatim := func(value string) string { return value }
	anywhere := func(string) (_, _ string) { return "", "" }
	return []template{
		{"url", &s.URL, escapeURL, misplacedInURL},
		{"selector", &s.Selector, escapeCSS, misplacedInCSS},
		{"name", &s.Name, verbatim, anywhere},
		{"text", &s.Text, verbatim, anywhere},
		{"option", &s.Option, verbatim, anywhere},
	}
}

// Fill returns the steps that a task runs, with Write set on every write.
// Values are filled in once and never read as templates themselves.
func (r *Route) Fill(params map[string]string) ([]api.Step, error) {
	steps := slices.Clone(r.Steps)
	size := 0
	for i := range steps {
		step := &steps[i]
		step.Write = step.IsWrite()
		for _, field := range templates(step) {
			source, name := *field.value, ""
			*field.value = placeholder.ReplaceAllStringFunc(source, func(found string) string {
				if size > api.MaxFilledStepsBytes {
					return ""
				}
				name = strings.Trim(found, "{} ")
				value := field.escape(params[name])
				size += len(value)
				return value
			})
			switch {
			case size > api.MaxFilledStepsBytes:
				return nil, fieldError("params", "must fill at most %d bytes into the steps", api.MaxFilledStepsBytes)
			case name == "":
			case field.name == "url" && reshapesPath(source, step.URL):
				return nil, fieldError("params", "a value in the address of steps[%d] must not be empty, . or ..", i)
			case strings.TrimSpace(*field.value) == "" && (field.name != "text" || step.Do != api.StepType):
				// An empty name or expectation would match anything.
				return nil, fieldError("params."+name, "must not be empty, because steps[%d].%s needs it", i, field.name)
			}
		}
	}
	return steps, nil
}

func escapeURL(value string) string {
	return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
}

var (
	pastTheHost    = regexp.MustCompile(`(?i)^\s*https?://[^\s/\\?#]+[/?#]`)
	openEscape     = regexp.MustCompile(`%[0-9A-Fa-f]?$`)
	vanishingPiece = regexp.MustCompile(`(?i)^(\.|%2e){0,2}$`)
)

func misplacedInURL(before string) (problem, standIn string) {
	if !pastTheHost.MatchString(before) || openEscape.MatchString(before) {
		return "may stand only in the path, query or fragment, and not inside a % escape", ""
	}
	return "", "https://host/x"
}

// reshapesPath reports whether a value made a segment of the path, or of a
// fragment used as one, empty or a dot segment. Browsers resolve those even when
// they are escaped, so /orders/../delete cannot be kept as text.
func reshapesPath(source, filled string) bool {
	segments := func(address string) []string {
		address, fragment, _ := strings.Cut(address, "#")
		path, _, _ := strings.Cut(address, "?")
		fragment, _, _ = strings.Cut(fragment, "?")
		return strings.Split(strings.ReplaceAll(path+"/"+fragment, `\`, "/"), "/")
	}
	before := segments(source)
	for i, segment := range segments(filled) {
		if segment != before[i] && vanishingPiece.MatchString(strings.TrimSpace(segment)) {
			return true
		}
	}
	return false
}

// escapeCSS writes hexadecimal escapes, which mean the same in a CSS string and in an identifier.
func escapeCSS(value string) string {
	var escaped strings.Builder
	for i, r := range value {
		letter := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r == '_' || r > 0xa0
		if letter || i > 0 && (r == '-' || r >= '0' && r <= '9') {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, `\%x `, r)
		}
	}
	return escaped.String()
}

var (
	closedCSS     = regexp.MustCompile(`(?s)^(?:[^"'\\]|\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')*`)
	idOrClass     = regexp.MustCompile(`[#.][\w-]*$`)
	openCSSEscape = regexp.MustCompile(`\\[0-9A-Fa-f]{0,6}$`)
)

func misplacedInCSS(before string) (problem, standIn string) {
	openString := before[len(closedCSS.FindString(before)):]
	switch {
	case openCSSEscape.MatchString(before):
	case openString != "":
		return "", openString[:1] + "x"
	case idOrClass.MatchString(before):
		return "", "#x"
	}
	return `may stand only inside quotes, as in [data-sku="{{sku}}"], or in an id or class, as in #row-{{id}}`, ""
}
