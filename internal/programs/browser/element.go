package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// Element is one element of one document.
type Element struct {
	frame *frame
	id    int
}

// Facts are what the live page says about an element.
type Facts struct {
	Role string `json:"role"`
	// Labels holds the accessible name, then the text of every other source that names the element.
	Labels    []string `json:"labels"`
	FieldKind string   `json:"fieldKind"`
	// TargetURL is where its link or its form leads.
	TargetURL string `json:"targetUrl"`
	Submits   bool   `json:"submits"`
	Download  bool   `json:"download"`
	// Dialog is the name and text of the dialog that it is in.
	Dialog string `json:"dialog"`
	// FrameURL is the address of its frame; empty at the top.
	FrameURL string `json:"frameUrl"`
	Page     Page   `json:"page"`
	// Toggles says that it is a checkbox, radio button or switch, and Checked gives its state.
	Toggles bool `json:"toggles"`
	Checked bool `json:"checked"`
	// Mixed says that it is a half-ticked box.
	Mixed bool `json:"mixed"`
	// InList says that it is part of a list or a menu.
	InList bool `json:"inList"`
	// OpensMenu says that the page declares that it only opens a menu or a list.
	OpensMenu bool `json:"opensMenu"`
	// Seal sums up all of the above but the page's title, with the element's row and its form's values.
	Seal string `json:"seal"`
}

// Reading is an element as it was at one moment. An action on a Reading is
// refused with ErrChanged unless the element is still the same.
type Reading struct {
	Facts
	element *Element
	key     string
}

// Element returns the element that was read or, once it has been typed in, the one that took the text.
func (r *Reading) Element() Element { return *r.element }

// Address is that of the document that holds the element.
func (f Facts) Address() string { return cmp.Or(f.FrameURL, f.Page.URL) }

// isSecret is the twin of the function in js/facts.js.
func isSecret(fieldKind string) bool {
	return fieldKind == "password" || fieldKind == "one_time_code" || fieldKind == "payment"
}

// Secret reports whether the element is a field whose value is never read.
func (f Facts) Secret() bool { return isSecret(f.FieldKind) }

// PageIsGone reports whether the element's document is known to have been left.
func (e Element) PageIsGone() bool {
	t := e.frame.tab
	return e.frame.gone || t.listed != nil && !slices.Contains(t.listed, e.frame)
}

// Ref is the element's name in snapshots.
func (e *Element) Ref() string { return fmt.Sprintf("d%de%d", e.frame.number, e.id) }

// ByRef returns the element that a snapshot named ref.
func (t *Tab) ByRef(ctx context.Context, ref string) (*Element, error) {
	var document, id int
	if _, err := fmt.Sscanf(ref, "d%de%d", &document, &id); err != nil {
		return nil, PageError(fmt.Sprintf("%q is not a ref; refs come from a snapshot and look like d1e7", ref))
	}
	frames, err := t.readFrames(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(frames, func(f *frame) bool { return f.number == document })
	if i < 0 {
		return nil, ErrChanged
	}
	return &Element{frames[i], id}, nil
}

// Text returns the element's visible text or, for a field, its value. Secret fields refuse.
func (e *Element) Text(ctx context.Context) (string, error) {
	return invoke[string](ctx, e.frame, "text", e.id)
}

// Read reads the facts about the element. If it is to receive a key, that counts
// too: Enter in a form takes on the labels and the target of the form's button.
func (e *Element) Read(ctx context.Context, key string) (*Reading, error) {
	facts, err := invoke[Facts](ctx, e.frame, "facts", e.id, key)
	if err != nil {
		return nil, err
	}
	// A frame is also part of whatever holds it, such as a dialog.
	for owner := e.frame.owner; owner != nil; owner = owner.frame.owner {
		outer, err := invoke[Facts](ctx, owner.frame, "facts", owner.id, "")
		if err != nil {
			return nil, err
		}
		if isBlank(facts.FrameURL) {
			facts.FrameURL = facts.Page.URL
		}
		if facts.Dialog == "" {
			facts.Dialog = outer.Dialog
		}
		facts.Page.URL = outer.Page.URL
		facts.Page.Title = outer.Page.Title
		if facts.Page.Lang == "" {
			facts.Page.Lang = outer.Page.Lang
		}
	}
	if isBlank(facts.FrameURL) {
		facts.FrameURL = ""
	}
	return &Reading{Facts: facts, element: e, key: key}, nil
}

// verify checks what the element's own document cannot see: that its window is
// still the current one, and that the frames around it are as they were.
func (r *Reading) verify(ctx context.Context) error {
	sessions, err := r.element.frame.tab.current()
	if err != nil {
		return err
	}
	if !slices.Contains(sessions, r.element.frame.session) {
		return ErrChanged
	}
	if r.element.frame.owner == nil {
		return nil
	}
	now, err := r.element.Read(ctx, r.key)
	if err == nil && (now.Page.URL != r.Page.URL || now.FrameURL != r.FrameURL || now.Dialog != r.Dialog) {
		return ErrChanged
	}
	return err
}

// sealed is how the library is told which element is meant, and what it must still be.
type sealed struct {
	ID   int    `json:"id"`
	Key  string `json:"key"`
	Seal string `json:"seal"`
}

func (r *Reading) sealed() sealed { return sealed{r.element.id, r.key, r.Seal} }
