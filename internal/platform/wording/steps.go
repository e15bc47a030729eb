package wording

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
)

// Step says what a step does. The steps inside it are not part of the sentence.
func (l Language) Step(s api.Step) Sentence {
	phrase := route.Phrase(s)
	if phrase == "" {
		phrase = "Do {do}, which this version of Ambit does not know"
	}
	sentence := l.aboutStep(phrase, s)
	if s.Within != (api.StepScope{}) {
		scope := api.Step{Role: s.Within.Role, Name: s.Within.Name, Selector: s.Within.Selector, Text: s.Within.Text}
		sentence = append(sentence, l.aboutStep(scopePhrase(scope), scope)...)
	}
	if len(s.Unknown) > 0 {
		sentence = append(sentence, l.aboutStep(", with {unknown}, which this version of Ambit does not know", s)...)
	}
	return sentence
}

// StepName names a step in an error or a log: `3 (Click the "Save" button)`, or
// `3 [save] for item 2 (…)` if its route gave it an id and it is inside an each.
func StepName(place api.StepPlace, s api.Step) string {
	name := strconv.Itoa(place.Step + 1)
	if id := route.OwnID(s); id != "" {
		name += " [" + id + "]"
	}
	if place.Item > 0 {
		name += " for item " + strconv.Itoa(place.Item)
	}
	return name + " (" + English.Step(s).String() + ")"
}

// aboutStep fills a phrase with the parts of a step.
func (l Language) aboutStep(phrase string, s api.Step) Sentence {
	return l.compose(phrase, func(name string) Sentence { return l.stepPart(name, s) })
}

func (l Language) stepPart(name string, s api.Step) Sentence {
	switch name {
	case "element":
		return l.aboutStep(l.elementPhrase(s), s)
	case "condition":
		return l.aboutStep(conditionPhrase(s), s)
	case "noun":
		return ownWords(l.noun(s.Role))
	case "text":
		return quoted(s.Text)
	case "option":
		return quoted(s.Option)
	case "name":
		return quoted(s.Name)
	case "file":
		return quoted(s.File)
	case "role":
		return quoted(s.Role)
	case "do":
		return quoted(string(s.Do))
	case "unknown":
		return quoted(strings.Join(slices.Sorted(maps.Keys(s.Unknown)), ", "))
	case "url":
		return literal(stepAddress(s.URL))
	case "selector":
		return literal(s.Selector)
	case "key":
		return literal(s.Key)
	case "as":
		return literal(s.As)
	case "in":
		return literal(s.In)
	case "note":
		return quoted(s.Note)
	case "param":
		return literal(s.Param)
	}
	return ownWords("{" + name + "}")
}

func (l Language) elementPhrase(s api.Step) string {
	switch {
	case s.Selector != "":
		return "the element {selector}"
	case s.Name != "":
		return "the {name} {noun}"
	case s.Role == "":
		return "an unnamed {noun}"
	case l.Knows("element", s.Role):
		return "the {noun}"
	}
	return "the element with the role {role}"
}

// noun names a role. A page chooses its roles, so only known ones become Ambit's own words.
func (l Language) noun(role string) string {
	if !l.Knows("element", role) {
		role = "other"
	}
	return l.Term("element", role)
}

// scopePhrase words a step's within, which is given as a step of its own.
func scopePhrase(scope api.Step) string {
	switch {
	case scope.Text == "":
		return ", within {element}"
	case route.HasElement(scope):
		return ", within {element} that holds {text}"
	}
	return ", in the row that holds {text}"
}

// conditionPhrase words what an expect step waits for, or an if step asks.
func conditionPhrase(s api.Step) string {
	var present, absent string
	switch {
	case s.Param != "":
		if s.Given == nil {
			return "{param} has a value"
		}
		return "the request gives {param}"
	case s.Text == "":
		present = "{element} is there"
		absent = "{element} is not there"
	case route.HasElement(s) && s.Exact:
		present = "{element} shows exactly {text}"
		absent = "{element} does not show exactly {text}"
	case route.HasElement(s):
		present = "{element} shows {text}"
		absent = "{element} does not show {text}"
	case s.Exact:
		present = "a line of the page is exactly {text}"
		absent = "no line of the page is exactly {text}"
	default:
		present = "the page shows {text}"
		absent = "the page does not show {text}"
	}
	if s.Absent {
		return absent
	}
	return present
}
