package playbook

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/worker/playbook/meaning"
)

// The steps of an each name the same fields for every item. If the page has not made room for the
// next item, as when Add fails, that one takes the place of the last, and every field still reads back right.

// noteOverwritten finds the items that a new value has replaced before the page took them. That stops the next write.
func (f *form) noteOverwritten(ctx context.Context, later *entry) error {
	at := slices.IndexFunc(f.entries, func(e *entry) bool {
		return e.item != 0 && later.item != 0 && e.item != later.item && e.element == later.element && e.isReplacedBy(later)
	})
	if at < 0 {
		return nil
	}
	old := f.entries[at]
	if old.state.Search || old.kind == chosen && old.want != later.want && old.showsChoice(later.shown()) {
		return nil // A search is no part of the record, and a field for tags holds them all.
	}
	if !old.right {
		f.lost = cmp.Or(f.lost, fmt.Errorf("for item %d, %w", old.item, old.fault()))
		return nil
	}
	taken, err := f.wasTaken(ctx, old, later)
	if err != nil {
		return err
	}
	item := old.item
	if !taken {
		f.lost = cmp.Or(f.lost, fmt.Errorf("item %d was entered over item %d in the field %q, and nothing shows that the page had taken that one", later.item, item, old.label))
	}
	for _, e := range f.entries {
		if e.item == item && e.right {
			e.item = 0
		}
	}
	return nil
}

// wasTaken reports whether a page that leaves its fields filled has added their item somewhere else.
func (f *form) wasTaken(ctx context.Context, old, later *entry) (bool, error) {
	before := old.pageBefore
	if before == nil {
		return false, nil
	}
	now, err := f.tab.Overview(ctx)
	if err != nil {
		return false, err
	}
	var values, shownAnew int
	for _, e := range f.entries {
		if e.item != old.item || e.kind == ticked || e.want == "" {
			continue
		}
		values++
		count := traces(now, e.want)
		if e == old && !meaning.Same(old.want, later.want) {
			count++ // Its field showed it until just now.
		}
		if count > traces(*before, e.want) {
			shownAnew++
		}
	}
	// A refusal may quote a value too, but it adds no row.
	isRefusal := len(without(now.Complaints, before.Complaints)) > 0
	return shownAnew > 0 && (now.Rows > before.Rows || shownAnew == values && !isRefusal), nil
}

// noteAction keeps the page as it was before the first click or key after an item was entered.
func (f *form) noteAction(a *action) {
	for _, e := range f.entries {
		if e.item != 0 && e.pageBefore == nil && a.operates() {
			e.pageBefore = &a.before
		}
	}
}

// releaseItems ends the watch over the values that a step accounts for: a write carries them
// all, and a step that names one has used it to find something.
func (t *turn) releaseItems() {
	carries := t.isWrite && (&action{step: t.step.Step}).operates()
	for _, e := range t.form.entries {
		if carries || e.want != "" && (e.want == t.step.Within.Text || e.want == strings.TrimSpace(t.step.Name)) {
			e.item = 0
		}
	}
}

// noteRedrawn follows an item's value that the page has put into a field of its own drawing, which no step has named.
func (f *form) noteRedrawn(e *entry, after browser.Overview) {
	if e.item != 0 && slices.ContainsFunc(after.Values, func(held string) bool { return meaning.Same(e.want, held) }) {
		f.redrawn = append(f.redrawn, e)
	}
}

// reviewRedrawn checks, once the items are all entered or a write is near, that those fields still hold their values.
func (f *form) reviewRedrawn(ctx context.Context) error {
	if len(f.redrawn) == 0 {
		return nil
	}
	page, err := f.tab.Overview(ctx)
	if err != nil {
		return err
	}
	held := page.Values
	take := func(value string) bool {
		at := slices.Index(held, value)
		if at < 0 {
			at = slices.IndexFunc(held, func(other string) bool { return meaning.Same(value, other) })
		}
		if at >= 0 {
			held = slices.Delete(held, at, at+1)
		}
		return at >= 0
	}
	for _, e := range f.entries {
		if e.kind == typed {
			take(e.shown())
		}
	}
	for _, e := range f.redrawn {
		if !take(e.want) {
			f.lost = cmp.Or(f.lost, fmt.Errorf("for item %d, the field %q was confirmed as %.200q, which the page no longer holds", e.item, e.label, e.confirmed))
		}
	}
	f.redrawn = nil
	return nil
}
