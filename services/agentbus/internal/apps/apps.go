// Package apps stores the administrators' descriptions of sites, and says which of them a worker must watch.
package apps

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/agentbus/internal/apps/internal/store"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
)

// ChangedTopic is signalled when an app is saved or deleted, which may free a task that was held.
const ChangedTopic = "apps"

// Catalog is the deployment's apps.
type Catalog struct {
	env    *service.Env
	routes *routes.Catalog
	latest atomic.Pointer[Set]
}

// Start serves the operations on apps.
func Start(env *service.Env, routes *routes.Catalog) *Catalog {
	c := &Catalog{env: env, routes: routes}
	c.latest.Store(&Set{})
	routes.Apps = c.byOrigin
	bus.Handle(env.Server, api.SaveApp, c.save)
	bus.Handle(env.Server, api.GetApp, c.get)
	bus.Handle(env.Server, api.ListApps, c.list)
	bus.Handle(env.Server, api.DeleteApp, c.delete)
	return c
}

var errNoApp = api.NotFound.Errorf("no such app")

func (c *Catalog) save(ctx context.Context, caller *auth.Caller, in *api.AppChange) (*api.App, error) {
	a, err := app.Compile(api.App{Key: in.Key, AppDefinition: in.AppDefinition})
	if err != nil {
		return nil, err
	}
	if err := c.routes.RefuseOwnOrigins(a.Origins); err != nil {
		return nil, err
	}
	definition, err := api.Marshal(a.AppDefinition)
	if err != nil {
		return nil, err
	}
	err = c.change(ctx, func(tx *pg.Tx) error {
		rows, err := store.New(tx).AllApps(ctx)
		if err != nil {
			return err
		}
		if err := checkRoom(rows, a); err != nil {
			return err
		}
		// Tell authz the key before saving. A key with no app is harmless, but nobody could get an account in an app with no key.
		if _, err := bus.Call(ctx, c.env.Bus, internalapi.RegisterAppKey, bus.From{}, internalapi.AppKey{Key: a.Key}); err != nil {
			return err
		}
		if err := c.tellGrants(ctx, caller, rows, a.App); err != nil {
			return err
		}
		for _, row := range rows {
			if row.Key == a.Key && bytes.Equal(row.Definition, definition) {
				a.UpdatedAt = row.UpdatedAt.UTC()
				return nil
			}
		}
		row, err := store.New(tx).SaveApp(ctx, store.SaveAppParams{ID: api.NewID(), Key: a.Key, Definition: definition, Origins: a.Origins})
		if err != nil {
			return err
		}
		a.UpdatedAt = row.UpdatedAt.UTC()
		return c.env.Audit.Record(ctx, tx, audit.Entry{Type: audit.AppSaved, Actor: caller.Account.ID, Subject: a.Key, Data: audit.Data{
			"revision": row.Revision, "origins": a.Origins, "identity": a.Identity, "reads": len(a.Reads), "writes": len(a.Writes),
			"task_grants": a.TaskGrants, "ordinary": a.Ordinary,
		}})
	})
	return &a.App, err
}

// change runs one change of the apps at a time, so that two cannot both take an origin.
func (c *Catalog) change(ctx context.Context, work func(*pg.Tx) error) error {
	return c.env.DB.Tx(ctx, pg.Access{}, func(tx *pg.Tx) error {
		if err := store.New(tx.Later()).LockApps(ctx); err != nil {
			return err
		}
		tx.AfterCommit(func() { c.env.Signals.Notify(ChangedTopic) })
		return work(tx)
	})
}

// checkRoom refuses an app that takes another's origin, or is one too many.
func checkRoom(rows []store.App, a *app.App) error {
	others := 0
	for _, row := range rows {
		if row.Key == a.Key || row.Definition == nil {
			continue
		}
		others++
		for i, origin := range a.Origins {
			if slices.Contains(row.Origins, origin) {
				taken := api.Conflict.Errorf("origins[%d]: %s belongs to the app %s", i, origin, row.Key)
				taken.Field = fmt.Sprintf("origins[%d]", i)
				return taken
			}
		}
	}
	if others >= api.MaxApps {
		return api.Conflict.Errorf("there are already %d apps", api.MaxApps)
	}
	return nil
}

func (c *Catalog) delete(ctx context.Context, caller *auth.Caller, in *api.ByAppKey) (*api.Empty, error) {
	var deleted int64
	err := c.change(ctx, func(tx *pg.Tx) error {
		rows, err := store.New(tx).AllApps(ctx)
		if err != nil {
			return err
		}
		if err := c.tellGrants(ctx, caller, rows, api.App{Key: in.Key}); err != nil {
			return err
		}
		deleted, err = store.New(tx).DeleteApp(ctx, in.Key)
		if deleted == 0 || err != nil {
			return err
		}
		return c.env.Audit.Record(ctx, tx, audit.Entry{Type: audit.AppDeleted, Actor: caller.Account.ID, Subject: in.Key})
	})
	if err != nil {
		return nil, err
	}
	// The accounts go last, so that a live app never falls back to the default ones.
	// They go even if the app had gone already, so that a retry finishes the job.
	if _, err := bus.Call(ctx, c.env.Bus, internalapi.ForgetAppKey, bus.From{}, internalapi.AppKey{Key: in.Key}); err != nil {
		return nil, err
	}
	if deleted == 0 {
		return nil, errNoApp
	}
	return nil, nil
}

func (c *Catalog) get(ctx context.Context, _ *auth.Caller, in *api.ByAppKey) (*api.App, error) {
	set, err := c.Current(ctx)
	if err != nil {
		return nil, err
	}
	for _, saved := range set.newestFirst {
		if saved.Key == in.Key {
			return &saved.App, nil
		}
	}
	return nil, errNoApp
}

func (c *Catalog) list(ctx context.Context, _ *auth.Caller, page *api.Page) (*api.List[api.App], error) {
	set, err := c.Current(ctx)
	if err != nil {
		return nil, err
	}
	before := paging.Before(page.Cursor)
	rest := set.newestFirst
	for len(rest) > 0 && bytes.Compare(rest[0].id[:], before[:]) >= 0 {
		rest = rest[1:]
	}
	return paging.NewList(*page, rest, func(saved *savedApp) (api.App, uuid.UUID, error) { return saved.App, saved.id, nil })
}
