package routes

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes/internal/store"
)

// Saved is a compiled route and its row. If it has a Problem, it did not compile, and can only be shown.
type Saved struct {
	*route.Route
	row store.Route
}

// Set is every route, compiled, as of one version of the table.
type Set struct {
	version     int64
	newestFirst []*Saved
	byKey       map[string]*Saved
}

// Current returns the routes as they are now. The compiled routes are cached,
// but the database is asked on every call whether any has changed.
func (c *Catalog) Current(ctx context.Context) (*Set, error) {
	queries := store.New(c.env.DB.With(pg.Access{}))
	version, err := queries.RoutesVersion(ctx)
	if err != nil {
		return nil, err
	}
	known := c.latest.Load()
	if known.version == version {
		return known, nil
	}
	rows, err := queries.AllRoutes(ctx)
	if err != nil {
		return nil, err
	}
	set := &Set{byKey: make(map[string]*Saved, len(rows))}
	for _, row := range rows {
		saved := known.byKey[row.Key]
		if saved == nil || !saved.row.UpdatedAt.Equal(row.UpdatedAt) {
			saved = c.load(row)
		}
		set.version += row.Revision
		set.newestFirst = append(set.newestFirst, saved)
		set.byKey[row.Key] = saved
	}
	c.latest.Store(set)
	return set, nil
}

// load compiles a stored route. One that this server cannot accept gets a Problem,
// and takes only itself out of service.
func (c *Catalog) load(row store.Route) *Saved {
	stored := api.Route{Key: row.Key, UpdatedAt: row.UpdatedAt.UTC()}
	// A field that a later version stored may be a check, so a route never runs without it.
	err := json.Unmarshal(row.Definition, &stored.RouteDefinition, json.RejectUnknownMembers(true))
	if err == nil {
		var compiled *route.Route
		if compiled, err = route.Compile(stored); err == nil {
			return &Saved{compiled, row}
		}
	}
	c.env.Log.Warn("a stored route is out of service", "route", row.Key, "error", err)
	// What can be read is shown, to help with the repair.
	_ = json.Unmarshal(row.Definition, &stored.RouteDefinition)
	stored.Title = cmp.Or(stored.Title, row.Key)
	stored.Enabled = cmp.Or(stored.Enabled, new(true))
	stored.Problem = err.Error()
	return &Saved{&route.Route{Route: stored}, row}
}

// Revision rises each time that the route is changed.
func (r *Saved) Revision() int64 { return r.row.Revision }

func (r *Saved) inService() bool { return *r.Enabled && r.Problem == "" }

// Title returns a route's present title, or "" if there is no such route.
func (set *Set) Title(key string) string {
	if r := set.byKey[key]; r != nil {
		return r.Title
	}
	return ""
}

// KeysNamed returns the keys of the routes that have this key or title. It is never nil.
func (set *Set) KeysNamed(name string) []string {
	keys := []string{}
	for _, r := range set.newestFirst {
		if r.Key == name || r.Title == name {
			keys = append(keys, r.Key)
		}
	}
	return keys
}

// Origins returns the origins of those of these routes that are in service, each once.
func (set *Set) Origins(keys []string) []string {
	var origins []string
	for _, key := range keys {
		if r := set.byKey[key]; r != nil && r.inService() {
			origins = append(origins, r.Origins...)
		}
	}
	slices.Sort(origins)
	return slices.Compact(origins)
}

// Matching returns the enabled routes that a request means: the one it names, or else all that match it.
func (set *Set) Matching(named string, message route.Message) []*Saved {
	var found []*Saved
	for _, r := range set.newestFirst {
		if r.inService() && (r.Key == named || named == "" && r.Matches(message)) {
			found = append(found, r)
		}
	}
	return found
}
