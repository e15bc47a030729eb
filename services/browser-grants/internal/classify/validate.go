package classify

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ambitworks/ambit/api"
)

// Validate checks that the facts describe one action. A field that belongs to
// another kind is refused, since nothing would judge it.
func Validate(facts api.ActionFacts) error {
	a := facts.Action
	if a.Kind == api.ActionSendRequest {
		if a.Method == "" || a.URL == "" {
			return errors.New("a request needs action.method and action.url")
		}
		a.Method = ""
		a.URL = ""
	}
	for _, f := range [...]struct {
		name  string
		value string
		kind  api.ActionKind
	}{
		{"url", a.URL, api.ActionNavigate}, {"text", a.Text, api.ActionType}, {"option", a.Option, api.ActionSelect}, {"key", a.Key, api.ActionPress},
		{"method", a.Method, api.ActionSendRequest},
	} {
		if f.value != "" && a.Kind != f.kind {
			return fmt.Errorf("action.%s belongs to a %s, not to a %s", f.name, f.kind, a.Kind)
		}
	}
	switch {
	case a.OldText != "" || a.Onto != nil || a.Files != nil || a.Fields != nil:
		return fmt.Errorf("action.old_text, onto, files and fields do not belong to a %s", a.Kind)
	case a.Kind == api.ActionNavigate && a.URL == "":
		return errors.New("a navigate needs action.url")
	case a.Kind == api.ActionPress && !slices.Contains(api.PressKeys, a.Key):
		return fmt.Errorf("action.key must be one of %s; use a type for keys that print", strings.Join(api.PressKeys, ", "))
	case facts.Element != nil && slices.ContainsFunc(facts.Element.Labels, func(l string) bool {
		return utf8.RuneCountInString(l) > api.MaxLabelLength
	}):
		return fmt.Errorf("a label in element.labels has more than %d characters", api.MaxLabelLength)
	}
	return nil
}
