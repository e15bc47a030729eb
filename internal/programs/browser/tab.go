package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
	"github.com/ambitworks/ambit/internal/programs/browser/ledger"
)

const (
	closeTimeout      = 5 * time.Second
	screenshotQuality = 60
	maxNoteLength     = 500
)

// ErrTabClosed reports a tab that someone closed, or that crashed.
var ErrTabClosed = errors.New("the task's tab was closed")

// Tab is one task's page, with its frames and the pop-ups that it opens. The
// newest pop-up is the current page until it closes. One goroutine uses a Tab at a time.
type Tab struct {
	browser *Browser
	bounds  bounds
	hidden  bool

	// life ends when the tab is closed.
	life context.Context
	end  context.CancelCauseFunc

	frames    map[cdp.FrameID]*frame
	documents int
	// listed are the current window's frames, as they were when frameChanges was listedAt.
	listed   []*frame
	listedAt int
	// The browser's own names last failed to find namesAskedFor at namesAskedAt.
	namesAskedFor Query
	namesAskedAt  time.Time
	// namedByChrome are the queries that only the browser could answer.
	namedByChrome []Query

	// typedIn is the field that last took text, or nil.
	typedIn *Element
	staged  staging
	// uploadedTo is the field that last took a file, or nil.
	uploadedTo *Element

	cause         ledger.Cause
	glance        func(context.Context) bool
	longestTimer  time.Duration
	restless      bool
	eventsAtBegin int

	// mu guards what the browser's events change.
	mu           sync.Mutex
	windows      []*window // the tab itself and its pop-ups; the last is the current one
	workers      []devtools.Session
	frameChanges int
	dialog       *Dialog
	// unblocked ends when a dialog opens, because the page then answers nothing.
	unblocked context.Context
	block     context.CancelFunc
	notes     []string
	refusal   error // why the last action's navigation went nowhere
	activity  activity
	// parking answers the next document with an empty page, without asking the site.
	parking bool
	crashed bool

	downloads   Downloads
	download    *download
	hasHadFrame map[cdp.FrameID]bool
	chooser     *chooser

	ledger     *ledger.Ledger
	secrets    secrets
	guarding   bool // every request is held, because one may be a write
	held       []heldRequest
	allowWrite func(Write) error
	observer   func(app.Request)
	gate       *gate // nil unless writes need consent

	// lastEdit is the latest change that was made in the page, and earlierEdit the latest before the present action.
	lastEdit, earlierEdit edit
}

// window is a top-level page.
type window struct {
	opened time.Time
	target target.ID
	// sessions are the page's own, then one for each frame in another process.
	sessions []devtools.Session
	address  string
	shown    bool // it has shown a page, so it is more than an empty pop-up
	// submitting says that the navigation that it last asked for is a form's.
	submitting bool
}

// Page says what a window shows.
type Page struct {
	URL   string `json:"url"`
	Title string `json:"title"`
	Lang  string `json:"lang"`
	// Charset is the document's encoding, such as UTF-8 or GBK.
	Charset string `json:"charset"`
}

func newTab(b *Browser, within bounds, apps []*app.App, hidden bool) *Tab {
	t := &Tab{
		browser: b, bounds: within, hidden: hidden, frames: map[cdp.FrameID]*frame{}, longestTimer: longestTimer,
		activity: newActivity(), ledger: ledger.New(within.allowed, apps, &b.polls),
	}
	t.life, t.end = context.WithCancelCause(context.Background())
	t.unblocked, t.block = context.WithCancel(context.Background())
	return t
}

// Close closes the tab and its pop-ups. An open dialog is thereby refused.
func (t *Tab) Close() {
	t.DropDownload()
	t.discard()
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	_ = t.browser.countTaskTab(ctx, -1)
}

func (t *Tab) discard() {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	t.refuseHeld(ctx)
	t.closeWindows(ctx, 0)
	t.mu.Lock()
	for _, worker := range t.workers {
		devtools.Send(worker, fetch.Disable, cdp.Empty{}) // A shared one may go on serving the employee's own tabs.
	}
	t.mu.Unlock()
	b := t.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tabs = slices.DeleteFunc(b.tabs, func(other *Tab) bool { return other == t })
}

