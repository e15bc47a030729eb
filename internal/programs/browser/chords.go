package browser

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
)

const altKey = 1

// modifierKeys holds the event of each key that can be held down, with its own bit.
var modifierKeys = map[string]input.DispatchKeyEventParams{
	"Alt":     {Key: "Alt", Code: "AltLeft", WindowsVirtualKeyCode: 18, Modifiers: altKey},
	"Control": {Key: "Control", Code: "ControlLeft", WindowsVirtualKeyCode: 17, Modifiers: controlKey},
	"Meta":    {Key: "Meta", Code: "MetaLeft", WindowsVirtualKeyCode: 91, Modifiers: metaKey},
	"Shift":   {Key: "Shift", Code: "ShiftLeft", WindowsVirtualKeyCode: 16, Modifiers: shiftKey},
}

func modifierKey(name string) input.DispatchKeyEventParams {
	switch {
	case name != "ControlOrMeta":
		return modifierKeys[name]
	case runtime.GOOS == "darwin":
		return modifierKeys["Meta"]
	}
	return modifierKeys["Control"]
}

// PressWith is Press with some keys held down, as api.SplitKey names them. The key may be a letter or a digit.
func (r *Reading) PressWith(ctx context.Context, modifiers []string, permit Permit) error {
	if len(modifiers) == 0 {
		return r.Press(ctx, permit)
	}
	t := r.element.frame.tab
	return r.sendKeys(ctx, permit, func(window devtools.Session) error { return t.strikeChord(ctx, window, modifiers, r.key) })
}

// strikeChord sends the modifiers as keys of their own too, since some pages keep count of those.
func (t *Tab) strikeChord(ctx context.Context, window devtools.Session, modifiers []string, name string) error {
	key := namedKeys()[name]
	if key == nil {
		key = kb.Keys[rune(name[0])]
	}
	event := input.DispatchKeyEventParams{Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: key.Windows}
	for _, modifier := range modifiers {
		down := modifierKey(modifier)
		event.Modifiers |= down.Modifiers
		down.Modifiers = event.Modifiers
		down.Type = input.DispatchKeyEventTypeRawKeyDown
		devtools.Send(window, input.DispatchKeyEvent, down)
	}
	if event.Modifiers&shiftKey != 0 && len(name) == 1 {
		event.Key = strings.ToUpper(name)
	}
	if event.Modifiers == shiftKey && (name == "Enter" || name == "Space") {
		event.Text = key.Text
	}
	err := t.strike(ctx, window, event)
	for _, modifier := range slices.Backward(modifiers) {
		up := modifierKey(modifier)
		event.Modifiers &^= up.Modifiers
		up.Modifiers = event.Modifiers
		up.Type = input.DispatchKeyEventTypeKeyUp
		devtools.Send(window, input.DispatchKeyEvent, up)
	}
	return err
}
