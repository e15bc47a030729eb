package api

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
)

// The JetStream stream that carries the audit events, each on AuditSubjects plus its type.
const (
	AuditStream   = "AMBIT_AUDIT"
	AuditSubjects = "ambit.audit."
)

// Event is an audit record, as a CloudEvents 1.0 event. It carries ids and
// decisions, never task text, typed text or secrets.
type Event struct {
	SpecVersion  string         `json:"specversion"`
	ID           uuid.UUID      `json:"id" format:"uuid"`
	Source       string         `json:"source" doc:"The service that recorded it, as ambit/NAME."`
	Type         string         `json:"type"`
	Time         time.Time      `json:"time"`
	Subject      string         `json:"subject" doc:"The id or key of what it is about."`
	Actor        string         `json:"actor" doc:"The id of the account that acted, or system."`
	Organization string         `json:"organization"`
	Data         jsontext.Value `json:"data"`
}

// AuditQuery filters the audit log.
type AuditQuery struct {
	Page
	Type  string    `json:"-" query:"type" doc:"One event type."`
	Actor string    `json:"-" query:"actor" doc:"An account's id or username, or system."`
	Since time.Time `json:"-" query:"since" doc:"Only events at or after this time."`
	Until time.Time `json:"-" query:"until" doc:"Only events at or before this time."`
}

// ListAudit reads the audit logs of all services as one.
var ListAudit = define[AuditQuery, List[Event]](Spec{
	Name: "audit.list", Service: Gateway, Method: "GET", Path: "/v1/audit",
	Summary: "List audit events", Callers: People, Permission: AuditRead,
})

// ExportAudit streams the matching events as a spreadsheet.
var ExportAudit = define[AuditQuery, File](Spec{
	Name: "audit.export", Service: Gateway, Method: "GET", Path: "/v1/audit.csv",
	Summary: "Export audit events as CSV", Callers: People, Permission: AuditRead,
	Media: "text/csv", Stream: true,
})

// WatchChanges streams a server-sent event whenever something of the caller's has changed.
var WatchChanges = define[Empty, File](Spec{
	Name: "changes.watch", Service: Gateway, Method: "GET", Path: "/v1/events",
	Summary:     "Stream notices of changes to your tasks, cards and grants",
	Description: "A server-sent event named `changed` means: read again. The stream ends when its credential does.",
	Callers:     People, Media: "text/event-stream", Stream: true,
})
