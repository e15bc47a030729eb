package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

// The bounds of api.ActionFacts.
const (
	maxLabels        = 32
	maxAddressLength = 8192
	maxTitleLength   = 2048
	maxLangLength    = 64
	maxMethodLength  = 32
)

// errTooMuch refuses an element that could be judged only in part.
var errTooMuch = errors.New("the element has too much text or too long an address to be judged; act on a smaller part of it")

type runner func(context.Context, browser.Permit) error

// plan is an action as read from the live page: what is judged, and what then runs.
// Of the agent's words, only its own text, option, key and address get into the facts.
type plan struct {
	facts api.ActionFacts
	gate  api.GateFacts
	run   runner
	// check says why the page would refuse the action, so that it raises no card. It may be nil.
	check func(context.Context) error
	// element is the control that a card outlines, if there is one.
	element *browser.Element
	// reading is the element as it was judged, for a tool that builds on this plan.
	reading *browser.Reading
	// keepsDownload says that the action only keeps a download that has begun.
	keepsDownload bool
	// dialog is set if the action answers one, and requests if it sends those.
	dialog   *browser.Dialog
	requests []*browser.GatedRequest
}

func (a *agent) plan(ctx context.Context, intent api.AgentIntent) (*plan, error) {
	switch intent.Kind {
	case api.ActionNavigate:
		return a.planNavigation(ctx, intent.URL)
	case api.ActionScroll:
		return a.planScroll(ctx, intent)
	case api.ActionHover:
		return a.planHover(ctx, intent)
	case api.ActionDoubleClick:
		return a.planDoubleClick(ctx, intent)
	case api.ActionDrag:
		return a.planDrag(ctx, intent)
	case api.ActionFillForm:
		return a.planForm(ctx, intent.Values)
	case api.ActionEdit:
		return a.planEdit(ctx, intent)
	case api.ActionUpload:
		return a.planUpload(ctx, intent)
	case api.ActionDownload:
		return a.planDownload(ctx, intent)
	case api.ActionAcceptDialog:
		return a.planAnswer(intent)
	case api.ActionCloseTab:
		return a.planCloseTab(ctx, intent)
	case api.IntentBack:
		return a.planBack(ctx)
	default:
		return a.planInput(ctx, intent)
	}
}

// page returns where the tab is. After a page that did not load, it is nowhere.
func (a *agent) page(ctx context.Context) (page browser.Page, err error) {
	err = a.Tab.Await(ctx, func() error {
		page, err = a.Tab.Page(ctx)
		return err
	})
	if errors.Is(err, browser.ErrUnreadable) {
		return browser.Page{URL: "about:blank"}, nil
	}
	return page, err
}

func (a *agent) planNavigation(ctx context.Context, reference string) (*plan, error) {
	page, err := a.page(ctx)
	if err != nil {
		return nil, err
	}
	base, err := weburl.Parse(page.URL)
	if err != nil || !base.IsWeb() {
		if base, err = weburl.Parse(a.Task.Origins[0]); err != nil {
			return nil, err
		}
	}
	target, err := base.Resolve(reference)
	if err != nil {
		return nil, err
	}
	address := target.String()
	if err := a.Tab.Allows(address); err != nil {
		return nil, err
	}
	return &plan{
		facts: api.ActionFacts{Action: api.BrowserAction{Kind: api.ActionNavigate, URL: address}, Page: pageFacts(page)},
		run:   func(ctx context.Context, permit browser.Permit) error { return a.Tab.Navigate(ctx, address, permit) },
	}, nil
}

func (a *agent) planScroll(ctx context.Context, intent api.AgentIntent) (*plan, error) {
	page, err := a.page(ctx)
	var within *browser.Element
	if err == nil && intent.Ref != "" {
		within, err = a.Tab.ByRef(ctx, intent.Ref)
	}
	return &plan{
		facts: api.ActionFacts{Action: intent.BrowserAction, Page: pageFacts(page)},
		run: func(ctx context.Context, permit browser.Permit) error {
			return a.Tab.Scroll(ctx, within, intent.Right, intent.Down, permit)
		},
	}, err
}

