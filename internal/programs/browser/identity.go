package browser

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/network"
)

const (
	identityTimeout = 20 * time.Second
	// identityPatience is how long a loaded page gets to show who is signed in.
	identityPatience = 3 * time.Second
)

// ErrSignedOut reports an identity page that names nobody.
var ErrSignedOut = errors.New("nobody is signed in to the ERP")

// Identity reads who is signed in to the ERP, in a hidden tab of its own.
type Identity struct {
	browser           *Browser
	address, selector string

	mu      sync.Mutex
	tab     *Tab
	page    *frame
	account string            // as last read; empty if that failed
	session [sha256.Size]byte // of the cookies and storage that it was read with
}

// Identity returns a reader of the element that selector finds on the page at address.
func (b *Browser) Identity(address, selector string) *Identity {
	return &Identity{browser: b, address: address, selector: selector}
}

// Read loads the page afresh and returns the account that it names.
func (i *Identity) Read(ctx context.Context) (string, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.read(ctx)
}

// Recall is Read, but answers at once with the last account if the ERP's cookies
// and local storage have not changed since.
func (i *Identity) Recall(ctx context.Context) (string, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.account != "" {
		if session, err := i.readSession(ctx); err == nil && session == i.session {
			return i.account, nil
		}
	}
	return i.read(ctx)
}

// Close closes the hidden tab. A later Read opens another.
func (i *Identity) Close() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.closeTab()
}

func (i *Identity) closeTab() {
	if i.tab != nil {
		i.tab.discard()
	}
	i.tab, i.account = nil, ""
}

func (i *Identity) read(ctx context.Context) (account string, err error) {
	ctx, cancel := context.WithTimeout(ctx, identityTimeout)
	defer cancel()
	i.account = ""
	if err := i.load(ctx); err != nil {
		if outside, left := errors.AsType[*OutsideError](err); left && !outside.Ambit {
			return "", fmt.Errorf("%w: the identity page leads to %s", ErrSignedOut, outside.Origin)
		}
		i.closeTab() // It may have crashed.
		return "", fmt.Errorf("open the identity page: %w", err)
	}
	waiting, stop := context.WithTimeout(ctx, identityPatience)
	defer stop()
	err = i.tab.Await(waiting, func() (err error) {
		account, err = i.shownAccount(ctx)
		return err
	})
	if reason, absent := errors.AsType[PageError](err); absent {
		return "", fmt.Errorf("%w: %s", ErrSignedOut, reason.Error())
	}
	if err == nil {
		i.session, err = i.readSession(ctx)
	}
	if err != nil {
		return "", fmt.Errorf("read the identity page: %w", err)
	}
	i.account = account
	return account, nil
}

func (i *Identity) load(ctx context.Context) (err error) {
	if i.tab == nil {
		i.tab, err = i.browser.openTab(ctx, []string{i.address}, true)
	} else if strings.Contains(i.address, "#") {
		err = i.tab.navigate(ctx, "about:blank", nil) // Otherwise the page would only scroll.
	}
	if err != nil {
		return err
	}
	return i.tab.Navigate(ctx, i.address, nil)
}

func (i *Identity) shownAccount(ctx context.Context) (string, error) {
	frames, err := i.tab.visibleFrames(ctx)
	if err != nil {
		return "", err
	}
	i.page = frames[0]
	var accounts []string
	for _, f := range frames {
		texts, err := invoke[[]string](ctx, f, "textsOf", i.selector)
		if err != nil {
			return "", err
		}
		accounts = append(accounts, texts...)
	}
	switch accounts = slices.Compact(accounts); len(accounts) {
	case 0:
		return "", PageError(fmt.Sprintf("the identity page has no text in %q", i.selector))
	case 1:
		return accounts[0], nil
	}
	return "", fmt.Errorf("%q matches elements with different texts, so the selector must be more exact", i.selector)
}

func (i *Identity) readSession(ctx context.Context) (sum [sha256.Size]byte, err error) {
	cookies, err := call(ctx, i.tab, i.page.session, network.GetCookies, network.GetCookiesParams{URLs: []string{i.address}})
	if err != nil {
		return sum, err
	}
	state, err := invoke[[]string](ctx, i.page, "storage")
	for _, cookie := range cookies.Cookies {
		state = append(state, cookie.Name+"="+cookie.Value)
	}
	slices.Sort(state)
	return sha256.Sum256(fmt.Appendf(nil, "%q", state)), err
}
