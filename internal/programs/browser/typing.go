package browser

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/chromedp/cdproto/input"

	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
	"github.com/ambitworks/ambit/internal/programs/browser/ledger"
)

const (
	// focusAttempts is how often a field is given the focus, if the page takes it away again.
	focusAttempts = 3
	// maxKeys is how many characters at the end of a text are typed. The rest is put in at once, as a person would paste it.
	maxKeys = 200
)

// plainProse is what an editor of rich text leaves alone. It answers other keys with lists, emphasis and closing brackets.
var plainProse = regexp.MustCompile(`^\pL[\pL\pN ,.]*$`)

var errRejected = errors.New("the field did not accept the text")

// selection is a field whose whole value is selected.
type selection struct {
	// Lost says that the page has moved the focus, so nothing is selected.
	Lost bool   `json:"lost"`
	ID   int    `json:"id"`
	Text string `json:"text"` // as this field takes it
	// Editor and Rich say that the text lives in a code editor, or in an editor of rich text.
	Editor bool `json:"editor"`
	Rich   bool `json:"rich"`
	// Heard says that a script may be listening for keys. If none is, nothing can tell them from text that comes at once.
	Heard bool `json:"heard"`
}

// entering is what came of giving a field the focus.
type entering struct {
	// Picker says that the field's value is picked and not typed.
	Picker bool `json:"picker"`
	Quiet  bool `json:"quiet"`
	// Selected is set if the page made nothing of the focus, so the value could be selected straight away.
	Selected *selection `json:"selected"`
}

// Type replaces the field's value, key by key. The text stays text: a line break or a tab in it is no key.
func (r *Reading) Type(ctx context.Context, text string, permit Permit) error {
	f := r.element.frame
	window, err := r.window(ctx)
	if err != nil {
		return err
	}
	field := selection{Lost: true}
	for attempt := 0; field.Lost; attempt++ {
		if attempt == focusAttempts {
			return PageError("the page keeps taking the focus away from it")
		}
		entered, err := r.enter(ctx, "enterField", text)
		switch {
		case err != nil:
		case entered.Picker:
			return r.set(ctx, "pick", text, permit)
		case entered.Selected != nil:
			field = *entered.Selected
		default:
			field, err = invoke[selection](ctx, f, "selectValue", r.element.id, r.FieldKind, text)
		}
		if err != nil {
			return err
		}
	}
	if err := f.tab.begin(permit); err != nil {
		return err
	}
	f.tab.noteEdit(r.FieldKind, text)
	r.element = &Element{f, field.ID}
	f.tab.typedIn = r.element
	// Typing that may write is done only once, so it takes its time.
	return f.finish(ctx, r.typeOver(ctx, window, field, f.tab.cause.Intent == ledger.Harmless))
}

// InnerField returns the one field inside a widget, such as a code editor. Of anything else it returns r.
func (r *Reading) InnerField(ctx context.Context) (*Reading, error) {
	if r.FieldKind != "" {
		return r, nil
	}
	id, err := invoke[int](ctx, r.element.frame, "innerField", r.element.id)
	if err != nil || id == r.element.id {
		return r, err
	}
	return (&Element{r.element.frame, id}).Read(ctx, "")
}

// enter gives the field the focus, and lets the page answer that: many redraw a field, or replace it.
func (r *Reading) enter(ctx context.Context, command, text string) (entering, error) {
	t := r.element.frame.tab
	t.beginAs(ledger.Cause{Step: t.cause.Step})
	entered, err := invoke[entering](ctx, r.element.frame, command, r.sealed(), text)
	if err != nil {
		return entered, err
	}
	if !t.isUndisturbed() {
		entered.Selected = nil // The page may yet change the field.
	}
	return entered, t.settleUnless(ctx, entered.Quiet)
}

// LeaveField moves the focus from a field to this button, as a click on it is about to,
// and waits for what the page then makes of the field's value.
func (r *Reading) LeaveField(ctx context.Context) error {
	t := r.element.frame.tab
	t.beginAs(ledger.Cause{Step: t.cause.Step, Intent: min(t.cause.Intent, ledger.MayWrite)})
	if field := t.typedIn; field != nil && field.frame != r.element.frame {
		_, _ = invoke[bool](ctx, field.frame, "blur", field.id) // The button's frame cannot see it.
	}
	left, err := invoke[struct {
		Quiet bool `json:"quiet"`
	}](ctx, r.element.frame, "leaveField", r.sealed())
	if err != nil {
		return err
	}
	return t.settleUnless(ctx, left.Quiet)
}

// Blur takes the focus from a field that has been typed in, and waits for what the page then does.
func (r *Reading) Blur(ctx context.Context) error {
	t := r.element.frame.tab
	t.beginAs(t.cause)
	quiet, _ := invoke[bool](ctx, r.element.frame, "blur", r.element.id) // It may have gone by itself.
	return t.settleUnless(ctx, quiet)
}

// typeOver types over the selection. With mayHurry, it waits for no key if the page leaves the first one alone.
func (r *Reading) typeOver(ctx context.Context, window devtools.Session, field selection, mayHurry bool) error {
	f := r.element.frame
	keys, err := f.tab.keysFor(ctx, window, field)
	if err != nil {
		return err
	}
	if !field.Heard && len(keys) > 0 {
		if _, err := call(ctx, f.tab, window, input.InsertText, input.InsertTextParams{Text: string(keys)}); err != nil {
			return err
		}
		keys = nil
	}
	var hurried bool
	for i, character := range keys {
		if i > 0 && !hurried {
			reacted, err := invoke[bool](ctx, f, "betweenKeys")
			hurried = i == 1 && mayHurry && !field.Rich && err == nil && !reacted
		}
		if err := f.tab.typeCharacter(ctx, window, character, !hurried || i == len(keys)-1); err != nil {
			return err
		}
	}
	result, _ := invoke[struct {
		Rejected bool `json:"rejected"`
		Outrun   bool `json:"outrun"`
	}](ctx, f, "typingResult", field.ID, field.Text)
	switch {
	case result.Rejected:
		return errRejected
	case !result.Outrun || !hurried:
		return nil
	}
	if _, err := invoke[bool](ctx, f, "quiet", glanceInterval.Milliseconds(), glanceInterval.Milliseconds()); err != nil {
		return err
	}
	if field, err = invoke[selection](ctx, f, "selectValue", field.ID, r.FieldKind, field.Text); err != nil || field.Lost {
		return err // What the field holds is read back.
	}
	return r.typeOver(ctx, window, field, false)
}

// keysFor clears an editor, puts in the part of the text that is not typed, and returns the rest.
func (t *Tab) keysFor(ctx context.Context, window devtools.Session, field selection) ([]rune, error) {
	if field.Editor || field.Rich {
		// An editor keeps a selection of its own, which only the keys reach.
		if err := t.selectAll(ctx, window); err != nil {
			return nil, err
		}
	}
	if field.Text == "" || field.Editor {
		if err := t.press(ctx, window, "Backspace"); err != nil {
			return nil, err
		}
	}
	characters := []rune(strings.ReplaceAll(field.Text, "\r\n", "\n"))
	pasted := max(0, len(characters)-maxKeys)
	if field.Editor || field.Rich && !plainProse.MatchString(field.Text) {
		pasted = len(characters)
	}
	if pasted == 0 {
		return characters, nil
	}
	return characters[pasted:], t.insert(ctx, window, string(characters[:pasted]))
}
