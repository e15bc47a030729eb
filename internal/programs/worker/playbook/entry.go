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
	// sought is text in the search field of such a drop-down, which must end up showing an entry that it finds.
	sought
	ticked
	// chosen is the entry that a choose step has clicked.
	chosen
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
	// inSiteForm is a typed value as the site writes it, even if the field took only its plain form.
	inSiteForm string
	// others are the entries that a list offered beside the chosen one.
	others []string
	// earlier is what the field showed before the step.
	earlier string
	// state is what the field held when it was last seen, and right whether that was still the value.
	state browser.FieldState
	right bool
	// item is the one that the value belongs to, until the page has accounted for it, or 0.
	item int
	// pageBefore is the page before the first click or key since.
	pageBefore *browser.Overview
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
	case e.kind == picked || e.kind == sought || e.kind == chosen:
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
	case e.kind == chosen:
		e.right = e.showsChoice(shown)
	case e.kind == sought:
		e.right = meaning.Same(e.want, shown) || shown != e.earlier && meaning.Completes(e.want, shown)
	case state.Cell:
		e.right = meaning.Same(e.want, shown) || traces(browser.Overview{Text: shown}, e.want) > 0
	case state.Editor:
		e.right = meaning.InEditor(e.want, shown)
	case shown == "" && e.want != "":
		// A field for tags hands its text to a label beside it.
		e.right = meaning.Mentions(state.Around, e.want) > 0
	default:
		same := meaning.Same(e.want, shown) && !meaning.Misleads(e.want, shown, state.DecimalMark)
		e.right = same || e.want != "" && (meaning.Names(e.want, shown) || e.want == e.confirmed && shown == e.inSiteForm && shown != "")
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
