package playbook

import (
	"context"
	"errors"
	"slices"

	"github.com/ambitworks/ambit/internal/programs/browser"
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

	// item is that of the present step, or 0. The rest is about the items before it: see items.go.
	item    int
	redrawn []*entry
	lost    error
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
	e.item = f.item
	if err := f.noteOverwritten(ctx, e); err != nil {
		return err
	}
	f.entries = slices.DeleteFunc(slices.Clone(f.entries), func(old *entry) bool { return old.isReplacedBy(e) })
	f.dropRedrawn(ctx, e.query)
	f.entries = append(f.entries, e)
	return nil
}

// dropRedrawn drops the entries whose field was found by this query and has gone. The query now finds another.
func (f *form) dropRedrawn(ctx context.Context, query browser.Query) {
	namesakes := slices.DeleteFunc(slices.Clone(f.entries), func(e *entry) bool { return e.query != query })
	states, _ := statesOf(ctx, namesakes)
	for i, state := range states {
		if state == nil || !state.Visible {
			f.drop(namesakes[i])
		}
	}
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
		redrawn, err := f.tab.FindAgain(ctx, e.query)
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

// statesOf reads the entries' fields. One that has gone has a nil state.
func statesOf(ctx context.Context, entries []*entry) ([]*browser.FieldState, error) {
	var fields []browser.Element
	var wanted []string
	for _, e := range entries {
		fields = append(fields, e.element)
		wanted = append(wanted, e.want)
	}
	return browser.States(ctx, fields, wanted)
}

// review reads every value back.
func (f *form) review(ctx context.Context) error {
	states, err := statesOf(ctx, f.entries)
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
	f.redrawn = nil
	f.action = nil
	return fault
}
