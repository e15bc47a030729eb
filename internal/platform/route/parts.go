package route

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ambitworks/ambit/api"
)

// split cuts a field of a route into its own text and the names in it. It returns nil if there is no name.
func split(source string, styleFor func(name string) style) []api.Part {
	var parts []api.Part
	from := 0
	for _, span := range placeholder.FindAllStringSubmatchIndex(source, -1) {
		if span[0] > from {
			parts = append(parts, api.Part{Text: source[from:span[0]]})
		}
		name := source[span[2]:span[3]]
		s := styleFor(name)
		parts = append(parts, api.Part{Name: name, DecimalMark: s.decimalMark, DateFormat: s.dateFormat})
		from = span[1]
	}
	if parts != nil && from < len(source) {
		parts = append(parts, api.Part{Text: source[from:]})
	}
	return parts
}

// join writes parts as a field shows them, with each name that is left in braces.
func join(parts []api.Part) (text string, whole bool) {
	var joined strings.Builder
	whole = true
	for _, part := range parts {
		joined.WriteString(part.Text)
		if part.Name != "" {
			joined.WriteString("{{" + part.Name + "}}")
			whole = false
		}
	}
	return joined.String(), whole
}

// room is how many more bytes of values may be filled in.
type room int

func (r *room) take(value string) error {
	if *r -= room(len(value)); *r < 0 {
		return fieldError("params", "are too long to be filled into the steps")
	}
	return nil
}

// unfitValue is a value that would change what its step means.
type unfitValue struct {
	name  string
	field string
}

func (e unfitValue) Error() string {
	if e.field == "url" {
		return fmt.Sprintf("%s is part of the address, so it must not be empty, . or ..", e.name)
	}
	return fmt.Sprintf("%s is empty, and the step's %s needs it", e.name, e.field)
}

// explain turns an unfitValue into the refusal of a request. prefix starts the name of the value.
func explain(err error, prefix, path string) error {
	unfit, isUnfit := errors.AsType[unfitValue](err)
	switch {
	case !isUnfit:
		return err
	case unfit.field == "url":
		return fieldError(strings.TrimSuffix(prefix, "."), "a value in the address of %s must not be empty, . or ..", path)
	}
	return fieldError(prefix+unfit.name, "must not be empty, because %s.%s needs it", path, unfit.field)
}

// Resolve fills into a step the values that earlier steps have read. What still lacks a value stays in its Parts.
func Resolve(step api.Step, read map[string]string) (api.Step, error) {
	err := resolve(&step, new(room(api.MaxFilledStepsBytes)), func(name string) (string, bool) {
		value, known := read[name]
		return value, known
	})
	return step, err
}

// resolve fills in the parts whose values are known. It leaves the step's old Parts alone, since copies of the step share them.
func resolve(step *api.Step, space *room, valueOf func(name string) (string, bool)) error {
	pending := step.Parts
	if len(pending) == 0 {
		return nil
	}
	step.Parts = nil
	for _, field := range templates(step) {
		if pending[field.name] == nil {
			continue
		}
		parts, err := field.resolve(step, pending[field.name], space, valueOf)
		if err != nil {
			return err
		}
		if parts == nil {
			continue
		}
		if step.Parts == nil {
			step.Parts = map[string][]api.Part{}
		}
		step.Parts[field.name] = parts
	}
	return nil
}

// resolve sets one field of the step, and returns its parts unless all are filled in.
func (field template) resolve(step *api.Step, parts []api.Part, space *room, valueOf func(string) (string, bool)) ([]api.Part, error) {
	filled := make([]api.Part, len(parts))
	var lastName, lastValue string
	for i, part := range parts {
		filled[i] = part
		value, known := valueOf(part.Name)
		if part.Name == "" || !known {
			continue
		}
		filled[i] = api.Part{Text: field.escape(style{part.DecimalMark, part.DateFormat}.write(value))}
		if err := space.take(filled[i].Text); err != nil {
			return nil, err
		}
		lastName = part.Name
		lastValue = value
	}
	before, _ := join(parts)
	text, whole := join(filled)
	*field.value = text
	switch {
	case field.name == "url" && reshapesPath(before, text):
		return nil, unfitValue{lastName, field.name}
	case !whole:
		return filled, nil
	case isBlank(text) && field.name != kindOf(*step).mayBeBlank:
		// An empty name or expectation would match anything.
		return nil, unfitValue{lastName, field.name}
	case step.Do == api.StepType && field.name == "text" && len(parts) == 1 && text != lastValue:
		step.Plain = lastValue
	}
	return nil, nil
}
