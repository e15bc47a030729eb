package console_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/config"
)

// saveSitesQuietly changes the list as another client would whose notice is lost.
func (o *office) saveSitesQuietly(prefix string) {
	o.t.Helper()
	o.Exec(`update browser_grants.site_lists set revision = revision + 1, entries = $1`, []string{erp + prefix})
}

func (o *office) sites() string {
	return fmt.Sprint(ambittest.Call(o.t, o.mia.Client, api.GetSites, api.Empty{}).Scopes)
}

func TestWebsitesAreAddedFromPastedPagesAndRemoved(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	b := o.tab(o.mia, "/websites")
	b.sees("#sites", "No websites yet")
	b.fill("#add-site", "address", " ERP.example.com/stock/items/7?tab=2 ")
	b.press("#add-site", "Add")
	b.sees("#toast", "Added https://erp.example.com/stock")
	b.sees("#sites", "https://erp.example.com/stock")

	for _, refused := range [][2]string{
		{"https://erp.example.com/stock/8", "already in your list"}, {"not an address", "not a web address"},
		{"http://erp.example.com/orders", "Only HTTPS"}, {"erp.example.com", "inside the section"}, {"https://erp.example.com/admin", "Not saved"},
	} {
		b.fill("#add-site", "address", refused[0])
		b.press("#add-site", "Add")
		b.sees("#add-site", refused[1])
		b.until(`document.querySelector("[name=address][aria-invalid]").value === %s`, refused[0])
	}
	equal(t, o.sites(), "[https://erp.example.com/stock]")

	b.press("#sites", "Remove https://erp.example.com/stock")
	b.sees("#sites", "No websites yet")
	equal(t, o.sites(), "[]")
}

func TestWebsitesReloadOnForegroundAndExplainAConflict(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.agent("Assistant")
	b := newTab(t, o.URL).become(o.mia)
	b.withoutNotices()
	b.open("/websites")
	b.fill("#add-site", "address", erp+"/catalog")

	o.saveSitesQuietly("/reports")
	b.until(`document.dispatchEvent(new Event("visibilitychange"))`)
	b.sees("#sites", "/reports")
	b.lacks("#sites", "/stock")

	o.saveSitesQuietly("/items")
	b.press("#add-site", "Add")
	b.sees("#add-site", "Not saved: your list was changed somewhere else")
	b.sees("#sites", "/items")
	b.lacks("#sites", "/catalog")
	equal(t, o.sites(), "[https://erp.example.com/items]")

	b.press("#add-site", "Add")
	b.sees("#sites", "/catalog", "/items")
}

func TestWebsitesNeverShowAFailedChangeAsSaved(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.agent("Assistant")
	b := o.tab(o.mia, "/websites")
	b.fill("#add-site", "address", erp+"/catalog")

	o.Replicas[api.BrowserGrants].Stop(t.Context())
	b.press("#add-site", "Add")
	b.sees("#add-site", "did not answer in time")
	b.sees("#offline", "may be out of date")

	o.Stop()
	b.press("#sites", "Remove https://erp.example.com/stock")
	b.sees("#toast", "may not have been saved")
	b.sees("#sites", "/stock")
	b.lacks("#sites", "/catalog")

	o.Restart()
	b.press("#add-site", "Add")
	b.sees("#sites", "/catalog", "/stock")
	b.until(`document.querySelector("#offline").hidden`)
}

func TestWebsiteAccessIsAbsentWhenGrantsAreOff(t *testing.T) {
	t.Parallel()
	o := newOffice(t, func(c *config.Config) { c.TaskGrantsEnabled = false })
	equal(t, o.fetch(o.mia.Client.Token, "/websites", nil).status, http.StatusNotFound)
	b := o.tab(o.mia, "/inbox")
	b.sees("main", "Nothing needs you")
	b.lacks("#menu", "Website Access")
}
