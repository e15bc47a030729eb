package agent

import (
	"context"
	"errors"
	"fmt"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

// Each tool is a plan, which is judged, shown and gated like any other action's.

// maxHoverLabel is how much of a row's text names it on a card for a hover, whose words decide nothing.
const maxHoverLabel = 200

// planClick plans a click, for a tool that then does more with the element.
func (a *agent) planClick(ctx context.Context, ref string) (*plan, error) {
	return a.planInput(ctx, api.AgentIntent{BrowserAction: api.BrowserAction{Kind: api.ActionClick}, Ref: ref})
}

// bringUp makes an element that shows only under the pointer ready to be read. It moves the pointer, and presses nothing.
func (a *agent) bringUp(ctx context.Context, element *browser.Element) error {
	if !element.WaitsForPointer(ctx) {
		return nil
	}
	if err := a.mayLook(ctx); err != nil {
		return err
	}
	return element.BringUp(ctx)
}

// pointingFirst brings the element up again before an action, since the pointer may have moved while a card waited.
func pointingFirst(reading *browser.Reading, run runner) runner {
	return func(ctx context.Context, permit browser.Permit) error {
		if err := new(reading.Element()).BringUp(ctx); err != nil {
			return err
		}
		return run(ctx, permit)
	}
}

func (a *agent) planHover(ctx context.Context, intent api.AgentIntent) (*plan, error) {
	reading, err := a.read(ctx, intent)
	if err != nil {
		return nil, err
	}
	element := &api.BrowserElement{Role: reading.Role, FrameURL: cut(reading.FrameURL, maxAddressLength)}
	if len(reading.Labels) > 0 {
		element.Labels = []string{cut(reading.Labels[0], maxHoverLabel)}
	}
	return &plan{
		facts:   api.ActionFacts{Action: intent.BrowserAction, Page: pageFacts(reading.Page), Element: element},
		element: new(reading.Element()),
		run:     reading.PointAt,
	}, nil
}

func (a *agent) planDoubleClick(ctx context.Context, intent api.AgentIntent) (*plan, error) {
	p, err := a.planClick(ctx, intent.Ref)
	if err != nil {
		return nil, err
	}
	p.facts.Action = intent.BrowserAction
	p.run = pointingFirst(p.reading, p.reading.DoubleClick)
	return p, nil
}

func (a *agent) planDrag(ctx context.Context, intent api.AgentIntent) (*plan, error) {
	onto, err := a.read(ctx, api.AgentIntent{Ref: intent.EndRef})
	if err != nil {
		return nil, err
	}
	p, err := a.planClick(ctx, intent.Ref)
	if err != nil {
		return nil, err
	}
	p.facts.Action = api.BrowserAction{Kind: api.ActionDrag}
	p.facts.Action.Onto, err = elementFacts(onto.Facts)
	p.run = func(ctx context.Context, permit browser.Permit) error { return p.reading.DragOnto(ctx, onto, permit) }
	return p, err
}

func (a *agent) planBack(ctx context.Context) (*plan, error) {
	page, err := a.page(ctx)
	if err != nil {
		return nil, err
	}
	previous, err := a.Tab.Previous(ctx)
	if err != nil {
		return nil, err
	}
	if len(previous.URL) > maxAddressLength {
		return nil, errTooMuch
	}
	return &plan{
		facts: api.ActionFacts{Action: api.BrowserAction{Kind: api.ActionNavigate, URL: previous.URL}, Page: pageFacts(page)},
		run:   func(ctx context.Context, permit browser.Permit) error { return a.Tab.Back(ctx, previous, permit) },
	}, nil
}

// window returns the tab of that index, or with nil the current one.
func (a *agent) window(ctx context.Context, index *int) (browser.Window, int, error) {
	windows, err := a.Tab.Windows(ctx)
	if err != nil {
		return browser.Window{}, 0, err
	}
	for i, window := range windows {
		if index == nil && window.Current || index != nil && *index == i {
			return window, i, nil
		}
	}
	return browser.Window{}, 0, fmt.Errorf("there are only the tabs 0 to %d", len(windows)-1)
}

func (a *agent) planCloseTab(ctx context.Context, intent api.AgentIntent) (*plan, error) {
	window, index, err := a.window(ctx, intent.Tab)
	if err != nil {
		return nil, err
	}
	if index == 0 {
		return nil, errors.New("the first tab stays until the task is finished")
	}
	return &plan{
		facts: api.ActionFacts{Action: intent.BrowserAction, Page: pageFacts(window.Page)},
		run:   func(ctx context.Context, permit browser.Permit) error { return a.Tab.CloseWindow(ctx, window, permit) },
	}, nil
}

// listTabs makes one tab the current one, if it is given an index, and lists them all.
func (a *agent) listTabs(ctx context.Context, index *int) (*api.AgentResult, error) {
	if err := a.mayLook(ctx); err != nil {
		return nil, err
	}
	if index != nil {
		// A page that waits for an answer must get it first.
		if a.Tab.Dialog() != nil || a.Tab.Frozen() {
			return nil, browser.ErrDialog
		}
		window, _, err := a.window(ctx, index)
		if err == nil {
			err = a.Tab.SelectWindow(window)
		}
		if err != nil {
			return nil, err
		}
	}
	windows, err := a.Tab.Windows(ctx)
	result := &api.AgentResult{Status: api.AgentDone, Notices: a.takeNotices()}
	for i, window := range windows {
		page := pageFacts(window.Page)
		result.Tabs = append(result.Tabs, api.AgentTab{Index: i, URL: page.URL, Title: page.Title, Current: window.Current})
	}
	return result, err
}
