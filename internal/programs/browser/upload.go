package browser

import (
	"context"
	"errors"
	"mime"
	"path"
	"slices"
	"time"

	"github.com/chromedp/cdproto/page"

	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
)

// Files reach a page as bytes, so that none is written to the employee's disk, and no path can name one of theirs.

const (
	// stageBytes is how much of a file goes to the page in one message.
	stageBytes = 1 << 20
	// chooserDelay is how long after the page is ready its click may still ask for a file.
	chooserDelay = time.Second
)

// staging says which files a document holds ready, out of its scripts' reach.
type staging struct {
	frame *frame
	files []*File
}

// chooser is a page's request for files, while an upload waits for one.
type chooser struct {
	opened  *page.EventFileChooserOpened
	session devtools.Session
}

// Upload gives the files to a file field. The element is the field, its label, a widget that
// holds it, or something that asks for a file when it is clicked.
func (r *Reading) Upload(ctx context.Context, files []*File, permit Permit) error {
	f := r.element.frame
	if _, err := r.window(ctx); err != nil {
		return err
	}
	if err := f.stage(ctx, files); err != nil {
		return err
	}
	field, err := invoke[int](ctx, f, "fileFieldOf", r.sealed())
	if err != nil {
		return err
	}
	if field == 0 {
		return r.uploadThroughChooser(ctx, files, permit)
	}
	if err := f.tab.begin(permit); err != nil {
		return err
	}
	return f.give(ctx, field)
}

// stage hands the files to the library, unless it has them. That takes time, which a permit does not have.
func (f *frame) stage(ctx context.Context, files []*File) error {
	t := f.tab
	if t.staged.frame == f && slices.Equal(t.staged.files, files) {
		return nil
	}
	t.staged = staging{}
	for i, file := range files {
		kind, _, _ := mime.ParseMediaType(mime.TypeByExtension(path.Ext(file.Name)))
		if _, err := invoke[bool](ctx, f, "stageFile", i, file.Name, kind); err != nil {
			return err
		}
		for piece := range slices.Chunk(file.Bytes, stageBytes) {
			if _, err := invoke[bool](ctx, f, "stageBytes", piece); err != nil {
				return err
			}
		}
	}
	t.staged = staging{frame: f, files: files}
	return nil
}

func (f *frame) give(ctx context.Context, field int) error {
	f.tab.noteEdit("", "")
	f.tab.staged = staging{}
	f.tab.uploadedTo = &Element{f, field}
	_, err := invoke[bool](ctx, f, "giveFiles", field)
	if refusal, refused := errors.AsType[PageError](err); refused {
		return errors.New(string(refusal)) // A click may have come before, so this must not be tried again.
	}
	return f.finish(ctx, err)
}

// UploadedTo returns the field of the latest upload, or nil.
func (t *Tab) UploadedTo() *Element { return t.uploadedTo }

// HoldsFile reports whether the element is in the page, and is a field that has a file of this name.
func (e *Element) HoldsFile(ctx context.Context, name string) bool {
	holds, _ := invoke[bool](ctx, e.frame, "holdsFile", e.id, name)
	return holds
}

func (r *Reading) uploadThroughChooser(ctx context.Context, files []*File, permit Permit) error {
	t := r.element.frame.tab
	waiting := &chooser{}
	t.setChooser(waiting)
	defer t.setChooser(nil)
	if err := r.Click(ctx, permit); err != nil {
		return err
	}
	t.mu.Lock()
	t.waitUntil(chooserDelay, func() bool { return waiting.opened != nil })
	asked := *waiting
	t.mu.Unlock()
	if asked.opened == nil || asked.opened.BackendNodeID == 0 {
		return errors.New("it is no file field, and the click on it opened none")
	}
	// From here on the click has happened, so no error may invite another attempt.
	lost := errors.New("the file field that the click opened has gone")
	if _, err := t.readFrames(ctx); err != nil {
		return lost
	}
	f := t.frames[asked.opened.FrameID]
	if f == nil || f.session != asked.session || f.stage(ctx, files) != nil {
		return lost
	}
	field, err := invokeOnNode[int](ctx, f, "remember", asked.opened.BackendNodeID)
	if err != nil {
		return lost
	}
	return f.give(ctx, field)
}

// setChooser makes the pages' requests for files wait for an upload or, with nil, has them cancelled again.
func (t *Tab) setChooser(waiting *chooser) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.chooser = waiting
	for _, w := range t.windows {
		for _, session := range w.sessions {
			devtools.Send(session, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true, Cancel: new(waiting == nil)})
		}
	}
}

// onChooser hears that a page asks for a file. mu must be held.
func (t *Tab) onChooser(session devtools.Session, opened page.EventFileChooserOpened) {
	if t.chooser == nil {
		t.note("The page asked for a file, and none was given.")
		return
	}
	*t.chooser = chooser{opened: &opened, session: session}
	t.activity.signal()
}
