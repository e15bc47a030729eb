package browser

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
)

// ErrDownload reports an action that led to a download.
var ErrDownload = errors.New("that is a download, which only a download step takes")

const sharedWorker = "shared_worker"

// errorPage is the address of the page that Chromium shows when one does not load.
const errorPage = "chrome-error://chromewebdata/"

func (t *Tab) owns(id target.ID) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.ContainsFunc(t.windows, func(w *window) bool { return w.target == id })
}

func (t *Tab) addWindow(id target.ID, session devtools.Session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	w := &window{opened: time.Now(), target: id, shown: len(t.windows) == 0}
	t.windows = append(t.windows, w)
	t.noteFrame(cdp.FrameID(id))
	t.frameChanges++
	if !w.shown {
		t.activity.expect(string(id), briefly)
		t.activity.finish(popUp)
	}
	// The page then runs as if it had the focus, without taking it from the employee.
	devtools.Send(session, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	devtools.Send(session, page.SetPrerenderingAllowed, page.SetPrerenderingAllowedParams{IsAllowed: false})
	t.guard(w, session)
}

func (t *Tab) removeWindow(id target.SessionID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	i := slices.IndexFunc(t.windows, func(w *window) bool { return w.sessions[0].ID == id })
	if i < 0 {
		return
	}
	if t.dialog != nil && t.dialog.window == t.windows[i] {
		t.clearDialog()
	}
	t.ledger.Left(string(t.windows[i].target), "", time.Now())
	t.activity.finish(string(t.windows[i].target))
	t.forgetSockets(t.windows[i])
	t.frameChanges++
	t.windows = slices.Delete(t.windows, i, i+1)
}

func (t *Tab) addWorker(session devtools.Session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.guardWorker(session)
}

// guardWorker is for a worker whose requests no page's session pauses. mu must be held.
func (t *Tab) guardWorker(session devtools.Session) {
	t.workers = append(t.workers, session)
	devtools.Send(session, fetch.Enable, fetch.EnableParams{Patterns: t.patterns()})
	t.follow(nil, session)
}

func (t *Tab) removeWorker(id target.SessionID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.workers = slices.DeleteFunc(t.workers, func(s devtools.Session) bool { return s.ID == id })
	t.ledger.Left(string(id), "", time.Now())
}

// follow enters a worker's requests into the ledger, and lets it run. w is the window that it belongs to, if any.
func (t *Tab) follow(w *window, worker devtools.Session) {
	worker.Handle(func(event devtools.Event) {
		t.mu.Lock()
		defer t.mu.Unlock()
		switch event.Method {
		case fetch.RequestPaused.Method:
			t.onRequest(nil, worker, devtools.Decode[fetch.EventRequestPaused](event))
		case network.WebSocketCreated.Method:
			t.onSocket(w, devtools.Decode[network.EventWebSocketCreated](event))
		}
		t.record(worker, event)
	})
	devtools.Send(worker, network.Enable, network.EnableParams{})
	devtools.Send(worker, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

// guard sets up a new page or frame, and only then lets it run.
func (t *Tab) guard(w *window, session devtools.Session) {
	w.sessions = append(w.sessions, session)
	session.Handle(func(event devtools.Event) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.enforce(w, session, event)
		t.record(session, event)
		if strings.HasPrefix(event.Method, "Page.") {
			t.activity.track(w, event)
		}
	})
	devtools.Send(session, fetch.Enable, fetch.EnableParams{Patterns: t.patterns()})
	devtools.Send(session, page.Enable, page.EnableParams{})
	devtools.Send(session, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: probe()})
	if t.gate != nil {
		leash(session)
	}
	devtools.Send(session, network.Enable, network.EnableParams{})
	// A service worker would answer a navigation without the guard seeing it.
	devtools.Send(session, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true})
	devtools.Send(session, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: t.hidden})
	devtools.Send(session, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true, Cancel: new(true)})
	devtools.Send(session, target.SetAutoAttach, target.SetAutoAttachParams{
		AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true),
	})
	devtools.Send(session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

func (t *Tab) enforce(w *window, session devtools.Session, event devtools.Event) {
	switch event.Method {
	case fetch.RequestPaused.Method:
		t.onRequest(w, session, devtools.Decode[fetch.EventRequestPaused](event))
	case network.WebSocketCreated.Method:
		t.onSocket(w, devtools.Decode[network.EventWebSocketCreated](event))
	case page.FrameAttached.Method:
		t.noteFrame(devtools.Decode[page.EventFrameAttached](event).FrameID)
		t.frameChanges++
	case page.FrameDetached.Method, page.DocumentOpened.Method:
		t.frameChanges++
	case page.FrameNavigated.Method:
		t.frameChanges++
		if shown := devtools.Decode[page.EventFrameNavigated](event).Frame; shown != nil {
			t.onShown(w, session, shown)
		}
	case target.AttachedToTarget.Method:
		attached := devtools.Decode[target.EventAttachedToTarget](event)
		child := t.browser.conn.Session(attached.SessionID)
		t.frameChanges++
		switch info := attached.TargetInfo; {
		case info != nil && info.Type == "iframe":
			t.guard(w, child)
		case info != nil && info.Type == "worker":
			t.follow(w, child)
		case info != nil && info.Type == "service_worker" && t.gate != nil:
			// Pages bypass it, but it can write by itself.
			t.guardWorker(child)
		default:
			devtools.Send(child, runtime.RunIfWaitingForDebugger, cdp.Empty{})
		}
	case target.DetachedFromTarget.Method:
		gone := devtools.Decode[target.EventDetachedFromTarget](event).SessionID
		w.sessions = slices.DeleteFunc(w.sessions, func(s devtools.Session) bool { return s.ID == gone })
		t.ledger.Left(string(gone), "", time.Now())
		t.frameChanges++
	case page.JavascriptDialogOpening.Method:
		t.onDialog(w, session, devtools.Decode[page.EventJavascriptDialogOpening](event))
	case page.JavascriptDialogClosed.Method:
		t.clearDialog()
	case inspector.TargetCrashed.Method: // It would answer nothing ever again.
		t.note("The page crashed.")
		t.crashed = true
		devtools.Send(t.browser.root, target.CloseTarget, target.CloseTargetParams{TargetID: w.target})
	case page.FileChooserOpened.Method:
		t.onChooser(session, devtools.Decode[page.EventFileChooserOpened](event))
	}
}

// onRequest decides about a request or an answer that the browser has paused. A worker's has no window.
func (t *Tab) onRequest(w *window, session devtools.Session, paused fetch.EventRequestPaused) {
	if t.onDeadEnd(paused) {
		return
	}
	refusal := t.bounds.judge(paused)
	if errors.Is(refusal, ErrDownload) && t.downloads != RefuseDownloads {
		refusal = nil
	}
	isAnswer := paused.ResponseStatusCode != 0 || paused.ResponseErrorReason != ""
	switch {
	case refusal != nil:
		if isAnswer {
			t.ledger.Answered(idOf(paused), int(paused.ResponseStatusCode), time.Now())
		}
		t.refuse(w, session, paused, refusal)
	case isAnswer:
		t.onAnswer(session, paused)
	case t.parking:
		devtools.Send(session, fetch.FulfillRequest, emptyPage(paused))
	case t.guarding:
		t.hold(session, paused)
	default:
		devtools.Send(session, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: paused.RequestID})
	}
}

