package gateway

import (
	"context"
	"strconv"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/services/gateway/internal/sheet"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

// reportWords holds an export's own words in each language.
var reportWords = map[string]struct {
	headings []string
	statuses map[api.DashboardStatus]string
}{
	"en": {
		[]string{"Number", "Employee", "Task type", "Request", "Status", "Explanation", "Created at"},
		map[api.DashboardStatus]string{
			api.DashboardInProgress: "In progress", api.DashboardSucceeded: "Succeeded", api.DashboardFailed: "Failed", api.DashboardCancelled: "Cancelled",
		},
	},
	"zh-CN": {
		[]string{"编号", "员工", "任务类型", "请求", "状态", "说明", "创建时间"},
		map[api.DashboardStatus]string{
			api.DashboardInProgress: "进行中", api.DashboardSucceeded: "已完成", api.DashboardFailed: "失败", api.DashboardCancelled: "已取消",
		},
	},
}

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
	words := reportWords[page.Language]
	rows := sheet.New(out, words.headings...)
	for {
		for _, item := range page.Items {
			err := rows.Row(strconv.FormatInt(item.Number, 10), item.Employee, item.TaskType, item.Request,
				words.statuses[item.Status], item.Explanation, item.CreatedAt.Format(time.DateTime))
			if err != nil {
				return err
			}
		}
		if page.NextCursor.IsZero() {
			return rows.Flush()
		}
		page, err = bus.Call(ctx, g.bus, internalapi.ReadDashboardRows, from, internalapi.DashboardExportQuery{DashboardFilter: *filter, Cursor: page.NextCursor})
		if err != nil {
			return err
		}
	}
}
