package console

import (
	"net/url"
	"time"

	"github.com/ambitworks/ambit/api"
)

const dashboardRows = 20

var dashboardStatuses = []api.DashboardStatus{api.DashboardSucceeded, api.DashboardInProgress, api.DashboardFailed, api.DashboardCancelled}

// share is one employee's or one task type's part of a report.
type share struct {
	Name, Link string
	api.DashboardCounts
	Segments []segment
}

// period is a ready-made range of days.
type period struct {
	Days    int
	Link    string
	Current bool
}

func showDashboard(v *visit) error {
	report, err := call(v, api.GetDashboard, api.DashboardQuery{Page: api.Page{Cursor: v.page().Cursor, Limit: dashboardRows}, DashboardFilter: api.DashboardFilter{
		From: v.field("from"), To: v.field("to"), Employee: v.field("employee"), Route: v.field("route"),
		Status: v.field("status"), Language: string(v.language),
	}})
	if err != nil {
		return err
	}
	var employees, types []share
	for _, row := range report.ByEmployee {
		employees = append(employees, share{
			row.Employee, v.link("employee", row.Username), row.DashboardCounts, stack(row.DashboardCounts, report.ByEmployee[0].Total),
		})
	}
	for _, row := range report.ByType {
		types = append(types, share{row.TaskType, v.link("route", row.TaskType), row.DashboardCounts, stack(row.DashboardCounts, report.ByType[0].Total)})
	}
	export := url.Values{"from": {report.From}, "to": {report.To}, "language": {report.Language}}
	for _, name := range []string{"employee", "route", "status"} {
		if value := v.field(name); value != "" {
			export.Set(name, value)
		}
	}
	pages := v.pager(report.NextCursor)
	if pages.Next != "" {
		pages.Next += "#report"
	}
	return v.show("dashboard", v.t("Dashboard"), view{
		"Report": report, "Chart": v.chart(report.ByDay), "Summary": stack(report.Summary, report.Summary.Total),
		"Employees": employees, "Types": types, "Statuses": dashboardStatuses, "Periods": v.periods(report),
		"Pager": pages, "Export": api.ExportDashboard.Path + "?" + export.Encode(),
	})
}

func (v *visit) periods(report *api.Dashboard) []period {
	today := time.Now().In(v.zone)
	var periods []period
	for _, days := range []int{7, 30, 90} {
		from := today.AddDate(0, 0, 1-days).Format(time.DateOnly)
		to := today.Format(time.DateOnly)
		periods = append(periods, period{days, v.link("from", from, "to", to), from == report.From && to == report.To})
	}
	return periods
}
