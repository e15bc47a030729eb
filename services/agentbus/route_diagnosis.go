package agentbus

import (
	"context"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/services/agentbus/internal/store"
)

func (s *agentBus) matchRoute(ctx context.Context, _ *auth.Caller, in *api.RouteSample) (*api.RouteMatch, error) {
	set, err := s.routes(ctx)
	if err != nil {
		return nil, err
	}
	message := route.NewMessage(in.Text)
	found := set.matching("", message)
	match := &api.RouteMatch{Outcome: "ambiguous"}
	for _, r := range found {
		match.Routes = append(match.Routes, api.RouteName{Key: r.Key, Title: r.Title})
	}
	switch len(found) {
	case 0:
		match.Outcome = "unknown"
	case 1:
		match.Outcome = "matched"
		if match.Params, match.Steps, err = found[0].prepare(message, nil); err != nil {
			match.Outcome, match.Problem = "invalid", err.Error()
		}
	}
	return match, nil
}

func (s *agentBus) routeFailures(ctx context.Context, _ *auth.Caller, in *api.ByRouteKey) (*api.RouteFailures, error) {
	set, err := s.routes(ctx)
	if err != nil {
		return nil, err
	}
	r := set.byKey[in.Key]
	if r == nil {
		return nil, errNoRoute
	}
	rows, err := s.with(pg.Access{}).RouteFailures(ctx, store.RouteFailuresParams{Route: r.Key, Revision: r.row.Revision})
	failures := &api.RouteFailures{Steps: make([]int64, len(r.Steps))}
	for _, row := range rows {
		if row.Step >= 0 && int(row.Step) < len(r.Steps) {
			failures.Steps[row.Step] = row.Failures
		} else {
			failures.Elsewhere += row.Failures
		}
	}
	return failures, err
}
