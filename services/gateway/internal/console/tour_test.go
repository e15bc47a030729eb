package console_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/go-chi/chi/v5"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/services/gateway/internal/console"
)

// stop is one page, as one person sees it.
type stop struct {
	name   string
	person *ambittest.Person
	path   string
}

// furnish gives every page something to show, with extra appended to each text that comes from outside, and returns the pages.
func (o *office) furnish(extra string) []stop {
	t := o.t
	admin := o.Admin
	mia := o.mia
	lead := o.Add(api.RoleTeamLead, "wei")
	ambittest.Call(t, admin.Client, api.UpdateSettings, api.SettingsChange{OrganizationName: new("Harbour Supply" + extra), TimeZone: new("Asia/Shanghai")})
	ambittest.Call(t, admin.Client, api.UpdateAccount, api.AccountChange{ID: mia.ID, DisplayName: new("Mia Okafor" + extra)})
	ambittest.Call(t, admin.Client, api.UpdateAccount, api.AccountChange{ID: lead.ID, DisplayName: new("陈伟")})
	ambittest.Call(t, admin.Client, api.SaveRoute, api.RouteChange{Key: "research", RouteDefinition: api.RouteDefinition{
		Title: "Research stock" + extra, Kind: api.RouteAgent, Origins: []string{erp}, Match: []string{"^research "},
	}})
	o.grant(mia, "research")

	laptop := o.worker(mia)
	var tasks []string
	for _, status := range []api.TaskStatus{api.TaskSucceeded, api.TaskFailed, api.TaskOutcomeUnknown} {
		tasks = append(tasks, "/tasks/"+o.queue(mia, "order 40 for Lakeside Marine"+extra).String())
		laptop.run(status)
	}
	o.queue(mia, "research bolts, and order 40"+extra)
	laptop.holdRequests(mia, extra)
	o.saveApp("erp", "Harbour ERP"+extra, erp)
	send(laptop, api.WorkerHeartbeat, api.HeartbeatRequest{InstanceID: laptop.lease.InstanceID, ERPAccount: "mia", Version: "v1.2.3", Apps: map[string]string{}})
	research := o.queue(mia, "research slow-moving fasteners"+extra)
	ambittest.Call(t, o.channel("Sales chat"+extra), api.SendMessage, api.ChannelMessage{
		IdempotencyKey: "1", TaskRequest: api.TaskRequest{Text: "order 120 for Alder & Finch" + extra, Sender: "Jonas Berg" + extra},
	})
	agent := o.agent("Stock assistant" + extra)
	grant := ambittest.Call(t, mia.Client, api.ResolveApproval, api.ApprovalResolution{ID: o.card(agent, "Next"), Decision: api.ApproveForTask, TaskGrant: &stock})
	for _, label := range []string{"Details", "Next page", "Show history"} {
		ambittest.Call(t, agent, api.AuthorizeAction, click(label))
	}
	other := click("Show movements" + extra)
	other.SessionID = "another"
	other.Page.Title += extra
	ambittest.Call(t, agent, api.AuthorizeAction, other)

	endpoint := ambittest.Call(t, mia.Client, api.VendEndpoint, api.NewEndpoint{
		Slug: "order-desk", ScopeQueues: []string{"orders"}, WebhookQueues: []string{"orders"}, WebhookSourceTypes: []string{"generic"}, WebhookMax: 2,
	})
	ambittest.Call(t, mia.Client, api.WidenEndpoint, api.Widening{Ref: "order-desk", AddWebhookSourceTypes: []string{"github"}, WebhookMax: new(4), Confirm: true})
	webhook := ambittest.Call(t, mia.Client, api.CreateWebhook, api.NewWebhook{
		Ref: "order-desk", SourceType: "generic", Queue: "orders", Rules: []api.RoutingRule{{When: ".quantity > 500", Action: api.RuleQuarantine}},
	})
	for _, quantity := range []int{12, 30, 900} {
		o.deliver(webhook.IngestURL, fmt.Sprintf(`{"customer":%q,"quantity":%d}`, "Lakeside Marine"+extra, quantity))
	}
	dead := o.killTodo(endpoint.Token, "The customer is on credit hold."+extra)
	held := ambittest.Call(t, mia.Client, api.ListQuarantine, api.QuarantineQuery{}).Items[0]

	return append(o.furnishUnasked(extra), []stop{
		{"inbox", mia, "/inbox"}, {"tasks", mia, "/tasks"}, {"task-succeeded", mia, tasks[0]}, {"task-failed", mia, tasks[1]},
		{"task-unknown", mia, tasks[2]}, {"task-agent", mia, "/tasks/" + research.String()},
		{"websites", mia, "/websites"}, {"grant", mia, "/grants/" + grant.TaskGrantID.String()},
		{"workers", mia, "/workers"}, {"tokens", mia, "/tokens"}, {"endpoints", mia, "/endpoints"}, {"endpoint", mia, "/endpoints/order-desk"},
		{"webhook", mia, "/webhooks/" + webhook.ID.String()}, {"queues", mia, "/queues"}, {"todo", mia, "/todos/" + dead.String()},
		{"quarantine", mia, "/quarantine"}, {"held", mia, "/quarantine/" + held.ID.String()}, {"profile", mia, "/me"},
		{"dashboard", lead, "/dashboard"}, {"inbox-empty", lead, "/inbox"},
		{"accounts", admin, "/accounts"}, {"account", admin, "/accounts/" + mia.ID.String()}, {"route-grants", admin, "/route-grants"},
		{"channels", admin, "/channels"}, {"routes", admin, "/routes"}, {"route", admin, "/routes/sales-order"},
		{"apps", admin, "/apps"}, {"app", admin, "/apps/erp"},
		{"quotas", mia, "/quotas"}, {"queue", mia, "/queues?queue=orders"}, {"storage", admin, "/storage"},
		{"settings", admin, "/settings"}, {"audit", admin, "/audit"}, {"sign-in", admin, "/sign-in"},
	}...)
}

