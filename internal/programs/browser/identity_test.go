package browser_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
)

func wantAccount(t *testing.T, read func(context.Context) (string, error), want string) {
	t.Helper()
	if got, err := read(t.Context()); got != want || err != nil {
		t.Fatalf("got account %q, %v; want %q", got, err, want)
	}
}

func TestIdentityFollowsTheSignInAndLeavesTheTaskAlone(t *testing.T) {
	identity := chromium.Identity(home+sampleerp.IdentityPath, sampleerp.IdentitySelector)
	defer identity.Close()
	must(t, site.SignIn(t.Context(), chromium, "first"))

	v := open(t, `<input onblur="this.value = 'disturbed'">`)
	must(t, v.look(css("input"), "").Type(v.ctx, "half done", nil))
	wantAccount(t, identity.Read, "first")
	v.wantText("input", "half done")

	requests.Delete(home + sampleerp.IdentityPath)
	wantAccount(t, identity.Recall, "first")
	if requested(home + sampleerp.IdentityPath) {
		t.Error("Recall loaded the page although the session was the same")
	}
	must(t, site.SignIn(t.Context(), chromium, "second"))
	wantAccount(t, identity.Recall, "second")
}

func TestIdentityPages(t *testing.T) {
	late := chromium.Identity(publish(home+"/late", `<p id=who hidden></p><script>setTimeout(() => who.textContent = ' late ', 200)</script>`)+"#/me", "#who")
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
	wantAccount(t, attached.Identity(home+sampleerp.IdentityPath, sampleerp.IdentitySelector).Read, "lasting")
	attached.Close()
	wantAccount(t, second.Identity(home+sampleerp.IdentityPath, sampleerp.IdentitySelector).Read, "lasting")
}
