package browser

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
)

// socketsPage is the browser's own page for its connections. The protocol has no command
// that closes them, and unlike the flags that add one, this works in a browser that is attached to.
const socketsPage = "chrome://net-internals/#sockets"

// closeConnections presses that page's "Flush socket pools". The button gives no answer, so
// a question follows it down the same pipe: once that is answered, the connections are closed.
const closeConnections = `import('chrome://resources/js/cr.js').then((cr) => {
  chrome.send('flushSocketPools');
  return cr.sendWithPromise('hstsQuery', 'ambit.invalid');
}).then(() => true)`

const socketsPageReady = `new Promise((loaded) => document.readyState === 'complete' ? loaded() : addEventListener('load', loaded))
  .then(() => import('chrome://resources/js/cr.js')).then(() => typeof chrome.send === 'function')`

// settingsPage has the rights of the browser's settings, without their weight.
const settingsPage = "chrome://settings/strings.m.js"

// stopPreloading turns "Preload pages" off. With it on, the browser connects ahead as a form is submitted.
// On a busy machine that comes after the connections were closed, and the browser does retry on such a one.
const stopPreloading = `new Promise((done) => {
  const name = 'net.network_prediction_options';
  const never = 2;
  chrome.settingsPrivate.setPref(name, never, '', () => chrome.settingsPrivate.getPref(name, (pref) => done(pref.value === never)));
})`

const socketsTimeout = 20 * time.Second

// ErrCannotSendOnce reports a browser in which a write could reach the site twice.
var ErrCannotSendOnce = errors.New("this browser does not let the worker make sure that a write is sent only once, " +
	"so none is made; no policy may block chrome://net-internals or chrome://settings, or keep \"Preload pages\" on")

// connections closes the browser's network connections, from a hidden tab.
type connections struct {
	browser *Browser

	mu      sync.Mutex
	target  target.ID // empty while there is no tab
	session devtools.Session
}

// PrepareToWrite checks that the browser can send a write just once, and spares the first write the wait for that.
func (b *Browser) PrepareToWrite(ctx context.Context) error { return b.connections.prepare(ctx) }

func (c *connections) prepare(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.open(ctx)
}

func (c *connections) closeAll(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.target != "" && c.run(ctx, closeConnections) == nil {
		return nil
	}
	// The tab may have crashed, or been discarded to save memory.
	if err := c.open(ctx); err != nil {
		return err
	}
	return c.run(ctx, closeConnections)
}

func (c *connections) open(ctx context.Context) error {
	if c.target != "" {
		return nil
	}
	// The settings crash the browser in a hidden tab, so they get an ordinary one for a moment.
	if err := c.visit(ctx, false, settingsPage, stopPreloading); err != nil {
		return err
	}
	c.discard()
	return c.visit(ctx, true, socketsPage, socketsPageReady)
}

func (c *connections) visit(ctx context.Context, hidden bool, address, script string) (err error) {
	c.target, c.session, err = c.browser.newTarget(ctx, hidden)
	if err != nil {
		return err
	}
	opened, err := devtools.Call(ctx, c.session, page.Navigate, page.NavigateParams{URL: address})
	if err == nil && opened.ErrorText != "" {
		err = fmt.Errorf("%w (%s)", ErrCannotSendOnce, opened.ErrorText)
	}
	if err != nil {
		c.discard()
		return err
	}
	return c.run(ctx, script)
}

// run discards the tab unless the script gives true.
func (c *connections) run(ctx context.Context, script string) error {
	patience, cancel := context.WithTimeout(ctx, socketsTimeout)
	defer cancel()
	answer, err := devtools.Call(patience, c.session, runtime.Evaluate, runtime.EvaluateParams{Expression: script, AwaitPromise: new(true), ReturnByValue: new(true)})
	if err == nil && string(answer.Result.Value) == "true" {
		return nil
	}
	c.discard()
	if ctx.Err() != nil || errors.Is(err, ErrClosed) {
		return err
	}
	return ErrCannotSendOnce
}

func (c *connections) discard() {
	devtools.Send(c.browser.root, target.CloseTarget, target.CloseTargetParams{TargetID: c.target})
	c.target = ""
}
