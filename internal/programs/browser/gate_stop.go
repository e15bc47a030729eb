package browser

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
	"github.com/ambitworks/ambit/internal/programs/browser/ledger"
)

// A request that is merely paused is sent when the worker dies or the tab closes. So a request
// that must wait is first sent to a dead end, and it is the error that is kept from the page.
// Losing hold of that sends nothing. To send the request, the error is replaced by a redirect
// back to the request's own address.

const (
	// deadPort is one that the browser refuses without opening a socket.
	deadPort = "1"
	// frozenAfter is how long a page may be silent before it is taken to wait for a stopped request.
	frozenAfter = 2 * time.Second
	// leashMark is the twin of the constant in leash/leash.js.
	leashMark = 7
)

// ErrGivenUp reports requests that their page no longer waits for.
var ErrGivenUp = errors.New("the page gave up its request before the employee answered, so it was not sent")

var leashScript = sync.OnceValue(func() string { return bundle("leash", "") })

// leash makes a page cut itself off from the network when the worker can no longer stop its requests.
func leash(session devtools.Session) {
	devtools.Send(session, emulation.SetHardwareConcurrencyOverride, emulation.SetHardwareConcurrencyOverrideParams{HardwareConcurrency: leashMark})
	devtools.Send(session, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: leashScript()})
}

// GatedRequest is a write request that the gate has stopped.
type GatedRequest struct {
	app.Request
	// From is the origin of the page that sends it, if the browser says.
	From string

	held   heldRequest
	during *gatedAction // nil if no action was under way
	state  gatedState
	// freezes says that its page can answer nothing until it is sent or dropped.
	freezes bool
}

type gatedState int

const (
	toDeadEnd gatedState = iota
	atDeadEnd
	taken     // the tab's user knows of it
	returning // it has been sent, and the browser will pause it once more
)

// stop sends a request to the dead end. mu must be held.
func (t *Tab) stop(held heldRequest, during *gatedAction) {
	t.forgetGivenUp()
	var refusal error
	switch {
	case t.life.Err() != nil:
		refusal = context.Cause(t.life)
	case held.entry.Ended():
		refusal = errors.New("its page has gone")
	case t.ledger.Repeats(held.entry):
		refusal = ledger.ErrRepeat
	case len(t.gate.stopped) >= api.MaxHeldRequests:
		refusal = errors.New("too many already wait for the employee")
	}
	if refusal != nil {
		t.note("A request was not sent: %v.", refusal)
		t.abort(held, refusal)
		return
	}
	r := &GatedRequest{Request: requestOf(held.paused.Request), From: headerOf(held.paused.Request, "Origin"), held: held, during: during}
	t.gate.stopped = append(t.gate.stopped, r)
	devtools.Send(held.session, fetch.ContinueRequest, fetch.ContinueRequestParams{
		RequestID: held.paused.RequestID, URL: r.deadEnd(), InterceptResponse: new(true),
	})
}

// deadEnd is on the host of the request's page. The browser takes the request to belong to that site
// from then on, and with any other it would neither send nor store the page's SameSite cookies.
func (r *GatedRequest) deadEnd() string {
	for _, address := range []string{r.From, r.URL} {
		if site, err := url.Parse(address); err == nil && site.Hostname() != "" {
			return site.Scheme + "://" + net.JoinHostPort(site.Hostname(), deadPort) + "/"
		}
	}
	return "https://127.0.0.1:" + deadPort + "/"
}

// abort fails a paused request. An aborted navigation leaves its page as it was. mu must be held.
func (t *Tab) abort(held heldRequest, reason error) {
	devtools.Send(held.session, fetch.FailRequest, fetch.FailRequestParams{RequestID: held.paused.RequestID, ErrorReason: network.ErrorReasonAborted})
	if held.entry != nil {
		t.ledger.Refuse(held.entry, reason, time.Now())
	}
	t.activity.signal()
}

