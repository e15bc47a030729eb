package playbook

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/worker/playbook/meaning"
)

// effect is what an action has done to one entry.
type effect int

const (
	// untouched leaves the entry in the form, to be read back before the next write.
	untouched effect = iota
	// finished says that the page has taken the value, or has no more use for it.
	finished
	// clearedByWrite says that the field changed with the write that carried it.
	clearedByWrite
	// altered says that the field no longer shows the value, which the action has to account for.
	altered
)

// aftermath is the page after an action, as far as all entries share it.
type aftermath struct {
	*action
	// carried says that the action has sent the entries to the site.
	carried bool
	// formStays says that the list or box that the action set is still there.
	formStays bool
}

// follow sorts out what an action has done to the entries. If carried is set, it has sent them to the site.
func (f *form) follow(ctx context.Context, carried bool) error {
	if f.action == nil || f.tab.Dialog() != nil {
		return nil
	}
	a := aftermath{action: f.action, carried: carried && f.action.operates()}
	if a.entersValue() && len(f.entries) > 0 {
		own, _ := a.target.Element().State(ctx, "")
		a.formStays = own != nil && own.Visible
	}
	f.entries = slices.DeleteFunc(f.entries, func(e *entry) bool { return a.carried && e.right && e.element.PageIsGone() })
	states, err := statesOf(ctx, f.entries)
	if err != nil {
		return err
	}
	var changed, cleared []*entry
	for i, e := range f.entries {
		before := *e
		present, err := f.update(ctx, e, states[i])
		if err != nil {
			*e = before
			return err
		}
		result, err := a.effectOn(e, &before, present)
		if err != nil {
			return err
		}
		switch result {
		case untouched:
		case finished:
			f.drop(e)
		case clearedByWrite:
			f.drop(e)
			cleared = append(cleared, e)
		case altered:
			changed = append(changed, e)
		}
	}
	f.action = nil
	if len(changed)+len(cleared) == 0 {
		return nil
	}
	after, err := f.tab.Overview(ctx)
	if err != nil {
		return err
	}
	f.explain(a.action, changed, after)
	return f.findLost(cleared, after)
}

// effectOn compares an entry that has just been read again with what it was before the action.
func (a aftermath) effectOn(e, before *entry, present bool) (effect, error) {
	hidden := before.state.Visible && !e.state.Visible
	gone := !present || hidden && (e.inDialog || !e.right)
	if other := a.passedOver(e); other != "" && !e.sent {
		return untouched, fmt.Errorf("the field %q was confirmed as %.200q, which its list offered, but it shows %.200q", e.label, e.confirmed, other)
	}
	if e.kind == sought && (a.step.Key == "Enter" || a.isInList()) {
		e.earlier = "" // The old entry may have been chosen again.
		e.see(e.state)
	}
	e.sent = e.sent || a.carried
	takenOut := !present && a.formStays || e.state.Disabled && !before.state.Disabled
	switch {
	case e.kind == sought && a.namesEntry():
		return finished, nil
	case gone && !before.right:
		return untouched, before.fault()
	case a.entersValue() && takenOut && !e.sent && !e.state.Search:
		return untouched, fmt.Errorf("the field %q, which an earlier step filled, has been taken out of the form", e.label)
	case a.entersValue() && e.kind == ticked && e.state.Mixed:
		return finished, nil // A box for all follows those that it stands for.
	case gone:
		return finished, nil
	case !a.operates() || !before.right:
		return untouched, nil
	case e.state.Search:
		return finished, nil
	case e.right:
		return untouched, nil
	case before.sent:
		return finished, nil
	case e.sent:
		return clearedByWrite, nil
	}
	return altered, nil
}

// findLost catches a page that showed a value without ever taking it, such as a date that it could not read.
// After the write that field changes while others stay, and its value is neither in the page nor in a request.
func (f *form) findLost(cleared []*entry, after browser.Overview) error {
	receipt := f.tab.Receipt()
	if len(receipt) == 0 || !slices.ContainsFunc(f.entries, func(e *entry) bool { return e.kind == typed && e.right && e.want != "" }) {
		return nil
	}
	for _, e := range cleared {
		start := fmt.Sprintf("%.40s", strings.TrimSpace(e.want))
		sent := slices.ContainsFunc(receipt, func(request api.SentRequest) bool {
			return slices.ContainsFunc(request.Fields, func(field api.SentField) bool {
				return meaning.Same(e.want, field.Value) || strings.Contains(field.Value, start)
			})
		})
		if e.kind == typed && !e.secret && !e.state.LookUp && e.want == e.confirmed && !sent && traces(after, e.want) == 0 {
			return fmt.Errorf("after the write %w, and no request carried that value", e.fault())
		}
	}
	return nil
}

// explain lets off the changed entries that the action accounts for.
func (f *form) explain(a *action, changed []*entry, after browser.Overview) {
	var lineAdded bool
	for _, e := range changed {
		switch {
		case a.chose(e, after) && e.shown() != "":
			e.adopt()
		case a.chose(e, after):
			f.drop(e)
		case a.moved(e, after):
			lineAdded = true
			f.noteRedrawn(e, after)
			f.drop(e)
		}
	}
	// A box leaves no words behind, so it goes with the rest of its line.
	for _, e := range changed {
		if lineAdded && e.kind == ticked {
			f.drop(e)
		}
	}
}
