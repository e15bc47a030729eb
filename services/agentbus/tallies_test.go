package agentbus_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func (o *office) awaitTallies() {
	o.t.Helper()
	conn := o.SQL()
	ambittest.Eventually(o.t, "every change is tallied", func() (done bool) {
		is(o.t, conn.QueryRow(o.t.Context(), `select not exists (select from agentbus.task_changes)`).Scan(&done), nil)
		return done
	})
}

func TestATalliedTaskThatIsResumedCountsOnce(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	lead := o.Add(api.RoleTeamLead, "lena")
	w := o.mia.start()
	id := w.gets(o.mia.queue())
	counts := func(want api.DashboardCounts) {
		t.Helper()
		board := o.report(lead, api.DashboardFilter{})
		equal(t, [3]api.DashboardCounts{board.Summary, board.ByType[0].DashboardCounts, board.ByEmployee[0].DashboardCounts}, [3]api.DashboardCounts{want, want, want})
	}
	is(t, w.report(id, api.TaskFailed), nil)
	o.awaitTallies()
	counts(api.DashboardCounts{Total: 1, Failed: 1})
	o.mia.do(api.ResumeTask, id)
	counts(api.DashboardCounts{Total: 1, InProgress: 1})
	is(t, w.report(w.gets(id), api.TaskSucceeded), nil)
	o.awaitTallies()
	counts(api.DashboardCounts{Total: 1, Succeeded: 1})
	failed := o.report(lead, api.DashboardFilter{Status: "failed"})
	equal(t, len(failed.ByType)+len(failed.ByEmployee), 0)
}

func TestAReportsCountsAreThoseOfItsItemsInEveryTimeZone(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	lead := o.Add(api.RoleTeamLead, "lena")
	noah := o.hire("noah")
	// One task on each side of every quarter of an hour, for four days in which Lord Howe's clocks change.
	o.Exec(`insert into agentbus.tasks (id, assignee_id, created_by, created_at, updated_at, waiting_since, generation, route_revision,
			timeout_seconds, status, cause, route, route_title, kind, history)
		select gen_random_uuid(), case when n % 3 = 0 then $1::uuid else $2 end, $1,
			'2026-10-02T00:00Z'::timestamptz + n / 2 * interval '15 minutes' - n % 2 * interval '1 microsecond', now(), now(), 0, 1, 1,
			(array['succeeded', 'failed', 'cancelled', 'blocked', 'succeeded'])[1 + n % 5], '', case when n % 7 = 0 then 'other' else 'restock' end, '', '', '{}'
		from generate_series(0, 4 * 96 * 2) n`, o.mia.ID, noah.ID)
	o.awaitTallies()

	rapid.Check(t, func(r *rapid.T) {
		oneOf := func(name string, choices ...string) string { return rapid.SampledFrom(choices).Draw(r, name) }
		filter := api.DashboardFilter{
			From: oneOf("from", "2026-10-02", "2026-10-03", "2026-10-04"), To: oneOf("to", "2026-10-04", "2026-10-05"),
			TimeZone: oneOf("zone", "UTC", "Asia/Kathmandu", "Australia/Lord_Howe", "America/St_Johns", "Pacific/Kiritimati"),
			Employee: oneOf("employee", "", "", "noah"), Route: oneOf("route", "", "", "restock"), Status: oneOf("status", "", "failed", "in_progress"),
		}
		listed := map[string]int64{}
		counted := map[string]int64{}
		for query := (api.DashboardQuery{DashboardFilter: filter, Page: api.Page{Limit: api.MaxPageSize}}); ; {
			board, err := client.Call(t.Context(), lead.Client, api.GetDashboard, query)
			is(t, err, nil)
			for _, item := range board.Items {
				listed[item.CreatedAt.Format(time.DateOnly)]++
				listed[item.Employee]++
				listed[item.TaskType]++
			}
			if query.Cursor = board.NextCursor; query.Cursor.IsZero() {
				break
			}
		}
		board := o.report(lead, filter)
		for _, day := range board.ByDay {
			if day.Total != 0 {
				counted[day.Day] = day.Total
			}
		}
		for _, employee := range board.ByEmployee {
			counted[employee.Employee] = employee.Total
		}
		for _, kind := range board.ByType {
			counted[kind.TaskType] = kind.Total
		}
		if diff := cmp.Diff(listed, counted); diff != "" {
			r.Fatalf("-listed +counted:\n%s", diff)
		}
	})
}
