package browser

import (
	"context"
	"errors"
)

// WholeText returns all of a field's value, all of a list's options or all that any other element shows. Secret fields refuse.
func (e *Element) WholeText(ctx context.Context) (string, error) {
	return invoke[string](ctx, e.frame, "wholeText", e.id)
}

// IsPlainList reports whether the element is a drop-down of the browser's own, in which Select chooses.
func (e *Element) IsPlainList(ctx context.Context) bool {
	plain, _ := invoke[bool](ctx, e.frame, "isPlainList", e.id)
	return plain
}

// CanEdit returns why Edit would refuse, or nil.
func (r *Reading) CanEdit(ctx context.Context, old string) error {
	_, err := invoke[bool](ctx, r.element.frame, "canEdit", r.element.id, old)
	return err
}

// Edit replaces the one place where a field has the old text. If that is empty, it adds the new one at the end.
func (r *Reading) Edit(ctx context.Context, old, replacement string, permit Permit) error {
	f := r.element.frame
	window, err := r.window(ctx)
	if err != nil {
		return err
	}
	if _, err := r.enter(ctx, "enterField", ""); err != nil {
		return err
	}
	// A field of plain text says what it must hold afterwards.
	want, err := invoke[*string](ctx, f, "selectPart", r.element.id, old, replacement)
	if err != nil {
		return err
	}
	if err := f.tab.begin(permit); err != nil {
		return err
	}
	f.tab.noteEdit(r.FieldKind, replacement)
	f.tab.typedIn = r.element
	if replacement == "" {
		err = f.tab.press(ctx, window, "Delete")
	} else {
		err = f.tab.insert(ctx, window, replacement)
	}
	if err := f.finish(ctx, err); err != nil || want == nil {
		return err
	}
	if now, err := r.element.WholeText(ctx); err == nil && now != *want {
		return errors.New("the field now holds something other than the edited text; read it")
	}
	return nil
}
