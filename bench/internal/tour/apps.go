package tour

import "github.com/ambitworks/ambit/api"

// apps describes a site that no route visits, so that the lap's tasks do not wait for its identity.
func (t *Tour) apps() {
	key := t.name()
	const origin = "https://wiki.example.com"
	call(t, t.admin, api.SaveApp, api.AppChange{Key: key, AppDefinition: api.AppDefinition{
		Title:    "Wiki",
		Origins:  []string{origin},
		Identity: api.AppIdentity{URL: origin + "/me", Selector: "#user"},
	}})
	call(t, t.admin, api.GetApp, api.ByAppKey{Key: key})
	call(t, t.admin, api.ListApps, api.Page{})
	ask(t, api.WorkerListApps, api.Empty{})

	account := api.AccountApp{ID: self, Key: key}
	call(t, t.admin, api.SetAppAccount, api.AppAccountChange{ID: self, Key: key, Account: "wiki-editor"})
	call(t, t.admin, api.GetAppAccount, account)
	call(t, t.admin, api.ListAppAccounts, api.AccountPage{ID: self})
	call(t, t.admin, api.ClearAppAccount, account)
	call(t, t.admin, api.DeleteApp, api.ByAppKey{Key: key})
}
