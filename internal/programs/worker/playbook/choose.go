package playbook

import (
	"cmp"
	"context"
	"slices"

	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/browser/ledger"
	"github.com/ambitworks/ambit/internal/programs/worker/playbook/meaning"
)

// choice is a choose step's list, once it has been opened.
type choice struct {
	*browser.DropDown
	// searched and scrolled say what has been tried to bring the entry up.
	searched bool
	scrolled bool
}

// choose opens a list, which changes no record, and then clicks the entry. Only that click is the step's action.
func (t *turn) choose(ctx context.Context) error {
	if t.choice == nil {
		list, err := t.tab.DropDown(ctx, queryOf(t.step.Step), t.step.Option)
		if err != nil {
			return err
		}
		if list.Kind == browser.PlainList || list.Kind == browser.Suggesting {
			return t.chooseInOneGo(ctx, list)
		}
		if err := t.open(ctx, list); err != nil {
			return err
		}
	}
	offer, err := t.findOffer(ctx)
	if err != nil {
		return err
	}
	target, err := t.choice.Entry(ctx, offer)
	if err != nil {
		return err
	}
	permit, err := t.prepare(ctx, target.Address(), t.choice.Field)
	if err != nil {
		return err
	}
	t.then = func(ctx context.Context) error {
		picked := newEntry(chosen, t.step.Step, t.choice.Field, t.step.Option)
		picked.others = offer.Others
		if err := t.checkClosed(ctx, target, picked); err != nil {
			return err
		}
		return t.followAction(ctx, picked)
	}
	return target.Click(ctx, permit)
}

func (t *turn) chooseInOneGo(ctx context.Context, list *browser.DropDown) error {
	permit, err := t.prepare(ctx, list.Field.Address(), list.Field)
	if err != nil {
		return err
	}
	kind := selected
	enter := list.Field.Select
	if list.Kind == browser.Suggesting {
		kind = typed
		enter = list.Field.Type
	}
	t.then = func(ctx context.Context) error {
		return t.followAction(ctx, newEntry(kind, t.step.Step, list.Field, t.step.Option))
	}
	return enter(ctx, t.step.Option, permit)
}

func (t *turn) open(ctx context.Context, list *browser.DropDown) error {
	if err := t.readBack(ctx, list.Field); err != nil {
		return err
	}
	t.form.entries = slices.DeleteFunc(t.form.entries, func(e *entry) bool { return e.element == list.Field.Element() && e.kind != chosen && e.item == 0 })
	err := t.beforeChoosing(ctx, list.Field, func(ctx context.Context) error {
		if list.Kind == browser.OpensByTyping {
			return list.Field.Type(ctx, t.step.Option, nil)
		}
		return list.Field.Click(ctx, nil)
	})
	if err == nil {
		t.choice = &choice{DropDown: list, searched: list.Kind == browser.OpensByTyping}
	}
	return err
}

// findOffer reads the list and, if the option is not in it, searches or scrolls for it.
func (t *turn) findOffer(ctx context.Context) (browser.Offer, error) {
	c := t.choice
	offer, err := c.Offer(ctx)
	switch {
	case err != nil || len(offer.Matches) > 0:
		return offer, err
	case offer.Search != 0 && !c.searched:
		search, err := c.SearchField(ctx, offer)
		if err != nil {
			return offer, err
		}
		if err := t.beforeChoosing(ctx, search, func(ctx context.Context) error { return search.Type(ctx, t.step.Option, nil) }); err != nil {
			return offer, err
		}
		c.searched = true
		return t.findOffer(ctx)
	case len(offer.Others) > 0 && !c.scrolled:
		c.scrolled = true
		return c.Scroll(ctx)
	}
	return offer, nil
}

// beforeChoosing opens or narrows a list. If the step is a write, a page that saves even at that needs its permit.
func (t *turn) beforeChoosing(ctx context.Context, field *browser.Reading, act func(context.Context) error) error {
	if t.written != nil {
		t.written.movedOn = true
	}
	t.tab.Meanwhile(nil)
	if !t.isWrite {
		return act(ctx)
	}
	// A search is no evidence that the choice was saved.
	t.leftField = true
	if err := t.tab.Intend(ctx, ledger.Cause{Step: t.step.Index, Intent: ledger.MayWrite}); err != nil {
		return err
	}
	err := t.permitting(ctx, field.Address(), act)
	if err != nil && t.tab.Outcome().Sent > 0 {
		return failedAfterWrite{err}
	}
	return cmp.Or(err, t.tab.Intend(ctx, ledger.Cause{Step: t.step.Index, Intent: ledger.Write}))
}

// checkClosed catches a click that the page ignored. The typed text would look just like the choice.
func (t *turn) checkClosed(ctx context.Context, target *browser.Reading, picked *entry) error {
	if t.choice.Kind != browser.OpensByTyping || t.tab.Dialog() != nil {
		return nil
	}
	state, err := picked.element.State(ctx, picked.want)
	if err != nil || state == nil || !slices.Equal(state.Values, []string{picked.want}) {
		return err
	}
	still, err := target.Element().Sight(ctx, "")
	if still != nil {
		return browser.PageError("the page did not take the entry: its list is still open")
	}
	return err
}

// showsChoice reports whether a drop-down shows the entry that was clicked, and not another of its list.
// It may show more, such as a code or earlier choices, or only a part, such as the code alone.
func (e *entry) showsChoice(shown string) bool {
	if meaning.Same(e.want, shown) {
		return true
	}
	mentions := meaning.Mentions(shown, e.want)
	isPart := shown != "" && meaning.Mentions(e.want, shown) > 0
	for _, other := range e.others {
		if meaning.Mentions(other, e.want) > 0 && meaning.Mentions(shown, other) > 0 {
			mentions--
		}
		isPart = isPart && meaning.Mentions(other, shown) == 0
	}
	return mentions > 0 || isPart
}
