package site_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
	"github.com/ambitworks/ambit/services/browser-grants/internal/site"
)

var refused = map[string][]string{
	"https:// and a host": {"erp.example.com/stock", "http://erp.example.com/stock", "https://me@erp.example.com/stock", "https://erp.example.com?x/stock", ""},
	"not an IP address":   {"https://192.0.2.1/stock", "https://0xc0000201/stock", "https://3221225985/stock", "https://[2001:db8::1]/stock", "https://１９２.０.２.１/stock"},
	"one exact host":      {"https://*.example.com/stock", "https://erp.example.com./stock", "https://a..example.com/stock", "https://-a.example.com/stock"},
	"standard port":       {"https://erp.example.com:8443/stock"},
	"not a public host":   {"https://erp/stock", "https://erp.internal/stock", "https://a.b.LOCAL/stock", "https://x.localhost/stock", "https://nas.lan/stock", "https://nas.home/stock"},
	"many owners":         {"https://co.uk/stock", "https://github.io/stock"},
	"one segment":         {"https://erp.example.com", "https://erp.example.com/", "https://erp.example.com/a/b", "https://erp.example.com/a/", "https://erp.example.com/..", "https://erp.example.com/%61", "https://erp.example.com/" + strings.Repeat("a", 65)},
	"sensitive area":      {"https://erp.example.com/admin", "https://erp.example.com/Checkout", "https://erp.example.com/my-account", "https://erp.example.com/settings", "https://erp.example.com/warenkorb"},
}

func TestRefusalsNameTheCauseAndTheAcceptedForm(t *testing.T) {
	for cause, entries := range refused {
		for _, entry := range entries {
			_, err := site.NormalizeList([]api.Site{site.Split(entry)})
			if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "an entry looks like") {
				t.Errorf("%s: got %v, want %q", entry, err, cause)
			}
		}
	}
}

func TestOrdinarySegmentsAreAccepted(t *testing.T) {
	for segment := range strings.FieldsSeq("orders catalog stock products inventory reports customers invoices app docs wiki search en de web crm erp shop sales pages items issues projects lesson learn a s1 v1.2 ~kim") {
		if _, err := site.Normalize(api.Site{Origin: "https://erp.example.com", PathPrefix: "/" + segment}); err != nil {
			t.Error(err)
		}
	}
}

func TestListsAreNormalisedSortedUniqueAndBounded(t *testing.T) {
	unicodeHost := site.Split("HTTPS://Bücher.example.com:443/b")
	punycode := site.Split("https://xn--bcher-kva.example.com/b")
	first := site.Split("https://a.example.com/b")
	if got, err := site.NormalizeList([]api.Site{unicodeHost, first}); err != nil || !slices.Equal(got, []api.Site{first, punycode}) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := site.NormalizeList([]api.Site{unicodeHost, punycode}); err == nil {
		t.Error("two spellings of one host were both accepted")
	}
	var list []api.Site
	for i := range api.MaxSites + 1 {
		list = append(list, site.Split(fmt.Sprintf("https://erp.example.com/p%d", i)))
		if _, err := site.NormalizeList(list); (err == nil) != (len(list) <= api.MaxSites) {
			t.Errorf("%d entries: %v", len(list), err)
		}
	}
}

// An accepted entry is stable, and covers its own address.
func FuzzEntry(f *testing.F) {
	f.Add("https://Bücher.example.com/", "/stock")
	for _, entries := range refused {
		for _, entry := range entries {
			f.Add(site.Split(entry).Origin, site.Split(entry).PathPrefix)
		}
	}
	f.Fuzz(func(t *testing.T, origin, prefix string) {
		entry, err := site.Normalize(api.Site{Origin: origin, PathPrefix: prefix})
		if err != nil {
			return
		}
		if again, err := site.Normalize(site.Split(entry.String())); err != nil || again != entry {
			t.Fatalf("%v became %v, %v", entry, again, err)
		}
		u, err := weburl.Parse(entry.String() + "/7")
		if err != nil {
			t.Fatal(err)
		}
		if covering, ok := site.Of(u); !ok || covering != entry || site.Sensitive(u) {
			t.Fatalf("%v does not cover %s", entry, u)
		}
	})
}
