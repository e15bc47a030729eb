package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/ambitworks/ambit/internal/platform/weburl"
)

const (
	identityTimeout = 30 * time.Second
	// identityPatience is how long a page that waits for nothing more gets to show who is signed in.
	identityPatience = 3 * time.Second
	// identityTimer is the longest timer that an identity page is given if it names the same
	// account as last time. It is read before every write, so it should not wait for more.
	identityTimer = 100 * time.Millisecond
)

var (
	// ErrSignedOut reports an identity page that names nobody.
	ErrSignedOut = errors.New("nobody is signed in")
	// ErrNoAnswer reports an identity page that could not be read, which says nothing of who is signed in.
	ErrNoAnswer = errors.New("it is not known who is signed in")
)

// IdentityPage says where a site shows who is signed in.
type IdentityPage struct {
	URL, Selector string
	// Origins are those that the page may lead to.
	Origins []string
	// Account picks the account out of the element's text.
	Account func(text string) string
}

// Identity reads an identity page in a hidden tab of its own. One goroutine uses it at a time.
type Identity struct {
	IdentityPage
	browser *Browser
	tab     *Tab
	last    string // the account that was last read
}

// Identity returns a reader of the page.
func (b *Browser) Identity(page IdentityPage) *Identity {
	page.Origins = append([]string{page.URL}, page.Origins...)
	return &Identity{IdentityPage: page, browser: b}
}

// Close closes the hidden tab. A later Read opens another.
func (i *Identity) Close() {
	if i.tab != nil {
		i.tab.discard()
	}
	i.tab = nil
}

// Read loads the page afresh and returns the account that it names. An error that
// is neither ErrSignedOut nor ErrNoAnswer is a mistake in the page's description.
func (i *Identity) Read(ctx context.Context) (string, error) {
	patience, cancel := context.WithTimeoutCause(ctx, identityTimeout, fmt.Errorf("it did not finish within %v", identityTimeout))
	defer cancel()
	account, err := i.read(patience)
	i.last = account
	if outside, left := errors.AsType[*OutsideError](err); left && !outside.Ambit {
		err = fmt.Errorf("%w: the identity page leads to %s", ErrSignedOut, outside.Origin)
	}
	if reason, absent := errors.AsType[PageError](err); absent {
		err = i.explainAbsence(patience, reason)
	}
	_, misdescribed := errors.AsType[ambiguousSelector](err)
	switch {
	case ctx.Err() != nil || errors.Is(err, ErrClosed):
	case err != nil && !misdescribed && !errors.Is(err, ErrSignedOut):
		if i.tab != nil && i.tab.hasCrashed() {
			err = errors.New("it crashed")
		}
		i.Close()
		return "", fmt.Errorf("%w, because the identity page could not be read: %s", ErrNoAnswer, err.Error())
	case i.park(ctx) != nil:
		i.Close()
	}
	return account, err
}

func (i *Identity) read(ctx context.Context) (account string, err error) {
	if err := i.open(ctx); err != nil {
		return "", err
	}
	i.tab.longestTimer = identityTimer
	if err := i.tab.Navigate(ctx, i.URL, nil); err != nil {
		return "", err
	}
	if account, err := i.shownAccount(ctx); err == nil && account == i.last {
		return account, nil
	}
	// The element may hold a placeholder so far.
	i.tab.longestTimer = longestTimer
	if err := i.tab.Settle(ctx); err != nil {
		return "", err
	}
	end := time.Now().Add(identityPatience)
	for {
		account, err = i.shownAccount(ctx)
		if _, absent := errors.AsType[PageError](err); !absent && !errors.Is(err, ErrChanged) {
			return account, err
		}
		if refusal := i.tab.takeRefusal(); refusal != nil {
			return "", refusal
		}
		unanswered, trouble := i.tab.health()
		if unanswered {
			end = time.Now().Add(identityPatience)
		}
		if trouble != 0 || time.Now().After(end) || ctx.Err() != nil {
			return "", err
		}
		time.Sleep(pollInterval)
	}
}

// open makes sure that there is a tab, in which the page's address will bring a new document.
func (i *Identity) open(ctx context.Context) (err error) {
	if i.tab != nil {
		if _, gone := i.tab.current(); gone == nil {
			return nil
		}
		i.Close()
	}
	i.tab, err = i.browser.openTab(ctx, i.Origins, nil, true)
	return err
}

