package route

import (
	"slices"

	"github.com/ambitworks/ambit/api"
)

// kind is all that Ambit knows of one kind of step, apart from how a worker plays it.
type kind struct {
	name    api.StepKind
	purpose Purpose
	element elementRule
	// required and optional are the kind's own fields, by their names in JSON. The
	// fields of the element and of the write rule follow from those.
	required []string
	optional []string
	// mayBeBlank names the one field, if any, that a blank parameter may leave empty.
	mayBeBlank string
	write      writeRule
	// check, if there is one, holds the rules that tie fields together.
	check func(path string, s api.Step) error
	// phrase returns the English from which package wording makes a sentence in
	// each language. A name in braces stands for that part of the step.
	phrase func(s api.Step) string
}

// Purpose is what a kind of step does with the page. It decides how the worker reads values back, and what it takes for evidence.
type Purpose int

const (
	// Operates is an action to which the page may answer in any way, such as by taking a form's values.
	Operates Purpose = iota + 1
	// Enters puts a value into a field, which must leave the other fields as they are.
	Enters
	// Looks changes nothing, and may show that the write before it went through.
	Looks
	// Steers shapes the run, and has no function in the worker.
	Steers
)

type elementRule int

const (
	noElement elementRule = iota
	optionalElement
	requiredElement
)

// writeRule says when a step may change a record. The zero value is the cautious one.
type writeRule int

const (
	writeUnlessRepeatable writeRule = iota
	writeIfMarked
	neverWrite
)

var kinds = []kind{
	{
		name:     api.StepNavigate,
		purpose:  Operates,
		required: []string{"url"},
		write:    writeIfMarked,
		phrase:   always("Open {url}"),
	},
	{
		name:    api.StepClick,
		purpose: Operates,
		element: requiredElement,
		write:   writeUnlessRepeatable,
		phrase:  always("Click {element}"),
	},
	{
		name:    api.StepDoubleClick,
		purpose: Operates,
		element: requiredElement,
		write:   writeUnlessRepeatable,
		phrase:  always("Double-click {element}"),
	},
	{
		name:    api.StepHover,
		purpose: Operates,
		element: requiredElement,
		write:   neverWrite,
		phrase:  always("Point at {element}"),
	},
	{
		name:       api.StepType,
		purpose:    Enters,
		element:    requiredElement,
		optional:   []string{"text"},
		mayBeBlank: "text",
		write:      writeUnlessRepeatable,
		phrase: func(s api.Step) string {
			if s.Text == "" {
				return "Clear {element}"
			}
			return "Type {text} into {element}"
		},
	},
	{
		name:     api.StepSelect,
		purpose:  Enters,
		element:  requiredElement,
		required: []string{"option"},
		write:    writeUnlessRepeatable,
		phrase:   always("Choose {option} in {element}"),
	},
	{
		name:     api.StepChoose,
		purpose:  Enters,
		element:  requiredElement,
		required: []string{"option"},
		write:    writeUnlessRepeatable,
		phrase:   always("Choose {option} in {element}"),
	},
	{
		name:     api.StepCheck,
		purpose:  Enters,
		element:  requiredElement,
		optional: []string{"checked"},
		write:    writeUnlessRepeatable,
		phrase: func(s api.Step) string {
			if s.Checked != nil && !*s.Checked {
				return "Untick {element}"
			}
			return "Tick {element}"
		},
	},
	{
		name:     api.StepPress,
		purpose:  Operates,
		element:  optionalElement,
		required: []string{"key"},
		write:    writeUnlessRepeatable,
		phrase: func(s api.Step) string {
			if HasElement(s) {
				return "Press {key} in {element}"
			}
			return "Press {key}"
		},
	},
	{
		name:     api.StepExpect,
		purpose:  Looks,
		element:  optionalElement,
		optional: []string{"text", "exact", "absent"},
		write:    neverWrite,
		check:    checkPageCondition,
		phrase: func(s api.Step) string {
			if s.Text == "" && !s.Absent {
				return "Wait for {element}"
			}
			return "Wait until {condition}"
		},
	},
	{
		name:     api.StepRead,
		purpose:  Looks,
		element:  requiredElement,
		required: []string{"as"},
		optional: []string{"optional", "table"},
		write:    neverWrite,
		phrase: func(s api.Step) string {
			if s.Table {
				return "Read the table {as} from {element}"
			}
			if s.Optional {
				return "Read {as} from {element}, which may be empty"
			}
			return "Read {as} from {element}"
		},
	},
	{
		name:     api.StepIf,
		purpose:  Looks,
		element:  optionalElement,
		required: []string{"then"},
		optional: []string{"text", "exact", "absent", "param", "else"},
		write:    neverWrite,
		check:    checkIf,
		phrase:   always("If {condition}"),
	},
	{
		name:     api.StepEach,
		purpose:  Steers,
		required: []string{"in", "steps"},
		write:    neverWrite,
		phrase:   always("For each item in {in}"),
	},
	{
		name:       api.StepStop,
		purpose:    Steers,
		required:   []string{"note"},
		optional:   []string{"outcome"},
		mayBeBlank: "note",
		write:      neverWrite,
		check:      checkStop,
		phrase: func(s api.Step) string {
			if s.Outcome == api.TaskFailed {
				return "Stop as failed, with the note {note}"
			}
			return "Stop as done, with the note {note}"
		},
	},
	{
		name:     api.StepUpload,
		purpose:  Operates,
		element:  requiredElement,
		required: []string{"file"},
		write:    writeUnlessRepeatable,
		check:    checkUpload,
		phrase:   always("Upload {file} through {element}"),
	},
	{
		name:     api.StepDownload,
		purpose:  Operates,
		element:  requiredElement,
		required: []string{"as"},
		write:    writeUnlessRepeatable,
		phrase:   always("Download {as} by clicking {element}"),
	},
}

