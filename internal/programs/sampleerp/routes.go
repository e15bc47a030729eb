package sampleerp

import "github.com/ambitworks/ambit/api"

// OrderRoute is a playbook that turns "order 12 for Acme" into a sales order in the ERP at origin.
func OrderRoute(origin string) api.RouteDefinition {
	return api.RouteDefinition{
		Title:   "Create a sales order",
		Kind:    api.RoutePlaybook,
		Origins: []string{origin},
		Match:   []string{`(?i)^order (?P<quantity>\d+) for (?P<customer>.+)$`},
		Params:  []api.Param{{Name: "quantity", Pattern: `\d+`}, {Name: "customer"}},
		Steps: []api.Step{
			{Do: api.StepNavigate, URL: origin + "/orders/new"},
			{Do: api.StepType, Role: "textbox", Name: "Customer", Text: "{{customer}}", Repeatable: true},
			{Do: api.StepType, Selector: "#qty", Text: "{{quantity}}", Repeatable: true},
			{Do: api.StepClick, Role: "button", Name: "Create order"},
			{Do: api.StepExpect, Text: "Order created"},
			{Do: api.StepRead, Selector: "#order-number", As: "order_number"},
		},
	}
}

// LinesRoute is OrderRoute for any number of lines, as in "order 12 x Steel washer, 4 x Brass hinge for Acme".
func LinesRoute(origin string) api.RouteDefinition {
	lastLine := api.StepScope{Selector: ".line:last-child"}
	r := OrderRoute(origin)
	r.Match = []string{`(?i)^order (?P<lines>\d.*?) for (?P<customer>.+)$`}
	r.Params = []api.Param{{Name: "customer"}, {
		Name: "lines", Type: api.ParamList, Each: `(?P<quantity>\d+)(?: x (?P<item>[^,]+))?`,
		Fields: []api.Param{{Name: "quantity", Type: api.ParamNumber}, {Name: "item", Default: new("Copper flange")}},
	}}
	r.Steps[2] = api.Step{Do: api.StepEach, In: "lines", Steps: []api.Step{
		{Do: api.StepType, Role: "textbox", Name: "Quantity", Within: lastLine, Text: "{{quantity}}", Repeatable: true},
		{Do: api.StepChoose, Role: "combobox", Name: "Item", Within: lastLine, Option: "{{item}}", Repeatable: true},
		{Do: api.StepClick, Role: "button", Name: "Add a line", Repeatable: true},
	}}
	return r
}

// StockRoute lets an agent look into the stock of the ERP at origin, on a request such as "check stock of bolts".
func StockRoute(origin string) api.RouteDefinition {
	return api.RouteDefinition{
		Title:   "Look into the stock",
		Kind:    api.RouteAgent,
		Origins: []string{origin},
		Match:   []string{`(?i)^check stock\b`},
	}
}
