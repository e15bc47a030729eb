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

// CredentialKind says what an audit event's cause was authenticated by.
type CredentialKind string

// The kinds of credential in the audit log.
const (
	CredentialSession       CredentialKind = "session"
	CredentialPersonalToken CredentialKind = "personal_token"
	CredentialChannelToken  CredentialKind = "channel_token"
	CredentialEndpointToken CredentialKind = "endpoint_token"
	CredentialWorkerToken   CredentialKind = "worker_token"
	// CredentialPassword is an attempt to sign in, whether or not it succeeded.
	CredentialPassword CredentialKind = "password"
	// CredentialWebhook is a delivery that was verified with a webhook's secret.
	CredentialWebhook CredentialKind = "webhook"
	// CredentialSystem is Ambit itself, as when something expires, or an operator's command on the server.
	CredentialSystem CredentialKind = "system"
)

// Event is an audit record, as a CloudEvents 1.0 event. It carries ids and
// decisions, never task text, typed text or secrets.
type Event struct {
	SpecVersion string    `json:"specversion"`
	ID          uuid.UUID `json:"id" format:"uuid"`
	Source      string    `json:"source" doc:"The service that recorded it, as ambit/NAME."`
	Type        string    `json:"type"`
	Time        time.Time `json:"time"`
	Subject     string    `json:"subject" doc:"The id or key of what it is about."`
	Actor       string    `json:"actor" doc:"The id of the account that acted, or system."`
	// CloudEvents allows no underscore in an attribute's name.
	CredentialKind CredentialKind `json:"credentialkind,omitzero" enum:"session,personal_token,channel_token,endpoint_token,worker_token,password,webhook,system" doc:"What the request that caused it was authenticated by. Absent from events that were recorded before Ambit kept this."`
	CredentialID   uuid.UUID      `json:"credentialid,omitzero" format:"uuid" doc:"The id of that sign-in, token, channel, endpoint, worker credential or webhook; for a password, its account's. Absent for system."`
	Organization   string         `json:"organization"`
	Data           jsontext.Value `json:"data"`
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
	Callers:     People, Permission: AnyAccount, Media: "text/event-stream", Stream: true,
})