// onDeadEnd reports whether the browser has paused a stopped request's error. mu must be held.
func (t *Tab) onDeadEnd(paused fetch.EventRequestPaused) bool {
	if t.gate == nil {
		return false
	}
	i := slices.IndexFunc(t.gate.stopped, func(r *GatedRequest) bool { return r.state == toDeadEnd && r.held.paused.RequestID == paused.RequestID })
	if i < 0 {
		return false
	}
	r := t.gate.stopped[i]
	r.state = atDeadEnd
	t.ledger.Stop(r.held.entry)
	if r.held.paused.ResourceType == network.ResourceTypeDocument {
		r.freezes = true
		t.block()
	} else {
		go t.watchForFreeze(r)
	}
	t.activity.signal()
	select {
	case t.gate.news <- struct{}{}:
	default:
	}
	return true
}

// watchForFreeze finds out whether a script waits for its request synchronously.
func (t *Tab) watchForFreeze(r *GatedRequest) {
	setFreezes := func(freezes bool) {
		t.mu.Lock()
		defer t.mu.Unlock()
		r.freezes = freezes
		t.updateBlock()
	}
	silence := time.AfterFunc(frozenAfter, func() { setFreezes(true) })
	_, _ = devtools.Call(t.life, r.held.session, runtime.GetIsolateID, cdp.Empty{})
	if !silence.Stop() {
		setFreezes(false)
	}
}

// frozen must be called with mu held.
func (t *Tab) frozen() bool {
	return t.gate != nil && slices.ContainsFunc(t.gate.stopped, func(r *GatedRequest) bool {
		return r.freezes && r.state != returning && !r.held.entry.Ended()
	})
}

// Frozen reports whether the page can do nothing until a stopped request is sent or dropped.
// Calls then fail with ErrDialog.
func (t *Tab) Frozen() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.forgetGivenUp()
	return t.frozen()
}

// updateBlock makes calls to the page fail for just as long as it cannot answer them. mu must be held.
func (t *Tab) updateBlock() {
	switch blocked := t.dialog != nil || t.frozen(); {
	case blocked:
		t.block()
	case t.unblocked.Err() != nil:
		t.unblocked, t.block = context.WithCancel(context.Background())
	}
	t.activity.signal()
}

// forgetGivenUp drops the requests that their pages no longer wait for. mu must be held.
func (t *Tab) forgetGivenUp() {
	for _, r := range slices.Clone(t.gate.stopped) {
		// The error of one that is still on its way to the dead end needs no holding.
		if r.held.entry.Ended() {
			t.note("A request was not sent: its page gave it up.")
			t.drop(r, ErrGivenUp)
		}
	}
}

// drop must be called with mu held.
func (t *Tab) drop(r *GatedRequest, reason error) {
	if i := slices.Index(t.gate.stopped, r); i >= 0 {
		t.gate.stopped = slices.Delete(t.gate.stopped, i, i+1)
		t.abort(r.held, reason)
		t.updateBlock()
	}
}

// TakeStopped returns the stopped requests that it has not returned before. The caller must send or
// drop each. With causedOnly, it leaves those that no action caused, such as a late timer's.
func (t *Tab) TakeStopped(causedOnly bool) (requests []*GatedRequest) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.forgetGivenUp()
	for _, r := range t.gate.stopped {
		caused := r.during != nil && !r.held.entry.Background()
		if r.state == atDeadEnd && (caused || r.freezes || !causedOnly) {
			r.state = taken
			requests = append(requests, r)
		}
	}
	return requests
}

// AnyWaits reports whether any of these requests can still be sent.
func (t *Tab) AnyWaits(requests []*GatedRequest) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.forgetGivenUp()
	return slices.ContainsFunc(requests, func(r *GatedRequest) bool { return slices.Contains(t.gate.stopped, r) })
}

// Drop fails stopped requests. They are never sent.
func (t *Tab) Drop(requests []*GatedRequest, reason error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range requests {
		t.drop(r, reason)
	}
}

