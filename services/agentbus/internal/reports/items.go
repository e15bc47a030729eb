package reports

import (
	"context"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/services/agentbus/internal/reports/internal/store"
	"github.com/ambitworks/ambit/services/agentbus/internal/reports/internal/summary"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks"
)

func (s *server) exportRows(ctx context.Context, _ *auth.Caller, in *internalapi.DashboardExportQuery) (*api.DashboardPage, error) {
	sel, err := s.resolve(ctx, in.DashboardFilter)
	if err != nil {
		return nil, err
	}
	page, err := s.reportPage(ctx, sel, in.Cursor, api.DashboardExportRows)
	return &page, err
}

func (s *server) reportPage(ctx context.Context, sel *selection, after api.Cursor, size int) (api.DashboardPage, error) {
	page := api.DashboardPage{From: sel.Names[0], To: sel.Names[len(sel.Names)-1], TimeZone: sel.Zone.String(), Language: sel.language}
	rows, err := s.queries(reporting).ReportedTasks(ctx, store.ReportedTasksParams{
		Since: sel.since(), Until: sel.until(), After: uuid.UUID(after),
		Employee: sel.employee, Routes: sel.routes, Statuses: sel.statuses, RowLimit: int64(size) + 1,
	})
	if err != nil {
		return page, err
	}
	if len(rows) > size {
		rows = rows[:size]
		page.NextCursor = api.Cursor(rows[size-1].ID)
	}
	page.Items, err = s.inBusinessWords(ctx, sel, rows)
	return page, err
}

func (s *server) findStuck(ctx context.Context, sel *selection) (stuck api.DashboardStuck, err error) {
	queries := s.queries(reporting)
	patience := api.StuckAfter.Seconds()
	stuck.Count, err = queries.CountStuck(ctx, store.CountStuckParams{PatienceSeconds: patience, Employee: sel.employee, Routes: sel.routes})
	if stuck.Count == 0 || err != nil {
		return stuck, err
	}
	found, err := queries.StuckTasks(ctx, store.StuckTasksParams{
		PatienceSeconds: patience, Employee: sel.employee, Routes: sel.routes, RowLimit: api.MaxDashboardStuck,
	})
	if err != nil {
		return stuck, err
	}
	rows := make([]store.ReportedTasksRow, len(found))
	for i, row := range found {
		rows[i] = store.ReportedTasksRow(row)
	}
	items, err := s.inBusinessWords(ctx, sel, rows)
	for i, item := range items {
		stuck.Longest = append(stuck.Longest, api.DashboardStuckItem{DashboardItem: item, Since: rows[i].WaitingSince.In(sel.Zone)})
	}
	return stuck, err
}

// inBusinessWords is the only way by which a task reaches a team lead.
func (s *server) inBusinessWords(ctx context.Context, sel *selection, rows []store.ReportedTasksRow) ([]api.DashboardItem, error) {
	accounts := make([]uuid.UUID, len(rows))
	for i, row := range rows {
		accounts[i] = row.AssigneeID
	}
	people, err := s.Directory.AccountStates(ctx, accounts)
	if err != nil {
		return nil, err
	}
	items := make([]api.DashboardItem, len(rows))
	for i, row := range rows {
		text, err := tasks.RequestText(s.Vault, row.ID, row.SealedRequest)
		if err != nil {
			return nil, err
		}
		switch {
		case row.Deleted:
			text = summary.Erased.In(sel.language)
		case summary.MachineShaped(text):
			text = summary.SentBySystem.In(sel.language)
		}
		status := api.TaskStatus(row.Status)
		items[i] = api.DashboardItem{
			Number: row.Number, Employee: people[row.AssigneeID].Name(), TaskType: sel.taskType(row.Route),
			Request: tasks.Shorten(text, api.MaxDashboardRequest), Status: summary.Status(status), CreatedAt: row.CreatedAt.In(sel.Zone),
			Explanation: summary.Explain(status, api.TaskCause(row.Cause), row.Unresolved).In(sel.language),
		}
	}
	return items, nil
}
