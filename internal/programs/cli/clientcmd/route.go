package clientcmd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) routeCommand() *cobra.Command {
	return command.Group("route", "Define the kinds of task",
		a.routeApply(),
		listCommand(a, "list", "List the routes, or as an employee those granted to you", api.ListRoutes, nil, command.Table[api.Route]{
			Header: "KEY,TITLE,KIND,ENABLED,ORIGINS", Empty: "There is no route for you. An administrator adds one with `ambit route apply FILE`, and grants it.",
			Row: func(r api.Route) []string {
				enabled := yesNo(*r.Enabled)
				if r.Problem != "" {
					enabled = "out of service"
				}
				return []string{r.Key, r.Title, string(r.Kind), enabled, command.Commas(r.Origins)}
			},
		}),
		command.New("show KEY", "Show a route; with --json, as a file that apply reads", func(ctx context.Context, args []string) error {
			return perform(ctx, a, api.GetRoute, api.ByRouteKey{Key: args[0]}, a.printRoute)
		}),
		a.routeSwitch("enable", "Let a route take requests", true),
		a.routeSwitch("disable", "Stop a route from taking requests; its tasks carry on", false),
		command.New("match TEXT...", "See which route a message would match, and the steps it would get", func(ctx context.Context, args []string) error {
			return perform(ctx, a, api.MatchRoute, api.RouteSample{Text: strings.Join(args, " ")}, a.printMatch)
		}),
		command.New("failures KEY", "Count the failures at each step since a route last changed", a.routeFailures),
	)
}

func (a *app) routeApply() *cobra.Command {
	return applyCommand(a, definitions[api.Route]{
		noun:  "route",
		read:  a.ReadRoute,
		keyOf: func(r api.Route) string { return r.Key },
		save: func(ctx context.Context, r api.Route) (*api.Route, error) {
			return call(ctx, a, api.SaveRoute, api.RouteChange{Key: r.Key, RouteDefinition: r.RouteDefinition})
		},
	})
}

func (a *app) routeSwitch(verb, short string, enabled bool) *cobra.Command {
	return command.New(verb+" KEY", short, func(ctx context.Context, args []string) error {
		r, err := call(ctx, a, api.GetRoute, api.ByRouteKey{Key: args[0]})
		if err != nil {
			return err
		}
		if r.Problem != "" {
			// Saving it back would drop whatever this version could not read, and put the rest in service.
			return fmt.Errorf("route %s is out of service (%s): mend its file and run `ambit route apply`", r.Key, r.Problem)
		}
		r.Enabled = &enabled
		return perform(ctx, a, api.SaveRoute, api.RouteChange{Key: r.Key, RouteDefinition: r.RouteDefinition}, says[api.Route](a, "Route %s is %sd.", r.Key, verb))
	})
}

func (a *app) printRoute(r *api.Route) {
	pairs := []string{"Key", r.Key, "Title", r.Title, "Kind", string(r.Kind), "Enabled", yesNo(*r.Enabled), "Origins", command.Commas(r.Origins)}
	for _, pattern := range r.Match {
		pairs = append(pairs, "Match", pattern)
	}
	for _, param := range r.Params {
		pairs = append(pairs, "Parameter", describeParam(param))
		for _, field := range param.Fields {
			pairs = append(pairs, "  Field", describeParam(field))
		}
	}
	a.Fields(append(pairs, "Out of service", r.Problem)...)
	a.printSteps(r.Steps)
}

func describeParam(p api.Param) string {
	if p.Type != "" {
		p.Name += " (" + string(p.Type) + ")"
	}
	return p.Name + " " + p.Pattern + p.Each
}

func (a *app) printSteps(steps []api.Step) {
	if len(steps) > 0 {
		a.Say("")
	}
	for _, line := range wording.Outline(steps) {
		a.Say("%s", line)
	}
}

func (a *app) printMatch(match *api.RouteMatch) {
	var keys []string
	for _, r := range match.Routes {
		keys = append(keys, r.Key)
	}
	a.Fields(append([]string{"Outcome", match.Outcome, "Route", command.Commas(keys), "Problem", match.Problem}, command.Labelled("Parameter ", match.Params)...)...)
	for _, name := range slices.Sorted(maps.Keys(match.Lists)) {
		for i, item := range match.Lists[name] {
			a.Fields(command.Labelled(fmt.Sprintf("Item %d of %s: ", i+1, name), item)...)
		}
	}
	a.printSteps(match.Steps)
}

func (a *app) routeFailures(ctx context.Context, args []string) error {
	key := api.ByRouteKey{Key: args[0]}
	r, err := call(ctx, a, api.GetRoute, key)
	if err != nil {
		return err
	}
	return perform(ctx, a, api.GetRouteFailures, key, func(failures *api.RouteFailures) {
		rows := [][]string{{"FAILURES", "STEP"}}
		steps := route.Flatten(r.Steps)
		// The route may have been saved again between the two calls.
		for i, count := range failures.Steps[:min(len(failures.Steps), len(steps))] {
			rows = append(rows, []string{strconv.FormatInt(count, 10), fmt.Sprintf("%d. %s", i+1, wording.StepWithID(steps[i].Step))})
		}
		a.Align(append(rows, []string{strconv.FormatInt(failures.Elsewhere, 10), "At no known step"}))
	})
}
