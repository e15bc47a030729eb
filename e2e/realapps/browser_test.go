//go:build real

package realapps

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
)

// employeeBrowser is the worker's browser, used as its employee would use its window: to sign in.
type employeeBrowser struct {
	address string
}

// findBrowser waits for the browser on this profile to open its debugging port.
func findBrowser(t *testing.T, profile string) *employeeBrowser {
	var port string
	eventually(t, "the worker has started its browser", func() (whole bool) {
		content, _ := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
		port, _, whole = strings.Cut(string(content), "\n")
		return whole
	})
	return &employeeBrowser{address: "http://127.0.0.1:" + port}
}

// A tab has a connection of its own, so that nothing but the worker is attached while a job runs.
type tab struct {
	t       *testing.T
	conn    *devtools.Conn
	id      target.ID
	session devtools.Session
}

// open loads a page in a new tab, with nothing from the cache.
func (b *employeeBrowser) open(t *testing.T, url string) *tab {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	conn, err := devtools.Attach(t.Context(), b.address)
	must(t, err)
	created, err := devtools.Call(ctx, conn.Session(""), target.CreateTarget, target.CreateTargetParams{URL: "about:blank"})
	must(t, err)
	attached, err := devtools.Call(ctx, conn.Session(""), target.AttachToTarget, target.AttachToTargetParams{TargetID: created.TargetID, Flatten: new(true)})
	must(t, err)
	session := conn.Session(attached.SessionID)
	_, err = devtools.Call(ctx, session, network.Enable, network.EnableParams{})
	must(t, err)
	_, err = devtools.Call(ctx, session, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: true})
	must(t, err)
	_, err = devtools.Call(ctx, session, page.Navigate, page.NavigateParams{URL: url})
	must(t, err)
	return &tab{t: t, conn: conn, id: created.TargetID, session: session}
}

func (p *tab) close() {
	_, _ = devtools.Call(p.t.Context(), p.conn.Session(""), target.CloseTarget, target.CloseTargetParams{TargetID: p.id})
	p.conn.Close()
}

// await evaluates an expression on the loaded page until it is true.
func (p *tab) await(expression string) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), patience)
	defer cancel()
	params := runtime.EvaluateParams{Expression: `document.readyState === "complete" && Boolean(` + expression + `)`}
	eventually(p.t, expression, func() bool {
		evaluated, err := devtools.Call(ctx, p.session, runtime.Evaluate, params)
		return err == nil && string(evaluated.Result.Value) == "true"
	})
}

// submit fills in fields, by their selectors, and submits the form that holds them.
func (p *tab) submit(values map[string]string) {
	p.t.Helper()
	var field string
	for selector, value := range values {
		field = fmt.Sprintf("document.querySelector(%q)", selector)
		p.await(fmt.Sprintf("%s?.checkVisibility() && (%[1]s.value = %q)", field, value))
	}
	p.await("(" + field + ".form.requestSubmit(), true)")
}

// count evaluates an expression that gives a whole number.
func (p *tab) count(expression string) int {
	p.t.Helper()
	evaluated, err := devtools.Call(p.t.Context(), p.session, runtime.Evaluate, runtime.EvaluateParams{Expression: expression})
	must(p.t, err)
	number, err := strconv.Atoi(string(evaluated.Result.Value))
	must(p.t, err)
	return number
}
