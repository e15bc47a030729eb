package console

import (
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
	"github.com/ambitworks/ambit/services/gateway/internal/console/words"
)

// describeStep says what a step does, in plain words.
func (l locale) describeStep(step api.Step) []words.Piece {
	language := l.language
	element, named := l.describeElement(step.Role, step.Name), step.Role+step.Name+step.Selector != ""
	if step.Selector != "" {
		element = language.Quote("the element {1}", step.Selector)
	}
	switch {
	case step.Do == api.StepNavigate:
		return language.Quote("Open {1}", step.URL)
	case step.Do == api.StepClick:
		return language.Quote("Click {1}", element)
	case step.Do == api.StepType && step.Text == "":
		return language.Quote("Clear {1}", element)
	case step.Do == api.StepType:
		return language.Quote("Type {1} into {2}", step.Text, element)
	case step.Do == api.StepSelect:
		return language.Quote("Choose {1} in {2}", step.Option, element)
	case step.Do == api.StepCheck && step.Checked != nil && !*step.Checked:
		return language.Quote("Untick {1}", element)
	case step.Do == api.StepCheck:
		return language.Quote("Tick {1}", element)
	case step.Do == api.StepPress && named:
		return language.Quote("Press {1} in {2}", step.Key, element)
	case step.Do == api.StepPress:
		return language.Quote("Press {1}", step.Key)
	case step.Do == api.StepExpect && !named:
		return language.Quote("Wait until the page shows {1}", step.Text)
	case step.Do == api.StepExpect && step.Text == "":
		return language.Quote("Wait for {1}", element)
	case step.Do == api.StepExpect:
		return language.Quote("Wait until {1} shows {2}", element, step.Text)
	case step.Do == api.StepRead:
		return language.Quote("Read {1} from {2}", step.As, element)
	}
	return []words.Piece{{Text: string(step.Do), Quoted: true}}
}

// describeAction says what an agent wants to do. Every label of the element is shown, since they may disagree.
func (l locale) describeAction(action api.BrowserAction, element *api.BrowserElement) []words.Piece {
	step := api.Step{Do: api.StepKind(action.Kind), URL: address(action.URL), Text: action.Text, Option: action.Option, Key: action.Key}
	if element != nil {
		var labels []string
		for _, label := range element.Labels {
			if label = strings.TrimSpace(label); label != "" && !slices.Contains(labels, label) {
				labels = append(labels, label)
			}
		}
		step.Role, step.Name = element.Role, strings.Join(labels, " / ")
	}
	switch action.Kind {
	case api.ActionScroll:
		return l.language.Quote("Scroll the page")
	case api.ActionAcceptDialog:
		return l.language.Quote("Answer OK to the page’s question")
	case api.ActionCheck:
		return l.language.Quote("Tick or untick {1}", l.describeElement(step.Role, step.Name))
	default:
		return l.describeStep(step)
	}
}

func (l locale) describeElement(role, name string) []words.Piece {
	// A page chooses its roles, so only known ones become the console's own words.
	if !l.language.Knows("element", role) {
		role = "other"
	}
	noun := []words.Piece{{Text: l.language.Term("element", role)}}
	if name == "" {
		return l.language.Quote("an unnamed {1}", noun)
	}
	return l.language.Quote("the {1} {2}", name, noun)
}

// address spells a page's address as a browser would request it, so that
// neither a look-alike letter nor a user name can pose as another host.
func address(raw string) string {
	parsed, err := weburl.Parse(raw)
	if err != nil || !parsed.IsWeb() {
		return words.Reveal(raw)
	}
	shown := parsed.Origin() + parsed.Path
	if parsed.Query != "" {
		shown += "?" + parsed.Query
	}
	if parsed.Fragment != "" {
		shown += "#" + parsed.Fragment
	}
	return shown
}
