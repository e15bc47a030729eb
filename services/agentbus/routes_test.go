package agentbus_test

import (
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

func TestAStoredRouteThatNoLongerCompilesStopsOnlyItself(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.mia.learn("wiki", "wiki")
	for _, spoil := range []string{
		`convert_to(replace(convert_from(definition, 'UTF8'), '(?is)', '(?<'), 'UTF8')`,
		`convert_to(replace(convert_from(definition, 'UTF8'), '"as":', '"from_the_future":1,"as":'), 'UTF8')`,
		`'not JSON'`,
	} {
		o.Exec(`update agentbus.routes set revision = revision + 1, updated_at = now(), definition = ` + spoil + ` where key = 'restock'`)
		ambittest.Refused(t, api.RouteUnknown, o.mia.Client, api.CreateTask, asking("restock 12 of bolts"))
		ambittest.Refused(t, api.RouteUnknown, o.mia.Client, api.CreateTask, api.NewTask{TaskRequest: api.TaskRequest{Text: "x", Route: "restock"}})
		o.mia.queueOn("wiki")
		equal(t, len(ambittest.Call(t, o.mia.Client, api.ListRoutes, api.Page{}).Items), 1)
		all := ambittest.Call(t, o.Admin.Client, api.ListRoutes, api.Page{}).Items
		if len(all) != 2 || all[0].Problem != "" || all[1].Problem == "" {
			t.Fatalf("got %+v", all)
		}
		equal(t, ambittest.Call(t, o.Admin.Client, api.SaveRoute, restock()).Problem, "")
		o.mia.ask()
	}
}

func TestRoutesArePinnedCheckedAndShownOnlyToThoseGranted(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	id := o.mia.queue()
	changed := restock()
	ambittest.Call(t, o.Admin.Client, api.SaveRoute, changed)
	changed.Steps[submitStep].Name = "Discard"
	ambittest.Call(t, o.Admin.Client, api.SaveRoute, changed)
	equal(t, len(o.Events(audit.RouteSaved)), 2)
	equal(t, o.mia.task(id).Steps[submitStep].Name, "Restock")

	for _, own := range []string{o.URL, strings.Replace(o.URL, "127.0.0.1", "LOCALHOST", 1)} {
		changed.Origins = []string{"https://stock.example.com", own}
		equal(t, ambittest.Refused(t, api.InvalidRequest, o.Admin.Client, api.SaveRoute, changed).Field, "origins[1]")
	}
	match := ambittest.Call(t, o.Admin.Client, api.MatchRoute, api.RouteSample{Text: "restock 3 of nuts"})
	if match.Outcome != "matched" || match.Steps[submitStep].Name != "Discard" {
		t.Errorf("got %+v", match)
	}
	equal(t, ambittest.Call(t, o.Admin.Client, api.MatchRoute, api.RouteSample{Text: "restock some of nuts"}).Outcome, "invalid")

	_, bot := o.mia.channel()
	stranger := o.Employee("noah").Client
	equal(t, len(ambittest.Call(t, bot, api.ListChannelRoutes, api.Page{}).Items), 1)
	equal(t, len(ambittest.Call(t, stranger, api.ListRoutes, api.Page{}).Items), 0)
	ambittest.Refused(t, api.NotFound, stranger, api.GetRoute, api.ByRouteKey{Key: "restock"})
}
