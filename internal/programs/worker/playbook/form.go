package playbook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/worker/playbook/meaning"
)

// form holds the values that steps have entered and the page has not yet taken.
//
// A value that has changed stops the run at the next write. It also does so when its field goes
// away, with its dialog or its page, since the page has then kept it where it cannot be read.
type form struct {
	tab     *browser.Tab
	entries []*entry
	// action is the one whose effect on the entries has not been looked at yet.
	action *action
}

func (f *form) hasText() bool {
	return slices.ContainsFunc(f.entries, func(e *entry) bool { return e.kind == typed })
}

func (f *form) values() []string {
	var values []string
	for _, e := range f.entries {
		values = append(values, e.confirmed)
	}
	return values
}

// fault returns the first value that was wrong when it was last seen, or nil.
func (f *form) fault() error {
	for _, e := range f.entries {
		if !e.right {
			return e.fault()
		}
	}
	return nil
}

func (f *form) drop(e *entry) {
	f.entries = slices.DeleteFunc(slices.Clone(f.entries), func(other *entry) bool { return other == e })
}

// add takes in a new value. It is not held against the page yet, because a later step may complete it.
func (f *form) add(ctx context.Context, e *entry) error {
	if f.tab.Dialog() == nil {
		if _, err := f.refresh(ctx, e); err != nil {
			return err
		}
	}
	switch {
	case e.right:
	case e.isCompleted(), e.kind == picked && e.shown() != "" && (e.shown() != e.earlier || resembles(e.shown(), e.want)):
		e.adopt() // A list may show its entry in other words than it offers it in.
	}
	for _, old := range f.entries {
		if old.isReplacedBy(e) || old.query == e.query && f.isRedrawn(ctx, old) {
			f.drop(old)
		}
	}
	f.entries = append(f.entries, e)
	return nil
}

func (f *form) isRedrawn(ctx context.Context, e *entry) bool {
	state, err := e.element.State(ctx, e.want)
	return err == nil && (state == nil || !state.Visible)
}

// refresh reads a field again, or the one that the page has drawn in its place. It reports whether there is one.
func (f *form) refresh(ctx context.Context, e *entry) (bool, error) {
	state, err := e.element.State(ctx, e.want)
	if err != nil {
		return false, err
	}
	return f.update(ctx, e, state)
}

// update is refresh for a field that has just been read. Its state is nil if it has gone.
func (f *form) update(ctx context.Context, e *entry, state *browser.FieldState) (bool, error) {
	if state == nil && e.query != (browser.Query{}) {
		redrawn, err := f.tab.Look(ctx, e.query, "")
		if _, missing := errors.AsType[browser.PageError](err); missing || err == nil && (redrawn.Dialog != "") != e.inDialog {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		e.element = redrawn.Element()
		if state, err = e.element.State(ctx, e.want); err != nil {
			return false, err
		}
	}
	if state == nil {
		return false, nil
	}
	e.see(*state)
	return true, nil
}

// review reads every value back.
func (f *form) review(ctx context.Context) error {
	var fields []browser.Element
	var wanted []string
	for _, e := range f.entries {
		fields = append(fields, e.element)
		wanted = append(wanted, e.want)
	}
	states, err := browser.States(ctx, fields, wanted)
	if err != nil {
		return err
	}
	for i, e := range f.entries {
		wasRight := e.right
		present, err := f.update(ctx, e, states[i])
		switch {
		case err != nil:
			return err
		case !present && !e.right:
			return e.fault()
		case !present:
			f.drop(e)
		case wasRight && !e.right && e.isCompleted():
			e.adopt() // A look-up completes its text when it loses the focus.
		}
	}
	return nil
}

// leavePage ends all entries, for a step that opens another page.
func (f *form) leavePage() error {
	fault := f.fault()
	f.entries = nil
	f.action = nil
	return fault
}

// follow sorts out what an action has done to the entries. If carried is set, it has sent them to the site.
func (f *form) follow(ctx context.Context, carried bool) error {
	a := f.action
	if a == nil || f.tab.Dialog() != nil {
		return nil
	}
	operates := a.step.Do != api.StepSelect && a.step.Do != api.StepCheck
	entersValue := !operates || a.target != nil && a.target.Toggles
	var formStays bool
	if entersValue && len(f.entries) > 0 {
		own, _ := a.target.Element().State(ctx, "")
		formStays = own != nil && own.Visible
	}
	var changed, cleared []*entry
	for _, e := range f.entries {
		before := *e
		if carried && operates && e.right && e.element.PageIsGone() {
			f.drop(e)
			continue
		}
		present, err := f.refresh(ctx, e)
		if err != nil {
			*e = before
			return err
		}
		hidden := before.state.Visible && !e.state.Visible
		gone := !present || hidden && (e.inDialog || !e.right)
		if other := a.passedOver(e); other != "" && !e.sent {
			return fmt.Errorf("the field %q was confirmed as %.200q, which its list offered, but it shows %.200q", e.label, e.confirmed, other)
		}
		if e.kind == sought && (a.step.Key == "Enter" || a.target != nil && a.target.InList) {
			e.earlier = "" // The old entry may have been chosen again.
			e.see(e.state)
		}
		e.sent = e.sent || carried && operates
		switch {
		case e.kind == sought && a.namesEntry():
			f.drop(e)
		case gone && !before.right:
			return before.fault()
		case entersValue && !e.sent && !e.state.Search && (!present && formStays || e.state.Disabled && !before.state.Disabled):
			return fmt.Errorf("the field %q, which an earlier step filled, has been taken out of the form", e.label)
		case e.kind == ticked && e.state.Mixed && entersValue:
			f.drop(e) // A box for all follows those that it stands for.
		case gone, operates && before.right && e.state.Search:
			f.drop(e)
		case operates && before.right && e.sent && !e.right:
			f.drop(e)
			if !before.sent {
				cleared = append(cleared, e)
			}
		case operates && before.right && !e.right:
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
	f.explain(a, changed, after)
	return f.findLost(cleared, after)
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
