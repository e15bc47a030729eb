package playbook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/worker/playbook/meaning"
)

// entryKind says how a value got into the page.
type entryKind int

const (
	typed entryKind = iota
	// selected is an option of a plain list, and picked one that was clicked in a drop-down of the page's own making.
	selected
	picked
	ticked
)

// entry is one value that a step has put into the page.
type entry struct {
	kind  entryKind
	label string
	// query finds the field again after the page has redrawn it.
	query    browser.Query
	element  browser.Element
	inDialog bool
	secret   bool

	// confirmed is the step's value. want is that too, until a look-up turns it into its entry.
	confirmed, want string
	// earlier is what the field showed before the step.
	earlier string
	// state is what the field held when it was last seen, and right whether that was still the value.
	state browser.FieldState
	right bool
	// sent says that a write has carried the value, so the page may now put the form to another use.
	sent bool
}

func newEntry(kind entryKind, step api.Step, field *browser.Reading, value string) *entry {
	label := step.Name
	if label == "" && len(field.Labels) > 0 {
		label = field.Labels[0]
	}
	return &entry{
		kind: kind, label: cmp.Or(label, step.Selector, step.Role), query: queryOf(step), element: field.Element(),
		inDialog: field.Dialog != "", secret: field.Secret(), confirmed: value, want: value, right: true,
	}
}

func tickWord(checked bool) string {
	if checked {
		return "ticked"
	}
	return "not ticked"
}

// shown is what the field held when it was last seen.
func (e *entry) shown() string {
	switch {
	case e.kind == ticked && e.state.Mixed:
		return "half ticked"
	case e.kind == ticked:
		return tickWord(e.state.Checked)
	case e.kind == picked:
		return cmp.Or(strings.Join(e.state.Values, ", "), strings.TrimSpace(e.state.Around))
	}
	return strings.Join(e.state.Values, ", ")
}

// see judges what the field holds now.
func (e *entry) see(state browser.FieldState) {
	e.state = state
	shown := e.shown()
	switch {
	case e.kind == ticked:
		e.right = shown == e.want
	case e.kind == selected:
		e.right = slices.ContainsFunc(state.Values, func(option string) bool { return meaning.Is(option, e.want, false) })
	case e.kind == picked:
		e.right = meaning.Same(e.want, shown) || meaning.Mentions(shown, e.want) > 0
	case state.Cell:
		e.right = meaning.Same(e.want, shown) || traces(browser.Overview{Text: shown}, e.want) > 0
	case state.Editor:
		e.right = meaning.InEditor(e.want, shown)
	case shown == "" && e.want != "":
		// A field for tags hands its text to a label beside it.
		e.right = meaning.Mentions(state.Around, e.want) > 0
	default:
		same := meaning.Same(e.want, shown) && !meaning.Misleads(e.want, shown, state.DecimalMark)
		e.right = same || e.want != "" && meaning.Names(e.want, shown)
	}
}

// isCompleted reports whether a look-up has turned the text into an entry by itself, and not just gone back to its old one.
func (e *entry) isCompleted() bool {
	return e.kind == typed && e.state.LookUp && e.shown() != e.earlier && meaning.Mentions(e.shown(), e.want) > 0
}

// adopt makes what the field shows the value that it must keep.
func (e *entry) adopt() {
	e.want = e.shown()
	e.right = true
}

// fault tells the employee the field, what was confirmed and what it shows.
func (e *entry) fault() error {
	switch {
	case e.right:
		return nil
	case e.secret:
		return fmt.Errorf("the field %q no longer holds the secret that was confirmed", e.label)
	case e.kind == ticked:
		return fmt.Errorf("the box %q was confirmed as %s, but it is %s", e.label, e.confirmed, e.shown())
	case e.shown() == "":
		return fmt.Errorf("the field %q was confirmed as %.200q, but it is empty", e.label, e.confirmed)
	}
	return fmt.Errorf("the field %q was confirmed as %.200q, but it shows %.200q", e.label, e.confirmed, e.shown())
}

