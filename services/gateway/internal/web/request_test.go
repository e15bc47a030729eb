package web

import (
	"net/http"
	"net/netip"
	"testing"

	"github.com/ambitworks/ambit/internal/platform/config"
)

func TestOnlyATrustedProxyNamesTheClient(t *testing.T) {
	proxies := []config.Subnet{{Prefix: netip.MustParsePrefix("192.0.2.0/24")}}
	for _, c := range [][3]string{
		{"198.51.100.7:1", "203.0.113.1", "198.51.100.7"},
		{"192.0.2.1:1", "203.0.113.1", "203.0.113.1"},
		{"192.0.2.1:1", "198.51.100.9, 203.0.113.1, 192.0.2.2", "203.0.113.1"},
		{"192.0.2.1:1", "not an address", "192.0.2.1"},
	} {
		request := &http.Request{RemoteAddr: c[0], Header: http.Header{"X-Forwarded-For": {c[1]}}}
		if got := ClientAddress(request, proxies); got != c[2] {
			t.Errorf("%v: got %s", c, got)
		}
	}
}
