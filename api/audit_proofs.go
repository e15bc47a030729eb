package api

import (
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
)

// AuditCheckpoint is a service's signed statement of all that its audit log holds.
type AuditCheckpoint struct {
	Service Service `json:"service"`
	Key     string  `json:"key" doc:"The Ed25519 key that verifies the note, as Go's sumdb/note writes it."`
	Note    string  `json:"note" doc:"A signed note whose lines are the log's name, its size, its root hash in base64, and when it was signed."`
}

// GetAuditCheckpoints reads what an auditor saves elsewhere.
var GetAuditCheckpoints = define[Empty, Batch[AuditCheckpoint]](Spec{
	Name: "audit.checkpoints", Service: Gateway, Method: "GET", Path: "/v1/audit/checkpoints",
	Summary:     "Read a signed checkpoint of each service's audit log",
	Description: "They cover every event that was recorded before the call. Save the answer where the server's operator cannot change it.",
	Callers:     People, Permission: AuditRead,
})

// AuditLogQuery names a service's transparency log.
type AuditLogQuery struct {
	Service Service `json:"-" query:"service" required:"true" enum:"authz,browser-grants,agentbus,scopes"`
	Strays  bool    `json:"-" query:"strays" doc:"Also look for events that are not in the log, which is slow."`
}

// AuditLog is what is needed, beside its entries, to verify a service's transparency log.
type AuditLog struct {
	Checkpoint AuditCheckpoint  `json:"checkpoint"`
	Events     int64            `json:"events" doc:"How many stored events the checkpoint must cover."`
	Prunings   []jsontext.Value `json:"prunings" doc:"The records of the events that say what was pruned."`
	Strays     []uuid.UUID      `json:"strays,omitzero" doc:"The first stored events that are not in the log."`
	Stalled    bool             `json:"stalled" doc:"The log takes in no more events, because its last checkpoint was tampered with."`
}

// GetAuditLog begins a verification.
var GetAuditLog = define[AuditLogQuery, AuditLog](Spec{
	Name: "audit.log", Service: Gateway, Method: "GET", Path: "/v1/audit/log",
	Summary: "Read the state of a service's transparency log", Callers: People, Permission: AuditRead,
})

// AuditEntriesQuery names a place in a service's transparency log.
type AuditEntriesQuery struct {
	Service Service `json:"-" query:"service" required:"true" enum:"authz,browser-grants,agentbus,scopes"`
	Start   int64   `json:"-" query:"start" minimum:"0" maximum:"1000000000000000" doc:"The position of the first entry, counted from 0."`
}

// AuditEntry is a leaf of a transparency log, with its event as that is stored now.
type AuditEntry struct {
	ID     uuid.UUID      `json:"id" format:"uuid"`
	Digest []byte         `json:"digest" doc:"The SHA-256 that the record had when it was logged. The leaf is the id's 16 bytes and then this."`
	Record jsontext.Value `json:"record,omitzero" doc:"The event as an array of strings. Absent if it is no longer stored."`
}

// ListAuditEntries reads a transparency log in its order.
var ListAuditEntries = define[AuditEntriesQuery, Batch[AuditEntry]](Spec{
	Name: "audit.entries", Service: Gateway, Method: "GET", Path: "/v1/audit/log/entries",
	Summary:     "Read entries of a service's transparency log",
	Description: "Answers with as many consecutive entries as fit, and with none at the log's end.",
	Weight:      8,
	Callers:     People, Permission: AuditRead,
})
