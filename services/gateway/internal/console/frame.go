package console

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/wording"
)

// frame is what surrounds every page: the menu, and the banners that are kept live.
type frame struct {
	Title, Theme string
	Language     wording.Language
	Me           *api.Me
	Name         string
	Workspace    api.Settings
	Menu         []menuGroup
	Employee     bool
	// Live is true if the whole page refreshes when something changes. Otherwise only the frame does.
	Live bool
	// Count is how many things wait in the inbox, or empty.
	Count  string
	Grants []api.TaskGrant
	// Quotas is nil until the person is known.
	Quotas *api.Quotas
}

type menuGroup struct {
	Title string
	Items []menuItem
}

type menuItem struct {
	Path, Icon, Title string
	Current           bool
}

// staticPages do not refresh themselves: they are costly to read, the reader would lose their place, or they show what is being agreed to.
var staticPages = []string{"dashboard", "audit", "storage", "problem", "sign-in", "new-consent"}

// parentPages names the menu item to highlight on pages that have none of their own.
var parentPages = map[string]string{"grants": "websites", "webhooks": "endpoints", "todos": "queues", "quarantine": "queues"}

func (v *visit) frame(page, title string) frame {
	f := frame{Title: title, Theme: v.cookie(themeCookie), Language: v.language, Me: v.me, Workspace: v.workspace}
	if v.me == nil {
		return f
	}
	f.Name = nameOf(v.me.Account)
	f.Menu = v.menu()
	f.Quotas = v.readQuotas()
	f.Employee = v.can(api.TaskRead)
	f.Live = !slices.Contains(staticPages, page)
	if !f.Employee {
		return f
	}
	if v.waiting == nil {
		// If a service is down, this page only lacks the count. The inbox itself reports the error.
		_ = v.readWaiting(false)
	}
	f.Grants = v.waiting.grants.Items
	if waiting := len(v.waiting.tasks.Items) + len(v.waiting.cards.Items) + len(v.waiting.batches.Items); waiting > api.MaxInboxCount {
		f.Count = strconv.Itoa(api.MaxInboxCount) + "+"
	} else if waiting > 0 {
		f.Count = strconv.Itoa(waiting)
	}
	return f
}

func (v *visit) menu() []menuGroup {
	section, _, _ := strings.Cut(strings.TrimPrefix(v.r.URL.Path, "/"), "/")
	section = cmp.Or(parentPages[section], section)
	item := func(name, title string) menuItem {
		return menuItem{Path: "/" + name, Icon: name, Title: title, Current: name == section}
	}
	if !v.can(api.TaskRead) {
		return []menuGroup{
			{v.t("People"), []menuItem{
				item("accounts", v.t("Accounts")), item("route-grants", v.t("Route grants")), item("channels", v.t("Channels")),
			}},
			{v.t("System"), []menuItem{
				item("apps", v.t("Apps")), item("routes", v.t("Routes")), item("audit", v.t("Audit log")),
				item("tokens", v.t("Tokens")), item("storage", v.t("Storage")), item("settings", v.t("Settings")),
			}},
		}
	}
	work := []menuItem{item("inbox", v.t("Inbox")), item("tasks", v.t("Tasks")), item("batches", v.t("Batches")), item("consents", v.t("Standing consent"))}
	if v.can(api.DashboardRead) {
		work = append(work, item("dashboard", v.t("Dashboard")))
	}
	browser := []menuItem{item("workers", v.t("Workers"))}
	if v.config.TaskGrantsEnabled {
		browser = append(browser, item("websites", v.t("Website Access")))
	}
	return []menuGroup{
		{v.t("Work"), work},
		{v.t("Your browser"), browser},
		{v.t("Agents"), []menuItem{
			item("tokens", v.t("Channels and tokens")), item("endpoints", v.t("Endpoints")), item("queues", v.t("Queues")),
			item("quotas", v.t("Quotas")),
		}},
	}
}

func showFrame(v *visit) error { return v.show("frame", "", view{}) }

func goHome(v *visit) error {
	home := "/accounts"
	if v.can(api.TaskRead) {
		home = "/inbox"
	}
	http.Redirect(v.w, v.r, home, http.StatusSeeOther)
	return nil
}
