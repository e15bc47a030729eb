package agentbus_test

import (
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestNumbersAreReadAsTheOrganizationWritesThemAndTypedAsTheSiteDoes(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	typed := restock()
	typed.Params[0] = api.Param{Name: "count", Type: api.ParamNumber}
	typed.Params = append(typed.Params, api.Param{Name: "bins", Type: api.ParamList, Fields: []api.Param{{Name: "bin"}}, Default: new("")})
	ambittest.Call(t, o.Admin.Client, api.SaveRoute, typed)
	refusal := ambittest.Refused(t, api.InvalidRequest, o.mia.Client, api.CreateTask, asking("restock 1.125 of oil"))
	if !strings.Contains(refusal.Error(), "1125 or 1.125") {
		t.Errorf("the refusal lacks the two readings: %v", refusal)
	}

	ambittest.Refused(t, api.InvalidRequest, o.Admin.Client, api.UpdateSettings, api.SettingsChange{Locale: new("British")})
	ambittest.Call(t, o.Admin.Client, api.UpdateSettings, api.SettingsChange{Locale: new("en_gb")})
	ambittest.Call(t, o.Admin.Client, api.SaveApp, api.AppChange{Key: "stock", AppDefinition: api.AppDefinition{
		Title: "Stock", Origins: typed.Origins, Identity: api.AppIdentity{None: true}, Locale: "de-DE",
	}})
	request := asking("restock 1.125 of oil")
	request.Params = api.Params{}
	request.Params.SetList("bins", []api.Params{{"bin": "A1"}, {"bin": "B2"}})
	task := ambittest.Call(t, o.mia.Client, api.CreateTask, request)
	equal(t, task.Params["count"], "1.125")
	equal(t, task.Steps[1].Text, "1,125")
	equal(t, task.Lists["bins"][1]["bin"], "B2")
}
