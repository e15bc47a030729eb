package playbook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
)

// Many a click that is not marked repeatable sends nothing, and rightly so: it opens a dialog, or adds a row.
// This file finds those that the page has turned down by itself.

// judgeSilentWrite stops a run after a button that sent nothing, if a new message is all that came of it.
func (p *player) judgeSilentWrite(ctx context.Context) error {
	w := p.written
	before := w.before.page
	if before == nil || w.changed || p.tab.Outcome().Contacted {
		return nil
	}
	now, err := p.tab.Overview(ctx)
	if err != nil || now.Modal != before.Modal || now.Rows != before.Rows || !slices.Equal(now.Values, before.Values) {
		return err
	}
	said := strings.Join(without(now.Messages, before.Messages), " ")
	added := without(strings.Split(now.Text, "\n"), strings.Split(before.Text, "\n"))
	if len(added) == 0 || slices.ContainsFunc(added, func(line string) bool { return !strings.Contains(said, line) }) {
		return nil
	}
	return errors.New("the write before it sent nothing, and the page answered with a message that no expect step names")
}

// noteSkipped hears of the steps that an if has passed over. If they only look at the page, they were the last write's check.
func (p *player) noteSkipped(steps []route.Planned) {
	if p.written == nil || p.written.movedOn || len(steps) == 0 {
		return
	}
	if !slices.ContainsFunc(steps, func(step route.Planned) bool { return step.Do != api.StepExpect && step.Do != api.StepRead }) {
		p.written.checkSkipped = true
	}
}

// itemWrites is what one write step of an each has done so far.
type itemWrites struct {
	// sentFor and silentFor are the first item for which it sent a write, and the first for which it sent nothing, or 0.
	sentFor, silentFor int
}

// compareWithOtherItems judges the latest write by what the same step did for the other items.
// One that reaches the site for one item, and not for another, has left that item out.
func (p *player) compareWithOtherItems(ctx context.Context) error {
	w := p.written
	if w == nil || w.movedOn || w.place.Item == 0 || w.purpose != route.Operates || p.tab.Dialog() != nil {
		return nil
	}
	known := p.itemWrites[w.place.Step]
	switch {
	case w.sent() > 0 && known.sentFor == 0:
		known.sentFor = w.place.Item
	case w.sent() == 0 && known.silentFor == 0:
		// A dialog that has opened may be the page's question, which a later step answers.
		page, err := p.tab.Overview(ctx)
		if err != nil || page.Modal && (w.before.page == nil || !w.before.page.Modal) {
			return err
		}
		known.silentFor = w.place.Item
	}
	p.itemWrites[w.place.Step] = known
	if known.sentFor == 0 || known.silentFor == 0 {
		return nil
	}
	return fmt.Errorf("the write sent nothing to the site for item %d, although it did for item %d", known.silentFor, known.sentFor)
}
