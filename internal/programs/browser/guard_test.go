package browser_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/internal/programs/browser"
)

func TestNeverLeavesItsOrigins(t *testing.T) {
	for i, origin := range []string{foreign, ambit} {
		away := publish(fmt.Sprintf("%s/away%d", origin, i), "Secret")
		redirect := handle(fmt.Sprintf("%s/redirect%d", home, i), http.RedirectHandler(away, http.StatusFound).ServeHTTP)
		for name, html := range map[string]string{
			"link":              `<a id=b href="` + away + `">Go</a>`,
			"redirect":          `<a id=b href="` + redirect + `">Go</a>`,
			"form":              `<form method=post action="` + away + `"><button id=b>Go</button></form>`,
			"script":            `<button id=b onclick="location = '` + away + `'">Go</button>`,
			"new tab":           `<a id=b target=_blank href="` + away + `">Go</a>`,
			"pop-up":            `<button id=b onclick="window.open('` + away + `')">Go</button>`,
			"redirected pop-up": `<button id=b onclick="window.open('` + redirect + `', '', 'noopener')">Go</button>`,
			"steered pop-up":    `<button id=b onclick="window.open().location = '` + away + `'">Go</button>`,
		} {
			t.Run(fmt.Sprint(name, i), func(t *testing.T) {
				v := open(t, html)
				outside, refused := errors.AsType[*browser.OutsideError](v.click(css("#b")))
				if !refused || outside.Origin != origin || outside.Ambit != (origin == ambit) {
					t.Errorf("got refusal %v", outside)
				}
				v.wantText("#b", "Go")
				if requested(away) {
					t.Fatal("the page was requested")
				}
			})
		}
	}
}

func TestNavigateRefuses(t *testing.T) {
	v := open(t, "<p>Here")
	for _, address := range []string{foreign, ambit, "http://erp.example.com/", home + ":8443/", home + "@foreign.example.net/", "data:text/html,x", "javascript:1", "about:blank"} {
		if _, refused := errors.AsType[*browser.OutsideError](v.Navigate(v.ctx, address, nil)); !refused {
			t.Errorf("%s was not refused", address)
		}
	}
	alias := handle(partner+"/alias", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X-Ambit", "1") })
	wantError(t, v.Navigate(v.ctx, alias, nil), "Ambit itself")
	v.wantText("p", "Here")
}

func TestForeignFramesAndAmbitAreNotLoaded(t *testing.T) {
	framed := publish(foreign+"/framed", "Secret")
	nested := publish(foreign+"/nested", "Secret")
	v := open(t, `<iframe title=Advert src="`+framed+`"></iframe><iframe src="`+publish(partner+"/holder", `Partner<iframe src="`+nested+`"></iframe>`)+`"></iframe>
		<img src="`+ambit+`/image"><img src="`+foreign+`/image">`)
	if outline := v.outline(); strings.Contains(outline, "Secret") || !strings.Contains(outline, "Partner") {
		t.Errorf("got outline\n%s", outline)
	}
	if requested(framed) || requested(nested) || requested(ambit+"/image") {
		t.Error("a refused address was requested")
	}
	if !requested(foreign + "/image") {
		t.Error("an image from another origin did not load")
	}
}

func TestAnAllowedPopUpIsFollowed(t *testing.T) {
	away := publish(foreign+"/from-pop-up", "Secret")
	picker := publish(partner+"/picker", `<a href="`+away+`">Away</a><button onclick="opener.postMessage('Acme', '*'); window.close()">Pick</button>`)
	v := open(t, `<button onclick="window.open('`+picker+`', '', 'width=400')">Look up</button>
		<script>onmessage = (e) => document.body.innerHTML = '<p>' + e.data</script>`)
	must(t, v.click(button("Look up")))
	wantError(t, v.click(css("a")), "outside the route's origins")
	must(t, v.click(button("Pick")))
	v.look(css("p"), "")
	v.wantText("p", "Acme")
}

func TestDownloadsAreRefused(t *testing.T) {
	file := handle(home+"/export", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=export.csv")
		_, _ = fmt.Fprint(w, "a,b")
	})
	v := open(t, `<a href="`+file+`">Export</a><a id=made download=x.txt href="data:,x">Made</a>`)
	must(t, v.click(css("#made")))
	must(t, v.Await(v.ctx, func() error {
		if !slices.Contains(v.Notes(), "A download was refused.") {
			return browser.PageError("no refusal was noted")
		}
		return nil
	}))
	for _, err := range []error{v.click(css("a:not(#made)")), v.Navigate(v.ctx, file, nil)} {
		if !errors.Is(err, browser.ErrDownload) {
			t.Errorf("got %v, want ErrDownload", err)
		}
	}
}
