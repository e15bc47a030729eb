package console

import (
	"cmp"

	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
)

var roles = []api.Role{api.RoleUser, api.RoleTeamLead, api.RoleAdmin}

func nameOf(account api.Account) string { return cmp.Or(account.DisplayName, account.Username) }

func showAccounts(v *visit) error {
	accounts, err := call(v, api.ListAccounts, api.AccountQuery{Page: v.page(), Search: v.field("search")})
	if err != nil {
		return err
	}
	return v.show("accounts", v.t("Accounts"), view{"Accounts": accounts.Items, "Pager": v.pager(accounts.NextCursor), "Roles": roles})
}

func createAccount(v *visit) error {
	account, err := call(v, api.CreateAccount, api.NewAccount{
		Username: v.field("username"), Password: v.r.PostForm.Get("password"), Role: api.Role(v.field("role")),
		DisplayName: v.field("display_name"), ERPAccount: v.field("erp_account"),
	})
	if err != nil {
		return reword(err, api.Conflict, v.t("Someone already has this username or ERP account."))
	}
	return v.doneAt(nil, "/accounts/"+account.ID.String(), v.t("Account created."))
}

func showAccount(v *visit) error {
	var calls errgroup.Group
	account := start(&calls, v, api.GetAccount, api.ByID{ID: v.id()})
	sessions := start(&calls, v, api.ListSessions, api.AccountPage{ID: v.id(), Page: v.page()})
	grants := startAll(&calls, v, api.ListRouteGrants, api.AccountPage{ID: v.id()})
	routes := startAll(&calls, v, api.ListRoutes, api.Page{})
	apps := startAll(&calls, v, api.ListApps, api.Page{})
	appAccounts := startAll(&calls, v, api.ListAppAccounts, api.AccountPage{ID: v.id()})
	if err := calls.Wait(); err != nil {
		return err
	}
	sortRoutes(routes.Items)
	return v.show("account", nameOf(*account), view{
		"Account": account, "Sessions": sessions.Items, "Pager": v.pager(sessions.NextCursor), "Roles": roles,
		"Own": account.ID == v.me.ID, "Cells": grantCells(*account, routes.Items, grants.Items),
		"AppAccounts": appAccountRows(apps.Items, appAccounts.Items),
	})
}

func updateAccount(v *visit) error {
	change := api.AccountChange{ID: v.id(), DisplayName: new(v.field("display_name")), ERPAccount: new(v.field("erp_account"))}
	if role := api.Role(v.field("role")); role != "" {
		change.Role = &role
	}
	_, err := call(v, api.UpdateAccount, change)
	return v.done(reword(err, api.Conflict, v.t("Someone already has this ERP account.")), v.t("Saved."))
}

func setAccountActive(v *visit) error {
	_, err := call(v, api.UpdateAccount, api.AccountChange{ID: v.id(), Active: new(v.field("active") == "true")})
	return v.done(err, v.t("Saved."))
}

func resetPassword(v *visit) error {
	_, err := call(v, api.ResetPassword, api.NewPassword{ID: v.id(), Password: v.r.PostForm.Get("password")})
	return v.done(err, v.t("Password reset."))
}

func revokeSessions(v *visit) error {
	_, err := call(v, api.RevokeSessions, api.ByID{ID: v.id()})
	return v.done(err, v.t("Every sign-in and personal token has ended."))
}
