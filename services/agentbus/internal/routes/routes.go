// Package routes stores the task types, and keeps them compiled for matching requests.
package routes

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/internal/platform/weburl"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes/internal/store"
)

// Catalog is the deployment's routes.
type Catalog struct {
	// OwnOrigins are those under which Ambit itself answers.
	OwnOrigins []string
	// Apps returns the apps by origin. Their catalog stands on this one, and sets it as it starts.
	Apps func(context.Context) (map[string]*api.App, error)

	env    *service.Env
	latest atomic.Pointer[Set]
}

// Start serves the operations on routes.
func Start(env *service.Env) *Catalog {
	c := &Catalog{env: env, OwnOrigins: ownOrigins(env.Config)}
	c.latest.Store(&Set{})
	bus.Handle(env.Server, api.SaveRoute, c.saveRoute)
	bus.Handle(env.Server, api.GetRoute, c.getRoute)
	bus.Handle(env.Server, api.ListRoutes, c.listRoutes)
	bus.Handle(env.Server, api.ListChannelRoutes, c.listRoutes)
	bus.Handle(env.Server, api.MatchRoute, c.matchRoute)
	bus.Handle(env.Server, api.GetRouteFailures, c.routeFailures)
	return c
}

var errNoRoute = api.NotFound.Errorf("no such route")

// RefuseOwnOrigins refuses a route or an app that names Ambit itself.
// A worker there could confirm its own tasks with the employee's cookie.
func (c *Catalog) RefuseOwnOrigins(origins []string) error {
	for i, origin := range origins {
		if slices.Contains(c.OwnOrigins, origin) {
			return api.Invalid(fmt.Sprintf("origins[%d]", i), "is Ambit's own origin, which no worker may visit")
		}
	}
	return nil
}

func ownOrigins(settings config.Config) []string {
	host, port, _ := net.SplitHostPort(settings.HTTPAddr)
	return weburl.OriginsWithAliases(settings.PublicURL, "http://"+net.JoinHostPort(cmp.Or(host, "localhost"), port))
}

// Invalid turns the route package's complaint into a refusal.
func Invalid(err error) error {
	if wrong, ok := errors.AsType[*route.FieldError](err); ok {
		return api.Invalid(wrong.Field, "%s", wrong.Message)
	}
	return err
}

func (c *Catalog) saveRoute(ctx context.Context, caller *auth.Caller, in *api.RouteChange) (*api.Route, error) {
	r, err := route.Compile(api.Route{Key: in.Key, RouteDefinition: in.RouteDefinition})
	if err != nil {
		return nil, Invalid(err)
	}
	if err := c.RefuseOwnOrigins(r.Origins); err != nil {
		return nil, err
	}
	definition, err := api.Marshal(r.RouteDefinition)
	if err != nil {
		return nil, err
	}
	set, err := c.Current(ctx)
	if err != nil {
		return nil, err
	}
	switch saved := set.byKey[r.Key]; {
	case saved != nil && bytes.Equal(saved.row.Definition, definition):
		return &saved.Route.Route, nil
	case saved == nil && len(set.byKey) >= api.MaxRoutes:
		return nil, api.Conflict.Errorf("there are already %d routes", api.MaxRoutes)
	}
	// Tell authz the key before saving. A key with no route is harmless, but a route with no key could never be granted.
	if _, err := bus.Call(ctx, c.env.Bus, internalapi.RegisterRouteKey, bus.From{}, internalapi.RouteKey{Key: r.Key}); err != nil {
		return nil, err
	}
	err = c.env.DB.Tx(ctx, pg.Access{}, func(tx *pg.Tx) error {
		row, err := store.New(tx).SaveRoute(ctx, store.SaveRouteParams{ID: api.NewID(), Key: r.Key, Definition: definition})
		if err != nil {
			return err
		}
		r.UpdatedAt = row.UpdatedAt.UTC()
		return c.env.Audit.Record(ctx, tx, audit.Entry{Type: audit.RouteSaved, Actor: caller.Account.ID, Subject: r.Key,
			Data: audit.Data{"revision": row.Revision, "kind": r.Kind, "origins": r.Origins, "enabled": *r.Enabled}})
	})
	return &r.Route, err
}

// visibleRoutes returns all routes to their manager, and the enabled, granted ones to an employee or a channel.
func (c *Catalog) visibleRoutes(ctx context.Context, caller *auth.Caller) ([]*Saved, error) {
	manages := caller.Can(api.RouteManage)
	if !manages && !caller.Can(api.TaskRead) && caller.Kind != api.ChannelToken {
		return nil, api.Forbidden.Errorf("this needs the %s or %s permission", api.RouteManage, api.TaskRead)
	}
	set, err := c.Current(ctx)
	if err != nil {
		return nil, err
	}
	if manages {
		return set.newestFirst, nil
	}
	granted, err := bus.Call(ctx, c.env.Bus, internalapi.ReadGrantedRoutes, bus.From{}, api.ByID{ID: caller.Account.ID})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(set.newestFirst), func(r *Saved) bool {
		return !r.inService() || !slices.Contains(granted.Items, r.Key)
	}), nil
}

func (c *Catalog) getRoute(ctx context.Context, caller *auth.Caller, in *api.ByRouteKey) (*api.Route, error) {
	routes, err := c.visibleRoutes(ctx, caller)
	if err != nil {
		return nil, err
	}
	for _, r := range routes {
		if r.Key == in.Key {
			return &r.Route.Route, nil
		}
	}
	return nil, errNoRoute
}

func (c *Catalog) listRoutes(ctx context.Context, caller *auth.Caller, page *api.Page) (*api.List[api.Route], error) {
	routes, err := c.visibleRoutes(ctx, caller)
	if err != nil {
		return nil, err
	}
	before := paging.Before(page.Cursor)
	for len(routes) > 0 && bytes.Compare(routes[0].row.ID[:], before[:]) >= 0 {
		routes = routes[1:]
	}
	fitted := paging.Fit(*page, routes, api.MaxTaskPageBytes, func(r *Saved) int { return len(r.row.Definition) })
	return paging.NewList(fitted, routes, func(r *Saved) (api.Route, uuid.UUID, error) { return r.Route.Route, r.row.ID, nil })
}
