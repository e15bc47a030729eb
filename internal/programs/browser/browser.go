// Package browser drives a real Chromium for a worker.
//
// A Tab stays inside its origins, reads pages from an isolated world that their
// scripts cannot reach, and acts through the browser's own input events. Its
// ledger of requests tells when a page is ready and what became of a write.
package browser

import (
	"context"
	"os"
	"slices"
	"sync"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
	"github.com/ambitworks/ambit/internal/programs/browser/ledger"
)

// ErrClosed reports that the browser has gone.
var ErrClosed = devtools.ErrClosed

// Browser is a running Chromium.
type Browser struct {
	conn             *devtools.Conn
	root             devtools.Session
	temporaryProfile string
	// profile is empty for a browser that was attached to.
	profile     string
	connections connections
	polls       ledger.Polls
	// spare holds a blank tab for the next task, or none. It is nil if a person could see that tab.
	spare chan blankTab

	// opening keeps the browser-wide guards in step with the number of task tabs.
	opening  sync.Mutex
	taskTabs int

	mu           sync.Mutex
	tabs         []*Tab
	ambitOrigins []string
	// downloadFolder exists while some tab accepts downloads.
	downloadFolder string
}

func newBrowser(conn *devtools.Conn, temporaryProfile string) *Browser {
	b := &Browser{conn: conn, root: conn.Session(""), temporaryProfile: temporaryProfile}
	b.connections.browser = b
	b.root.Handle(b.onEvent)
	return b
}

// Done is closed when the browser has gone.
func (b *Browser) Done() <-chan struct{} { return b.conn.Done() }

// Close ends a browser that Open started, and leaves one that it attached to.
func (b *Browser) Close() {
	b.conn.Close()
	_ = os.RemoveAll(b.temporaryProfile)
}

// Forbid names Ambit's own origins. Tabs opened afterwards send them nothing.
func (b *Browser) Forbid(origins []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ambitOrigins = slices.Clone(origins)
}

// Show opens an ordinary tab for the employee, which the worker neither guards nor reads.
func (b *Browser) Show(ctx context.Context, address string) error {
	_, err := devtools.Call(ctx, b.root, target.CreateTarget, target.CreateTargetParams{URL: address})
	return err
}

// OpenTab opens a blank tab for a task, which can visit only the given origins.
// The apps say which of their requests only read.
func (b *Browser) OpenTab(ctx context.Context, origins []string, apps ...*app.App) (*Tab, error) {
	if err := b.countTaskTab(ctx, +1); err != nil {
		return nil, err
	}
	tab, err := b.openTab(ctx, origins, apps, false)
	if err != nil {
		_ = b.countTaskTab(context.WithoutCancel(ctx), -1)
	}
	return tab, err
}

// openTarget opens a blank page, and attaches to it.
func (b *Browser) openTarget(ctx context.Context, hidden bool) (target.ID, devtools.Session, error) {
	if !hidden {
		if spare, kept := b.takeSpare(ctx); kept {
			return spare.id, spare.session, nil
		}
	}
	return b.newTarget(ctx, hidden)
}

func (b *Browser) newTarget(ctx context.Context, hidden bool) (target.ID, devtools.Session, error) {
	params := target.CreateTargetParams{URL: "about:blank", Focus: new(false)}
	if hidden {
		params = target.CreateTargetParams{URL: "about:blank", Background: new(true), Hidden: new(true)}
	}
	created, err := devtools.Call(ctx, b.root, target.CreateTarget, params)
	if err != nil {
		return "", devtools.Session{}, err
	}
	attached, err := devtools.Call(ctx, b.root, target.AttachToTarget, target.AttachToTargetParams{TargetID: created.TargetID, Flatten: new(true)})
	if err != nil {
		devtools.Send(b.root, target.CloseTarget, target.CloseTargetParams(created))
		return "", devtools.Session{}, err
	}
	return created.TargetID, b.conn.Session(attached.SessionID), nil
}

func (b *Browser) openTab(ctx context.Context, origins []string, apps []*app.App, hidden bool) (*Tab, error) {
	id, session, err := b.openTarget(ctx, hidden)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	tab := newTab(b, newBounds(origins, b.ambitOrigins), apps, hidden)
	tab.addWindow(id, session)
	b.tabs = append(b.tabs, tab)
	b.mu.Unlock()
	// Once the page answers, it has taken all of the set-up. Navigating sooner crashes it.
	if _, err := call(ctx, tab, session, page.GetFrameTree, cdp.Empty{}); err != nil {
		tab.discard()
		return nil, err
	}
	return tab, nil
}

// countTaskTab turns on, for as long as a task has a tab, the two guards that exist
// only browser-wide: new windows wait until they are looked at, and no download reaches the employee's folders.
func (b *Browser) countTaskTab(ctx context.Context, change int) error {
	b.opening.Lock()
	defer b.opening.Unlock()
	guarded := b.taskTabs+change > 0
	attach := target.SetAutoAttachParams{AutoAttach: guarded, WaitForDebuggerOnStart: guarded, Flatten: new(true)}
	if guarded {
		attach.Filter = target.Filter{{Type: "page"}, {Type: sharedWorker}}
	}
	_, err := devtools.Call(ctx, b.root, target.SetAutoAttach, attach)
	if err == nil {
		err = b.setDownloadBehavior(ctx, guarded)
	}
	if err == nil || change < 0 {
		b.taskTabs += change
	}
	return err
}

func (b *Browser) onEvent(event devtools.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch event.Method {
	case target.AttachedToTarget.Method:
		attached := devtools.Decode[target.EventAttachedToTarget](event)
		info := attached.TargetInfo
		if info == nil || !attached.WaitingForDebugger && info.Type != sharedWorker {
			return
		}
		session := b.conn.Session(attached.SessionID)
		for _, tab := range b.tabs {
			if tab.owns(info.OpenerID) {
				tab.addWindow(info.TargetID, session)
				return
			}
			// Nothing says which pages use a shared worker, so any of the task's origins counts as the task's.
			if info.Type == sharedWorker && !tab.hidden && !isBlank(info.URL) && tab.bounds.readable(info.URL) {
				tab.addWorker(session)
				return
			}
		}
		devtools.Send(session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	case cdpbrowser.DownloadWillBegin.Method:
		b.onDownloadBegun(devtools.Decode[cdpbrowser.EventDownloadWillBegin](event))
	case cdpbrowser.DownloadProgress.Method:
		b.onDownloadProgress(devtools.Decode[cdpbrowser.EventDownloadProgress](event))
	case target.DetachedFromTarget.Method:
		detached := devtools.Decode[target.EventDetachedFromTarget](event)
		for _, tab := range b.tabs {
			tab.removeWindow(detached.SessionID)
			tab.removeWorker(detached.SessionID)
		}
	}
}
