package classify

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
	"github.com/ambitworks/ambit/services/browser-grants/internal/lexicon"
	"github.com/ambitworks/ambit/services/browser-grants/internal/site"
)

// place is where an action happens and where it leads.
type place struct {
	site api.Site
	urls []*weburl.URL
	// destination is the one of urls that the action opens, or nil.
	destination *weburl.URL
	outside     bool // the addresses do not all fall under one possible entry
	leadsAway   bool // the element's target is another page
	leadsToFile bool
}

// downloads matches the names of files that a browser saves instead of showing.
var downloads = regexp.MustCompile(`^\.(?i:pdf|docx?|xls[xm]?|pptx?|od[tsp]|rtf|[ct]sv|zip|rar|7z|tar|t?gz|bz2|xz|exe|msi|dmg|pkg|deb|rpm|apk|iso|jar|sql|bak|ics|vcf|epub)$`)

func isFile(u *weburl.URL) bool {
	extension := path.Ext(lexicon.Unescape(u.Path))
	return extension != "" && downloads.MatchString(extension)
}

// locate fills in the action's place, from the page, the frame and the target.
func (a *action) locate() {
	base := a.add(weburl.Parse(a.Page.URL))
	if base != nil && base.IsBlank() && a.Action.Kind == api.ActionNavigate {
		a.place = place{} // a new tab has to be able to reach its first page
	}
	if a.Action.Kind == api.ActionNavigate {
		target := a.add(weburl.Parse(a.Action.URL))
		a.leadsToFile = target != nil && isFile(target)
		a.destination = target
	}
	if base != nil && a.element.FrameURL != "" {
		base = a.add(base.Resolve(a.element.FrameURL))
	}
	// Where requests are gated, a link that only runs a script is a button.
	runsScript := a.Gate != nil && strings.HasPrefix(a.element.TargetURL, "javascript:")
	if base != nil && a.element.TargetURL != "" && !runsScript {
		target := a.add(base.Resolve(a.element.TargetURL))
		a.leadsToFile = target != nil && isFile(target)
		a.leadsAway = target != nil && (target.Path != base.Path || target.Query != base.Query)
		// A link to a place in the same page opens nothing.
		if a.leadsAway || !strings.Contains(a.element.TargetURL, "#") {
			a.destination = target
		}
	}
}

// add takes in one more of the action's addresses, as it was parsed. It returns nil for one that did not parse.
func (a *action) add(u *weburl.URL, err error) *weburl.URL {
	if err != nil {
		a.outside = true
		return nil
	}
	entry, ok := site.Of(u)
	if a.appAt(u).TaskGrants {
		entry = api.Site{Origin: u.Origin(), PathPrefix: "/"}
		ok = !u.UserInfo
	}
	a.outside = a.outside || !ok || len(a.urls) > 0 && entry != a.site
	a.site = entry
	a.urls = append(a.urls, u)
	return u
}

func (a *action) addresses() api.ActionReason {
	if a.outside {
		return api.ReasonOutsideSite
	}
	if slices.ContainsFunc(a.urls, site.Sensitive) {
		return api.ReasonSensitiveAddress
	}
	return ""
}
