package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
	// FileFields also finds file fields that are hidden, as most are behind a button of the page's own.
	FileFields bool  `json:"fileFields"`
	Within     Scope `json:"within"`
}

func (q Query) String() string {
	switch {
	case q.Within != Scope{}:
		return Query{Role: q.Role, Name: q.Name, Selector: q.Selector}.String() + " within " + q.Within.String()
	case q.Selector != "":
		return fmt.Sprintf("element matching %q", q.Selector)
	case q.Name == "":
		return q.Role
	case q.Role == "":
		return fmt.Sprintf("element named %q", q.Name)
	}
	return fmt.Sprintf("%s named %q", q.Role, q.Name)
}

// The ranks of matches: see rankOf in js/find.js.
const (
	rankUnseen      = 1
	rankBehindModal = 2
)

// matches are the best of what a query finds.
type matches struct {
	First  int      `json:"first"`
	Count  int      `json:"count"`
	Rank   int      `json:"rank"`
	Others []string `json:"others"`

	frame *frame
}

// add takes in the matches of another frame.
func (m *matches) add(f *frame, more matches) {
	more.Rank |= f.rank
	switch {
	case more.Count == 0:
		m.Others = append(m.Others, more.Others...)
	case m.Count == 0 || more.Rank < m.Rank:
		*m = more
		m.frame = f
	case more.Rank == m.Rank:
		m.Count += more.Count
	}
}

// Find returns the one visible element that matches, in any frame or shadow root. One that a person
// can see wins over its twins that they cannot, and over those behind a modal dialog.
// With none or several, the error is a PageError, since the page may still be changing.
func (t *Tab) Find(ctx context.Context, query Query) (*Element, error) {
	return t.find(ctx, query, true)
}

// FindAgain is Find for an element that was found before and may well have gone. It spares
// the slow question to the browser, unless only the browser's own names have found the element.
func (t *Tab) FindAgain(ctx context.Context, query Query) (*Reading, error) {
	element, err := t.find(ctx, query, slices.Contains(t.namedByChrome, query))
	if err != nil {
		return nil, err
	}
	return element.Read(ctx, "")
}

func (t *Tab) find(ctx context.Context, query Query, mayAskChrome bool) (*Element, error) {
	frames, err := t.visibleFrames(ctx)
	if err != nil {
		return nil, err
	}
	var found matches
	for _, f := range frames {
		more, err := invoke[matches](ctx, f, "find", f.localQuery(ctx, query))
		if err != nil {
			return nil, err
		}
		found.add(f, more)
	}
	hopeless := found.Count == 0 || found.Rank >= rankBehindModal
	if hopeless && mayAskChrome && query.Name != "" && (query != t.namesAskedFor || time.Since(t.namesAskedAt) > chromeNamesInterval) {
		t.findAsChromeNames(ctx, frames, query, &found)
	}
	switch {
	case found.Count == 1:
		return &Element{found.frame, found.First}, nil
	case found.Count > 1:
		return nil, PageError(fmt.Sprintf("there is more than one %s (%d), so none was used", query, found.Count))
	case len(found.Others) > 0:
		return nil, PageError(fmt.Sprintf("there is no %s, only %s", query, strings.Join(found.Others, ", ")))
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

// visibleFrames returns the frames that a person could see. The next command in each finds its shadow roots opened.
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
			rank, err := invoke[int](ctx, f.owner.frame, "rank", f.owner.id)
			if err != nil || rank < 0 {
				continue
			}
			f.rank = rank | f.owner.frame.rank
		}
		f.shadowsDue = true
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