func (a *agent) planInput(ctx context.Context, intent api.AgentIntent) (*plan, error) {
	reading, err := a.read(ctx, intent)
	if err != nil {
		return nil, err
	}
	element, err := elementFacts(reading.Facts)
	if err != nil {
		return nil, err
	}
	p := &plan{facts: api.ActionFacts{Action: intent.BrowserAction, Page: pageFacts(reading.Page), Element: element}}
	p.element = new(reading.Element())
	p.reading = reading
	if intent.Kind == api.ActionType || selectsText(intent.Key) {
		if err := a.checkRead(ctx, reading); err != nil {
			return nil, err
		}
	}
	p.check = func(ctx context.Context) error {
		return reading.CanRun(ctx, string(intent.Kind), intent.Text+intent.Option)
	}
	prose, err := reading.DialogProse(ctx)
	if err != nil {
		return nil, err
	}
	p.gate = api.GateFacts{DialogProse: cut(prose, api.MaxLabelLength), OpensMenu: reading.OpensMenu}
	switch intent.Kind {
	case api.ActionClick:
		p.run = pointingFirst(reading, reading.Click)
		if reading.Toggles {
			p.facts.Action.Kind = api.ActionCheck
		}
	case api.ActionType:
		p.run = func(ctx context.Context, permit browser.Permit) error {
			return a.typeInto(ctx, reading, intent.Text, permit)
		}
	case api.ActionSelect:
		p.run = func(ctx context.Context, permit browser.Permit) error {
			return reading.Select(ctx, intent.Option, permit)
		}
	case api.ActionEdit:
		p.run = func(ctx context.Context, permit browser.Permit) error {
			return reading.Edit(ctx, intent.OldText, intent.Text, permit)
		}
	case api.ActionPress:
		modifiers, _, _ := api.SplitKey(intent.Key)
		p.run = func(ctx context.Context, permit browser.Permit) error {
			return reading.PressWith(ctx, modifiers, permit)
		}
	default:
		return nil, fmt.Errorf("the employee's worker is too old for a %q action", intent.Kind)
	}
	// The employee is not asked about what the browser would refuse anyway.
	if intent.Kind == api.ActionClick || strings.HasSuffix(intent.Key, "Enter") {
		if _, notWeb := weburl.Origin(reading.TargetURL); notWeb == nil {
			return p, a.Tab.Allows(reading.TargetURL)
		}
	}
	return p, nil
}

func (a *agent) read(ctx context.Context, intent api.AgentIntent) (*browser.Reading, error) {
	if intent.Kind == api.ActionPress {
		_, key, _ := api.SplitKey(intent.Key)
		return a.Tab.Look(ctx, browser.Query{}, key)
	}
	element, err := a.Tab.ByRef(ctx, intent.Ref)
	if err != nil {
		return nil, err
	}
	if err := a.bringUp(ctx, element); err != nil {
		return nil, err
	}
	return element.Read(ctx, "")
}

func (a *agent) planDialog(dialog *browser.Dialog) *plan {
	return &plan{
		dialog: dialog,
		facts: api.ActionFacts{
			Action:  api.BrowserAction{Kind: api.ActionAcceptDialog},
			Page:    pageFacts(browser.Page{URL: dialog.URL}),
			Element: &api.BrowserElement{Role: "button", Labels: []string{"OK"}, Dialog: cut(dialog.Message, api.MaxLabelLength)},
		},
		run: func(ctx context.Context, permit browser.Permit) error { return a.Tab.Answer(ctx, dialog, true, permit) },
	}
}

func pageFacts(page browser.Page) api.BrowserPage {
	if page.URL == "" {
		page.URL = "about:blank"
	}
	return api.BrowserPage{URL: cut(page.URL, maxAddressLength), Title: cut(page.Title, maxTitleLength), Lang: cut(page.Lang, maxLangLength)}
}

func elementFacts(facts browser.Facts) (*api.BrowserElement, error) {
	tooLong := func(label string) bool { return utf8.RuneCountInString(label) >= api.MaxReadLabelLength }
	if len(facts.Labels) > maxLabels || slices.ContainsFunc(facts.Labels, tooLong) ||
		max(len(facts.TargetURL), len(facts.FrameURL), len(facts.Page.URL)) > maxAddressLength {
		return nil, errTooMuch
	}
	return &api.BrowserElement{
		Role: facts.Role, Labels: facts.Labels, FieldKind: api.FieldKind(facts.FieldKind), TargetURL: facts.TargetURL,
		FrameURL: facts.FrameURL, Dialog: cut(facts.Dialog, api.MaxLabelLength), Download: facts.Download, Submits: facts.Submits,
	}, nil
}

func cut(text string, characters int) string { return fmt.Sprintf("%.*s", characters, text) }