// explainAbsence tells a site that is failing or slow from one that shows nobody.
func (i *Identity) explainAbsence(ctx context.Context, reason PageError) error {
	switch _, trouble := i.tab.health(); {
	case trouble > 0:
		return fmt.Errorf("the site answered %d %s", trouble, http.StatusText(trouble))
	case trouble < 0:
		return errors.New("the site did not answer")
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return fmt.Errorf("%w: %s", ErrSignedOut, reason.Error())
}

type ambiguousSelector string

func (s ambiguousSelector) Error() string {
	return fmt.Sprintf("%q matches elements with different texts, so the selector must be more exact", string(s))
}

func (i *Identity) shownAccount(ctx context.Context) (string, error) {
	frames, err := i.tab.visibleFrames(ctx)
	if err != nil {
		return "", err
	}
	var shown, accounts []string
	for _, f := range frames {
		texts, err := invoke[[]string](ctx, f, "textsOf", i.Selector)
		if err != nil {
			return "", err
		}
		shown = append(shown, texts...)
	}
	for _, text := range shown {
		if account := i.Account(text); account != "" && !slices.Contains(accounts, account) {
			accounts = append(accounts, account)
		}
	}
	switch {
	case len(accounts) == 1:
		return accounts[0], nil
	case len(accounts) > 1:
		return "", ambiguousSelector(i.Selector)
	case len(shown) > 0:
		return "", PageError(fmt.Sprintf("the app's pattern finds no account in %.100q", shown[0]))
	}
	return "", PageError(fmt.Sprintf("the identity page has no text in %q", i.Selector))
}

// park leaves the tab on an empty page of the site's origin. There it asks
// the site for nothing, and can still see the origin's local storage.
func (i *Identity) park(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, identityTimeout)
	defer cancel()
	address, _, hasFragment := strings.Cut(i.URL, "#")
	if frames, err := i.tab.readFrames(ctx); err == nil && !hasFragment {
		if stay, _ := invoke[bool](ctx, frames[0], "isInert", address); stay {
			return nil
		}
	}
	i.tab.setParking(true)
	defer i.tab.setParking(false)
	origin, err := weburl.Origin(i.URL)
	if err != nil {
		return err
	}
	return i.tab.Navigate(ctx, origin+parkingPath, nil)
}

// parkingPath is never asked of the site.
const parkingPath = "/.ambit-idle"

func emptyPage(paused fetch.EventRequestPaused) fetch.FulfillRequestParams {
	return fetch.FulfillRequestParams{
		RequestID: paused.RequestID, ResponseCode: http.StatusOK, Body: []byte(`<link rel="icon" href="data:,">`),
		ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}},
	}
}

// SignIn is a fingerprint of each of a site's cookies and entries of local storage, by name.
// Signing in or out nearly always changes it.
type SignIn map[string]uint32

// SignIn asks the browser, and not the site. It fails if no page has been read.
func (i *Identity) SignIn(ctx context.Context) (SignIn, error) {
	if i.tab == nil {
		return nil, ErrTabClosed
	}
	ctx, cancel := context.WithTimeout(ctx, identityTimeout)
	defer cancel()
	frames, err := i.tab.readFrames(ctx)
	if err != nil {
		return nil, err
	}
	cookies, err := call(ctx, i.tab, frames[0].session, network.GetCookies, network.GetCookiesParams{URLs: i.Origins})
	if err != nil {
		return nil, err
	}
	storage, err := invoke[map[string]string](ctx, frames[0], "storage")
	signIn := SignIn{}
	for name, value := range storage {
		signIn["storage "+name] = fingerprint(value)
	}
	for _, cookie := range cookies.Cookies {
		signIn["cookie "+cookie.Domain+cookie.Path+" "+cookie.Name] = fingerprint(cookie.Value)
	}
	return signIn, err
}

func (t *Tab) setParking(parking bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.parking = parking
}

func (t *Tab) hasCrashed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.crashed
}

// health says whether the page still waits for an answer, and gives the ledger's Trouble.
func (t *Tab) health() (unanswered bool, trouble int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ledger.Unanswered(), t.ledger.Trouble()
}
