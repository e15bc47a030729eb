package route

import (
	"fmt"

	"github.com/ambitworks/ambit/api"
)

var roleWords = map[string]string{
	"textbox": "field", "searchbox": "search field", "spinbutton": "number field", "combobox": "list",
	"listbox": "list", "checkbox": "box", "radio": "choice", "menuitem": "menu item", "": "element",
}

// Describe says what a step does in plain English. Values are quoted with their
// line breaks and control characters escaped, so none can pose as another step.
func Describe(s api.Step) string {
	element := describeElement(s)
	switch s.Do {
	case api.StepNavigate:
		return "Open " + s.URL
	case api.StepClick:
		return "Click " + element
	case api.StepType:
		if s.Text == "" {
			return "Clear " + element
		}
		return fmt.Sprintf("Type %q into %s", s.Text, element)
	case api.StepSelect:
		return fmt.Sprintf("Choose %q in %s", s.Option, element)
	case api.StepCheck:
		if s.Checked != nil && !*s.Checked {
			return "Untick " + element
		}
		return "Tick " + element
	case api.StepPress:
		if element == "" {
			return "Press " + s.Key
		}
		return fmt.Sprintf("Press %s in %s", s.Key, element)
	case api.StepExpect:
		switch {
		case element == "":
			return fmt.Sprintf("Wait until the page shows %q", s.Text)
		case s.Text == "":
			return "Wait for " + element
		}
		return fmt.Sprintf("Wait until %s shows %q", element, s.Text)
	case api.StepRead:
		return fmt.Sprintf("Read %s from %s", s.As, element)
	}
	return string(s.Do)
}

func describeElement(s api.Step) string {
	word, known := roleWords[s.Role]
	if !known {
		word = s.Role
	}
	switch {
	case s.Selector != "":
		return "the element " + s.Selector
	case s.Name != "":
		return fmt.Sprintf("the %q %s", s.Name, word)
	case s.Role != "":
		return "the " + word
	}
	return ""
}
