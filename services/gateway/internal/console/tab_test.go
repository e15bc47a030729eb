package console_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

// chromium is the one browser that the tests share. Each tab has cookies of its own.
var chromium struct {
	once sync.Once
	ctx  context.Context
	err  error
	// blankPage is on the same host as the console. Going to about:blank and back would start two new processes.
	blankPage *httptest.Server
}

func TestMain(m *testing.M) {
	ambittest.Main(m)
	if chromium.ctx != nil {
		_ = chromedp.Cancel(chromium.ctx)
		chromium.blankPage.Close()
	}
}

func startChromium() {
	path, err := browser.Find()
	if err != nil {
		chromium.err = err
		return
	}
	chromium.blankPage = httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU,
		chromedp.ExecPath(path),
		chromedp.Flag("no-sandbox", os.Getuid() == 0),
		// These keep Chromium from starting a process, or a new frame, for each page.
		chromedp.Flag("process-per-site", true),
		chromedp.Flag("disable-site-isolation-trials", true),
		chromedp.Flag("disable-features", "Translate,BackForwardCache,RenderDocument,SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup"),
	)
	chromium.ctx, _ = chromedp.NewContext(context.Background(), chromedp.WithAllocatorOptions(options...)) // TestMain ends it.
	chromium.err = chromedp.Do(chromium.ctx)
}

// tab uses the console as a person does: by what it says, with real mouse and key events.
type tab struct {
	t   testing.TB
	ctx context.Context
	url string
}

// spareTabs are passed from test to test, since opening one costs more than most tests do.
var spareTabs = make(chan context.Context, 32)

// newTab returns a blank tab with no cookies. A script error or a breach of the content security policy fails the test.
func newTab(t testing.TB, url string) *tab {
	t.Helper()
	if chromium.once.Do(startChromium); chromium.err != nil {
		t.Fatalf("start Chromium: %v", chromium.err)
	}
	b := &tab{t: t, url: url}
	select {
	case b.ctx = <-spareTabs:
	default:
		b.ctx, _ = chromedp.NewContext(chromium.ctx, chromedp.WithNewBrowserContext()) // It ends with the browser.
	}
	b.do(chromedp.EmulateViewport(1280, 860))
	listening, stopListening := context.WithCancel(b.ctx)
	messages := chromedp.Console(listening)
	var watching sync.WaitGroup
	watching.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Type == chromedp.ConsoleException || message.Source == "security" {
				t.Errorf("the page reported: %s", message.Text)
			}
		}
	})
	t.Cleanup(func() {
		stopListening()
		watching.Wait()
		b.do(chromedp.Navigate(chromium.blankPage.URL))
		command(b, network.ClearBrowserCookies, cdp.Empty{})
		spareTabs <- b.ctx
	})
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func command[P, R any](b *tab, name cdp.Command[P, R], params P) R {
	b.t.Helper()
	result, err := chromedp.Call(b.ctx, name, params)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

func (b *tab) setCookie(name, value string) {
	b.t.Helper()
	command(b, network.SetCookie, network.SetCookieParams{Name: name, Value: value, URL: b.url})
}

// become leaves the page first, which would otherwise reload itself for the new person and cancel the next navigation.
func (b *tab) become(person *ambittest.Person) *tab {
	b.t.Helper()
	b.do(chromedp.Navigate(chromium.blankPage.URL))
	b.setCookie(web.SessionCookie, person.Client.Token)
	return b
}

func (b *tab) open(path string) *tab {
	b.t.Helper()
	b.do(chromedp.Navigate(b.url + path))
	return b
}

// await evaluates an expression until it gives something, and returns that. Its %s are filled with quoted strings.
func await[T any](b *tab, expression string, values ...string) T {
	b.t.Helper()
	quoted := make([]any, len(values))
	for i, value := range values {
		quoted[i] = strconv.Quote(value)
	}
	expression = fmt.Sprintf(expression, quoted...)
	for deadline := time.Now().Add(ambittest.Patience); ; time.Sleep(25 * time.Millisecond) {
		found, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]T](`[document.readyState === "complete" && (`+expression+`)].filter(Boolean)`))
		if err == nil && len(found) > 0 {
			return found[0]
		}
		if time.Now().After(deadline) {
			text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
			b.t.Fatalf("gave up waiting for %s (%v); the page says:\n%s", expression, err, text)
		}
	}
}

func (b *tab) until(expression string, values ...string) {
	b.t.Helper()
	await[bool](b, "Boolean("+expression+")", values...)
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return await[string](b, `document.querySelector(%s)?.innerText`, selector)
}

// sees waits until the part of the page says each of the texts.
func (b *tab) sees(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until(`document.querySelector(%s)?.innerText.includes(%s)`, selector, text)
	}
}

func (b *tab) lacks(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until(`document.querySelector(%s)?.textContent.includes(%s) === false`, selector, text)
	}
}

type point struct{ X, Y float64 }

// find waits for a control with this label to be ready, and returns its middle.
func (b *tab) find(selector, label string) point {
	b.t.Helper()
	return await[point](b, `[...document.querySelectorAll(%s)].flatMap(scope => [...scope.querySelectorAll("button, a, label, summary")])
		.filter(c => (c.ariaLabel ?? c.innerText).trim() === %s && c.checkVisibility() && !c.closest("[aria-disabled], [aria-busy], [inert]"))
		.slice(0, 1).map(c => {
			c.scrollIntoView({block: "nearest"});
			const box = c.getBoundingClientRect(), middle = {X: box.x + box.width / 2, Y: box.y + box.height / 2};
			return c.contains(document.elementFromPoint(middle.X, middle.Y)) && middle;
		})[0]`, selector, label)
}

func (b *tab) press(selector, label string) {
	b.t.Helper()
	at := b.find(selector, label)
	b.do(chromedp.MouseClickXY(at.X, at.Y))
}

// pressAndConfirm presses a button that asks first.
func (b *tab) pressAndConfirm(selector, label string) {
	b.t.Helper()
	b.press(selector, label)
	b.press("#confirm", label)
}

// fill takes the names of fields, each followed by what to type or choose.
func (b *tab) fill(selector string, fields ...string) {
	b.t.Helper()
	for i := 0; i < len(fields); i += 2 {
		field := selector + ` [name="` + fields[i] + `"]`
		if await[string](b, `document.querySelector(%s)?.checkVisibility() && document.querySelector(%[1]s).tagName`, field) == "SELECT" {
			b.until(`(f => { f.value = %s; return f.dispatchEvent(new Event("change", {bubbles: true})) && f.selectedIndex >= 0 })(document.querySelector(%s))`, fields[i+1], field)
			continue
		}
		b.until(`(f => { f.focus(); f.select(); return document.activeElement === f })(document.querySelector(%s))`, field)
		command(b, input.InsertText, input.InsertTextParams{Text: fields[i+1]})
	}
}

// secrets reads the values that are shown once, and closes their dialog.
func (b *tab) secrets() []string {
	b.t.Helper()
	values := await[[]string](b, `document.querySelector("#secret[open]") && [...document.querySelectorAll("#secret pre")].map(p => p.textContent)`)
	b.press("#secret", "Done")
	b.lacks("body", values[0])
	return values
}

func contains(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

// withoutNotices gives later pages neither the event stream nor their timer, so that a test decides when they read again.
func (b *tab) withoutNotices() {
	script := command(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: `window.EventSource = class extends EventTarget { close() {} }; window.setInterval = () => 0`,
	})
	b.t.Cleanup(func() {
		command(b, page.RemoveScriptToEvaluateOnNewDocument, page.RemoveScriptToEvaluateOnNewDocumentParams(script))
	})
}