// refuseHeld ends the tab's life, and waits until its held requests have been refused.
// The browser would send any that are still held when their page closes.
func (t *Tab) refuseHeld(ctx context.Context) {
	t.end(ErrTabClosed)
	t.mu.Lock()
	t.dropAll()
	t.mu.Unlock()
	for ctx.Err() == nil {
		t.mu.Lock()
		held := len(t.held)
		changed := t.activity.changed
		t.mu.Unlock()
		if held == 0 {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// closeWindows closes all but the oldest keep windows, and waits until they are gone.
func (t *Tab) closeWindows(ctx context.Context, keep int) {
	for ctx.Err() == nil {
		t.mu.Lock()
		windows := slices.SortedStableFunc(slices.Values(t.windows), byOpening)
		changed := t.activity.changed
		t.mu.Unlock()
		if len(windows) <= keep {
			return
		}
		for _, w := range windows[keep:] {
			devtools.Send(t.browser.root, target.CloseTarget, target.CloseTargetParams{TargetID: w.target})
		}
		select {
		case <-changed:
		case <-ctx.Done():
		case <-t.browser.Done():
			return
		}
	}
}

// current returns the sessions of the newest window.
func (t *Tab) current() ([]devtools.Session, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.windows) == 0 {
		return nil, ErrTabClosed
	}
	return slices.Clone(t.windows[len(t.windows)-1].sessions), nil
}

// Allows returns why the tab would refuse to visit address, or nil.
func (t *Tab) Allows(address string) error {
	if refusal := t.bounds.check(address); refusal != nil {
		return refusal
	}
	return nil
}

// Navigate closes any pop-ups, visits address and waits for the page to settle.
func (t *Tab) Navigate(ctx context.Context, address string, permit Permit) error {
	if err := t.Allows(address); err != nil {
		return err
	}
	return t.navigate(ctx, address, permit)
}

func (t *Tab) navigate(ctx context.Context, address string, permit Permit) error {
	t.closeWindows(ctx, 1)
	sessions, err := t.current()
	if err != nil {
		return err
	}
	if len(t.listed) > 0 && strings.Contains(address, "#") {
		_, _ = invoke[bool](ctx, t.listed[0], "forget") // The document may stay.
	}
	if err := t.begin(permit); err != nil {
		return err
	}
	result, err := call(ctx, t, sessions[0], page.Navigate, page.NavigateParams{URL: address})
	if err != nil && !errors.Is(err, ErrDialog) {
		return err
	}
	if result.IsDownload {
		return t.awaitDownloadStart()
	}
	if err := t.Settle(ctx); err != nil {
		return err
	}
	if result.ErrorText != "" {
		return fmt.Errorf("the page could not be loaded (%s)", result.ErrorText)
	}
	return nil
}

// Page returns what the current window shows.
func (t *Tab) Page(ctx context.Context) (Page, error) {
	frames, err := t.readFrames(ctx)
	if err != nil {
		return Page{}, err
	}
	return invoke[Page](ctx, frames[0], "page")
}

// Screenshot returns the visible part of the current window as a JPEG.
func (t *Tab) Screenshot(ctx context.Context) ([]byte, error) {
	frames, err := t.readFrames(ctx)
	if err != nil {
		return nil, err
	}
	// A tab in the background is not drawn, and a screenshot of it waits for ever, unless it is being filmed.
	devtools.Send(frames[0].session, page.StartScreencast, page.StartScreencastParams{MaxWidth: 16, MaxHeight: 16})
	defer devtools.Send(frames[0].session, page.StopScreencast, cdp.Empty{})
	shot, err := call(ctx, t, frames[0].session, page.CaptureScreenshot, page.CaptureScreenshotParams{
		Format: page.CaptureScreenshotFormatJpeg, Quality: new(int64(screenshotQuality)), OptimizeForSpeed: new(true),
	})
	return shot.Data, err
}

// Notes returns, once, what happened that the page does not show: alerts, pop-ups, refusals.
func (t *Tab) Notes() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	notes := t.notes
	t.notes = nil
	return notes
}

// note must be called with mu held.
func (t *Tab) note(format string, args ...any) {
	note := fmt.Sprintf("%.*s", maxNoteLength, fmt.Sprintf(format, args...))
	if !slices.Contains(t.notes, note) {
		t.notes = append(t.notes[max(0, len(t.notes)-api.MaxPageNotices+1):], note)
	}
}

// call issues a command to a page, and gives up with ErrDialog if a dialog blocks it.
func call[P, R any](ctx context.Context, t *Tab, session devtools.Session, command cdp.Command[P, R], params P) (R, error) {
	t.mu.Lock()
	unblocked := t.unblocked
	t.mu.Unlock()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if unblocked.Err() != nil {
		cancel(ErrDialog)
	}
	defer context.AfterFunc(unblocked, func() { cancel(ErrDialog) })()
	return devtools.Call(ctx, session, command, params)
}
