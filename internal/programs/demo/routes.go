package demo

import (
	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
)

// routes are the task types of the sample ERP. Each of them really runs there.
func routes(origin string) []api.RouteChange {
	return []api.RouteChange{
		{Key: "demo-sales-order", RouteDefinition: sampleerp.LinesRoute(origin)},
		{Key: "demo-stock-check", RouteDefinition: sampleerp.StockRoute(origin)},
		{Key: "demo-stock-level", RouteDefinition: api.RouteDefinition{
			Title:   "Look up a stock level",
			Kind:    api.RoutePlaybook,
			Origins: []string{origin},
			Match:   []string{`(?i)^how many of item (?P<item>\d+)\??$`},
			Params:  []api.Param{{Name: "item", Pattern: `\d+`}},
			Steps: []api.Step{
				{Do: api.StepNavigate, URL: origin + "/stock/{{item}}"},
				{Do: api.StepRead, Selector: "#on-hand", As: "on_hand"},
			},
		}},
		{Key: "demo-retire-item", RouteDefinition: api.RouteDefinition{
			Title:   "Retire a stock item",
			Kind:    api.RoutePlaybook,
			Origins: []string{origin},
			Match:   []string{`(?i)^retire item (?P<item>\d+)$`},
			Params:  []api.Param{{Name: "item", Pattern: `\d+`}},
			Steps: []api.Step{
				{Do: api.StepNavigate, URL: origin + "/stock/{{item}}"},
				{Do: api.StepClick, Role: "button", Name: "Delete"},
				{Do: api.StepExpect, Text: "Low stock only"},
			},
		}},
	}
}
