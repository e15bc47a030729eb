package browser

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
)

// The actions of this file return a PageError or ErrChanged only if they did
// nothing, so a caller may try again after those and must not after any other.

// aimAttempts is how many times the pointer is moved onto an element in a frame.
const aimAttempts = 20

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Click presses the mouse on a part of the element that nothing covers.
func (r *Reading) Click(ctx context.Context, permit Permit) error { return r.click(ctx, 1, permit) }

// DoubleClick is two clicks in quick succession.
func (r *Reading) DoubleClick(ctx context.Context, permit Permit) error {
	return r.click(ctx, 2, permit)
}

// Hover moves the pointer onto the element.
func (r *Reading) Hover(ctx context.Context, permit Permit) error { return r.click(ctx, 0, permit) }

func (r *Reading) click(ctx context.Context, times int64, permit Permit) error {
	f := r.element.frame
	window, err := r.window(ctx)
	if err != nil {
		return err
	}
	at, err := r.aim(ctx, window)
	if err != nil {
		return err
	}
	if err := f.tab.begin(permit); err != nil {
		return err
	}
	if times > 0 && r.Role != "link" {
		f.tab.noteEdit("", "")
	}
	events := []input.DispatchMouseEventParams{{Type: input.DispatchMouseEventTypeMouseMoved, X: at.X, Y: at.Y}}
	for done := range times {
		button := input.DispatchMouseEventParams{X: at.X, Y: at.Y, Button: input.MouseButtonLeft, ClickCount: done + 1}
		down := button
		down.Type = input.DispatchMouseEventTypeMousePressed
		down.Buttons = 1
		up := button
		up.Type = input.DispatchMouseEventTypeMouseReleased
		events = append(events, down, up)
	}
	// They are sent together, so nothing can fall asleep between them. The library
	// looks at the element once more as the button goes down, and swallows a stray click.
	last := len(events) - 1
	for _, event := range events[:last] {
		devtools.Send(window, input.DispatchMouseEvent, event)
	}
	_, err = call(ctx, f.tab, window, input.DispatchMouseEvent, events[last])
	return f.finish(ctx, err)
}

// aim returns where in the window to click. The browser learns late where a frame
// is after scrolling, so there the pointer is moved until the element feels it.
func (r *Reading) aim(ctx context.Context, window devtools.Session) (point, error) {
	f := r.element.frame
	at, err := invoke[point](ctx, f, "aim", r.sealed(), f.owner != nil)
	if err != nil || f.owner == nil {
		return at, err
	}
	for range aimAttempts {
		outer := at
		for owner := f.owner; owner != nil && err == nil; owner = owner.frame.owner {
			outer, err = invoke[point](ctx, owner.frame, "aimThrough", owner.id, outer)
		}
		if err == nil {
			move := input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseMoved, X: outer.X, Y: outer.Y}
			_, err = call(ctx, f.tab, window, input.DispatchMouseEvent, move)
		}
		if _, covered := errors.AsType[PageError](err); err != nil && !covered {
			return outer, err
		}
		if felt, _ := invoke[bool](ctx, f, "feltPointer"); felt && err == nil {
			return outer, nil
		}
		err = nil
	}
	return at, PageError("something else covers its frame")
}

// Select chooses the option of a drop-down list that has the visible label.
func (r *Reading) Select(ctx context.Context, label string, permit Permit) error {
	if _, err := r.window(ctx); err != nil {
		return err
	}
	if _, err := r.enter(ctx, "enterList", label); err != nil {
		return err
	}
	if _, err := invoke[int](ctx, r.element.frame, "optionIndex", r.sealed(), label); err != nil {
		return err
	}
	return r.set(ctx, "select", label, permit)
}

