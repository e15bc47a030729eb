package wording

import (
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
)

// Action says what an agent wants to do. element may be nil.
func (l Language) Action(action api.BrowserAction, element *api.BrowserElement) Sentence {
	// Most actions are worded as the step of the same name.
	step := api.Step{Do: api.StepKind(action.Kind), URL: action.URL, Text: action.Text, Option: action.Option, Key: action.Key}
	if element != nil {
		step.Role = element.Role
		step.Name = joinLabels(element.Labels)
	}
	phrase := route.Phrase(step)
	switch {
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
		// A step may leave a name out, but here the page gave none, which the employee should know.
		if name == "element" && step.Name == "" {
			return l.aboutStep("an unnamed {noun}", step)
		}
		return l.stepPart(name, step)
	})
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
