package browser_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
)

// One loopback server plays all these sites, and the browser can look up no others.
const (
	home    = sampleerp.PublicOrigin
	partner = "https://partner.example.org" // another of the route's origins
	foreign = "https://foreign.example.net"
	ambit   = "https://ambit.example.com"
)

var (
	chromium *browser.Browser
	site     *sampleerp.Site
	erp      = sampleerp.New()

	pages    sync.Map // http.HandlerFunc by address, without the query
	requests sync.Map // true by address, without the query
)

func TestMain(m *testing.M) {
	var err error
	site, err = sampleerp.ServeHTTPS(context.Background(), http.HandlerFunc(answer), "partner.example.org", "foreign.example.net", "ambit.example.com")
	if err == nil {
		chromium, err = browser.Open(context.Background(), browser.Options{Headless: true, Flags: site.BrowserFlags})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	chromium.Forbid([]string{ambit})
	code := m.Run()
	chromium.Close()
	site.Close()
	os.Exit(code)
}

func answer(w http.ResponseWriter, r *http.Request) {
	address := "https://" + r.Host + r.URL.Path
	requests.Store(address, true)
	if page, ok := pages.Load(address); ok {
		page.(http.HandlerFunc)(w, r)
	} else {
		erp.ServeHTTP(w, r)
	}
}

func handle(address string, handler http.HandlerFunc) string {
	pages.Store(address, handler)
	return address
}

func publish(address, html string) string {
	return handle(address, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = fmt.Fprint(w, `<!doctype html><html lang="en">`+html)
	})
}

func requested(address string) bool {
	_, ok := requests.Load(address)
	return ok
}

// visit is a tab on a page, with shorthands that fail the test.
type visit struct {
	*browser.Tab
	t   testing.TB
	ctx context.Context
}

func open(t testing.TB, html string) visit {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	tab, err := chromium.OpenTab(ctx, []string{home, partner, ambit})
	must(t, err)
	t.Cleanup(tab.Close)
	must(t, tab.Navigate(ctx, publish(home+"/t/"+t.Name(), html), nil))
	return visit{tab, t, ctx}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one that says %q", err, text)
	}
}

func css(selector string) browser.Query { return browser.Query{Selector: selector} }

func button(name string) browser.Query { return browser.Query{Role: "button", Name: name} }

func (v visit) look(query browser.Query, key string) (reading *browser.Reading) {
	v.t.Helper()
	must(v.t, v.Await(v.ctx, func() (err error) {
		reading, err = v.Look(v.ctx, query, key)
		return err
	}))
	return reading
}

func (v visit) click(query browser.Query) error {
	v.t.Helper()
	return v.look(query, "").Click(v.ctx, nil)
}

func (v visit) text(selector string) string {
	v.t.Helper()
	element, err := v.Find(v.ctx, css(selector))
	must(v.t, err)
	text, err := element.Text(v.ctx)
	must(v.t, err)
	return text
}

func (v visit) wantText(selector, want string) {
	v.t.Helper()
	if got := v.text(selector); got != want {
		v.t.Fatalf("%s shows %q, want %q", selector, got, want)
	}
}

func (v visit) outline() string {
	v.t.Helper()
	snapshot, err := v.Snapshot(v.ctx, 20000)
	must(v.t, err)
	return snapshot.Outline
}