// isReplacedBy reports whether a later step's value takes this one's place.
func (e *entry) isReplacedBy(later *entry) bool {
	if e.element == later.element {
		return !later.state.Multiple || e.want == later.want
	}
	return later.state.Group != "" && later.state.Group == e.state.Group
}

// action is a click or a key, as far as it can account for a change in a field.
type action struct {
	step api.Step
	// target is nil for a step with no element.
	target *browser.Reading
	// before is the page before the action. It is read only if a text was typed or an option chosen.
	before browser.Overview
}

func (a *action) targetLabel() string {
	if a.target == nil || len(a.target.Labels) == 0 {
		return ""
	}
	return a.target.Labels[0]
}

// chose reports whether the action has turned a look-up's text into the entry that was meant.
func (a *action) chose(e *entry, after browser.Overview) bool {
	shown := cmp.Or(e.shown(), strings.TrimSpace(e.state.Around))
	if e.kind != typed || e.secret || shown == "" {
		return false
	}
	suggestions := strings.Split(a.before.Text, "\n")
	// An arrow key fills the field while the list stays open.
	if !strings.HasPrefix(a.step.Key, "Arrow") {
		suggestions = without(suggestions, strings.Split(after.Text, "\n"))
	}
	offered := func(text string) bool {
		return slices.ContainsFunc(suggestions, func(line string) bool { return meaning.Same(text, line) })
	}
	label := a.targetLabel()
	clickedIt := a.step.Do == api.StepClick && label != "" && resembles(label, shown)
	if clickedIt && a.step.Name != "" {
		return true // The employee confirmed this very entry.
	}
	if offered(e.confirmed) && offered(shown) {
		return false // The text was an entry of its own, and the page took another.
	}
	if clickedIt && meaning.Completes(e.confirmed, label) {
		return true
	}
	wasSuggested := slices.ContainsFunc(suggestions, func(line string) bool { return resembles(line, shown) })
	if shown == e.earlier && (a.step.Do != api.StepPress || a.step.Key == "Tab" || a.step.Key == "Escape") {
		return false // Left without a choice, it has gone back to its old entry.
	}
	return (e.state.LookUp || wasSuggested) && meaning.Completes(e.confirmed, shown)
}

// resembles reports whether one text is the other with something added, such as a code or a town.
func resembles(a, b string) bool { return meaning.Mentions(a, b) > 0 || meaning.Mentions(b, a) > 0 }

// moved reports whether the action has taken the value out of its field and into the page, as Add does with a line.
func (a *action) moved(e *entry, after browser.Overview) bool {
	enteredHere := a.step.Key == "Enter" && a.target.Element() == e.element
	if enteredHere && e.shown() == "" && after.Text != a.before.Text && len(after.Complaints) <= len(a.before.Complaints) {
		return true // A scanned code comes back as the name of its article.
	}
	if e.kind == typed && e.shown() == "" && a.tookResultFor(e) {
		return true
	}
	// The field itself was one of the places that showed the value, and is one no longer.
	return e.kind != ticked && e.want != "" && traces(after, e.want) >= max(1, traces(a.before, e.want))
}

// tookResultFor reports whether the action is a click on something that was found by typing the text.
func (a *action) tookResultFor(e *entry) bool {
	if a.target == nil || a.step.Do == api.StepPress {
		return false
	}
	return meaning.Completes(e.want, a.targetLabel()) || e.state.LookUp && a.target.Role == "option"
}

// traces counts the places in which a page shows a value, formatted or not.
func traces(page browser.Overview, value string) int {
	count := meaning.Mentions(page.Text, value)
	for word := range strings.FieldsSeq(page.Text) {
		if meaning.Same(value, word) && meaning.Mentions(word, value) == 0 {
			count++
		}
	}
	for _, held := range page.Values {
		if meaning.Same(value, held) {
			count++
		}
	}
	return count
}
