// Package site holds the rules of website-list entries: which may be saved,
// and which addresses each one covers.
package site

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
	"github.com/ambitworks/ambit/services/browser-grants/internal/lexicon"
)

const acceptedForm = `an entry looks like {"origin": "https://erp.example.com", "path_prefix": "/stock"}`

var (
	bareOrigin   = regexp.MustCompile(`^(?i:https)://[^/\\?#@\s]+/?$`)
	hostName     = regexp.MustCompile(`^(?:[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?(?:\.|$))+$`)
	pathSegment  = regexp.MustCompile(fmt.Sprintf(`^/[A-Za-z0-9._~-]{1,%d}$`, api.MaxSiteSegmentLength))
	privateZones = []string{".internal", ".local", ".localhost", ".home", ".lan", ".home.arpa"}
)

const maxHostLength = 253

// Normalize returns the stored form of an entry, or says why it is refused.
func Normalize(entry api.Site) (api.Site, error) {
	origin, err := publicOrigin(strings.TrimSpace(entry.Origin))
	if err != nil {
		return api.Site{}, err
	}
	prefix := entry.PathPrefix
	if !pathSegment.MatchString(prefix) || prefix == "/." || prefix == "/.." {
		return api.Site{}, fmt.Errorf("the path must be one segment: a slash and 1 to %d letters, digits or . _ ~ -", api.MaxSiteSegmentLength)
	}
	if topics, _ := lexicon.ReadAddress(prefix); topics != 0 {
		return api.Site{}, fmt.Errorf("%s names a sensitive area, where every action asks", prefix)
	}
	return api.Site{Origin: origin, PathPrefix: prefix}, nil
}

func publicOrigin(origin string) (string, error) {
	if !bareOrigin.MatchString(origin) {
		return "", errors.New("the origin must be https:// and a host name, with no user name, path or query")
	}
	u, err := weburl.Parse(origin)
	switch {
	case err == nil && u.IP:
		return "", errors.New("the origin must have a host name, not an IP address")
	case err != nil, !hostName.MatchString(u.Host), strings.HasSuffix(u.Host, "."), len(u.Host) > maxHostLength:
		return "", errors.New("the origin must have one exact host name, with no wildcard or final dot")
	case u.Port != "":
		return "", errors.New("the origin must use the standard port, 443")
	case !strings.Contains(u.Host, "."), slices.ContainsFunc(privateZones, func(zone string) bool { return strings.HasSuffix(u.Host, zone) }):
		return "", fmt.Errorf("%s is not a public host name", u.Host)
	}
	if suffix, _ := publicsuffix.PublicSuffix(u.Host); suffix == u.Host {
		return "", fmt.Errorf("%s is a suffix that many owners share, not a website", u.Host)
	}
	return u.Origin(), nil
}

// NormalizeList returns the stored form of a whole list: normalised and sorted.
func NormalizeList(entries []api.Site) ([]api.Site, error) {
	if len(entries) > api.MaxSites {
		return nil, fmt.Errorf("a website list holds at most %d entries", api.MaxSites)
	}
	list := make([]api.Site, 0, len(entries))
	for i, entry := range entries {
		entry, err := Normalize(entry)
		if err != nil {
			return nil, fmt.Errorf("entry %d: %w; %s", i+1, err, acceptedForm)
		}
		if slices.Contains(list, entry) {
			return nil, fmt.Errorf("entry %d: %s is a duplicate", i+1, entry)
		}
		list = append(list, entry)
	}
	slices.SortFunc(list, func(a, b api.Site) int {
		return cmp.Or(cmp.Compare(a.Origin, b.Origin), cmp.Compare(a.PathPrefix, b.PathPrefix))
	})
	return list, nil
}

// Split reads the form in which Site.String writes an entry. It checks nothing.
func Split(address string) api.Site {
	hostAt := strings.Index(address, "//") + len("//")
	if slash := strings.IndexByte(address[min(hostAt, len(address)):], '/'); slash >= 0 {
		return api.Site{Origin: address[:hostAt+slash], PathPrefix: address[hostAt+slash:]}
	}
	return api.Site{Origin: address}
}

// Of returns the only entry that could cover u, if there could be one.
func Of(u *weburl.URL) (api.Site, bool) {
	entry := api.Site{Origin: u.Origin(), PathPrefix: u.FirstSegment()}
	return entry, u.Scheme == "https" && u.Port == "" && !u.UserInfo && !u.IP && !hasHiddenParent(u.Path)
}

// Under reports whether the path of u starts with a prefix, and cannot lead out of it.
func Under(u *weburl.URL, prefix string) bool {
	return strings.HasPrefix(lexicon.Unescape(u.Path), lexicon.Unescape(prefix)) && !hasHiddenParent(u.Path)
}

// hasHiddenParent finds the dot segments that a browser leaves alone but many servers
// resolve, as in /stock/..%2Fusers and /stock/..;/users.
func hasHiddenParent(path string) bool {
	for segment := range strings.FieldsFuncSeq(lexicon.Unescape(path), func(r rune) bool { return r == '/' || r == '\\' || r == ';' }) {
		if strings.TrimSpace(segment) == ".." {
			return true
		}
	}
	return false
}

// Sensitive reports whether the path, query or fragment of u has a sensitive
// word. An unknown script counts too, except in the query, where it is usually
// something that was searched for.
func Sensitive(u *weburl.URL) bool {
	for i, part := range [...]string{u.Query, u.Path, u.Fragment} {
		if part == "" {
			continue
		}
		topics, unknownScript := lexicon.ReadAddress(part)
		isQuery := i == 0
		if topics != 0 || unknownScript && !isQuery {
			return true
		}
	}
	return false
}