// notPages are the addresses that answer a GET with something other than a whole page.
var notPages = map[string]string{
	"/":                        "a redirect",
	"/frame":                   "a part of every page",
	"/assets/{version}/{name}": "a script, a style sheet or a picture",
	"/channels/employees":      "suggestions for a field",
	"/audit/checkpoint":        "a download",
}

// expectEveryPage fails if the console serves a page at which the tour does not stop.
func expectEveryPage(t *testing.T, stops []stop) {
	router := chi.NewRouter()
	console.Mount(router, config.Config{}, nil, nil)
	visited := map[string]bool{}
	for _, page := range stops {
		path, _, _ := strings.Cut(page.path, "?")
		visited[router.Find(chi.NewRouteContext(), http.MethodGet, path)] = true
	}
	err := chi.Walk(router, func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if method == http.MethodGet && !visited[pattern] && notPages[pattern] == "" {
			t.Errorf("%s: add it to furnish, or say in notPages what it is", pattern)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryPageFitsAPhoneAndKeepsOutsideTextAsText(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	b := newTab(t, o.URL)
	b.do(chromedp.EmulateViewport(360, 740))
	for _, page := range o.furnish(` "'></textarea><b id=injected>` + strings.Repeat("W", 60)) {
		b.become(page.person).open(page.path)
		faults := await[[]string](b, `[
			document.querySelector("#injected") && "outside text became markup",
			document.documentElement.scrollWidth > innerWidth && "the page scrolls sideways",
			document.querySelectorAll("h1").length !== 1 && "it needs one heading",
			document.querySelector(".empty.tall") && "it was refused",
			...[...document.querySelectorAll("main :is(input, select, textarea, button):not([type=hidden], [hidden])")]
				.filter(c => !c.labels.length && !c.ariaLabel && !(c.matches("button") && c.textContent.trim())).map(c => "no label on " + c.outerHTML),
		].filter(Boolean)`)
		for _, fault := range faults {
			t.Errorf("%s: %s", page.name, fault)
		}
	}
}

func TestEveryPageIsForItsRoleAndInBothLanguages(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	unfilled := regexp.MustCompile(`\{[1-9]\}|no value|ZgotmplZ|%!|0xc[0-9a-f]{6}`)
	stranger := o.Employee("noah")
	pages := o.furnish("")
	expectEveryPage(t, pages)
	for _, page := range pages {
		for language, sample := range map[string]string{"en": "Go back", "zh-CN": "返回"} {
			got := o.fetch(page.person.Client.Token, page.path, nil, "Cookie", "ambit_language="+language)
			equal(t, got.status, http.StatusOK)
			contains(t, got.body, sample, `<html lang="`+language)
			equal(t, unfilled.FindString(got.body), "")
			if page.person == o.Admin {
				equal(t, regexp.MustCompile(`Lakeside|Alder|Jonas|SO-20417|Hex bolts|fasteners`).FindString(got.body), "")
			}
		}
		if page.path == "/sign-in" || page.path == "/me" || page.path == "/tokens" {
			continue
		}
		equal(t, o.fetch("", page.path, nil).status, http.StatusSeeOther)
		if page.person != o.Admin {
			equal(t, o.fetch(o.Admin.Client.Token, page.path, nil).status, http.StatusForbidden)
		}
		want := http.StatusOK // An empty page of their own.
		if page.person == o.Admin || page.name == "dashboard" {
			want = http.StatusForbidden
		} else if strings.Count(page.path, "/") > 1 {
			want = http.StatusNotFound
		}
		if got := o.fetch(stranger.Client.Token, page.path, nil); got.status != want || strings.Contains(got.body, "Lakeside") {
			t.Errorf("another employee got %d at %s, want %d and nothing of Mia's", got.status, page.name, want)
		}
	}
}

// BenchmarkPages reads each page through the gateway, the bus and the database, one request at a time.
func BenchmarkPages(b *testing.B) {
	o := newOffice(b)
	pages := o.furnish("")
	for i := range api.DefaultPageSize {
		o.queue(o.mia, fmt.Sprintf("order %d for Alder & Finch", i))
	}
	for _, page := range pages {
		b.Run(page.name, func(b *testing.B) {
			for b.Loop() {
				equal(b, o.fetch(page.person.Client.Token, page.path, nil).status, http.StatusOK)
			}
		})
	}
}
