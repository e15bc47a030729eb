package agentbus_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func (e *employee) named(app, account string) api.AppAccountChange {
	return api.AppAccountChange{ID: e.ID, Key: app, Account: account}
}

func (e *employee) accountIn(app string) api.AppAccount {
	e.t.Helper()
	return *ambittest.Call(e.t, e.Admin.Client, api.GetAppAccount, api.AccountApp{ID: e.ID, Key: app})
}

func TestAppsAreSavedListedAndDeleted(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	first := o.saveApp(appAt("stock"))
	equal(t, o.saveApp(appAt("stock")).UpdatedAt, first.UpdatedAt)
	o.saveApp(appAt("wiki"))
	page := ambittest.Call(t, o.Admin.Client, api.ListApps, api.Page{Limit: 1})
	equal(t, page.Items[0].Key, "wiki")
	equal(t, ambittest.Call(t, o.Admin.Client, api.ListApps, api.Page{Cursor: page.NextCursor}).Items[0].Key, "stock")
	ambittest.Refused(t, api.Forbidden, o.mia.Client, api.ListApps, api.Page{})

	greedy := appAt("wiki")
	greedy.Origins = append(greedy.Origins, "HTTPS://Stock.example.com:443/")
	equal(t, ambittest.Refused(t, api.Conflict, o.Admin.Client, api.SaveApp, greedy).Field, "origins[1]")
	own := appAt("wiki")
	own.Origins = append(own.Origins, o.Config.PublicURL)
	equal(t, ambittest.Refused(t, api.InvalidRequest, o.Admin.Client, api.SaveApp, own).Field, "origins[1]")

	ambittest.Call(t, o.Admin.Client, api.SetAppAccount, o.mia.named("stock", "m.k"))
	ambittest.Call(t, o.Admin.Client, api.DeleteApp, api.ByAppKey{Key: "stock"})
	ambittest.Refused(t, api.NotFound, o.Admin.Client, api.DeleteApp, api.ByAppKey{Key: "stock"})
	ambittest.Refused(t, api.NotFound, o.Admin.Client, api.GetApp, api.ByAppKey{Key: "stock"})
	ambittest.Refused(t, api.NotFound, o.Admin.Client, api.SetAppAccount, o.mia.named("stock", "m.k"))
	o.saveApp(greedy)

	elsewhere := appAt("depot")
	elsewhere.Key = "stock"
	o.saveApp(elsewhere)
	equal(t, o.mia.accountIn("stock"), api.AppAccount{App: "stock", Account: "mia", Default: true})
	for event, want := range map[string]int{"app.saved": 4, "app.deleted": 1, "account.app.updated": 1} {
		equal(t, len(ambittest.Call(t, o.Admin.Client, api.ListAudit, api.AuditQuery{Type: event}).Items), want)
	}
}

// wins makes the calls at once, and counts those that were not refused as a conflict.
func wins(t *testing.T, calls ...func() error) int32 {
	var all sync.WaitGroup
	var won atomic.Int32
	for _, call := range calls {
		all.Go(func() {
			if err := call(); err == nil {
				won.Add(1)
			} else if api.AsError(err).Code != api.Conflict {
				t.Error(err)
			}
		})
	}
	all.Wait()
	return won.Load()
}

func byAdmin[In, Out any](o *office, op api.Op[In, Out], in In) func() error {
	return func() error {
		_, err := client.Call(o.t.Context(), o.Admin.Client, op, in)
		return err
	}
}

func TestOfTwoChangesAtOnceOnlyOneGetsAnOriginOrAName(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	noah := o.hire("noah")
	for name := range strings.FieldsSeq("a b c d e f g h") {
		rival := appAt(name)
		rival.Key = "rival-" + name
		equal(t, wins(t, byAdmin(o, api.SaveApp, appAt(name)), byAdmin(o, api.SaveApp, rival)), 1)
		o.saveApp(appAt("stock"))
		equal(t, wins(t,
			byAdmin(o, api.SetAppAccount, o.mia.named("stock", name)),
			byAdmin(o, api.UpdateAccount, api.AccountChange{ID: noah.ID, ERPAccount: &name})), 1)
	}
}

func TestNoTwoEmployeesShareAnAccountInAnApp(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	noah := o.hire("noah")
	admin := o.Admin.Client
	o.saveApp(appAt("stock"))
	o.saveApp(appAt("wiki"))

	ambittest.Refused(t, api.InvalidRequest, admin, api.SetAppAccount, o.mia.named("stock", " \u200b"))
	ambittest.Refused(t, api.Conflict, admin, api.SetAppAccount, o.mia.named("stock", "NOAH"))
	ambittest.Call(t, admin, api.SetAppAccount, o.mia.named("stock", "Mia"))
	ambittest.Call(t, admin, api.SetAppAccount, o.mia.named("stock", " Clerk "))
	equal(t, o.mia.accountIn("stock"), api.AppAccount{App: "stock", Account: "Clerk"})
	ambittest.Refused(t, api.Conflict, admin, api.SetAppAccount, noah.named("stock", "ＣＬＥＲＫ"))
	ambittest.Call(t, admin, api.SetAppAccount, noah.named("wiki", "clerk"))
	ambittest.Call(t, admin, api.ClearAppAccount, api.AccountApp{ID: noah.ID, Key: "wiki"})

	// The other order: a default may not move onto a name that is set.
	ambittest.Refused(t, api.Conflict, admin, api.UpdateAccount, api.AccountChange{ID: noah.ID, ERPAccount: new("clerk")})
	ambittest.Refused(t, api.Conflict, admin, api.CreateAccount, api.NewAccount{Username: "zoe", Role: api.RoleUser, Password: "a long enough password", ERPAccount: "clerk"})
	ambittest.Call(t, admin, api.SetAppAccount, noah.named("stock", "mia"))
	ambittest.Refused(t, api.Conflict, admin, api.ClearAppAccount, api.AccountApp{ID: o.mia.ID, Key: "stock"})
	noah.change(api.AccountChange{ERPAccount: new("clerk")})

	list := ambittest.Call(t, admin, api.ListAppAccounts, api.AccountPage{ID: noah.ID}).Items
	equal(t, [2]api.AppAccount(list), [2]api.AppAccount{{App: "wiki", Account: "clerk", Default: true}, {App: "stock", Account: "mia"}})
}
