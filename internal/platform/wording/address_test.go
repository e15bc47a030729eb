package wording

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
)

func TestAnAddressShowsWhereItLeads(t *testing.T) {
	for address, want := range map[string]string{
		"":                                    "",
		"about:blank":                         "about:blank",
		"https://erp.example.com/a?b=c#d":     "https://erp.example.com/a?b=c#d",
		"https://erp.example.com@other.net/":  "https://other.net/",
		"https://mei:secret@erp.example.com/": "https://erp.example.com/",
		"ftp://erp.example.com@other.net/":    "ftp://other.net/",
		"blob:https://erp.example.com@b.net/": "blob:https://b.net/",
		"https://\u0435rp.example.com/":       "https://xn--rp-mlc.example.com/",
		`https://other.net\@erp.example.com/`: "https://other.net/@erp.example.com/",
		"https://a.net/stock/..\\admin\u202e": "https://a.net/admin%E2%80%AE",
		"https://erp.example.com@b.net:x/":    "https%3A%2F%2Ferp.example.com%40b.net%3Ax%2F",
	} {
		if got := Address(address); got != want {
			t.Errorf("%q is shown as %q, want %q", address, got, want)
		}
	}
}

func TestAShownAddressIsPlainStableAndOfTheSameOrigin(t *testing.T) {
	starts := rapid.SampledFrom([]string{"https://", "HTTP:", "blob:https://", "x:", ""})
	pieces := rapid.SampledFrom([]string{"erp.example.com", "\u0435", "@", ":", "/", `\`, "%", "%40", "#", "?", ".", "\u3002", " ", "\n", "\u202e", "8"})
	rapid.Check(t, func(t *rapid.T) {
		address := starts.Draw(t, "start") + strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, "pieces"), "")
		shown := Address(address)
		if strings.ContainsFunc(shown, func(r rune) bool { return r < ' ' || r > '~' }) || Address(shown) != shown {
			t.Fatalf("%q is shown as %q, and then as %q", address, shown, Address(shown))
		}
		if origin, err := weburl.Origin(address); err == nil && !strings.HasPrefix(shown, origin+"/") {
			t.Fatalf("%q leads to %s, and is shown as %q", address, origin, shown)
		}
	})
}

func TestRelativeAddressesAreShownWhole(t *testing.T) {
	given := &api.BrowserElement{FrameURL: "//erp.example.com@other.net/frame/", TargetURL: "save"}
	got := Addresses(api.ActionFacts{Page: api.BrowserPage{URL: "https://me@erp.example.com"}, Element: given})
	want := api.ActionFacts{
		Page:    api.BrowserPage{URL: "https://erp.example.com/"},
		Element: &api.BrowserElement{FrameURL: "https://other.net/frame/", TargetURL: "https://other.net/frame/save"},
	}
	if diff := cmp.Diff(want, got); diff != "" || given.TargetURL != "save" {
		t.Errorf("the original's target is %s\n%s", given.TargetURL, diff)
	}
}