// dropAll is for a tab that is closing. mu must be held.
func (t *Tab) dropAll() {
	for t.gate != nil && len(t.gate.stopped) > 0 {
		t.drop(t.gate.stopped[0], ErrTabClosed)
	}
}

// Send lets stopped requests leave, each once and in order, and waits for the page to settle.
// It must be called within WithConsent.
func (t *Tab) Send(ctx context.Context, requests []*GatedRequest, permit Permit) error {
	if !t.AnyWaits(requests) {
		return ErrGivenUp
	}
	if err := permit(); err != nil {
		return err
	}
	t.mu.Lock()
	for _, r := range requests {
		if r.state != taken || !slices.Contains(t.gate.stopped, r) {
			continue
		}
		r.state = returning
		t.gate.consented[r.held.entry] = true
		t.ledger.Resume(r.held.entry, time.Now())
		devtools.Send(r.held.session, fetch.FulfillRequest, redirectBack(r))
		t.waitUntil(gateReportDelay, func() bool { return !slices.Contains(t.gate.stopped, r) })
	}
	t.updateBlock()
	t.mu.Unlock()
	return t.Settle(ctx)
}

func redirectBack(r *GatedRequest) fetch.FulfillRequestParams {
	headers := []*fetch.HeaderEntry{{Name: "Location", Value: r.URL + r.held.paused.Request.URLFragment}, {Name: "Cache-Control", Value: "no-store"}}
	if r.From != "" {
		// A script follows a redirect from another origin only if that allows it. The real answer is checked too.
		headers = append(headers,
			&fetch.HeaderEntry{Name: "Access-Control-Allow-Origin", Value: r.From},
			&fetch.HeaderEntry{Name: "Access-Control-Allow-Credentials", Value: "true"})
	}
	// The browser takes an empty body to mean that of the error.
	return fetch.FulfillRequestParams{RequestID: r.held.paused.RequestID, ResponseCode: http.StatusTemporaryRedirect, ResponseHeaders: headers, Body: []byte(" ")}
}

// welcomeBack reports whether a paused request is one that Send has let go. It gives that its first
// headers again, some of which were changed on the way to the dead end. mu must be held.
func (t *Tab) welcomeBack(held *heldRequest) bool {
	i := slices.IndexFunc(t.gate.stopped, func(r *GatedRequest) bool {
		return r.state == returning && (r.held.entry == held.entry || r.held.paused.RequestID == held.paused.RedirectedRequestID)
	})
	if i < 0 {
		return false
	}
	r := t.gate.stopped[i]
	t.gate.stopped = slices.Delete(t.gate.stopped, i, i+1)
	if r.held.entry != held.entry {
		// The browser gives each hop of some requests an id of its own.
		t.ledger.Refuse(r.held.entry, errors.New("it went on under another id"), time.Now())
		t.gate.consented[held.entry] = true
	}
	if held.paused.ResourceType == network.ResourceTypeDocument {
		t.gate.action.opens(string(held.paused.FrameID), idOf(held.paused))
	}
	for name, value := range r.held.paused.Request.Headers {
		// The browser adds the cookies as they are now.
		if !strings.EqualFold(name, "Cookie") {
			held.headers = append(held.headers, &fetch.HeaderEntry{Name: name, Value: fmt.Sprint(value)})
		}
	}
	return true
}

// Shown returns a stopped request as a card shows it, without its secrets.
func (t *Tab) Shown(r *GatedRequest) api.HeldRequest {
	address, _, _ := strings.Cut(r.URL, "?")
	shown := api.HeldRequest{Method: r.Method, URL: address}
	fields := app.Fields(r.Request)
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, field := range fields {
		if field.Secret || t.secrets.has(field.Name, field.Value) {
			shown.Fields = append(shown.Fields, api.CardValue{Name: field.Name, Secret: true})
		} else {
			shown.Fields = append(shown.Fields, api.CardValue{Name: field.Name, Value: field.Value})
		}
	}
	return shown
}
