package playbook

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

// readBack looks at the entries before an action, and stops a write if one of them is wrong.
func (t *turn) readBack(ctx context.Context, target *browser.Reading) error {
	f := &t.form
	if t.tab.Dialog() != nil {
		if t.isWrite {
			return cmp.Or(f.lost, f.fault())
		}
		return nil
	}
	f.action = nil
	enters := route.PurposeOf(t.step.Step) == route.Enters
	if t.step.Do == api.StepType && !t.isWrite {
		return nil
	}
	if err := f.review(ctx); err != nil {
		return err
	}
	if t.isWrite || t.step.Place.Item == 0 {
		if err := f.reviewRedrawn(ctx); err != nil {
			return err
		}
	}
	if t.isWrite && f.lost != nil {
		return f.lost
	}
	for _, e := range f.entries {
		corrects := enters && e.element == target.Element() || e.kind == sought && t.continuesSearch(target)
		if t.isWrite && !e.right && !corrects {
			return e.fault()
		}
		if t.isWrite && target != nil && target.Submits && !fitsCharset(e.shown(), e.state.Charset) {
			return fmt.Errorf("the form is sent in %s, which cannot spell what the field %q holds", e.state.Charset, e.label)
		}
	}
	f.action = &action{step: t.step.Step, target: target}
	if enters || len(f.entries) == 0 || t.isWrite && !t.writesAgain() {
		return nil
	}
	var err error
	if f.action.before, err = t.tab.Overview(ctx); err != nil {
		return err
	}
	f.noteAction(f.action)
	return nil
}

// continuesSearch reports whether the step works in a drop-down that is still open.
func (t *turn) continuesSearch(target *browser.Reading) bool {
	return target != nil && (target.InList || t.step.Do == api.StepPress && target.FieldKind != "")
}

func (t *turn) writesAgain() bool {
	return slices.ContainsFunc(t.after(t.step), func(step route.Planned) bool { return route.IsWrite(step.Step) })
}

// followAction updates the entries after the step's action. own is the value that it entered, or nil.
func (t *turn) followAction(ctx context.Context, own *entry) error {
	f := &t.form
	isLastWrite := t.isWrite && !t.writesAgain()
	if own != nil {
		// Its field's earlier value is not to be held against it.
		f.entries = slices.DeleteFunc(f.entries, func(e *entry) bool {
			ofEarlierItem := e.item != 0 && e.item != f.item // add judges those.
			return e.element == own.element && !e.state.Multiple && e.kind != typed && e.kind != sought && !ofEarlierItem
		})
	}
	carried := t.written != nil && !t.written.movedOn && t.written.sent() > 0
	if err := f.follow(ctx, carried || isLastWrite); err != nil {
		return err
	}
	if isLastWrite {
		f.entries = nil // They were right when it counted.
	}
	if own == nil {
		return nil
	}
	if own.kind == picked && slices.ContainsFunc(f.entries, func(e *entry) bool { return e.element == own.element }) {
		return nil // It is a look-up, whose text is being followed already.
	}
	return f.add(ctx, own)
}

// choiceBy returns the value that a click on the target will enter, or nil if it enters none.
func (t *turn) choiceBy(ctx context.Context, target *browser.Reading) (*entry, error) {
	if target.Toggles && !target.Mixed {
		return newEntry(ticked, t.step.Step, target, tickWord(!target.Checked || target.Role == "radio" || target.Role == "menuitemradio")), nil
	}
	if target.Role != "option" || len(target.Labels) == 0 {
		return nil, nil
	}
	return dropDownEntry(ctx, picked, target, target.Labels[0])
}

// dropDownEntry returns an entry for the drop-down that an option or a search field belongs to, or nil.
func dropDownEntry(ctx context.Context, kind entryKind, part *browser.Reading, value string) (*entry, error) {
	dropDown, name, err := part.OpenDropDown(ctx)
	if dropDown == nil {
		return nil, err
	}
	state, err := dropDown.State(ctx, "")
	if state == nil {
		return nil, err
	}
	e := newEntry(kind, api.Step{Name: name}, part, value)
	e.element = *dropDown
	e.query = browser.Query{}
	e.state = *state
	e.earlier = e.shown()
	return e, nil
}
