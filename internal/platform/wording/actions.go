package wording

import (
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
)

// Action says what an agent wants to do. element may be nil.
func (l Language) Action(action api.BrowserAction, element *api.BrowserElement) Sentence {
	step := stepOn(action, element)
	phrase := route.Phrase(step)
	switch own := toolPhrase(action, element); {
	case own != "":
		phrase = own
	case action.Kind == api.ActionScroll:
		phrase = "Scroll the page"
	case action.Kind == api.ActionAcceptDialog:
		phrase = "Answer OK to the page’s question"
	case action.Kind == api.ActionSendRequest:
		phrase = "Let the page send data to {url}"
	case action.Kind == api.ActionCheck:
		phrase = "Tick or untick {element}"
	case phrase == "":
		return l.Step(step)
	}
	return l.compose(phrase, func(name string) Sentence {
		if name == "element" {
			return l.elementOf(step)
		}
		if part := l.toolPart(name, action); part != nil {
			return part
		}
		return l.stepPart(name, step)
	})
}

// stepOn returns the step of the same name as an action, which is how most actions are worded.
func stepOn(action api.BrowserAction, element *api.BrowserElement) api.Step {
	step := api.Step{Do: api.StepKind(action.Kind), URL: action.URL, Text: action.Text, Option: action.Option, Key: action.Key}
	if element != nil {
		step.Role = element.Role
		step.Name = joinLabels(element.Labels)
	}
	return step
}

func (l Language) elementOf(step api.Step) Sentence {
	// A step may leave a name out, but here the page gave none, which the employee should know.
	if step.Name == "" {
		return l.aboutStep("an unnamed {noun}", step)
	}
	return l.stepPart("element", step)
}

// joinLabels keeps every label of an element, since they may disagree.
func joinLabels(labels []string) string {
	var distinct []string
	for _, label := range labels {
		label = strings.TrimSpace(label)
		if label != "" && !slices.Contains(distinct, label) {
			distinct = append(distinct, label)
		}
	}
	return strings.Join(distinct, " / ")
}
