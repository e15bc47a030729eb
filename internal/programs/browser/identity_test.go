package browser_test

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
)

func identityOf(b *browser.Browser, address, selector string) *browser.Identity {
	return b.Identity(browser.IdentityPage{URL: address, Selector: selector, Account: strings.TrimSpace})
}

func wantAccount(t *testing.T, read func(context.Context) (string, error), want string) {
	t.Helper()
	if got, err := read(t.Context()); got != want || err != nil {
		t.Fatalf("got account %q, %v; want %q", got, err, want)
	}
}

func TestIdentityFollowsTheSignInAndLeavesTheTaskAlone(t *testing.T) {
	identity := identityOf(chromium, home+sampleerp.IdentityPath, sampleerp.IdentitySelector)
	defer identity.Close()
	must(t, site.SignIn(t.Context(), chromium, "first"))

	v := open(t, `<input onblur="this.value = 'disturbed'">`)
	must(t, v.look(css("input"), "").Type(v.ctx, "half done", nil))
	wantAccount(t, identity.Read, "first")
	v.wantText("input", "half done")

	requests.Delete(home + sampleerp.IdentityPath)
	before, err := identity.SignIn(t.Context())
	must(t, err)
	if requested(home + sampleerp.IdentityPath) {
		t.Error("the site was asked for what the browser knows")
	}
	must(t, site.SignIn(t.Context(), chromium, "second"))
	if after, err := identity.SignIn(t.Context()); err != nil || maps.Equal(before, after) {
		t.Errorf("the new sign-in cannot be told from the old: %v", err)
	}
	wantAccount(t, identity.Read, "second")
}

func TestIdentityPages(t *testing.T) {
	late := identityOf(chromium, publish(home+"/late", `<p id=who hidden></p><script>setTimeout(() => who.textContent = ' late ', 200)</script>`)+"#/me", "#who")
	defer late.Close()
	wantAccount(t, late.Read, "late")
	publish(home+"/late", `<p id=who>other`)
	wantAccount(t, late.Read, "other")
	publish(home+"/late", `<p id=who>one<p id=who>two`)
	_, err := late.Read(t.Context())
	wantError(t, err, "more exact")

	handle(home+"/late", http.RedirectHandler(foreign+"/sso", http.StatusFound).ServeHTTP)
	if _, err := late.Read(t.Context()); !errors.Is(err, browser.ErrSignedOut) || requested(foreign+"/sso") {
		t.Errorf("got %v, want ErrSignedOut and no visit", err)
	}
}

func TestAProfileLastsAndCanBeAttachedTo(t *testing.T) {
	options := browser.Options{Headless: true, Profile: t.TempDir(), Flags: site.BrowserFlags}
	first, err := browser.Open(t.Context(), options)
	must(t, err)
	err = site.SignIn(t.Context(), first, "lasting")
	first.Close()
	must(t, err)

	options.Flags = append([]string{"--remote-debugging-port=0"}, options.Flags...)
	second, err := browser.Open(t.Context(), options)
	must(t, err)
	defer second.Close()
	var port string
	for deadline := time.Now().Add(time.Minute); port == "" && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		announced, _ := os.ReadFile(filepath.Join(options.Profile, "DevToolsActivePort"))
		port, _, _ = strings.Cut(string(announced), "\n")
	}
	attached, err := browser.Open(t.Context(), browser.Options{CDP: "http://127.0.0.1:" + port})
	must(t, err)
	wantAccount(t, identityOf(attached, home+sampleerp.IdentityPath, sampleerp.IdentitySelector).Read, "lasting")
	attached.Close()
	wantAccount(t, identityOf(second, home+sampleerp.IdentityPath, sampleerp.IdentitySelector).Read, "lasting")
}
