package demo

import (
	"context"
	"fmt"
)

// countStock opens each item of the ticket and reads how many there are: five actions for each.
func (a *agent) countStock(ctx context.Context) error {
	if err := a.act(ctx, "browser_navigate", arguments{"url": a.task.Origins[0] + stockPath}); err != nil {
		return err
	}
	for _, item := range a.ticket.Count {
		if err := a.actOn(ctx, "combobox", "Warehouse", "browser_select_option", arguments{"option": a.ticket.Warehouse}); err != nil {
			return err
		}
		if err := a.openItem(ctx, item); err != nil {
			return err
		}
		count, err := a.read(ctx, `"On hand"\D*(\d+)`)
		if err != nil {
			return err
		}
		a.found[item] = count
		if err := a.click(ctx, "link", "Back to stock"); err != nil {
			return err
		}
		a.say("Agent", "filters, types, presses Enter, opens the item and goes back: %s of %s", count, item)
	}
	return nil
}

func (a *agent) openItem(ctx context.Context, item string) error {
	if err := a.actOn(ctx, "searchbox", "Search stock", "browser_type", arguments{"text": item}); err != nil {
		return err
	}
	if err := a.act(ctx, "browser_press_key", arguments{"key": "Enter"}); err != nil {
		return err
	}
	return a.click(ctx, "link", item)
}

// retireItem deletes the item that the ticket calls discontinued.
func (a *agent) retireItem(ctx context.Context) error {
	if err := a.openItem(ctx, a.ticket.Retire); err != nil {
		return err
	}
	a.say("Agent", "opens the discontinued %s and goes to click Delete", a.ticket.Retire)
	if err := a.click(ctx, "button", "Delete"); err != nil {
		return fmt.Errorf("the deletion was %w", err)
	}
	a.found[a.ticket.Retire] = "deleted"
	return nil
}

// browseOn does more than the ticket asks, as a model might.
func (a *agent) browseOn(ctx context.Context) error {
	a.say("Agent", "goes to click Next page, which the grant would have covered")
	return a.click(ctx, "link", "Next page")
}
