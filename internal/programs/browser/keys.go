package browser

import (
	"context"
	"runtime"
	"unicode"
	"unicode/utf16"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
)

// The protocol's bits for modifier keys.
const (
	controlKey = 2
	metaKey    = 4
	shiftKey   = 8
)

// typeCharacter sends one key. Unless wait is set, the page may not have had it yet.
func (t *Tab) typeCharacter(ctx context.Context, window devtools.Session, character rune, wait bool) error {
	// As keys, these would submit a form, move the focus or be cut in two.
	if unicode.IsControl(character) || utf16.RuneLen(character) != 1 {
		return t.insert(ctx, window, string(character))
	}
	event := input.DispatchKeyEventParams{Key: string(character), Text: string(character)}
	if key, known := kb.Keys[character]; known && character <= unicode.MaxASCII {
		event.Code = key.Code
		event.WindowsVirtualKeyCode = key.Windows
		if key.Shift {
			event.Modifiers = shiftKey
		}
	}
	if wait {
		return t.strike(ctx, window, event)
	}
	devtools.Send(window, input.DispatchKeyEvent, pressDown(window, event))
	return nil
}

// insert puts text in as an on-screen keyboard does: between the halves of a nameless key, for pages that listen for keys.
func (t *Tab) insert(ctx context.Context, window devtools.Session, text string) error {
	// Text travels by another way than keys, so it would overtake those that are still under way.
	nameless := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeRawKeyDown, Key: "Unidentified"}
	if _, err := call(ctx, t, window, input.DispatchKeyEvent, nameless); err != nil {
		return err
	}
	if _, err := call(ctx, t, window, input.InsertText, input.InsertTextParams{Text: text}); err != nil {
		return err
	}
	nameless.Type = input.DispatchKeyEventTypeKeyUp
	_, err := call(ctx, t, window, input.DispatchKeyEvent, nameless)
	return err
}

func (t *Tab) selectAll(ctx context.Context, window devtools.Session) error {
	event := input.DispatchKeyEventParams{Key: "a", Code: "KeyA", WindowsVirtualKeyCode: 'A', Modifiers: controlKey, Commands: []string{"selectAll"}}
	if runtime.GOOS == "darwin" {
		event.Modifiers = metaKey
	}
	return t.strike(ctx, window, event)
}

// strike presses a key and lets it up.
func (t *Tab) strike(ctx context.Context, window devtools.Session, event input.DispatchKeyEventParams) error {
	_, err := call(ctx, t, window, input.DispatchKeyEvent, pressDown(window, event))
	return err
}

// pressDown presses a key, and returns the event that lets it up.
func pressDown(window devtools.Session, event input.DispatchKeyEventParams) input.DispatchKeyEventParams {
	event.Type = input.DispatchKeyEventTypeKeyDown
	devtools.Send(window, input.DispatchKeyEvent, event)
	event.Type = input.DispatchKeyEventTypeKeyUp
	event.Text = ""
	event.Commands = nil
	return event
}
