package browser

import (
	"context"

	"github.com/chromedp/cdproto/input"

	"github.com/ambitworks/ambit/internal/programs/browser/ledger"
)

// Reveal does what a person would do to find an element that is not in sight: it points at where the
// element is hidden, or scrolls through the lists that draw their rows only then. It presses nothing.
func (t *Tab) Reveal(ctx context.Context, query Query) error {
	isThere := func(f *frame) (bool, error) {
		found, err := invoke[matches](ctx, f, "find", f.localQuery(ctx, query))
		return found.Count > 1 || found.Count == 1 && found.Rank != rankUnseen, err
	}
	frames, err := t.visibleFrames(ctx)
	if err != nil {
		return err
	}
	for _, f := range frames {
		if there, err := isThere(f); there || err != nil {
			return err
		}
	}
	for _, f := range frames {
		if revealed, err := f.pointToReveal(ctx, query, isThere); revealed || err != nil {
			return err
		}
	}
	for _, f := range frames {
		// The row is enough. Its control may show only under the pointer.
		reached, err := f.scrollUntil(ctx, 0, func() (bool, error) { return invoke[bool](ctx, f, "isDrawnFor", f.localQuery(ctx, query)) })
		if reached {
			_, err = f.pointToReveal(ctx, query, isThere)
		}
		if reached || err != nil {
			return err
		}
	}
	return nil
}

// maxMenuDepth is how many menus within menus are opened.
const maxMenuDepth = 4

func (f *frame) pointToReveal(ctx context.Context, query Query, isThere func(*frame) (bool, error)) (bool, error) {
	var last int
	for range maxMenuDepth {
		id, err := invoke[int](ctx, f, "hidingPlace", f.localQuery(ctx, query))
		if err != nil || id == 0 || id == last {
			return false, err
		}
		last = id
		if err := (&Element{f, id}).pointAt(ctx); err != nil {
			return false, err
		}
		if there, err := isThere(f); there || err != nil {
			return there, err
		}
	}
	return false, nil
}

// pointAt moves the pointer onto any part of the element. Unlike Hover, it does not mind the controls inside it.
func (e *Element) pointAt(ctx context.Context) error {
	t := e.frame.tab
	at, err := e.spot(ctx)
	if err != nil {
		return err
	}
	top := e.frame
	for top.owner != nil {
		top = top.owner.frame
	}
	t.beginAs(ledger.Cause{Step: t.cause.Step})
	move := input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseMoved, X: at.X, Y: at.Y}
	if _, err := call(ctx, t, top.session, input.DispatchMouseEvent, move); err != nil {
		return changedIfGone(err)
	}
	_, _ = invoke[bool](ctx, e.frame, "finishFading", e.id)
	return t.Settle(ctx)
}

// scrollUntil goes through the frame's scrolling boxes a screen at a time, and puts back each one in which nothing
// is found. With the id of a list's field, it scrolls only what that has opened.
func (f *frame) scrollUntil(ctx context.Context, field int, found func() (bool, error)) (bool, error) {
	t := f.tab
	if there, err := found(); there || err != nil {
		return there, err
	}
	if _, err := invoke[bool](ctx, f, "startSweep", field); err != nil {
		return false, err
	}
	for {
		t.beginAs(ledger.Cause{Step: t.cause.Step})
		screen, err := invoke[struct {
			Over  bool `json:"over"`
			Quiet bool `json:"quiet"`
		}](ctx, f, "sweepOn")
		if err != nil || screen.Over {
			return false, err
		}
		if err := t.settleUnless(ctx, screen.Quiet); err != nil {
			return false, err
		}
		if there, err := found(); there || err != nil {
			return there, err
		}
	}
}
