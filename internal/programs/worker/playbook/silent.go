package playbook

import (
	"context"
	"fmt"

	"github.com/ambitworks/ambit/internal/platform/route"
)

// Many a click that is not marked repeatable sends nothing, and rightly so: it opens a dialog, or adds a row.
// But a step of an each that reaches the site for one item, and not for another, has left that item out.

// itemWrites is what one write step of an each has done so far.
type itemWrites struct {
	// sentFor and silentFor are the first item for which it sent a write, and the first for which it sent nothing, or 0.
	sentFor, silentFor int
}

// compareWithOtherItems judges the latest write by what the same step did for the other items.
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
