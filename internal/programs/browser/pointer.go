package browser

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/input"
)

// dragMoves is how many moves a drag is made of. Pages start one only after the pointer has gone a little way.
const dragMoves = 8

// PointAt moves the pointer onto any part of the element. Unlike Hover, it does not mind the controls inside it.
func (r *Reading) PointAt(ctx context.Context, permit Permit) error {
	if _, err := r.window(ctx); err != nil {
		return err
	}
	if err := r.element.BringUp(ctx); err != nil {
		return err
	}
	if err := r.element.frame.tab.begin(permit); err != nil {
		return err
	}
	return r.element.pointAt(ctx)
}

// WaitsForPointer reports whether the element is hidden in something that the pointer could open.
func (e *Element) WaitsForPointer(ctx context.Context) bool {
	host, _ := invoke[int](ctx, e.frame, "hoverHost", e.id)
	return host != 0
}

// BringUp points at whatever holds the element hidden, as a person would before clicking it.
func (e *Element) BringUp(ctx context.Context) error {
	var last int
	for range maxMenuDepth {
		host, err := invoke[int](ctx, e.frame, "hoverHost", e.id)
		if err != nil || host == 0 || host == last {
			return err
		}
		last = host
		if err := (&Element{e.frame, host}).pointAt(ctx); err != nil {
			return err
		}
	}
	return nil
}

// spot returns a point of the window that is on the element, and scrolls only if there is none.
func (e *Element) spot(ctx context.Context) (point, error) {
	at, err := invoke[point](ctx, e.frame, "anySpot", e.id)
	for owner := e.frame.owner; owner != nil && err == nil; owner = owner.frame.owner {
		at, err = invoke[point](ctx, owner.frame, "aimThrough", owner.id, at)
	}
	return at, err
}

// DragOnto presses the mouse on the element, and lets it up on another.
func (r *Reading) DragOnto(ctx context.Context, onto *Reading, permit Permit) error {
	f := r.element.frame
	window, err := r.window(ctx)
	if err != nil {
		return err
	}
	if _, err := onto.window(ctx); err != nil {
		return err
	}
	if _, err := invoke[bool](ctx, onto.element.frame, "isUsable", onto.sealed()); err != nil {
		return err
	}
	if _, err := onto.element.spot(ctx); err != nil {
		return err
	}
	from, err := r.aim(ctx, window)
	if err != nil {
		return err
	}
	to, err := onto.element.spot(ctx)
	if err != nil {
		return err
	}
	if again, err := r.aim(ctx, window); err != nil || again != from {
		return errors.New("the two do not fit on the screen together")
	}
	if err := f.tab.begin(permit); err != nil {
		return err
	}
	f.tab.noteEdit("", "")
	events := []input.DispatchMouseEventParams{
		{Type: input.DispatchMouseEventTypeMouseMoved, X: from.X, Y: from.Y},
		{Type: input.DispatchMouseEventTypeMousePressed, X: from.X, Y: from.Y, Button: input.MouseButtonLeft, Buttons: 1, ClickCount: 1},
	}
	// The last move is made twice, since the first to reach an element only enters it.
	for move := 1; move <= dragMoves+1; move++ {
		share := min(1, float64(move)/dragMoves)
		events = append(events, input.DispatchMouseEventParams{
			Type: input.DispatchMouseEventTypeMouseMoved, X: from.X + (to.X-from.X)*share, Y: from.Y + (to.Y-from.Y)*share,
			Button: input.MouseButtonLeft, Buttons: 1,
		})
	}
	events = append(events, input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseReleased, X: to.X, Y: to.Y, Button: input.MouseButtonLeft, ClickCount: 1})
	for _, event := range events {
		if _, err = call(ctx, f.tab, window, input.DispatchMouseEvent, event); err != nil {
			break
		}
	}
	return f.finish(ctx, err)
}
