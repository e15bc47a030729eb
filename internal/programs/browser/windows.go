package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
)

// Window is the tab itself or one of its pop-ups.
type Window struct {
	Page    Page
	Current bool
	window  *window
}

func byOpening(a, b *window) int { return a.opened.Compare(b.opened) }

// Windows lists the tab and its pop-ups, in the order in which they were opened.
func (t *Tab) Windows(ctx context.Context) ([]Window, error) {
	t.mu.Lock()
	open := slices.Clone(t.windows)
	t.mu.Unlock()
	var listed []Window
	for _, w := range slices.SortedStableFunc(slices.Values(open), byOpening) {
		info, err := devtools.Call(ctx, t.browser.root, target.GetTargetInfo, target.GetTargetInfoParams{TargetID: w.target})
		if err != nil {
			return nil, changedIfGone(err)
		}
		shown := Page{URL: "about:blank"}
		if t.bounds.readable(info.TargetInfo.URL) {
			shown = Page{URL: info.TargetInfo.URL, Title: info.TargetInfo.Title}
		}
		listed = append(listed, Window{Page: shown, Current: w == open[len(open)-1], window: w})
	}
	return listed, nil
}

// SelectWindow makes a window the current one.
func (t *Tab) SelectWindow(chosen Window) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	i := slices.Index(t.windows, chosen.window)
	if i < 0 {
		return ErrChanged
	}
	t.windows = append(slices.Delete(t.windows, i, i+1), chosen.window)
	t.frameChanges++
	return nil
}

// CloseWindow closes a pop-up, and waits for what its opener makes of that.
func (t *Tab) CloseWindow(ctx context.Context, chosen Window, permit Permit) error {
	if !t.owns(chosen.window.target) {
		return ErrChanged
	}
	if err := t.begin(permit); err != nil {
		return err
	}
	devtools.Send(t.browser.root, target.CloseTarget, target.CloseTargetParams{TargetID: chosen.window.target})
	t.mu.Lock()
	t.waitUntil(closeTimeout, func() bool { return !slices.Contains(t.windows, chosen.window) })
	t.mu.Unlock()
	return t.Settle(ctx)
}

// Visit is an entry of the current window's history.
type Visit struct {
	URL string
	id  int64
}

// Previous returns the page that Back would go to.
func (t *Tab) Previous(ctx context.Context) (Visit, error) {
	sessions, err := t.current()
	if err != nil {
		return Visit{}, err
	}
	history, err := call(ctx, t, sessions[0], page.GetNavigationHistory, cdp.Empty{})
	if err != nil {
		return Visit{}, err
	}
	if history.CurrentIndex < 1 || isBlank(history.Entries[history.CurrentIndex-1].URL) {
		return Visit{}, errors.New("this tab has shown no earlier page")
	}
	entry := history.Entries[history.CurrentIndex-1]
	return Visit{URL: entry.URL, id: entry.ID}, t.Allows(entry.URL)
}

// Back goes to the previous page, if that is still the same one.
func (t *Tab) Back(ctx context.Context, to Visit, permit Permit) error {
	if now, err := t.Previous(ctx); err != nil || now != to {
		return ErrChanged
	}
	sessions, err := t.current()
	if err != nil {
		return err
	}
	if err := t.begin(permit); err != nil {
		return err
	}
	t.mu.Lock()
	t.activity.expect(string(t.windows[len(t.windows)-1].target), briefly)
	t.mu.Unlock()
	_, err = call(ctx, t, sessions[0], page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: to.id})
	if err != nil && !errors.Is(err, ErrDialog) {
		return fmt.Errorf("the page did not answer: %s", err.Error())
	}
	return t.Settle(ctx)
}
