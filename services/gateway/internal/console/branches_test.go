package console_test

import (
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestAConfirmationShowsBothBranchesAndWhichIsRuledOut(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	ambittest.Call(t, o.Admin.Client, api.SaveRoute, api.RouteChange{Key: "close", RouteDefinition: api.RouteDefinition{
		Title: "Close an order", Kind: api.RoutePlaybook, Origins: []string{erp}, Match: []string{`^close( as (?P<reason>.+))?$`},
		Steps: []api.Step{
			{Do: api.StepNavigate, URL: erp + "/orders/7"},
			{
				Do: api.StepIf, Param: "reason",
				Then: []api.Step{{Do: api.StepSelect, Name: "Reason", Option: "{{reason}}"}},
				Else: []api.Step{{Do: api.StepDoubleClick, Role: "button", Name: "Close"}},
			},
			{Do: api.StepExpect, Text: "Open", Exact: true, Absent: true},
		},
	}})
	o.grant(o.mia, "close")
	o.ask(o.mia, "close")

	b := o.tab(o.mia, "/inbox")
	b.sees(`#cards [data-number="2"]`, "If the request gives reason", "Otherwise")
	b.sees(`#cards [data-number="2"] [data-number="3"]`, "Will be skipped")
	b.sees(`#cards [data-number="2"] [data-number="4"]`, "Double-click the Close button", "Changes a record")
	b.sees(`#cards [data-number="5"]`, "Wait until no line of the page is exactly Open")
}