func (t *Tab) refuse(w *window, session devtools.Session, paused fetch.EventRequestPaused, refusal error) {
	// An aborted navigation leaves the page as it was, where any other error replaces it.
	devtools.Send(session, fetch.FailRequest, fetch.FailRequestParams{RequestID: paused.RequestID, ErrorReason: network.ErrorReasonAborted})
	if w == nil || paused.ResourceType != network.ResourceTypeDocument || string(paused.FrameID) != string(w.target) {
		t.note("Part of the page was not loaded: %v.", refusal)
		return
	}
	t.refusal = refusal
	if !w.shown {
		t.activity.expect(string(w.target), briefly)
		devtools.Send(t.browser.root, target.CloseTarget, target.CloseTargetParams{TargetID: w.target})
	}
}

// onShown is the second line of defence, for documents that arrive without a request.
func (t *Tab) onShown(w *window, session devtools.Session, shown *cdp.Frame) {
	top := string(shown.ID) == string(w.target)
	if top {
		w.address = shown.URL
		t.forgetSockets(w)
	}
	if top && slices.Index(t.windows, w) == 0 {
		t.lastEdit = edit{}
	}
	switch {
	case isBlank(shown.URL) || shown.URL == errorPage:
	case !t.bounds.readable(shown.URL):
		devtools.Send(session, page.Navigate, page.NavigateParams{URL: "about:blank", FrameID: shown.ID})
		if top {
			t.refusal = t.bounds.check(shown.URL)
		}
	case top && !w.shown:
		w.shown = true
		t.note("A pop-up opened and is now the current page.")
	}
}
