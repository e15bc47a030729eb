package weburl_test

import (
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
)

func TestParseReadsAsABrowser(t *testing.T) {
	for _, c := range []struct {
		address, origin, path string
		ip                    bool
	}{
		{"HTTPS://ERP.Example.com:443/stock/7", "https://erp.example.com", "/stock/7", false},
		{`https://erp.example.com/stock/..\users`, "https://erp.example.com", "/users", false},
		{"https://erp.example.com/stock/%2E%2e/x", "https://erp.example.com", "/x", false},
		{"https://erp.example.com:pw@other.example.org/", "https://other.example.org", "/", false},
		{" https://erp.exa\tmple.com\\a\n", "https://erp.example.com", "/a", false},
		{"https://bücher.example:8443", "https://xn--bcher-kva.example:8443", "/", false},
		{"http://0xC0.0250.1/", "http://192.168.0.1", "/", true},
		{"http://[0:0::1]:81/", "http://[::1]:81", "/", true},
		{"blob:https://erp.example.com/1", "", "https://erp.example.com/1", false},
	} {
		u, err := weburl.Parse(c.address)
		if err != nil {
			t.Errorf("%q: %v", c.address, err)
		} else if u.Origin() != c.origin || u.Path != c.path || u.IP != c.ip {
			t.Errorf("%q: got %q %q ip=%v", c.address, u.Origin(), u.Path, u.IP)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, address := range []string{"", "/stock", "erp.example.com", "https://", "https://a b.example/", "https://a.example:99999/", "https://a.example/\xff"} {
		if u, err := weburl.Parse(address); err == nil {
			t.Errorf("%q was read as %s", address, u)
		}
	}
}

func TestResolveLeavesItsBaseAlone(t *testing.T) {
	const page = "https://erp.example.com/stock/7/lots?page=2"
	base, err := weburl.Parse(page)
	if err != nil {
		t.Fatal(err)
	}
	for reference, want := range map[string]string{
		"../8":             "https://erp.example.com/stock/8",
		"#top":             page + "#top",
		`\\other.example/`: "https://other.example/",
	} {
		if u, err := base.Resolve(reference); err != nil || u.String() != want {
			t.Errorf("%q: got %v, %v; want %s", reference, u, err, want)
		}
	}
	if base.String() != page {
		t.Errorf("the base became %s", base)
	}
}

func TestSplitPage(t *testing.T) {
	for pasted, want := range map[string]string{
		"https://ERP.example.com/stock/7?tab=lots#top":   "https://erp.example.com /stock",
		"\ufeff erp.example.com/stock\r\n":               "https://erp.example.com /stock",
		"erp.example.com/stock?back=https://example.org": "https://erp.example.com /stock",
		"<https://erp.example.com>":                      "https://erp.example.com /",
		"https://me:pw@erp.example.com/stock":            " ",
		"ftp://erp.example.com/stock":                    " ",
	} {
		origin, prefix, err := weburl.SplitPage(pasted)
		if got := origin + " " + prefix; got != want || (err != nil) != (want == " ") {
			t.Errorf("%q: got %q, %v; want %q", pasted, got, err, want)
		}
	}
}

func TestOriginsWithAliases(t *testing.T) {
	got := strings.Join(weburl.OriginsWithAliases("https://Ambit.example.com/inbox", "", "nats://127.0.0.1", "http://0.0.0.0:81", "http://localhost:81"), " ")
	if want := "https://ambit.example.com http://0.0.0.0:81 http://localhost:81 http://127.0.0.1:81 http://[::1]:81"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyAPathIsHeldToTheLimitOnSlashes(t *testing.T) {
	for start, readable := range map[string]bool{"https://a.example": false, "https://a.example?": true, "https://a.example#": true} {
		if _, err := weburl.Parse(start + strings.Repeat(`/\`, api.MaxAddressSlashes/2)); (err == nil) != readable {
			t.Errorf("%s: %v", start, err)
		}
	}
}
