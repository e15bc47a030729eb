package agentbus_test

import (
	"encoding/csv"
	"regexp"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func (o *office) report(lead *ambittest.Person, filter api.DashboardFilter) *api.Dashboard {
	o.t.Helper()
	return ambittest.Call(o.t, lead.Client, api.GetDashboard, api.DashboardQuery{DashboardFilter: filter})
}

func (o *office) export(lead *ambittest.Person, filter api.DashboardFilter) [][]string {
	o.t.Helper()
	text, marked := strings.CutPrefix(string(ambittest.Call(o.t, lead.Client, api.ExportDashboard, filter).Body), "\ufeff")
	equal(o.t, marked, true)
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	is(o.t, err, nil)
	return rows
}

func (e *employee) askInWords(text string) uuid.UUID {
	e.t.Helper()
	in := api.TaskRequest{Text: text, Route: "restock", Params: map[string]string{"count": "1", "item": "nuts"}}
	return ambittest.Call(e.t, e.Client, api.CreateTask, api.NewTask{TaskRequest: in}).ID
}

func TestTheDashboardSpeaksInBusinessWords(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	lead := o.Add(api.RoleTeamLead, "lena")
	noah := o.hire("noah")
	w := o.mia.start()
	is(t, w.report(w.gets(o.mia.queue()), api.TaskSucceeded), nil)
	w.failWithScreenshot(w.gets(o.mia.queue()))
	is(t, w.write(w.gets(o.mia.queue())), nil)
	w.goodbye()
	noah.askInWords(`{"sku": "hidden-payload"}`)
	noah.do(api.DeleteTask, noah.do(api.CancelTask, noah.askInWords("hidden-deleted")).ID)

	board := o.report(lead, api.DashboardFilter{})
	equal(t, board.Summary, api.DashboardCounts{Total: 5, InProgress: 2, Succeeded: 1, Failed: 1, Cancelled: 1})
	equal(t, board.ByType[0], api.DashboardType{TaskType: "Refill a bin", DashboardCounts: board.Summary})
	equal(t, board.ByEmployee[0], api.DashboardEmployee{Employee: "mia", Username: "mia",
		DashboardCounts: api.DashboardCounts{Total: 3, InProgress: 1, Succeeded: 1, Failed: 1}})
	equal(t, len(board.ByDay), api.DefaultDashboardDays)
	equal(t, board.Stuck.Count, 1)
	equal(t, board.Stuck.Longest[0].Number, board.Items[2].Number)
	equal(t, board.Items[4].Request, "restock 12 of bolts")

	encoded, err := api.Marshal(board)
	is(t, err, nil)
	shown := string(encoded) + string(ambittest.Call(t, lead.Client, api.ExportDashboard, api.DashboardFilter{}).Body)
	technical := regexp.MustCompile(`hidden-|no field|R-77|outcome_unknown|awaiting_|worker_|"restock"|[0-9a-f]{8}-[0-9a-f]{4}-`)
	equal(t, technical.FindString(shown), "")

	for filter, want := range map[api.DashboardFilter]int{
		{Status: "all"}: 5, {Status: "in_progress"}: 2, {Employee: "NOAH"}: 2, {Employee: o.mia.ID.String(), Status: "failed"}: 1,
		{Route: "Refill a bin"}: 5, {Route: "restock"}: 5, {Route: "other"}: 0, {Employee: "nobody"}: 0,
	} {
		if board := o.report(lead, filter); board.Summary.Total != int64(want) || len(board.Items) != want {
			t.Errorf("%+v: got %+v", filter, board.Summary)
		}
	}
	for _, outsider := range []*ambittest.Person{o.Admin, o.mia.Person} {
		ambittest.Refused(t, api.Forbidden, outsider.Client, api.GetDashboard, api.DashboardQuery{})
		ambittest.Refused(t, api.Forbidden, outsider.Client, api.ExportDashboard, api.DashboardFilter{})
	}
}

func TestTasksCountOnTheirLocalDay(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	lead := o.Add(api.RoleTeamLead, "lena")
	for _, at := range []string{"2026-10-24T17:00:00Z", "2026-10-24T22:00:00Z", "2026-10-25T22:59:59Z", "2026-10-25T23:00:00Z"} {
		o.Exec(`update agentbus.tasks set created_at = $1 where id = $2`, at, o.mia.ask())
	}
	day := api.DashboardFilter{From: "2026-10-25", To: "2026-10-25"}
	equal(t, o.report(lead, day).Summary.Total, 2)

	day.TimeZone = "Europe/Berlin" // That day has 25 hours.
	rows := o.export(lead, day)
	equal(t, len(rows), 3)
	equal(t, rows[1][6]+" "+rows[2][6], "2026-10-25 23:59:59 2026-10-25 00:00:00")

	ambittest.Call(t, o.Admin.Client, api.UpdateSettings, api.SettingsChange{TimeZone: new("Asia/Shanghai")})
	days := o.report(lead, api.DashboardFilter{From: "2026-10-24", To: "2026-10-26"}).ByDay
	equal(t, [3]int64{days[0].Total, days[1].Total, days[2].Total}, [3]int64{0, 2, 2})
}

func TestTheExportKeepsTextAsTextAcrossPages(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	lead := o.Add(api.RoleTeamLead, "lena")
	for _, text := range []string{"给华为补货，\"急\"", "-5", "=1+1"} {
		o.mia.askInWords(text)
	}
	// Many tasks of one moment, so that pages end in the middle of it.
	o.Exec(`insert into agentbus.tasks (id, assignee_id, created_by, created_at, updated_at, waiting_since, generation, route_revision,
			timeout_seconds, status, cause, route, route_title, kind, history)
		select gen_random_uuid(), $1, $1, now() - interval '1 day', now(), now(), 0, 1, 1, 'succeeded', '', 'restock', '', '', '{}'
		from generate_series(1, $2::integer)`, o.mia.ID, 2*api.DashboardExportRows)

	rows := o.export(lead, api.DashboardFilter{Language: "zh-CN"})
	equal(t, [4]string{rows[1][3], rows[2][3], rows[3][3], rows[3][4]}, [4]string{"'=1+1", "-5", "给华为补货，\"急\"", "进行中"})
	numbers := map[string]bool{}
	for _, row := range rows[1:] {
		numbers[row[0]] = true
	}
	equal(t, len(rows)-1, 3+2*api.DashboardExportRows)
	equal(t, len(numbers), len(rows)-1)
}
