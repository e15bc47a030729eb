package browser

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/ambitworks/ambit/internal/platform/weburl"
)

// ambitHeader is on every answer of the gateway, which gives it away under any name.
const ambitHeader = "X-Ambit"

// OutsideError reports a page that a tab refused to visit.
type OutsideError struct {
	// Origin is all that is kept of the address, whose rest may hold a secret.
	Origin string
	// Ambit says that the page is Ambit's own.
	Ambit bool
}

func (e *OutsideError) Error() string {
	if e.Ambit {
		return fmt.Sprintf("%s is Ambit itself, which a worker never visits", e.Origin)
	}
	return fmt.Sprintf("%s is outside the route's origins", e.Origin)
}

// bounds say where a tab may go.
type bounds struct {
	allowed, ambit []string
}

func newBounds(allowed, ambit []string) (b bounds) {
	for _, address := range allowed {
		if origin, err := weburl.Origin(address); err == nil {
			b.allowed = append(b.allowed, origin)
		}
	}
	b.ambit = weburl.OriginsWithAliases(ambit...)
	return b
}

// check returns why a page at address may not be visited, or nil.
func (b bounds) check(address string) *OutsideError {
	origin, err := weburl.Origin(address)
	switch {
	case err != nil:
		return &OutsideError{Origin: "an address that is not http or https"}
	case slices.Contains(b.ambit, origin):
		return &OutsideError{Origin: origin, Ambit: true}
	case !slices.Contains(b.allowed, origin):
		return &OutsideError{Origin: origin}
	}
	return nil
}

// readable reports whether a document that is already shown may be read. A blank
// one was written by the page that holds it, and a blob by the origin that it names.
func (b bounds) readable(address string) bool {
	return isBlank(address) || b.check(strings.TrimPrefix(address, "blob:")) == nil
}

func isBlank(address string) bool { return address == "" || strings.HasPrefix(address, "about:") }

// patterns are the requests that wait for a verdict: every document, going and
// coming, and anything at all for Ambit. Scripts and images load from anywhere else.
func (b bounds) patterns() []*fetch.RequestPattern {
	patterns := []*fetch.RequestPattern{
		{ResourceType: network.ResourceTypeDocument, RequestStage: fetch.RequestStageRequest},
		{ResourceType: network.ResourceTypeDocument, RequestStage: fetch.RequestStageResponse},
	}
	for _, origin := range b.ambit {
		patterns = append(patterns, &fetch.RequestPattern{URLPattern: origin + "/*"})
	}
	return patterns
}

// judge returns why a waiting request or response is refused, or nil.
func (b bounds) judge(paused fetch.EventRequestPaused) error {
	var address string
	if paused.Request != nil {
		address = paused.Request.URL
	}
	isPage := paused.ResourceType == network.ResourceTypeDocument
	if outside := b.check(address); outside != nil && (isPage || outside.Ambit) {
		return outside
	}
	switch {
	case answerHeaderOf(paused, ambitHeader) != "":
		origin, _ := weburl.Origin(address)
		return &OutsideError{Origin: origin, Ambit: true}
	case isPage && strings.HasPrefix(strings.ToLower(answerHeaderOf(paused, "Content-Disposition")), "attachment"):
		return ErrDownload
	}
	return nil
}