func always(phrase string) func(api.Step) string {
	return func(api.Step) string { return phrase }
}

// kindOf returns nil for a kind that this version does not know.
func kindOf(s api.Step) *kind {
	for i := range kinds {
		if kinds[i].name == s.Do {
			return &kinds[i]
		}
	}
	return nil
}

// takes reports whether a step of this kind may have the field.
func (k *kind) takes(field string) bool {
	switch field {
	case "do", "id", "timeout_seconds", "repeatable", "resume_here", "parts":
		return true
	case "role", "name", "selector", "within":
		return k.element != noElement
	case "given":
		return k.takes("param") || k.takes("in")
	case "items":
		return k.takes("in")
	case "plain":
		return k.name == api.StepType
	case "write":
		return k.write != neverWrite
	}
	return slices.Contains(k.required, field) || slices.Contains(k.optional, field)
}

// Kinds lists the kinds of step.
func Kinds() []api.StepKind {
	names := make([]api.StepKind, len(kinds))
	for i, k := range kinds {
		names[i] = k.name
	}
	return names
}

// PurposeOf returns the step's purpose, or zero if its kind is unknown.
func PurposeOf(s api.Step) Purpose {
	if k := kindOf(s); k != nil {
		return k.purpose
	}
	return 0
}

// IsWrite reports whether the step may change a record, and so must never be repeated.
func IsWrite(s api.Step) bool {
	k := kindOf(s)
	switch {
	case k == nil:
		return true
	case k.write == neverWrite:
		return false
	case k.write == writeIfMarked:
		return s.Write
	}
	return !s.Repeatable
}

// Phrase returns the English phrase of a step for package wording, or "" if its kind is unknown.
func Phrase(s api.Step) string {
	if k := kindOf(s); k != nil {
		return k.phrase(s)
	}
	return ""
}

// HasElement reports whether the step names an element.
func HasElement(s api.Step) bool {
	return !isBlank(s.Role) || !isBlank(s.Name) || !isBlank(s.Selector)
}
