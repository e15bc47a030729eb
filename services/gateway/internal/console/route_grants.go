package console

import (
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
)

// grantCell says whether one employee is granted one route.
type grantCell struct {
	Name    string
	Route   api.Route
	Granted bool
}

func grantCells(account api.Account, routes []api.Route, grants []api.RouteGrant) []grantCell {
	cells := make([]grantCell, len(routes))
	for i, route := range routes {
		cells[i] = grantCell{nameOf(account), route, slices.ContainsFunc(grants, func(grant api.RouteGrant) bool { return grant.Key == route.Key })}
	}
	return cells
}

func showRouteGrants(v *visit) error {
	var calls errgroup.Group
	accounts := start(&calls, v, api.ListAccounts, api.AccountQuery{Page: v.page(), Search: v.field("search")})
	routes := startAll(&calls, v, api.ListRoutes, api.Page{})
	if err := calls.Wait(); err != nil {
		return err
	}
	employees := slices.DeleteFunc(accounts.Items, func(account api.Account) bool { return account.Role == api.RoleAdmin })
	grants := make([]*api.List[api.RouteGrant], len(employees))
	for i, employee := range employees {
		grants[i] = startAll(&calls, v, api.ListRouteGrants, api.AccountPage{ID: employee.ID})
	}
	if err := calls.Wait(); err != nil {
		return err
	}
	sortRoutes(routes.Items)
	rows := make([]view, len(employees))
	for i, employee := range employees {
		rows[i] = view{"Account": employee, "Cells": grantCells(employee, routes.Items, grants[i].Items)}
	}
	return v.show("route-grants", v.t("Route grants"), view{"Rows": rows, "Routes": routes.Items, "Pager": v.pager(accounts.NextCursor)})
}

func setRouteGrant(v *visit) error {
	if key := v.field("revoke"); key != "" {
		_, err := call(v, api.RevokeRoute, api.AccountRoute{ID: v.id(), Key: key})
		return v.done(err, v.t("Revoked {1}.", key))
	}
	_, err := call(v, api.GrantRoute, api.AccountRoute{ID: v.id(), Key: v.field("grant")})
	return v.done(err, v.t("Granted {1}.", v.field("grant")))
}
