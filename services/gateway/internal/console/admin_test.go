package console_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

func TestAnAdministratorSetsUpAnEmployee(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	b := o.tab(o.Admin, "/")
	b.press("main", "New account")
	b.fill("#new-account", "username", "MIA", "password", "secret", "display_name", "Noah Lind", "erp_account", "nlind")
	b.press("#new-account", "Create")
	b.sees("#new-account", "Someone already has this")
	b.fill("#new-account", "username", "noah")
	b.press("#new-account", "Create")
	b.sees("h1", "Noah Lind")
	noah := o.SignIn("noah", "secret")

	b.press("#menu", "Route grants")
	for _, granted := range []int{1, 0} {
		b.press("table", "Noah Lind: Enter a sales order")
		b.sees("#toast", []string{"Revoked", "Granted"}[granted])
		equal(t, len(ambittest.Call(t, noah.Client, api.ListRoutes, api.Page{}).Items), granted)
		b.until(`document.activeElement.ariaChecked === %s`, []string{"false", "true"}[granted])
	}

	b.press("#menu", "Channels")
	b.press("main", "New channel")
	b.fill("#new-channel", "name", "Sales chat")
	b.press("#new-channel", "Create")
	b.sees("table", "Not bound", "Disabled")
	b.press("table", "Edit")
	b.fill("dialog[open]", "employee", "OA")
	b.until(`[...document.querySelectorAll("#employees option")].map(option => option.value).join() === "noah"`)
	b.fill("dialog[open]", "employee", "noah")
	b.press("dialog[open]", "Save")
	b.sees("table", "noah", "Enabled")

	b.press("table", "noah")
	b.press(".heading", "Reset password")
	b.fill("#reset", "password", "another")
	b.press("#reset", "Reset password")
	b.sees("#sessions", "Not signed in anywhere")
	noah = o.SignIn("noah", "another")
	b.pressAndConfirm(".heading", "Deactivate")
	b.sees(".heading", "Deactivated")
	ambittest.Refused(t, api.Unauthenticated, noah.Client, api.GetMe, api.Empty{})

	b.open("/accounts/"+o.Admin.ID.String()).pressAndConfirm(".heading", "Deactivate")
	b.sees("#toast", "one active administrator")

	b.open("/audit").fill(".filters", "type", audit.PasswordReset.Name, "actor", "admin")
	b.press(".filters", "Filter")
	b.lacks("table", "Account created")
	b.sees("table", "Password reset", "Noah Lind", "Sign-in")
	export := await[string](b, `document.querySelector("a[download]:last-child")?.getAttribute("href")`)
	equal(t, strings.Count(o.fetch(o.Admin.Client.Token, export, nil).body, "\n"), 2)
}

func TestAnAdministratorKeepsRoutesAndSettings(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.queue(o.mia, "order 3 for Alder")
	o.worker(o.mia).run(api.TaskFailed)
	b := o.tab(o.Admin, "/routes")
	b.press("main", "New route")
	b.fill("#new-route", "key", "sales-order")
	b.press("#new-route", "Create")
	b.sees("#new-route", "A route already has this key")
	b.fill("#new-route", "key", "stock")
	b.press("#new-route", "Create")
	b.sees("h1", "Look up stock")
	b.fill("main", "source", "title: x\nkinds: agent")
	b.press("main", "Save")
	b.sees("main .problem", "line 2: kinds is not a field")

	b.open("/routes")
	for _, sample := range [][2]string{{"stock of bolts", "Type bolts into"}, {"order some for Alder", "do not fit"}, {"hello", "no enabled route matches"}} {
		b.fill("main", "text", sample[0])
		b.press("main", "Try")
		b.sees(".outcome", sample[1])
	}
	b.press("table", "Enter a sales order")
	b.sees(".steps li:nth-child(2)", "Failures: 1")

	inbox := o.tab(o.mia, "/inbox")
	b.open("/settings").pressAndConfirm("main", "Pause all work")
	inbox.sees("#banners", "All work is paused")
	b.press("main", "Resume all work")
	inbox.lacks("#banners", "paused")
	b.fill("main", "time_zone", "Shanghai", "language", "zh-CN")
	b.press("main", "Save")
	b.sees("main", "That time zone is not known")
	b.fill("main", "time_zone", "Asia/Shanghai")
	b.press("main", "Save")
	b.sees("h1", "设置")
}

func TestSavingARouteAsShownChangesNothing(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	route := api.RouteChange{Key: "odd", RouteDefinition: api.RouteDefinition{
		Title: "null", Kind: api.RoutePlaybook, Enabled: new(false), Origins: []string{erp}, Match: []string{`^a: \d+ # "b"$`},
		Params: []api.Param{{Name: "item", Default: new("")}, {Name: "code", Default: new("007")}},
	}}
	for _, text := range []string{"{{item}}", "{{code}}", "true", "#12", " 上海 😀 ", "two\nlines\n", "</textarea>", "~", "\t\u0085\u007f"} {
		route.Steps = append(route.Steps, api.Step{Do: api.StepType, Selector: "#note", Text: text})
	}
	route.Steps = append([]api.Step{{Do: api.StepNavigate, URL: erp + "/", Write: true}, {Do: api.StepCheck, Name: "x", Checked: new(false)}}, route.Steps...)
	before := ambittest.Call(t, o.Admin.Client, api.SaveRoute, route)

	page := o.fetch(o.Admin.Client.Token, "/routes/odd", nil)
	if page.status != http.StatusOK {
		t.Fatalf("the route's page answered %d", page.status)
	}
	source := html.UnescapeString(regexp.MustCompile(`(?s)<textarea[^>]*>(.*?)</textarea>`).FindStringSubmatch(page.body)[1])
	saved := o.fetch(o.Admin.Client.Token, "/routes/odd", url.Values{"source": {strings.ReplaceAll(source, "\n", "\r\n")}})
	equal(t, saved.status, http.StatusOK)
	equal(t, cmp.Diff(before.RouteDefinition, ambittest.Call(t, o.Admin.Client, api.GetRoute, api.ByRouteKey{Key: "odd"}).RouteDefinition), "")
}
