package console

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/document"
)

// starterApp is what the form for a new app begins with.
const starterApp = `title: Our ERP
origins: [https://erp.example.com]
identity:
  url: https://erp.example.com/
  selector: '#user'
`

func showApps(v *visit) error {
	apps, err := call(v, api.ListApps, v.page())
	if err != nil {
		return err
	}
	suggested, err := v.suggestions(apps.Items)
	if err != nil {
		return err
	}
	return v.show("apps", v.t("Apps"), view{"Apps": apps.Items, "Pager": v.pager(apps.NextCursor), "Starter": starterApp, "Suggested": suggested})
}

func showApp(v *visit) error {
	saved, err := call(v, api.GetApp, api.ByAppKey{Key: v.param("key")})
	if err != nil {
		return err
	}
	source, err := yamlSource(saved.AppDefinition)
	if err != nil {
		return err
	}
	return v.show("app", saved.Title, view{"App": saved, "Source": source})
}

func createApp(v *visit) error {
	key := v.field("key")
	switch _, err := call(v, api.GetApp, api.ByAppKey{Key: key}); {
	case err == nil:
		return v.mistake("key", v.t("An app already has this key."))
	case !errors.Is(err, api.NotFound):
		return err
	}
	return v.doneAt(v.putApp(key), "/apps/"+url.PathEscape(key), v.t("Saved."))
}

func saveApp(v *visit) error { return v.done(v.putApp(v.param("key")), v.t("Saved.")) }

func (v *visit) putApp(key string) error {
	written, err := document.Read[api.App](strings.NewReader(v.r.PostForm.Get("source")))
	if err != nil {
		return api.Invalid("source", "%v", err)
	}
	_, err = call(v, api.SaveApp, api.AppChange{Key: key, AppDefinition: written.AppDefinition})
	return err
}

func deleteApp(v *visit) error {
	_, err := call(v, api.DeleteApp, api.ByAppKey{Key: v.param("key")})
	return v.doneAt(err, "/apps", v.t("App deleted."))
}

// appAccountRow is what an employee is called in one app.
type appAccountRow struct {
	api.AppAccount
	Title string
}

// appAccountRows leaves out the apps that have no sign-in.
func appAccountRows(apps []api.App, accounts []api.AppAccount) []appAccountRow {
	var rows []appAccountRow
	for _, account := range accounts {
		i := slices.IndexFunc(apps, func(app api.App) bool { return app.Key == account.App })
		if i >= 0 && !apps[i].Identity.None {
			rows = append(rows, appAccountRow{account, apps[i].Title})
		}
	}
	slices.SortFunc(rows, func(a, b appAccountRow) int { return strings.Compare(a.Title, b.Title) })
	return rows
}

// setAppAccount takes an empty field to mean the employee's ERP account.
func setAppAccount(v *visit) (err error) {
	if name := v.field("account"); name == "" {
		_, err = call(v, api.ClearAppAccount, api.AccountApp{ID: v.id(), Key: v.param("key")})
	} else {
		_, err = call(v, api.SetAppAccount, api.AppAccountChange{ID: v.id(), Key: v.param("key"), Account: name})
	}
	return v.done(reword(err, api.Conflict, v.t("Someone already has this account in this app.")), v.t("Saved."))
}

// siteRow is one of a route's origins, with the app that holds it, if any.
type siteRow struct {
	Origin string
	App    *api.App
}

func siteRows(origins []string, apps []api.App) []siteRow {
	rows := make([]siteRow, len(origins))
	for i, origin := range origins {
		rows[i].Origin = origin
		if j := slices.IndexFunc(apps, func(app api.App) bool { return slices.Contains(app.Origins, origin) }); j >= 0 {
			rows[i].App = &apps[j]
		}
	}
	return rows
}
