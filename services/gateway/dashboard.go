package gateway

import (
	"context"
	"strconv"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/sheet"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

// exportColumns are the catalog's names for the export's headings.
var exportColumns = []string{"number", "employee", "task_type", "request", "status", "explanation", "created_at"}

// exportDashboard writes each page as it arrives. Every page checks the credential again.
func (g *Gateway) exportDashboard(ctx context.Context, from bus.From, filter *api.DashboardFilter, out *web.Stream) error {
	page, err := bus.Call(ctx, g.bus, internalapi.ReadDashboardRows, from, internalapi.DashboardExportQuery{DashboardFilter: *filter})
	if err != nil {
		return err
	}
	// Later pages use the first page's dates, time zone and language, so that neither midnight
	// nor a change of settings alters a report half way.
	filter.From = page.From
	filter.To = page.To
	filter.TimeZone = page.TimeZone
	filter.Language = page.Language
	out.FileName = "ambit-tasks-" + page.From + "-to-" + page.To + ".csv"
	language := wording.Language(page.Language)
	var headings []string
	for _, column := range exportColumns {
		headings = append(headings, language.Term("column", column))
	}
	// Looked up once, since an export may have a million rows.
	statuses := map[api.DashboardStatus]string{}
	for _, status := range []api.DashboardStatus{api.DashboardInProgress, api.DashboardSucceeded, api.DashboardFailed, api.DashboardCancelled} {
		statuses[status] = language.Term("status", status)
	}
	rows := sheet.New(out, sheet.CSV, headings...)
	for {
		for _, item := range page.Items {
			err := rows.Row(strconv.FormatInt(item.Number, 10), item.Employee, item.TaskType, item.Request,
				statuses[item.Status], item.Explanation, item.CreatedAt.Format(time.DateTime))
			if err != nil {
				return err
			}
		}
		if page.NextCursor.IsZero() {
			return rows.Close()
		}
		page, err = bus.Call(ctx, g.bus, internalapi.ReadDashboardRows, from, internalapi.DashboardExportQuery{DashboardFilter: *filter, Cursor: page.NextCursor})
		if err != nil {
			return err
		}
	}
}
