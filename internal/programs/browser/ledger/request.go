package ledger

import (
	"net/http"
	"time"

	"github.com/ambitworks/ambit/internal/platform/app"
)

// Kind says what a request is for.
type Kind int

// The kinds of request.
const (
	// Other is what a page is usable without, such as an image.
	Other Kind = iota
	// Page is the document of a window or a frame.
	Page
	// Asset is a script or a style sheet.
	Asset
	XHR
	Fetch
	// Beacon is a request whose answer the page does not hear.
	Beacon
)

// Made is what the browser says of a request as it starts.
type Made struct {
	app.Request
	ID, Frame string
	Kind      Kind
	// Document is the id of the document that asks. It is empty in the report that does not come from the page.
	Document string
	// Background says that a clock or another endless loop made the request, and no action.
	Background bool
}

// Request is one entry of the ledger.
type Request struct {
	app.Request
	id, frame, document, origin string
	kind                        Kind
	step, action, round         int

	// key is the same for requests that are the same, and shape for those that differ only in numbers.
	key, shape string
	write      bool
	// inside says that it goes to one of the task's own origins.
	inside       bool
	background   bool
	poll         bool
	known        bool // it was a poll from its start
	whileLoading bool // a document that the action brought up made it
	lead         bool // it is the first that a write step made
	once         bool // it must reach the site at most once

	held      bool // it waits in the worker for its turn
	stopped   bool // it waits for a person
	hops      int  // how often it has been let go: once, and again for each redirect
	sent      bool
	resending bool // a redirect is sending the write on, so the next status is the write's own

	started, heard, ended time.Time
	// orphaned is when its page went away while it had no answer.
	orphaned time.Time
	// status answered the request itself, and lastStatus the end of its redirects.
	status, lastStatus int
	failure            string
	cancelled          bool
	// complaint is the error that the answer's body reported.
	complaint string
}

const leftEarly = "the page went away before the answer came"

// Sent reports whether the request has left, or never will.
func (r *Request) Sent() bool { return r.sent || !r.ended.IsZero() }

// Reported says whether the page has told of the request, and so whether it is of the background.
func (r *Request) Reported() bool { return r.document != "" || r.kind == Page || !r.ended.IsZero() }

// isCall reports whether a script made the request to hear its answer.
func (r *Request) isCall() bool { return r.kind == XHR || r.kind == Fetch }

// awaited reports whether the page is not ready while the request is open.
func (r *Request) awaited() bool {
	if r.background || r.poll || r.stopped {
		return false
	}
	return r.isOwnWrite() || r.kind == Page || r.kind == Asset || r.isCall()
}

// isOwnWrite reports whether the request is surely part of an action's write.
func (r *Request) isOwnWrite() bool {
	return r.round > 0 && r.write && r.inside && !r.background && !r.poll && !r.whileLoading
}

func isRedirect(status int) bool {
	return status >= http.StatusMultipleChoices && status < http.StatusBadRequest && status != http.StatusNotModified
}
