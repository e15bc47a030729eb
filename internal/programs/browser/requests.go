package browser

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
	"github.com/ambitworks/ambit/internal/programs/browser/ledger"
)

// backgroundCaller is the function through which probe/requests.js makes the requests of clocks and polls.
const backgroundCaller = "ambitBackgroundRequest"

var requestKinds = map[network.ResourceType]ledger.Kind{
	network.ResourceTypeDocument:   ledger.Page,
	network.ResourceTypeScript:     ledger.Asset,
	network.ResourceTypeStylesheet: ledger.Asset,
	network.ResourceTypeXHR:        ledger.XHR,
	network.ResourceTypeFetch:      ledger.Fetch,
	network.ResourceTypePing:       ledger.Beacon,
}

// Outcome says how the requests of the latest action that may have written ended.
func (t *Tab) Outcome() ledger.Outcome {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ledger.Outcome()
}

// Accepted reports whether the site has taken this call from the latest action that may have written.
func (t *Tab) Accepted(call string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ledger.Accepted(call)
}

// Receipt lists the write requests that the tab has sent, without their secrets.
func (t *Tab) Receipt() []api.SentRequest {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ledger.Receipt(t.secrets.has)
}

// record enters what a page or worker says of its requests into the ledger. mu must be held.
func (t *Tab) record(session devtools.Session, event devtools.Event) {
	now := time.Now()
	type ofRequest struct {
		ID string `json:"requestId"`
	}
	switch event.Method {
	case network.RequestWillBeSent.Method:
		started := devtools.Decode[network.EventRequestWillBeSent](event)
		// The script of a worker is asked for by its page and reported by the worker, if at all.
		if started.Request == nil || !strings.HasPrefix(started.Request.URL, "http") || started.LoaderID == "" && started.Type == network.ResourceTypeScript {
			return
		}
		if t.observer != nil {
			t.observer(requestOf(started.Request))
		}
		t.ledger.Add(ledger.Made{
			Request: requestOf(started.Request), ID: string(started.RequestID), Kind: requestKinds[started.Type],
			Frame:      cmp.Or(string(started.FrameID), string(session.ID)),
			Document:   cmp.Or(string(started.LoaderID), string(session.ID)),
			Background: isBackground(started.Initiator),
		}, now)
	case network.RequestWillBeSentExtraInfo.Method:
		t.ledger.Sent(devtools.Decode[ofRequest](event).ID)
	case network.ResponseReceived.Method:
		answered := devtools.Decode[struct {
			ofRequest
			Response struct {
				Status   int    `json:"status"`
				Protocol string `json:"protocol"`
			} `json:"response"`
		}](event)
		t.ledger.Delivered(answered.ID, answered.Response.Status, answered.Response.Protocol, now)
	case network.DataReceived.Method:
		t.ledger.Heard(devtools.Decode[ofRequest](event).ID, now)
		return
	case network.WebSocketFrameSent.Method:
		t.ledger.SentOverSocket()
		t.onSocketMessage(network.RequestID(devtools.Decode[ofRequest](event).ID))
		return
	case network.LoadingFinished.Method:
		t.ledger.Finished(devtools.Decode[ofRequest](event).ID, now)
	case network.LoadingFailed.Method:
		failed := devtools.Decode[network.EventLoadingFailed](event)
		t.ledger.Failed(string(failed.RequestID), failed.ErrorText, failed.Canceled, now)
	case page.FrameNavigated.Method:
		if shown := devtools.Decode[page.EventFrameNavigated](event).Frame; shown != nil {
			t.ledger.Left(string(shown.ID), string(shown.LoaderID), now)
		}
	case page.FrameDetached.Method:
		// A frame that is swapped lives on in another process.
		if gone := devtools.Decode[page.EventFrameDetached](event); gone.Reason != "swap" {
			t.ledger.Left(string(gone.FrameID), "", now)
		}
	default:
		return
	}
	t.activity.signal()
}

func isBackground(initiator *network.Initiator) bool {
	if initiator == nil || initiator.Stack == nil || len(initiator.Stack.CallFrames) == 0 {
		return false
	}
	return initiator.Stack.CallFrames[0].FunctionName == backgroundCaller
}

func requestOf(request *network.Request) app.Request {
	made := app.Request{Method: request.Method, URL: request.URL, ContentType: headerOf(request, "Content-Type")}
	for _, entry := range request.PostDataEntries {
		made.Body = append(made.Body, entry.Bytes...)
	}
	return made
}

func headerOf(request *network.Request, name string) string {
	for given, value := range request.Headers {
		if strings.EqualFold(given, name) {
			return fmt.Sprint(value)
		}
	}
	return ""
}

func answerHeaderOf(paused fetch.EventRequestPaused, name string) string {
	i := slices.IndexFunc(paused.ResponseHeaders, func(h *fetch.HeaderEntry) bool { return strings.EqualFold(h.Name, name) })
	if i < 0 {
		return ""
	}
	return paused.ResponseHeaders[i].Value
}
