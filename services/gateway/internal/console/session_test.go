package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/config"
)

func TestAResetSignsOutAnOpenPageAndIsShownUntilThePasswordIsChanged(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	b := o.tab(o.mia, "/me")
	ambittest.Call(t, o.Admin.Client, api.ResetPassword, api.NewPassword{ID: o.mia.ID, Password: " given "})
	b.sees("h1", "Sign in to Ambit")

	b.fill("form", "username", "Mia", "password", "wrong")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.sees("form:not([aria-busy])", "The username or password is wrong")
	b.until(`document.querySelector("[name=username]").value === "Mia"`)
	b.fill("form", "password", " given ")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.sees("main", "Your account", "An administrator set your password")

	b.fill("main", "current_password", " given ", "new_password", "mine", "again", "mine")
	b.press("main", "Change password")
	b.lacks("main", "An administrator set your password")
	o.SignIn("mia", "mine")

	b.press("main", "Dark")
	b.until(`getComputedStyle(document.documentElement).colorScheme === "dark"`)
	b.press("main", "简体中文")
	b.sees("#menu", "收件箱")

	b.do(chromedp.EmulateViewport(390, 800))
	b.press(".topbar", "菜单")
	b.press("#menu", "退出登录")
	b.sees("h1", "登录 Ambit")
	b.open("/inbox").sees("h1", "登录 Ambit")
}

func TestTheCookieAndThePagesAreGuarded(t *testing.T) {
	t.Parallel()
	o := newOffice(t, func(c *config.Config) { c.PublicURL = "https://ambit.example.com" })
	for next, want := range map[string]string{
		"/tasks?status=failed": "/tasks?status=failed", "//other.example.org": "/", `/\other.example.org`: "/", "https://other.example.org": "/",
	} {
		got := o.fetch("", "/sign-in", url.Values{"username": {"mia"}, "password": {ambittest.Password}, "next": {next}})
		equal(t, got.body, `{"location":"`+want+`"}`)
		contains(t, got.header.Get("Set-Cookie"), "HttpOnly", "SameSite=Lax", "Secure")
	}
	page := o.fetch(o.mia.Client.Token, "/inbox", nil)
	contains(t, page.header.Get("Content-Security-Policy"), "default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")
	equal(t, page.header.Get("Cache-Control"), "no-store")
	contains(t, o.fetch("", "/sign-in", nil, "Accept-Language", "zh-CN,zh;q=0.9,en;q=0.8").body, "登录 Ambit")

	task := o.ask(o.mia, "order 1 for Alder")
	confirm := "/tasks/" + task.String() + "/confirm"
	token := o.mia.Client.Token
	equal(t, o.fetch(token, confirm, url.Values{}, "Sec-Fetch-Site", "cross-site").status, http.StatusForbidden)
	equal(t, o.fetch(token, confirm, url.Values{}, "Sec-Fetch-Site", "same-site").status, http.StatusForbidden)
	equal(t, o.fetch(token, confirm, url.Values{}, "Origin", "https://other.example.org").status, http.StatusForbidden)
	equal(t, o.fetch(token, confirm, nil).status, http.StatusMethodNotAllowed)
	equal(t, o.fetch(o.PersonalToken(o.mia, api.TaskRead, api.TaskWrite).Token, confirm, url.Values{}).status, http.StatusUnauthorized)
	equal(t, o.fetch(token, confirm, url.Values{"x": {strings.Repeat("x", api.MaxConsoleFormBytes)}}).status, http.StatusRequestEntityTooLarge)
	equal(t, o.task(task).Status, api.TaskAwaitingConfirmation)
	equal(t, o.fetch(token, confirm, url.Values{}, "Origin", "https://ambit.example.com").status, http.StatusOK)
}

func TestTheFirstKeyLeadsToTheContent(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	b := o.tab(o.mia, "/tasks")
	b.do(chromedp.KeyEvent(kb.Tab + kb.Enter + kb.Tab + kb.Enter))
	b.until(`document.activeElement.matches("#new-task[open] textarea")`)
	b.do(chromedp.KeyEvent(kb.Escape))
	b.until(`document.activeElement.innerText.trim() === "New task"`)
}
