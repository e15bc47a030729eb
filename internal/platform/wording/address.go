package wording

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
)

// Address spells an address as a browser would request it, so that neither a
// look-alike letter nor a user name can pose as another host. Doing it twice changes nothing.
func Address(address string) string {
	parsed, err := weburl.Parse(address)
	if err != nil {
		// There is no telling where it leads, so it must not look as if it led anywhere.
		return strings.NewReplacer("%25", "%", "+", "%20").Replace(url.QueryEscape(address))
	}
	// These wrap another address, which the parser leaves as it was written.
	if parsed.Scheme == "blob" || parsed.Scheme == "filesystem" || parsed.Scheme == "view-source" {
		if inner, err := weburl.Parse(strings.TrimPrefix(parsed.String(), parsed.Scheme+":")); err == nil {
			return parsed.Scheme + ":" + inner.WithoutUserInfo()
		}
	}
	return parsed.WithoutUserInfo()
}

// Addresses returns the facts of an action with every address as Address spells it.
// Those of the frame and the target may be relative, and are made whole first.
func Addresses(facts api.ActionFacts) api.ActionFacts {
	if facts.Element != nil {
		element := *facts.Element
		base := facts.Page.URL
		if element.FrameURL != "" {
			base = resolve(base, element.FrameURL)
			element.FrameURL = Address(base)
		}
		if element.TargetURL != "" {
			element.TargetURL = Address(resolve(base, element.TargetURL))
		}
		facts.Element = &element
	}
	facts.Page.URL = Address(facts.Page.URL)
	facts.Action.URL = Address(facts.Action.URL)
	return facts
}

// resolve returns the reference unchanged if it cannot be resolved.
func resolve(base, reference string) string {
	page, err := weburl.Parse(base)
	if err != nil {
		return reference
	}
	whole, err := page.Resolve(reference)
	if err != nil {
		return reference
	}
	return whole.String()
}

var escapedParameter = regexp.MustCompile(`(?:\{\{|%7B%7B)(?:%20)*(\w+)(?:%20)*(?:\}\}|%7D%7D)`)

// stepAddress is Address, but leaves a route's {{parameters}} readable.
func stepAddress(address string) string {
	return escapedParameter.ReplaceAllString(Address(address), "{{$1}}")
}
