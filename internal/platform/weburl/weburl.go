// Package weburl reads addresses as a browser does.
//
// net/url is no substitute: it leaves /orders/..\admin alone, which a browser
// reads as /admin, and it does not know that 0x7f.1 is an IP address.
package weburl

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
	"unicode/utf8"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/ambitworks/ambit/api"
)

// ErrInvalid reports text that is not an absolute address. It never repeats
// the text, which may hold a secret.
var ErrInvalid = errors.New("not a web address, such as https://erp.example.com/stock")

// URL is an address in the form that a browser would request.
type URL struct {
	Scheme   string // lower case, without the colon
	Host     string // lower-case punycode, or an IP address; IPv6 keeps its brackets
	Port     string // empty for the scheme's default
	Path     string // percent-encoded, with dot segments resolved
	Query    string // without the question mark
	Fragment string // without the hash
	UserInfo bool   // a user name or password precedes the host
	IP       bool   // the host is an IP address, however it was spelled

	parsed *whatwg.Url
}

// Parse reads an absolute address.
func Parse(address string) (*URL, error) {
	return read(address, whatwg.Parse)
}

// Resolve reads an address, absolute or relative, as a link on the page u.
func (u *URL) Resolve(reference string) (*URL, error) {
	// The parser hands parts of the base to its result and then edits them.
	return read(reference, u.parsed.Clone().Parse)
}

func read(address string, parse func(string) (*whatwg.Url, error)) (*URL, error) {
	// The parser's time grows with the square of a path's segments, and a page chooses its own addresses.
	path := address[:strings.IndexAny(address+"?", "?#")]
	if !utf8.ValidString(address) || strings.Count(path, "/")+strings.Count(path, `\`) > api.MaxAddressSlashes {
		return nil, ErrInvalid
	}
	p, err := parse(address)
	if err != nil {
		return nil, ErrInvalid
	}
	u := &URL{
		Scheme:   p.Scheme(),
		Host:     p.Hostname(),
		Port:     p.Port(),
		Path:     p.Pathname(),
		Query:    p.Query(),
		Fragment: p.Fragment(),
		UserInfo: p.Username() != "" || p.Password() != "",
		parsed:   p,
	}
	u.IP = strings.HasPrefix(u.Host, "[") || endsInNumber(u.Host)
	return u, nil
}

// endsInNumber relies on the parser having rewritten every spelling of an IPv4
// address as dotted decimals. No domain ends in a number.
func endsInNumber(host string) bool {
	last := host[strings.LastIndexByte(host, '.')+1:]
	return last != "" && strings.Trim(last, "0123456789") == ""
}

// String returns the whole address, as a page's location.href would.
func (u *URL) String() string { return u.parsed.Href(false) }

// WithoutUserInfo returns the whole address but for any user name and password.
func (u *URL) WithoutUserInfo() string {
	bare := u.parsed.Clone()
	bare.SetUsername("")
	bare.SetPassword("")
	return bare.Href(false)
}

// IsWeb reports whether the scheme is http or https.
func (u *URL) IsWeb() bool { return u.Scheme == "https" || u.Scheme == "http" }

// IsBlank reports whether u is about:blank, where a new tab starts.
func (u *URL) IsBlank() bool { return u.Scheme == "about" && u.Path == "blank" }

// Origin returns the scheme, the host and any port that is not the default, as
// in "https://erp.example.com". It is empty unless u is an http or https
// address, so blob:, data: and file: addresses belong to no site.
func (u *URL) Origin() string {
	switch {
	case !u.IsWeb():
		return ""
	case u.Port == "":
		return u.Scheme + "://" + u.Host
	default:
		return u.Scheme + "://" + u.Host + ":" + u.Port
	}
}

// FirstSegment returns the path up to its second slash: "/stock" for /stock/7.
func (u *URL) FirstSegment() string {
	if end := strings.IndexByte(strings.TrimPrefix(u.Path, "/"), '/'); end >= 0 {
		return u.Path[:end+1]
	}
	return u.Path
}

// Origin returns the origin of an absolute http or https address, and
// ErrInvalid for anything else.
func Origin(address string) (string, error) {
	u, err := Parse(address)
	if err != nil || !u.IsWeb() {
		return "", ErrInvalid
	}
	return u.Origin(), nil
}

// OriginsWithAliases returns the origins of those addresses that have one. A server
// on this machine answers to each of the machine's usual names, so it gets them all.
func OriginsWithAliases(addresses ...string) (origins []string) {
	for _, address := range addresses {
		u, err := Parse(address)
		if err != nil || !u.IsWeb() {
			continue
		}
		hosts := []string{u.Host}
		if ip, _ := netip.ParseAddr(strings.Trim(u.Host, "[]")); u.Host == "localhost" || ip.IsLoopback() || ip.IsUnspecified() {
			hosts = append(hosts, "localhost", "127.0.0.1", "[::1]")
		}
		for _, u.Host = range hosts {
			if !slices.Contains(origins, u.Origin()) {
				origins = append(origins, u.Origin())
			}
		}
	}
	return origins
}

// SplitPage turns the address of a page, as a person pastes it, into the origin
// and path prefix of the website-list entry that would cover it. A missing
// scheme is read as https. Whether the entry may be saved is the server's call.
func SplitPage(pasted string) (origin, pathPrefix string, err error) {
	pasted = strings.TrimFunc(pasted, func(r rune) bool { return strings.ContainsRune(" \t\r\n\u00a0\u3000\u200b\ufeff<>\"'", r) })
	if scheme, _, ok := strings.Cut(pasted, "://"); !ok || strings.ContainsAny(scheme, "/?#") {
		pasted = "https://" + pasted
	}
	u, err := Parse(pasted)
	if err != nil || !u.IsWeb() || u.UserInfo {
		return "", "", ErrInvalid
	}
	return u.Origin(), u.FirstSegment(), nil
}
