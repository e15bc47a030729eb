package internalapi

import "github.com/ambitworks/ambit/api"

// Each service answers these for its own transparency log. The gateway passes on the operations of package api that have the same names.
var (
	GetAuditCheckpoint = perService[api.Empty, api.AuditCheckpoint]("audit.checkpoint", api.Spec{
		Summary: "Read one service's checkpoint", Callers: api.People, Permission: api.AuditRead,
	})
	GetAuditLog = perService[api.AuditLogQuery, api.AuditLog]("audit.log", api.Spec{
		Summary: "Read the state of one service's log", Callers: api.People, Permission: api.AuditRead,
	})
	ListAuditEntries = perService[api.AuditEntriesQuery, api.Batch[api.AuditEntry]]("audit.entries", api.Spec{
		Summary: "Read entries of one service's log", Callers: api.People, Permission: api.AuditRead,
		Weight: api.ListAuditEntries.Weight,
	})
)
