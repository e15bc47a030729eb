package app_test

import (
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
)

const site = "https://erp.example.com"

func definition() api.App {
	return api.App{Key: "erp", AppDefinition: api.AppDefinition{
		Title:    "ERP",
		Origins:  []string{site},
		Identity: api.AppIdentity{URL: site + "/me", Selector: "#user"},
		Reads: []api.RequestRule{
			{Path: "/rpc/", Field: "method", Pattern: `\.read$`},
			{Path: "/rpc/", Field: "method", Pattern: `\.search$`},
			{Path: "/find"},
			{Path: "/报表/"},
			{Path: "/edit", Field: "preview"},
		},
		Writes: []api.RequestRule{{Path: "/find/save"}, {Path: "/", Field: "action", Pattern: "^trash$"}},
	}}
}

func compile(t testing.TB, definition api.App) *app.App {
	t.Helper()
	a, err := app.Compile(definition)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestCompileNormalisesAddresses(t *testing.T) {
	given := definition()
	given.Origins = []string{"HTTPS://ERP.example.com:443/", site}
	given.Identity.URL = "https://ERP.example.com"
	a := compile(t, given)
	if len(a.Origins) != 1 || a.Origins[0] != site || a.Identity.URL != site+"/" {
		t.Errorf("got %v and %s", a.Origins, a.Identity.URL)
	}
}

func TestCompileNamesTheWrongField(t *testing.T) {
	for field, spoil := range map[string]func(*api.App){
		"key":               func(a *api.App) { a.Key = "a b" },
		"title":             func(a *api.App) { a.Title = " " },
		"origins":           func(a *api.App) { a.Origins = nil },
		"origins[0]":        func(a *api.App) { a.Origins[0] += "/app" },
		"identity":          func(a *api.App) { a.Identity = api.AppIdentity{} },
		"identity.none":     func(a *api.App) { a.Identity.None = true },
		"identity.url":      func(a *api.App) { a.Identity.URL = "https://other.example.com/me" },
		"identity.selector": func(a *api.App) { a.Identity.Selector = "" },
		"identity.pattern":  func(a *api.App) { a.Identity.Pattern = "(" },
		"reads[0].path":     func(a *api.App) { a.Reads[0].Path = "" },
		"reads[1].path":     func(a *api.App) { a.Reads[1].Path = "/rpc?op=read" },
		"reads[0].field":    func(a *api.App) { a.Reads[0].Field = "" },
		"writes[1].pattern": func(a *api.App) { a.Writes[1].Pattern = "(?=x)" },
		"writes":            func(a *api.App) { a.Writes = make([]api.RequestRule, api.MaxAppRules+1) },
		"reads":             func(a *api.App) { a.Reads[0].Path += strings.Repeat("x", api.MaxAppBytes) },
	} {
		given := definition()
		spoil(&given)
		_, err := app.Compile(given)
		if refusal := api.AsError(err); refusal == nil || refusal.Field != field {
			t.Errorf("%s: got %v", field, err)
		}
	}
}

func TestAccount(t *testing.T) {
	for _, c := range []struct{ pattern, text, want string }{
		{"", " mei \n", "mei"},
		{`^(.+?) - `, " Mei Lin - Acme", "Mei Lin"},
		{`\w+@\w+`, "Signed in as mei@acme.", "mei@acme"},
		{`^(.+?) - `, "Sign in", ""},
		{`guest|user (\w+)`, "guest", ""},
	} {
		given := definition()
		given.Identity.Pattern = c.pattern
		if got := compile(t, given).Account(c.text); got != c.want {
			t.Errorf("%q in %q: got %q", c.pattern, c.text, got)
		}
	}
}
