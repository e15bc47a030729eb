package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/bench/internal/deployment"
	"github.com/ambitworks/ambit/client"
)

// grower makes inputs of any size, for one deployment.
type grower struct {
	ctx context.Context
	d   *deployment.Deployment
	// hired counts the employees in use, and routes the saved routes.
	hired, routes int
}

func growingInputs(ctx context.Context, d *deployment.Deployment) ([]input, error) {
	const employees, longestAddress, longestTyping, mostLabels = 200, 8192, 16384, 32
	g := &grower{ctx: ctx, d: d, routes: deployment.Routes + 1}
	return []input{
		{"Route, steps", 10, api.MaxRouteSteps, g.route(func(r *api.RouteDefinition, n int) { r.Steps = slices.Repeat(r.Steps[1:2], n) })},
		{"Route, parameters", 6, api.MaxRouteParams, g.route(func(r *api.RouteDefinition, n int) {
			for len(r.Params) < n {
				r.Params = append(r.Params, api.Param{Name: fmt.Sprint("p", len(r.Params)), Pattern: `\d{1,8}`})
			}
		})},
		{"Task text, characters", 80, api.MaxTaskText, g.taskText},
		{"Action, characters of a label", 40, api.MaxLabelLength, g.action(func(f *api.ActionFacts, n int) { f.Element.Labels = []string{prose(n)} })},
		{"Action, labels", 3, mostLabels, g.action(func(f *api.ActionFacts, n int) { f.Element.Labels = slices.Repeat([]string{prose(40)}, n) })},
		{"Action, typed characters", 25, longestTyping, g.action(func(f *api.ActionFacts, n int) { f.Action = api.BrowserAction{Kind: api.ActionType, Text: prose(n)} })},
		{"Action, characters of the address", 80, longestAddress, g.action(func(f *api.ActionFacts, n int) {
			f.Page.URL = (f.Page.URL + strings.Repeat("/items-in-stock-sorted-by-name-and-size", n))[:n]
		})},
		{"Website list, entries", 1, api.MaxSites, g.sites},
		{"AuthZEN batch, questions", 10, api.MaxEvaluations, g.questions},
		{"Delivery under 3 rules, bytes", 10_000, api.MaxDeliveryBytes, func(n int) (timedCall, error) { return g.deliveries(n, 3) }},
		{"Delivery of 10 KB, rules", 3, api.MaxRoutingRules, g.rules},
		{"Claim, todos", 10, api.MaxTodosPerCall, g.claim},
		{"Page, tasks", 20, api.MaxPageSize, g.page},
		{"Dashboard export, rows", 1000, 0, g.dashboardExport},
		{"Audit export, rows", 1000, 0, g.auditExport},
		{"Task intake, saved routes", 100, api.MaxRoutes, g.intake},
	}, d.Hire(ctx, employees)
}

func prose(characters int) string {
	const sentence = "Show the next page of items in stock by name "
	return strings.Repeat(sentence, characters/len(sentence)+1)[:characters]
}

// hire returns the number of an employee who has done nothing yet, and holds route 0.
func (g *grower) hire() int {
	g.hired += 2
	return g.hired
}

func do[In, Out any](g *grower, c *client.Client, op api.Op[In, Out], in In) error {
	_, err := client.Call(g.ctx, c, op, in)
	return err
}

func (g *grower) route(grow func(*api.RouteDefinition, int)) func(int) (timedCall, error) {
	return func(n int) (timedCall, error) {
		r := deployment.Playbook(deployment.Routes)
		grow(&r, n)
		return func(call int) error {
			r.Title = fmt.Sprint("Revision ", call)
			return do(g, g.d.Admin, api.SaveRoute, api.RouteChange{Key: deployment.RouteKey(deployment.Routes), RouteDefinition: r})
		}, nil
	}
}

func (g *grower) order(employee int, text string) timedCall {
	return func(int) error {
		return do(g, g.d.Employee(employee), api.CreateTask, api.NewTask{TaskRequest: api.TaskRequest{Text: text}})
	}
}

func (g *grower) taskText(n int) (timedCall, error) {
	const customer = "Northwind"
	text := deployment.Order(0)
	return g.order(g.hire(), strings.Replace(text, customer, prose(n-len(text)+len(customer)), 1)), nil
}

func (g *grower) intake(n int) (timedCall, error) {
	save := func(int) error {
		return do(g, g.d.Admin, api.SaveRoute, api.RouteChange{Key: deployment.RouteKey(g.routes), RouteDefinition: deployment.Playbook(g.routes)})
	}
	if n > api.MaxRoutes {
		return save, nil
	}
	for ; g.routes < n; g.routes++ {
		if err := save(0); err != nil {
			return nil, err
		}
	}
	return g.order(g.hire(), deployment.Order(0)), nil
}

// action prepares a browser action, made larger by grow, that is classified and becomes a card.
func (g *grower) action(grow func(*api.ActionFacts, int)) func(int) (timedCall, error) {
	return func(n int) (timedCall, error) {
		employee := g.d.Employee(g.hire())
		facts := api.ActionFacts{
			Action: api.BrowserAction{Kind: api.ActionClick}, Page: api.BrowserPage{URL: stockPages.String()},
			Element: &api.BrowserElement{Role: "searchbox", Labels: []string{"Search"}},
		}
		grow(&facts, n)
		return func(call int) error {
			return do(g, employee, api.AuthorizeAction, api.ActionRequest{SessionID: "tab", ActionID: fmt.Sprint(call), ActionFacts: facts})
		}, nil
	}
}

func (g *grower) sites(n int) (timedCall, error) {
	employee := g.d.Employee(g.hire())
	saved := &api.SiteList{}
	return func(call int) error {
		list := api.SiteList{Revision: saved.Revision}
		for i := range n {
			list.Scopes = append(list.Scopes, api.Site{Origin: stockPages.Origin, PathPrefix: fmt.Sprintf("/stock-%d-%d", call, i)})
		}
		answer, err := client.Call(g.ctx, employee, api.PutSites, list)
		if err == nil {
			saved = answer
		}
		return err
	}, nil
}

func (g *grower) questions(n int) (timedCall, error) {
	batch := api.Evaluations{PartialEvaluation: api.PartialEvaluation{Action: &api.AccessAction{Name: "execute"}}}
	for i := range n {
		batch.Evaluations = append(batch.Evaluations, api.PartialEvaluation{
			Subject:  &api.Entity{Type: "account", ID: deployment.EmployeeName(i / deployment.Routes)},
			Resource: &api.Entity{Type: "route", ID: deployment.RouteKey(i % deployment.Routes)},
		})
	}
	return func(int) error { return do(g, g.d.Admin, api.EvaluateMany, batch) }, nil
}

func wantItems(got, want int) error {
	if got != want {
		return fmt.Errorf("the answer has %d items, not %d", got, want)
	}
	return nil
}
