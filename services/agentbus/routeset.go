package agentbus

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/services/agentbus/internal/store"
)

// savedRoute is a compiled route and its row.
type savedRoute struct {
	*route.Route
	row store.Route
}

// routeSet is every route, compiled, as of one version of the table.
type routeSet struct {
	version     int64
	newestFirst []*savedRoute
	byKey       map[string]*savedRoute
}

// routes returns the routes as they are now. Only compiling is spared: the
// database is asked every time whether any has changed.
func (s *agentBus) routes(ctx context.Context) (*routeSet, error) {
	queries := s.with(pg.Access{})
	version, err := queries.RoutesVersion(ctx)
	if err != nil {
		return nil, err
	}
	known := s.routeSet.Load()
	if known == nil {
		known = &routeSet{}
	}
	if known.version == version {
		return known, nil
	}
	rows, err := queries.AllRoutes(ctx)
	if err != nil {
		return nil, err
	}
	set := &routeSet{byKey: make(map[string]*savedRoute, len(rows))}
	for _, row := range rows {
		saved := known.byKey[row.Key]
		if saved == nil || !saved.row.UpdatedAt.Equal(row.UpdatedAt) {
			if saved, err = compileRow(row); err != nil {
				return nil, fmt.Errorf("stored route %s: %w", row.Key, err)
			}
		}
		set.version += row.Revision
		set.newestFirst = append(set.newestFirst, saved)
		set.byKey[row.Key] = saved
	}
	s.routeSet.Store(set)
	return set, nil
}

func compileRow(row store.Route) (*savedRoute, error) {
	definition := api.Route{Key: row.Key, UpdatedAt: row.UpdatedAt.UTC()}
	if err := json.Unmarshal(row.Definition, &definition.RouteDefinition); err != nil {
		return nil, err
	}
	compiled, err := route.Compile(definition)
	return &savedRoute{compiled, row}, err
}

// matching returns the enabled routes that a request means: the one it names, or else all that match it.
func (set *routeSet) matching(named string, message route.Message) []*savedRoute {
	var found []*savedRoute
	for _, r := range set.newestFirst {
		if *r.Enabled && (r.Key == named || named == "" && r.Matches(message)) {
			found = append(found, r)
		}
	}
	return found
}

// prepare reads a request's parameters and fills in the steps.
func (r *savedRoute) prepare(message route.Message, given map[string]string) (map[string]string, []api.Step, error) {
	params, err := r.Bind(message, given)
	if err != nil {
		return nil, nil, err
	}
	steps, err := r.Fill(params)
	return params, steps, err
}
