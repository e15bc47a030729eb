package browser

import (
	"context"
	"errors"
	"strings"

	"github.com/chromedp/cdproto/page"

	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
)

// ErrDialog reports that the page can do nothing until its Dialog is answered.
var ErrDialog = errors.New("the page is waiting for an answer to its dialog")

// AlertNote starts the note that quotes an alert.
const AlertNote = "The page showed an alert: "

// Dialog is a page's own confirm(). The other kinds decide nothing and are
// answered at once: alerts and leave-page warnings with OK, prompts with Cancel.
type Dialog struct {
	Message string
	// URL is the address of the frame that asks.
	URL string

	window  *window
	session devtools.Session
}

// Dialog returns the open dialog, or nil.
func (t *Tab) Dialog() *Dialog {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.dialog
}

// Answer presses OK or Cancel on dialog, and waits for the page to settle.
func (t *Tab) Answer(ctx context.Context, dialog *Dialog, accept bool, permit Permit) error {
	if t.Dialog() != dialog {
		return ErrChanged
	}
	if err := t.begin(permit); err != nil {
		return err
	}
	if _, err := devtools.Call(ctx, dialog.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept}); err != nil {
		return err
	}
	t.mu.Lock()
	if t.dialog == dialog {
		t.clearDialog()
	}
	t.mu.Unlock()
	if frames, err := t.readFrames(ctx); err == nil {
		_, _ = invoke[string](ctx, frames[0], "acted")
	}
	return t.settle(ctx)
}

func (t *Tab) onDialog(w *window, session devtools.Session, opening page.EventJavascriptDialogOpening) {
	accept := true
	switch opening.Type {
	case page.DialogTypeConfirm:
		if !t.hidden {
			t.dialog = &Dialog{Message: opening.Message, URL: opening.URL, window: w, session: session}
			t.block()
			t.activity.signal()
			return
		}
		accept = false
	case page.DialogTypePrompt:
		t.note("The page asked for text, and was cancelled: %q", opening.Message)
		accept = false
	case page.DialogTypeAlert:
		t.note("%s%q", AlertNote, strings.Join(strings.Fields(opening.Message), " "))
	case page.DialogTypeBeforeunload:
	}
	devtools.Send(session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept})
}

func (t *Tab) clearDialog() {
	if t.dialog != nil {
		t.dialog = nil
		t.unblocked, t.block = context.WithCancel(context.Background())
	}
}
