// Package browser drives a real Chromium for a worker.
//
// A Tab stays inside its origins, reads pages from an isolated world that their
// scripts cannot reach, and acts through the browser's own input events.
package browser

import (
	"context"
	"os"
	"slices"
	"sync"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
)

// ErrClosed reports that the browser has gone.
var ErrClosed = devtools.ErrClosed

// Browser is a running Chromium.
type Browser struct {
	conn             *devtools.Conn
	root             devtools.Session
	temporaryProfile string

	// opening keeps the browser-wide guards in step with the number of task tabs.
	opening  sync.Mutex
	taskTabs int

	mu           sync.Mutex
	tabs         []*Tab
	ambitOrigins []string
}

func newBrowser(conn *devtools.Conn, temporaryProfile string) *Browser {
	b := &Browser{conn: conn, root: conn.Session(""), temporaryProfile: temporaryProfile}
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
func (b *Browser) OpenTab(ctx context.Context, origins []string) (*Tab, error) {
	if err := b.countTaskTab(ctx, +1); err != nil {
		return nil, err
	}
	tab, err := b.openTab(ctx, origins, false)
	if err != nil {
		_ = b.countTaskTab(context.WithoutCancel(ctx), -1)
	}
	return tab, err
}

func (b *Browser) openTab(ctx context.Context, origins []string, hidden bool) (*Tab, error) {
	params := target.CreateTargetParams{URL: "about:blank", Focus: new(false)}
	if hidden {
		params = target.CreateTargetParams{URL: "about:blank", Background: new(true), Hidden: new(true)}
	}
	created, err := devtools.Call(ctx, b.root, target.CreateTarget, params)
	if err != nil {
		return nil, err
	}
	attached, err := devtools.Call(ctx, b.root, target.AttachToTarget, target.AttachToTargetParams{TargetID: created.TargetID, Flatten: new(true)})
	if err != nil {
		devtools.Send(b.root, target.CloseTarget, target.CloseTargetParams(created))
		return nil, err
	}
	b.mu.Lock()
	tab := newTab(b, newBounds(origins, b.ambitOrigins), hidden)
	tab.addWindow(created.TargetID, b.conn.Session(attached.SessionID))
	b.tabs = append(b.tabs, tab)
	b.mu.Unlock()
	// Once the page answers, it has taken all of the set-up. Navigating sooner crashes it.
	if _, err := tab.readFrames(ctx); err != nil {
		tab.discard()
		return nil, err
	}
	return tab, nil
}

// countTaskTab turns on, for as long as a task has a tab, the two guards that exist
// only browser-wide: new windows wait until they are looked at, and downloads are refused.
func (b *Browser) countTaskTab(ctx context.Context, change int) error {
	b.opening.Lock()
	defer b.opening.Unlock()
	guarded := b.taskTabs+change > 0
	attach := target.SetAutoAttachParams{AutoAttach: guarded, WaitForDebuggerOnStart: guarded, Flatten: new(true)}
	downloads := cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorDefault}
	if guarded {
		attach.Filter = target.Filter{{Type: "page"}}
		downloads = cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorDeny, EventsEnabled: new(true)}
	}
	_, err := devtools.Call(ctx, b.root, target.SetAutoAttach, attach)
	if err == nil {
		_, err = devtools.Call(ctx, b.root, cdpbrowser.SetDownloadBehavior, downloads)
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
		if !attached.WaitingForDebugger {
			return
		}
		session := b.conn.Session(attached.SessionID)
		for _, tab := range b.tabs {
			if info := attached.TargetInfo; info != nil && tab.owns(info.OpenerID) {
				tab.addWindow(info.TargetID, session)
				return
			}
		}
		devtools.Send(session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	case cdpbrowser.DownloadWillBegin.Method:
		for _, tab := range b.tabs {
			tab.onDownload(devtools.Decode[cdpbrowser.EventDownloadWillBegin](event).FrameID)
		}
	case target.DetachedFromTarget.Method:
		detached := devtools.Decode[target.EventDetachedFromTarget](event)
		for _, tab := range b.tabs {
			tab.removeWindow(detached.SessionID)
		}
	}
}
