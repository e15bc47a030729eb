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

// leaveWarning stands in for the page's own words, which browsers no longer show.
const leaveWarning = "Leave this page? Its changes may not be saved."

// Dialog is a question of the page's that has OK and Cancel: confirm(), prompt(), or a warning
// against leaving. An alert decides nothing, and is answered at once.
type Dialog struct {
	Message string
	// URL is the address of the frame that asks.
	URL string
	// Prompt says that the dialog has a field. OK gives the page its Text, which the caller may replace.
	Prompt bool
	Text   string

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
	answer := page.HandleJavaScriptDialogParams{Accept: accept, PromptText: dialog.Text}
	if _, err := devtools.Call(ctx, dialog.session, page.HandleJavaScriptDialog, answer); err != nil {
		return err
	}
	t.mu.Lock()
	if t.dialog == dialog {
		t.clearDialog()
	}
	if accept && dialog.Message == leaveWarning {
		t.activity.expect(string(dialog.window.target), briefly)
	}
	t.mu.Unlock()
	if frames, err := t.readFrames(ctx); err == nil {
		_, _ = invoke[actionEnd](ctx, frames[0], "acted")
	}
	return t.Settle(ctx)
}

func (t *Tab) onDialog(w *window, session devtools.Session, opening page.EventJavascriptDialogOpening) {
	dialog := &Dialog{Message: opening.Message, URL: opening.URL, window: w, session: session}
	reply := func(accept bool) {
		devtools.Send(session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept})
	}
	switch opening.Type {
	case page.DialogTypeAlert:
		t.note("%s%q", AlertNote, strings.Join(strings.Fields(opening.Message), " "))
		reply(true)
		return
	case page.DialogTypeBeforeunload:
		// Many pages warn whatever was done, and some even as their own form is submitted.
		unsaved := t.earlierEdit.made && t.earlierEdit.accepted == t.ledger.AcceptedWrites()
		if !unsaved || w.submitting {
			reply(true)
			return
		}
		dialog.Message = leaveWarning
	case page.DialogTypePrompt:
		dialog.Prompt = true
		dialog.Text = opening.DefaultPrompt
	case page.DialogTypeConfirm:
	}
	if t.hidden {
		reply(false)
		return
	}
	t.dialog = dialog
	t.block()
	t.activity.signal()
}

func (t *Tab) clearDialog() {
	if t.dialog != nil {
		t.dialog = nil
		t.updateBlock()
	}
}

// edit is a change in the page. It is unsaved until the site has accepted one more write.
type edit struct {
	made     bool
	accepted int
}

// noteEdit remembers that the page holds a change that the site has not yet taken.
func (t *Tab) noteEdit(fieldKind, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lastEdit = edit{made: true, accepted: t.ledger.AcceptedWrites()}
	if isSecret(fieldKind) && text != "" {
		t.secrets.add(nil, []uint32{fingerprint(text)})
	}
}
