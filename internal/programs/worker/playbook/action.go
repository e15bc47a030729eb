package playbook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/worker/playbook/meaning"
)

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
	label := a.targetLabel()
	clickedIt := a.step.Do == api.StepClick && label != "" && resembles(label, shown)
	if clickedIt && a.step.Name != "" {
		return true // The employee confirmed this very entry.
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

// namesEntry reports whether the action is a click on an entry of a list that the employee confirmed by name.
func (a *action) namesEntry() bool {
	return a.step.Do == api.StepClick && a.step.Name != "" && a.isInList()
}

func (a *action) isInList() bool { return a.target != nil && a.target.InList }

// operates reports whether the action is a click or a key, to which a page may answer in any way.
func (a *action) operates() bool {
	return route.PurposeOf(a.step) == route.Operates
}

// entersValue reports whether the action chooses or ticks something.
func (a *action) entersValue() bool { return a.target != nil && (!a.operates() || a.target.Toggles) }

// passedOver returns the longer entry that a look-up has taken although the text was an entry of its own, or "".
func (a *action) passedOver(e *entry) string {
	lines := strings.Split(a.before.Text, "\n")
	isExact := func(line string) bool { return meaning.Same(e.confirmed, line) }
	isSearch := e.kind == typed || e.kind == sought
	// An arrow key only passes by.
	if !isSearch || e.secret || a.step.Name != "" && a.step.Do == api.StepClick || strings.HasPrefix(a.step.Key, "Arrow") {
		return ""
	}
	shown := cmp.Or(e.shown(), e.state.Around)
	if isExact(shown) || !slices.ContainsFunc(lines, isExact) {
		return ""
	}
	for _, line := range lines {
		taken := meaning.Mentions(shown, line)
		if taken > 0 && !isExact(line) && meaning.Completes(e.confirmed, line) && taken >= meaning.Mentions(shown, e.confirmed) {
			return line
		}
	}
	return ""
}

// resembles reports whether one text is the other with something added, such as a code or a town.
func resembles(a, b string) bool { return meaning.Mentions(a, b) > 0 || meaning.Mentions(b, a) > 0 }

// moved reports whether the action has taken the value out of its field and into the page, as Add does with a line.
func (a *action) moved(e *entry, after browser.Overview) bool {
	enteredHere := a.step.Key == "Enter" && a.target != nil && a.target.Element() == e.element
	if enteredHere && e.shown() == "" && after.Rows > a.before.Rows && len(after.Complaints) <= len(a.before.Complaints) {
		return true // A scanned code comes back as the name of its article.
	}
	if e.kind == typed && e.shown() == "" && a.tookResultFor(e) {
		return true
	}
	// A page that overrules a value often quotes it, as in "5 ordered, 3 in stock".
	isReset := e.kind != typed || e.shown() == "" || e.shown() == e.earlier || after.Rows > a.before.Rows
	if !isReset || len(after.Complaints) > len(a.before.Complaints) && after.Rows == a.before.Rows {
		return false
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
