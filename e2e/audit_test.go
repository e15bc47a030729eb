package e2e

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

func TestTheAuditLogReadsAsOne(t *testing.T) {
	s := ambittest.Start(t)
	saveRoute(t, s)
	mei := equip(t, s, s.Employee("mei"))
	read := func(query api.AuditQuery) (events []api.Event) {
		for event, err := range client.All(t.Context(), s.Admin.Client, api.ListAudit, query) {
			if err != nil {
				t.Fatal(err)
			}
			events = append(events, event)
		}
		return events
	}
	all := read(api.AuditQuery{Page: api.Page{Limit: api.MaxPageSize}})
	sources := map[string]bool{}
	for _, event := range all {
		sources[event.Source] = true
	}
	if len(sources) != len(internalapi.StoringServices) {
		t.Fatalf("events came from %v", sources)
	}
	since := all[len(all)-4].Time
	until := all[3].Time
	for name, c := range map[string]struct {
		query api.AuditQuery
		keeps func(api.Event) bool
	}{
		"small pages": {api.AuditQuery{}, func(api.Event) bool { return true }},
		"type":        {api.AuditQuery{Type: "task.created"}, func(e api.Event) bool { return e.Type == "task.created" }},
		"username":    {api.AuditQuery{Actor: "MEI"}, func(e api.Event) bool { return e.Actor == mei.ID.String() }},
		"system":      {api.AuditQuery{Actor: "system"}, func(e api.Event) bool { return e.Actor == "system" }},
		"times":       {api.AuditQuery{Since: since, Until: until}, func(e api.Event) bool { return !e.Time.Before(since) && !e.Time.After(until) }},
	} {
		c.query.Limit = 3
		want := slices.DeleteFunc(slices.Clone(all), func(e api.Event) bool { return !c.keeps(e) })
		if diff := cmp.Diff(want, read(c.query)); diff != "" || len(want) == 0 {
			t.Errorf("%s (%d wanted):\n%s", name, len(want), diff)
		}
	}
}
