package client_test

import (
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// The examples call a real deployment, as an employee who holds the route "restock".
var gatewayURL, password, personalToken string

func TestMain(m *testing.M) {
	ambittest.MainWithExamples(m, func(t testing.TB, s *ambittest.Stack) {
		mei := s.Employee("mei")
		ambittest.Call(t, s.Admin.Client, api.SaveRoute, api.RouteChange{Key: "restock", RouteDefinition: api.RouteDefinition{
			Title:   "Restock an item",
			Kind:    api.RoutePlaybook,
			Origins: []string{"https://erp.example.com"},
			Match:   []string{"^restock (?P<item>.+)$"},
			Params:  []api.Param{{Name: "item"}},
			Steps:   []api.Step{{Do: api.StepNavigate, URL: "https://erp.example.com/stock?item={{item}}"}},
		}})
		ambittest.Call(t, s.Admin.Client, api.GrantRoute, api.AccountRoute{ID: mei.ID, Key: "restock"})
		gatewayURL = s.URL
		password = ambittest.Password
		personalToken = s.PersonalToken(mei, api.TaskRead, api.TaskWrite, api.EndpointRead, api.EndpointWrite).Token
	})
}
