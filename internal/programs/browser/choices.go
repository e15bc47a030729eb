package browser

import (
	"context"
	"fmt"
	"strings"
)

// ListKind says how a drop-down is worked.
type ListKind string

// The kinds of drop-down.
const (
	// PlainList is the browser's own, in which Select chooses.
	PlainList ListKind = "plain"
	// Suggesting is a text field whose suggestions the browser draws, so that typing one is choosing it.
	Suggesting ListKind = "suggesting"
	// OpensByTyping and OpensByClick show entries of the page's own making.
	OpensByTyping ListKind = "typing"
	OpensByClick  ListKind = "click"
)

// DropDown is a list in which one entry is being chosen.
type DropDown struct {
	Kind ListKind
	// Field is what is typed in or clicked, and what shows the choice afterwards.
	Field  *Reading
	option string
}

// DropDown finds a list of any make, and notes where the page shows the option's words before the list is opened.
func (t *Tab) DropDown(ctx context.Context, query Query, option string) (*DropDown, error) {
	element, err := t.Find(ctx, query)
	if err != nil {
		if element = t.findReplacedList(ctx, query); element == nil {
			return nil, err
		}
	}
	list, err := invoke[struct {
		ID   int      `json:"id"`
		Kind ListKind `json:"kind"`
	}](ctx, element.frame, "dropDownOf", element.id, option)
	if err != nil {
		return nil, err
	}
	field, err := (&Element{element.frame, list.ID}).Read(ctx, "")
	return &DropDown{Kind: list.Kind, Field: field, option: option}, err
}

// findReplacedList looks for a plain list that a script has hidden and drawn anew. Its label still names the hidden one.
func (t *Tab) findReplacedList(ctx context.Context, query Query) *Element {
	frames, _ := t.visibleFrames(ctx)
	var found []*Element
	for _, f := range frames {
		ids, _ := invoke[[]int](ctx, f, "replacedLists", f.localQuery(ctx, query))
		for _, id := range ids {
			found = append(found, &Element{f, id})
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// Offer is what an open list shows.
type Offer struct {
	// Matches are the entries that are exactly the option, and Others the texts of the rest.
	Matches []int    `json:"matches"`
	Others  []string `json:"others"`
	// Search is a field that the list has brought up to narrow its entries, or 0.
	Search int `json:"search"`
}

// Offer reads the open list.
func (d *DropDown) Offer(ctx context.Context) (Offer, error) {
	return invoke[Offer](ctx, d.Field.element.frame, "offerOf", d.Field.element.id, d.option)
}

// Scroll goes through a list that draws its entries as it scrolls, until the option is there.
func (d *DropDown) Scroll(ctx context.Context) (offer Offer, err error) {
	if offer, err = d.Offer(ctx); err != nil {
		return offer, err
	}
	_, err = d.Field.element.frame.scrollUntil(ctx, d.Field.element.id, func() (bool, error) {
		further, err := d.Offer(ctx)
		if len(further.Matches) > 0 {
			offer = further
		}
		return len(further.Matches) > 0, err
	})
	return offer, err
}

// SearchField reads the offer's field for narrowing the list.
func (d *DropDown) SearchField(ctx context.Context, offer Offer) (*Reading, error) {
	return (&Element{d.Field.element.frame, offer.Search}).Read(ctx, "")
}

// Entry reads the one entry that is the option.
func (d *DropDown) Entry(ctx context.Context, offer Offer) (*Reading, error) {
	const mostQuoted = 10
	switch {
	case len(offer.Matches) == 1:
		return (&Element{d.Field.element.frame, offer.Matches[0]}).Read(ctx, "")
	case len(offer.Matches) > 1:
		return nil, PageError(fmt.Sprintf("its list has more than one entry %q, so none was chosen", d.option))
	case len(offer.Others) == 0:
		return nil, PageError(fmt.Sprintf("it offers no entry %q", d.option))
	}
	var quoted []string
	for _, other := range offer.Others[:min(len(offer.Others), mostQuoted)] {
		quoted = append(quoted, fmt.Sprintf("%.60q", other))
	}
	return nil, PageError(fmt.Sprintf("its list has no entry %q, only %s", d.option, strings.Join(quoted, ", ")))
}
