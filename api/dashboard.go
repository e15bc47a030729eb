package api

import "time"

// DashboardStatus is a task's status as a team lead sees it.
type DashboardStatus string

// The statuses. Every waiting and attention state is in progress.
const (
	DashboardInProgress DashboardStatus = "in_progress"
	DashboardSucceeded  DashboardStatus = "succeeded"
	DashboardFailed     DashboardStatus = "failed"
	DashboardCancelled  DashboardStatus = "cancelled"
)

// DashboardFilter chooses the tasks of a report, by the local day on which they arrived.
type DashboardFilter struct {
	From     string `json:"-" query:"from" doc:"The first day, as YYYY-MM-DD. Unless given, the report covers 30 days."`
	To       string `json:"-" query:"to" doc:"The last day, as YYYY-MM-DD; today unless given."`
	TimeZone string `json:"-" query:"time_zone" maxLength:"64" doc:"An IANA name; the organization's unless given."`
	Employee string `json:"-" query:"employee" maxLength:"200" doc:"A username or an account's id."`
	Route    string `json:"-" query:"route" maxLength:"200" doc:"A task type as the report names it, or a route's key."`
	Status   string `json:"-" query:"status" enum:"all,in_progress,succeeded,failed,cancelled" doc:"all unless given."`
	Language string `json:"-" query:"language" enum:"en,zh-CN" doc:"The language of explanations; the organization's unless given."`
}

// DashboardQuery is the input of GetDashboard.
type DashboardQuery struct {
	DashboardFilter
	Page
}

// DashboardCounts counts tasks by status.
type DashboardCounts struct {
	Total      int64 `json:"total"`
	InProgress int64 `json:"in_progress"`
	Succeeded  int64 `json:"succeeded"`
	Failed     int64 `json:"failed"`
	Cancelled  int64 `json:"cancelled"`
}

// DashboardItem is one task, in business words.
type DashboardItem struct {
	Number      int64           `json:"number"`
	Employee    string          `json:"employee"`
	TaskType    string          `json:"task_type"`
	Request     string          `json:"request" doc:"The original text, or a short explanation if that is machine-shaped or deleted."`
	Status      DashboardStatus `json:"status" enum:"in_progress,succeeded,failed,cancelled"`
	Explanation string          `json:"explanation"`
	CreatedAt   time.Time       `json:"created_at" doc:"In the report's time zone."`
}

// DashboardDay counts one local day.
type DashboardDay struct {
	Day string `json:"day"`
	DashboardCounts
}

// DashboardEmployee counts one employee's tasks.
type DashboardEmployee struct {
	Employee string `json:"employee"`
	Username string `json:"username" doc:"The value for the employee filter."`
	DashboardCounts
}

// DashboardType counts one type of task.
type DashboardType struct {
	TaskType string `json:"task_type" doc:"Also the value for the route filter."`
	DashboardCounts
}

// DashboardStuck is what needs someone now, whatever the report's days and status.
type DashboardStuck struct {
	Count   int64                `json:"count"`
	Longest []DashboardStuckItem `json:"longest" doc:"Those that have waited longest."`
}

// DashboardStuckItem is a task that is blocked, has an unknown outcome, or has waited over an hour.
type DashboardStuckItem struct {
	DashboardItem
	Since time.Time `json:"since"`
}

// DashboardPage is some of a report's tasks, with the defaults of its filter filled in.
type DashboardPage struct {
	From       string          `json:"from"`
	To         string          `json:"to"`
	TimeZone   string          `json:"time_zone"`
	Language   string          `json:"language"`
	Items      []DashboardItem `json:"items"`
	NextCursor Cursor          `json:"next_cursor"`
}

// Dashboard is a team lead's report. It holds no id, code, payload or technical text.
type Dashboard struct {
	Summary DashboardCounts `json:"summary"`
	DashboardPage
	ByDay      []DashboardDay      `json:"by_day" doc:"Every day of the report, oldest first."`
	ByEmployee []DashboardEmployee `json:"by_employee" doc:"The 100 busiest, busiest first."`
	ByType     []DashboardType     `json:"by_type" doc:"Busiest first."`
	Stuck      DashboardStuck      `json:"stuck"`
}

// GetDashboard reports on every employee's tasks.
var GetDashboard = define[DashboardQuery, Dashboard](Spec{
	Name: "dashboard.get", Service: AgentBus, Method: "GET", Path: "/v1/dashboard",
	Summary: "Report on all employees' tasks", Callers: People, Permission: DashboardRead,
})

// ExportDashboard streams a report's tasks as a spreadsheet.
var ExportDashboard = define[DashboardFilter, File](Spec{
	Name: "dashboard.export", Service: Gateway, Method: "GET", Path: "/v1/dashboard.csv",
	Summary: "Export a report's tasks as CSV", Callers: People, Permission: DashboardRead, Media: "text/csv", Stream: true,
})
