package internalapi

import (
	"github.com/ambitworks/ambit/api"
)

// DashboardExportQuery asks for the next rows of an export.
type DashboardExportQuery struct {
	api.DashboardFilter
	Cursor api.Cursor `json:"-" query:"cursor"`
}

// ReadDashboardRows gives the gateway one large page of an export.
var ReadDashboardRows = api.NewOp[DashboardExportQuery, api.DashboardPage](api.Spec{
	Name: "dashboard.rows", Service: api.AgentBus, Summary: "Read rows for an export", Callers: api.People, Permission: api.DashboardRead,
})
