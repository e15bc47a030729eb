package console_test

import (
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func (o *office) saveApp(key, title, origin string) {
	ambittest.Call(o.t, o.Admin.Client, api.SaveApp, api.AppChange{Key: key, AppDefinition: api.AppDefinition{
		Title: title, Origins: []string{origin}, Identity: api.AppIdentity{URL: origin, Selector: "#user"},
	}})
}

func TestAnAdministratorDescribesAnAppAndNamesAnEmployeeInIt(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.Employee("noah")
	b := o.tab(o.Admin, "/routes/sales-order")
	b.sees("#sites-of-route", "No app describes it")
	b.press("#menu", "Apps")
	b.press("main", "New app")
	b.fill("#new-app", "key", "erp")
	b.press("#new-app", "Create")
	b.sees("h1", "Our ERP")
	saved := ambittest.Call(t, o.Admin.Client, api.GetApp, api.ByAppKey{Key: "erp"})
	b.press("#definition", "Save")
	b.sees("#toast", "Saved.")
	equal(t, ambittest.Call(t, o.Admin.Client, api.GetApp, api.ByAppKey{Key: "erp"}).UpdatedAt, saved.UpdatedAt)
	b.fill("#definition", "source", "title: Books\norigins: ["+erp+"]\nidentity:\n  url: "+erp+"\n  selector: #user")
	b.press("#definition", "Save")
	b.sees("#definition", "put quotes around")
	b.open("/routes/sales-order").sees("#sites-of-route", "Our ERP")

	miaInERP := func() api.AppAccount {
		return *ambittest.Call(t, o.Admin.Client, api.GetAppAccount, api.AccountApp{ID: o.mia.ID, Key: "erp"})
	}
	name := func(account, answer string) {
		b.open("/accounts/"+o.mia.ID.String()).fill("#app-accounts", "account", account)
		b.press("#app-accounts", "Save")
		b.sees("body", answer)
	}
	name("NOAH", "Someone already has this account")
	name("m.okafor", "Saved.")
	equal(t, miaInERP().Account, "m.okafor")
	name(" ", "Saved.")
	equal(t, miaInERP(), api.AppAccount{App: "erp", Account: "mia", Default: true})

	b.open("/apps/erp").pressAndConfirm(".heading", "Delete")
	b.sees("main", "No apps yet")
}

func TestAnEmployeeIsToldWhereToSignIn(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.worker(o.mia)
	o.saveApp("erp", "Books", erp)
	id := o.queue(o.mia, "order 40 for Lakeside")
	b := o.tab(o.mia, "/tasks/"+id.String())
	b.sees("#hold", "update your worker, which cannot check who is signed in to Books")

	beat := api.HeartbeatRequest{InstanceID: w.lease.InstanceID, ERPAccount: "mia", Version: "v1.2.3", Apps: map[string]string{"erp": "noah"}}
	send(w, api.WorkerHeartbeat, beat)
	const advice = "It waits until you sign in to Books as mia"
	b.sees("#hold", advice)
	b.open("/inbox").sees("main", advice)
	b.open("/tasks").sees("table", advice)
	b.open("/workers").sees("#workers", "v1.2.3", "Books: not signed in as mia")
	beat.Apps["erp"] = "mia"
	send(w, api.WorkerHeartbeat, beat)
	b.sees("#workers", "Books: signed in as mia")
}
