package apps

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/apps/internal/store"
)

// Set is every app, as of one version of the table. It never changes.
type Set struct {
	// ByOrigin includes the apps that are out of service, which have a Problem.
	ByOrigin map[string]*api.App

	version     int64
	newestFirst []*savedApp
}

type savedApp struct {
	api.App
	id uuid.UUID
}

// Current returns the apps as they are now.
func (c *Catalog) Current(ctx context.Context) (*Set, error) {
	version, err := store.New(c.env.DB.With(pg.Access{})).AppsVersion(ctx)
	if err != nil {
		return nil, err
	}
	return c.AsOf(ctx, version)
}

func (c *Catalog) byOrigin(ctx context.Context) (map[string]*api.App, error) {
	set, err := c.Current(ctx)
	if err != nil {
		return nil, err
	}
	return set.ByOrigin, nil
}

// AsOf is Current for a caller whose own query has just read apps_version(), which saves a round trip.
// The compiled apps are cached, but the version is read for every call, so a change takes effect at once.
func (c *Catalog) AsOf(ctx context.Context, version int64) (*Set, error) {
	if known := c.latest.Load(); known.version == version {
		return known, nil
	}
	rows, err := store.New(c.env.DB.With(pg.Access{})).AllApps(ctx)
	if err != nil {
		return nil, err
	}
	set := &Set{ByOrigin: map[string]*api.App{}}
	for _, row := range rows {
		set.version += row.Revision
		if row.Definition == nil {
			continue
		}
		saved := c.load(row)
		set.newestFirst = append(set.newestFirst, saved)
		for _, origin := range row.Origins {
			set.ByOrigin[origin] = &saved.App
		}
	}
	c.latest.Store(set)
	return set, nil
}

// load reads a stored app. One that this server cannot accept gets a Problem, and stops only its own tasks.
func (c *Catalog) load(row store.App) *savedApp {
	saved := &savedApp{id: row.ID, App: api.App{Key: row.Key, UpdatedAt: row.UpdatedAt.UTC()}}
	err := json.Unmarshal(row.Definition, &saved.AppDefinition, json.RejectUnknownMembers(true))
	if err == nil {
		_, err = app.Compile(saved.App)
	}
	if err != nil {
		c.env.Log.Warn("a stored app is out of service", "app", row.Key, "error", err)
		// What can be read is shown, to help with the repair.
		_ = json.Unmarshal(row.Definition, &saved.AppDefinition)
		saved.Title = cmp.Or(saved.Title, row.Key)
		saved.Origins = row.Origins
		saved.Problem = err.Error()
	}
	return saved
}

// Empty reports whether there are no apps, in which case nobody's accounts in them need be read.
func (s *Set) Empty() bool { return len(s.newestFirst) == 0 }

// At returns the apps in service that hold any of these origins, each with the employee's account there.
func (s *Set) At(origins []string, employee internalapi.AccountState) []api.WorkerApp {
	var found []api.WorkerApp
	for _, saved := range s.newestFirst {
		holds := slices.ContainsFunc(origins, func(origin string) bool { return s.ByOrigin[origin] == &saved.App })
		if holds && saved.Problem == "" {
			found = append(found, api.WorkerApp{App: saved.App, Account: employee.AccountIn(saved.Key)})
		}
	}
	return found
}

// WatchList returns the apps that an employee's worker watches: those of their enabled routes, and those
// at the origins of their tasks. The state must have its routes and app accounts, unless there are no apps.
type WatchList func(employee internalapi.AccountState, taskOrigins []string) api.WorkerAppList

// WatchLists reads the routes once, for the lists of any number of employees.
func (c *Catalog) WatchLists(ctx context.Context, set *Set) (WatchList, error) {
	if set.Empty() {
		return func(internalapi.AccountState, []string) api.WorkerAppList { return noApps }, nil
	}
	routes, err := c.routes.Current(ctx)
	if err != nil {
		return nil, err
	}
	return func(employee internalapi.AccountState, taskOrigins []string) api.WorkerAppList {
		found := set.At(append(routes.Origins(employee.Routes), taskOrigins...), employee)
		return api.WorkerAppList{Version: versionOf(found), Apps: found}
	}, nil
}

var noApps = api.WorkerAppList{Version: versionOf(nil)}

// versionOf is the same on every replica, and changes only with the list, so that no worker reloads a page for nothing.
func versionOf(apps []api.WorkerApp) string {
	hash := sha256.New()
	for _, a := range apps {
		_, _ = fmt.Fprintln(hash, a.Key, a.UpdatedAt.UnixMicro(), a.Account)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
