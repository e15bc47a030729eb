package console

import (
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

const (
	languageCookie     = "ambit_language"
	themeCookie        = "ambit_theme"
	preferenceLifetime = 365 * 24 * time.Hour
)

// ownPage matches the paths to which a sign-in may redirect. A browser cannot read any of them as another host.
var ownPage = regexp.MustCompile(`^/[a-z][\w./?&=%+~-]*$`)

// pageIn returns the console's path that a form field holds, or else the home page.
func (v *visit) pageIn(field string) string {
	if page := v.field(field); ownPage.MatchString(page) {
		return page
	}
	return "/"
}

func (v *visit) cookie(name string) string {
	cookie, err := v.r.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie removes the cookie if its lifetime is negative.
func (v *visit) setCookie(name, value string, lifetime time.Duration) {
	https := v.r.TLS != nil || strings.HasPrefix(v.config.PublicURL, "https:") || strings.HasPrefix(v.r.Header.Get("Origin"), "https:")
	http.SetCookie(v.w, &http.Cookie{ //nolint:gosec // Over plain HTTP a browser would drop a Secure cookie.
		Name: name, Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: https,
	})
}

func showSignIn(v *visit) error { return v.show("sign-in", v.t("Sign in"), view{}) }

func signIn(v *visit) error {
	v.from.Token = ""
	session, err := call(v, api.SignIn, api.Login{Username: v.field("username"), Password: v.r.PostForm.Get("password")})
	if err != nil {
		return reword(err, api.Unauthenticated, v.t("The username or password is wrong."))
	}
	v.setCookie(web.SessionCookie, session.Token, api.SessionLifetime)
	return v.doneAt(nil, v.pageIn("next"), "")
}

func signOut(v *visit) error {
	if _, err := call(v, api.SignOut, api.Empty{}); err != nil && !errors.Is(err, api.Unauthenticated) {
		return err
	}
	v.setCookie(web.SessionCookie, "", -time.Second)
	return v.doneAt(nil, "/sign-in", "")
}

func savePreferences(v *visit) error {
	if language := v.field("language"); language != "" {
		v.setCookie(languageCookie, string(wording.Choose(language)), preferenceLifetime)
	}
	switch theme := v.field("theme"); theme {
	case "light", "dark":
		v.setCookie(themeCookie, theme, preferenceLifetime)
	case "system":
		v.setCookie(themeCookie, "", -time.Second)
	}
	return v.doneAt(nil, v.pageIn("back"), "")
}

func showProfile(v *visit) error { return v.show("profile", v.t("Your account"), view{}) }

func changePassword(v *visit) error {
	form := v.r.PostForm
	if form.Get("new_password") != form.Get("again") {
		return v.mistake("again", v.t("The two new passwords differ."))
	}
	_, err := call(v, api.ChangePassword, api.PasswordChange{CurrentPassword: form.Get("current_password"), NewPassword: form.Get("new_password")})
	if problem := api.AsError(err); problem != nil && problem.Field == "current_password" {
		return v.mistake("current_password", v.t("That is not your current password."))
	}
	return v.done(err, v.t("Password changed. Your other sign-ins have ended."))
}
