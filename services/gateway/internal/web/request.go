// Package web holds what the API, the console and MCP share: who a request is from, and how answers are written.
package web

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/internal/platform/config"
)

// SessionCookie holds the console's sign-in.
const SessionCookie = "ambit_session"

// BearerToken returns the token of the Authorization header, or "".
func BearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// SessionToken returns the token of the console's cookie, or "".
func SessionToken(r *http.Request) string {
	cookie, err := r.Cookie(SessionCookie)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// ClientAddress returns the client's IP address. X-Forwarded-For is read from
// the right, and only as far as trusted proxies wrote it: the client can put anything before that.
func ClientAddress(r *http.Request, proxies []config.Subnet) string {
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil {
		return ""
	}
	address := peer.Addr().Unmap()
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		earlier, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil || !slices.ContainsFunc(proxies, func(proxy config.Subnet) bool { return proxy.Contains(address) }) {
			break
		}
		address = earlier.Unmap()
	}
	return address.WithZone("").String()
}