// set has the library set a value, for the controls whose pop-ups take no input events.
func (r *Reading) set(ctx context.Context, command, value string, permit Permit) error {
	f := r.element.frame
	if _, err := invoke[bool](ctx, f, "isUsable", r.sealed()); err != nil {
		return err
	}
	if err := f.tab.begin(permit); err != nil {
		return err
	}
	f.tab.noteEdit("", "")
	outcome, err := invoke[string](ctx, f, command, r.sealed(), value)
	if outcome == changed {
		return ErrChanged
	}
	return f.finish(ctx, err)
}

// Press focuses the element and presses the key that it was read for.
func (r *Reading) Press(ctx context.Context, permit Permit) error {
	if _, known := namedKeys()[r.key]; !known {
		return fmt.Errorf("%q is not a named key, such as Enter, Tab or ArrowDown", r.key)
	}
	t := r.element.frame.tab
	return r.sendKeys(ctx, permit, func(window devtools.Session) error { return t.press(ctx, window, r.key) })
}

// sendKeys gives the element the focus and, if permit allows it, has send strike the keys.
func (r *Reading) sendKeys(ctx context.Context, permit Permit, send func(window devtools.Session) error) error {
	f := r.element.frame
	window, err := r.window(ctx)
	if err != nil {
		return err
	}
	if _, err := invoke[bool](ctx, f, "prepareKey", r.sealed()); err != nil {
		return err
	}
	if err := f.tab.begin(permit); err != nil {
		return err
	}
	return f.finish(ctx, send(window))
}

// Scroll moves what holds the element, or with none the page, by that many screens.
func (t *Tab) Scroll(ctx context.Context, within *Element, right, down float64, permit Permit) error {
	if within == nil {
		frames, err := t.readFrames(ctx)
		if err != nil {
			return err
		}
		within = &Element{frame: frames[0]}
	}
	if err := t.begin(permit); err != nil {
		return err
	}
	if _, err := invoke[bool](ctx, within.frame, "scroll", within.id, right, down); err != nil {
		return err
	}
	return t.Settle(ctx)
}

// window returns the session that takes the element's input events.
func (r *Reading) window(ctx context.Context) (devtools.Session, error) {
	top := r.element.frame
	for top.owner != nil {
		top = top.owner.frame
	}
	return top.session, r.verify(ctx)
}

// The library's words for an action of which it swallowed all the input, or only the end.
const (
	changed = "changed"
	strayed = "strayed"
)

// ErrStrayed reports typing that the page cut short by moving the focus. The rest of the text went nowhere.
var ErrStrayed = errors.New("the page moved the focus away while it was being typed in")

// actionEnd is what the library says once an action's input has been sent.
type actionEnd struct {
	Stopped string `json:"stopped"`
	Quiet   bool   `json:"quiet"`
}

// finish ends an action whose input was sent. That the document went away or opened
// a dialog meanwhile is what many actions are for, and no failure.
func (f *frame) finish(ctx context.Context, sent error) error {
	if errors.Is(sent, errRejected) {
		_, _ = invoke[actionEnd](ctx, f, "acted")
		return sent
	}
	if sent != nil && !errors.Is(sent, ErrDialog) && !errors.Is(changedIfGone(sent), ErrChanged) {
		return fmt.Errorf("the page did not answer: %s", sent.Error())
	}
	end, _ := invoke[actionEnd](ctx, f, "acted")
	switch end.Stopped {
	case changed:
		return ErrChanged
	case strayed:
		return ErrStrayed
	}
	return f.tab.settleUnless(ctx, end.Quiet)
}

func (t *Tab) press(ctx context.Context, window devtools.Session, name string) error {
	key := namedKeys()[name]
	event := input.DispatchKeyEventParams{Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: key.Windows}
	if name == "Enter" || name == "Space" {
		event.Text = key.Text
	}
	return t.strike(ctx, window, event)
}

// namedKeys are the keys that have a name and not just a character.
var namedKeys = sync.OnceValue(func() map[string]*kb.Key {
	keys := map[string]*kb.Key{"Space": kb.Keys[' ']}
	for _, key := range kb.Keys {
		if len(key.Key) > 1 && key.Key == key.Code {
			keys[key.Key] = key
		}
	}
	return keys
})
