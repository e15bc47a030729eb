// Package reports is the team leads' dashboard. It reads every employee's tasks, changes
// none, and shows nothing of one but its request and its status in business words.
package reports

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/directory"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/agentbus/internal/reports/internal/calendar"
	"github.com/ambitworks/ambit/services/agentbus/internal/reports/internal/store"
	"github.com/ambitworks/ambit/services/agentbus/internal/reports/internal/summary"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
)

type server struct {
	*service.Env
	routes *routes.Catalog
}

// Start serves the dashboard, and keeps its tallies.
func Start(env *service.Env, routeCatalog *routes.Catalog) {
	s := &server{Env: env, routes: routeCatalog}
	bus.Handle(env.Server, api.GetDashboard, s.getDashboard)
	bus.Handle(env.Server, internalapi.ReadDashboardRows, s.exportRows)
	env.Every(min(tallyInterval, env.Config.WorkerStaleAfter), "tally finished tasks", s.tally)
}

// queries runs each query as a transaction of its own.
func (s *server) queries(access pg.Access) *store.Queries { return store.New(s.DB.With(access)) }

var reporting = pg.For("dashboard")

// selection is a report's filter, resolved. A nil employee, routes or statuses selects all.
type selection struct {
	calendar.Days
	language         string
	employee         *uuid.UUID
	routes, statuses []string
	set              *routes.Set
}

func (sel *selection) since() time.Time { return sel.Midnights[0] }
func (sel *selection) until() time.Time { return sel.Midnights[len(sel.Names)] }

// taskType is a route's present title, so that renaming one does not split its figures.
func (sel *selection) taskType(key string) string { return sel.set.Title(key) }

func (s *server) resolve(ctx context.Context, filter api.DashboardFilter) (*selection, error) {
	settings, err := bus.Call(ctx, s.Bus, internalapi.ReadSettings, bus.From{}, api.Empty{})
	if err != nil {
		return nil, err
	}
	sel := &selection{language: cmp.Or(filter.Language, settings.Language)}
	if sel.Days, err = calendar.Between(filter.From, filter.To, cmp.Or(filter.TimeZone, settings.TimeZone), time.Now()); err != nil {
		return nil, err
	}
	if sel.set, err = s.routes.Current(ctx); err != nil {
		return nil, err
	}
	if filter.Employee != "" {
		employee, err := s.Directory.Ask(ctx, directory.Named(filter.Employee))
		if err != nil {
			return nil, err
		}
		sel.employee = &employee.ID
	}
	if filter.Route != "" {
		sel.routes = sel.set.KeysNamed(filter.Route)
	}
	for _, status := range api.TaskStatuses {
		if string(summary.Status(status)) == filter.Status {
			sel.statuses = append(sel.statuses, string(status))
		}
	}
	return sel, nil
}

func (s *server) getDashboard(ctx context.Context, _ *auth.Caller, in *api.DashboardQuery) (*api.Dashboard, error) {
	sel, err := s.resolve(ctx, in.DashboardFilter)
	if err != nil {
		return nil, err
	}
	board := &api.Dashboard{}
	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error { return s.countDaysAndTypes(ctx, sel, board) })
	parts.Go(func() (err error) {
		board.ByEmployee, err = s.countEmployees(ctx, sel)
		return err
	})
	parts.Go(func() (err error) {
		if board.DashboardPage, err = s.reportPage(ctx, sel, in.Cursor, in.Size()); err != nil {
			return err
		}
		board.Stuck, err = s.findStuck(ctx, sel)
		return err
	})
	return board, parts.Wait()
}

func add(counts *api.DashboardCounts, status string, tasks int64) {
	counts.Total += tasks
	switch summary.Status(api.TaskStatus(status)) {
	case api.DashboardSucceeded:
		counts.Succeeded += tasks
	case api.DashboardFailed:
		counts.Failed += tasks
	case api.DashboardCancelled:
		counts.Cancelled += tasks
	case api.DashboardInProgress:
		counts.InProgress += tasks
	}
}

func (s *server) countDaysAndTypes(ctx context.Context, sel *selection, board *api.Dashboard) error {
	wanted := store.CountByDayAndRouteParams{
		Since: sel.since(), Until: sel.until(), Midnights: sel.Midnights, Employee: sel.employee, Routes: sel.routes, Statuses: sel.statuses,
	}
	wanted.TalliedSince, wanted.TalliedUntil = sel.tallied(routeSpan, sel.employee == nil)
	rows, err := s.queries(reporting).CountByDayAndRoute(ctx, wanted)
	for _, name := range sel.Names {
		board.ByDay = append(board.ByDay, api.DashboardDay{Day: name})
	}
	places := map[string]int{}
	for _, row := range rows {
		title := sel.taskType(row.Route)
		if _, known := places[title]; !known {
			places[title] = len(board.ByType)
			board.ByType = append(board.ByType, api.DashboardType{TaskType: title})
		}
		add(&board.Summary, row.Status, row.Tasks)
		add(&board.ByDay[row.Day-1].DashboardCounts, row.Status, row.Tasks)
		add(&board.ByType[places[title]].DashboardCounts, row.Status, row.Tasks)
	}
	slices.SortFunc(board.ByType, func(a, b api.DashboardType) int {
		return cmp.Or(cmp.Compare(b.Total, a.Total), cmp.Compare(a.TaskType, b.TaskType))
	})
	return err
}

func (s *server) countEmployees(ctx context.Context, sel *selection) ([]api.DashboardEmployee, error) {
	wanted := store.CountByEmployeeParams{
		Since: sel.since(), Until: sel.until(), Employee: sel.employee, Routes: sel.routes, Statuses: sel.statuses, RowLimit: api.MaxDashboardEmployees,
	}
	wanted.TalliedSince, wanted.TalliedUntil = sel.tallied(employeeSpan, sel.employee == nil && sel.routes == nil)
	rows, err := s.queries(reporting).CountByEmployee(ctx, wanted)
	if err != nil {
		return nil, err
	}
	accounts := make([]uuid.UUID, len(rows))
	for i, row := range rows {
		accounts[i] = row.AssigneeID
	}
	people, err := s.Directory.AccountStates(ctx, accounts)
	counted := make([]api.DashboardEmployee, len(rows))
	for i, row := range rows {
		counted[i] = api.DashboardEmployee{
			Employee: people[row.AssigneeID].Name(), Username: people[row.AssigneeID].Username,
			DashboardCounts: api.DashboardCounts{
				Total: row.Total, Succeeded: row.Succeeded, Failed: row.Failed, Cancelled: row.Cancelled,
				InProgress: row.Total - row.Succeeded - row.Failed - row.Cancelled,
			},
		}
	}
	return counted, err
}
