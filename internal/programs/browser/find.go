package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// pollInterval is how often a page is looked at while something is awaited.
const pollInterval = 40 * time.Millisecond

// Query names an element by a CSS selector, or by its role, accessible name or both.
type Query struct {
	Role     string `json:"role"`
	Name     string `json:"name"`
	Selector string `json:"selector"`
}

func (q Query) String() string {
	switch {
	case q.Selector != "":
		return fmt.Sprintf("element matching %q", q.Selector)
	case q.Name == "":
		return q.Role
	case q.Role == "":
		return fmt.Sprintf("element named %q", q.Name)
	}
	return fmt.Sprintf("%s named %q", q.Role, q.Name)
}

// Find returns the one visible element that matches, in any frame or shadow root.
// With none or several, the error is a PageError, since the page may still be changing.
func (t *Tab) Find(ctx context.Context, query Query) (*Element, error) {
	frames, err := t.visibleFrames(ctx)
	if err != nil {
		return nil, err
	}
	var found *Element
	var count int
	var others []string
	for _, f := range frames {
		matches, err := invoke[struct {
			First  int      `json:"first"`
			Count  int      `json:"count"`
			Others []string `json:"others"`
		}](ctx, f, "find", query)
		if err != nil {
			return nil, err
		}
		if matches.Count > 0 {
			found = &Element{f, matches.First}
		}
		count += matches.Count
		others = append(others, matches.Others...)
	}
	switch {
	case count == 1:
		return found, nil
	case count > 1:
		return nil, PageError(fmt.Sprintf("there is more than one %s (%d), so none was used", query, count))
	case len(others) > 0:
		return nil, PageError(fmt.Sprintf("there is no %s, only %s", query, strings.Join(others, ", ")))
	}
	return nil, PageError(fmt.Sprintf("there is no %s", query))
}

// Look finds an element and reads it, for the key if one is to be pressed.
// An empty query means the focused element.
func (t *Tab) Look(ctx context.Context, query Query, key string) (*Reading, error) {
	var element *Element
	var err error
	if query == (Query{}) {
		element, err = t.Focused(ctx)
	} else {
		element, err = t.Find(ctx, query)
	}
	if err != nil {
		return nil, err
	}
	return element.Read(ctx, key)
}

// Shows reports whether text is visible anywhere on the page, however it is spaced.
func (t *Tab) Shows(ctx context.Context, text string) (bool, error) {
	frames, err := t.visibleFrames(ctx)
	if err != nil {
		return false, err
	}
	for _, f := range frames {
		if shown, err := invoke[bool](ctx, f, "shows", text); shown || err != nil {
			return shown, err
		}
	}
	return false, nil
}

// Focused returns the element that a key press would reach, which may be a page's body.
func (t *Tab) Focused(ctx context.Context) (*Element, error) {
	frames, err := t.visibleFrames(ctx)
	if err != nil {
		return nil, err
	}
	var focused *Element
	for _, f := range frames {
		if f.owner == nil || *f.owner == *focused {
			id, err := invoke[int](ctx, f, "focused")
			if err != nil {
				return nil, err
			}
			focused = &Element{f, id}
		}
	}
	return focused, nil
}

// visibleFrames returns the frames that a person could see, with their shadow roots opened.
func (t *Tab) visibleFrames(ctx context.Context) ([]*frame, error) {
	frames, err := t.readFrames(ctx)
	if err != nil {
		return nil, err
	}
	var visible []*frame
	shown := map[*frame]bool{}
	for _, f := range frames {
		if f.owner != nil {
			if !shown[f.owner.frame] {
				continue
			}
			if isVisible, _ := invoke[bool](ctx, f.owner.frame, "visible", f.owner.id); !isVisible {
				continue
			}
		}
		if err := f.openShadows(ctx); err != nil {
			return nil, err
		}
		shown[f] = true
		visible = append(visible, f)
	}
	return visible, nil
}

// Await repeats attempt while it fails only because the page is not ready: with a
// PageError or ErrChanged. When ctx ends, it returns the last such reason.
func (t *Tab) Await(ctx context.Context, attempt func() error) error {
	var reason error
	for {
		err := attempt()
		if _, early := errors.AsType[PageError](err); early || errors.Is(err, ErrChanged) {
			reason = err
		} else if err == nil || ctx.Err() == nil || reason == nil {
			return err
		}
		if refusal := t.takeRefusal(); refusal != nil {
			return refusal
		}
		select {
		case <-ctx.Done():
			return reason
		case <-time.After(pollInterval):
		}
	}
}
