package routes

import (
	"context"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes/internal/store"
)

func (c *Catalog) matchRoute(ctx context.Context, _ *auth.Caller, in *api.RouteSample) (*api.RouteMatch, error) {
	set, err := c.Current(ctx)
	if err != nil {
		return nil, err
	}
	message := route.NewMessage(in.Text)
	found := set.Matching("", message)
	match := &api.RouteMatch{Outcome: "ambiguous"}
	for _, r := range found {
		match.Routes = append(match.Routes, api.RouteName{Key: r.Key, Title: r.Title})
	}
	switch len(found) {
	case 0:
		match.Outcome = "unknown"
	case 1:
		match.Outcome = "matched"
		preparer, err := c.Preparer(ctx, found[0])
		if err != nil {
			return nil, err
		}
		values, steps, err := preparer.Prepare(message, nil)
		if err != nil {
			match.Outcome = "invalid"
			match.Problem = err.Error()
		}
		match.Params = values.Params
		match.Lists = values.Lists
		match.Steps = steps
	}
	return match, nil
}

func (c *Catalog) routeFailures(ctx context.Context, _ *auth.Caller, in *api.ByRouteKey) (*api.RouteFailures, error) {
	set, err := c.Current(ctx)
	if err != nil {
		return nil, err
	}
	r := set.byKey[in.Key]
	if r == nil {
		return nil, errNoRoute
	}
	rows, err := store.New(c.env.DB.With(pg.Access{})).RouteFailures(ctx, store.RouteFailuresParams{Route: r.Key, Revision: r.row.Revision})
	failures := &api.RouteFailures{Steps: make([]int64, route.Count(r.Steps))}
	for _, row := range rows {
		if row.Step >= 0 && int(row.Step) < len(failures.Steps) {
			failures.Steps[row.Step] = row.Failures
		} else {
			failures.Elsewhere += row.Failures
		}
	}
	return failures, err
}

// CountFailure notes, once tx commits, that a run of this revision of a route failed at a step, which may be unknown.
func CountFailure(ctx context.Context, tx *pg.Tx, key string, revision int64, step *int) error {
	const unknownStep = -1
	failure := store.CountFailureParams{Route: key, Revision: revision, Step: unknownStep}
	if step != nil && *step >= 0 && *step < api.MaxRouteSteps {
		failure.Step = int32(*step)
	}
	return store.New(tx.Later()).CountFailure(ctx, failure)
}
