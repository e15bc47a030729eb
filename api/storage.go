package api

import (
	"time"

	"github.com/google/uuid"
)

// The refusals for want of storage.
var (
	LowDisk       = defineCode("low_disk", 503, "The database's disk is nearly full, so no new work is taken until there is room.")
	QuotaExceeded = defineCode("quota_exceeded", 429, "The owner has as much of this stored as their quota allows.")
)

// DataKind is a kind of stored data whose lifetime an administrator sets.
type DataKind string

// The kinds of data.
const (
	KeptTasks         DataKind = "tasks"
	KeptPictures      DataKind = "pictures"
	KeptFiles         DataKind = "files"
	KeptCards         DataKind = "cards"
	KeptUses          DataKind = "uses"
	KeptFinishedTodos DataKind = "finished_todos"
	KeptWaitingTodos  DataKind = "waiting_todos"
	KeptDeliveryMarks DataKind = "delivery_marks"
)

// Retention is how long a kind of data is kept.
type Retention struct {
	Kind    DataKind `json:"kind" enum:"tasks,pictures,files,cards,uses,finished_todos,waiting_todos,delivery_marks"`
	Days    int      `json:"days" doc:"It is 0 if forever is true."`
	Forever bool     `json:"forever"`
}

// DefaultRetention lists every kind, with how long a new deployment keeps it.
func DefaultRetention() []Retention {
	return []Retention{
		{Kind: KeptTasks, Days: 365},
		{Kind: KeptPictures, Days: 90},
		{Kind: KeptFiles, Days: 90},
		{Kind: KeptCards, Days: 90},
		{Kind: KeptUses, Days: 90},
		{Kind: KeptFinishedTodos, Days: int(FinishedTodoLifetime.Hours() / 24)},
		// Each was acknowledged to its sender, and quotas bound them.
		{Kind: KeptWaitingTodos, Forever: true},
		{Kind: KeptDeliveryMarks, Days: 365},
	}
}

// RetentionChange is the input of SetRetention. It has either Days or Forever.
type RetentionChange struct {
	Kind    DataKind `json:"-" path:"kind" enum:"tasks,pictures,files,cards,uses,finished_todos,waiting_todos,delivery_marks"`
	Days    *int     `json:"days,omitzero" minimum:"0" maximum:"36500" doc:"0 keeps it no longer than it is in use."`
	Forever bool     `json:"forever,omitzero"`
}

// SetRetention sets how long a kind of data is kept.
var SetRetention = define[RetentionChange, Retention](Spec{
	Name: "retention.set", Service: Authz, Method: "PUT", Path: "/v1/retention/{kind}", Withdraws: true,
	Summary: "Set how long a kind of data is kept", Description: "Give days or forever. What is older is deleted, beginning at once.",
	Callers: People, Permission: SettingsManage,
})

// StoredData is what a kind of data takes.
type StoredData struct {
	Retention
	Items    int64 `json:"items"`
	Bytes    int64 `json:"bytes" doc:"Its content, without indexes."`
	Counting bool  `json:"counting" doc:"The count is still running, so items and bytes are too low or out of date. Ask again."`
}

// Disk describes the file system that holds the database.
type Disk struct {
	Low        bool  `json:"low" doc:"While true, new work is refused."`
	FreeBytes  int64 `json:"free_bytes"`
	TotalBytes int64 `json:"total_bytes" doc:"0 if Ambit cannot see the disk."`
	FloorBytes int64 `json:"floor_bytes" doc:"The disk is low with less than this free."`
}

// Storage is what the deployment stores.
type Storage struct {
	Kinds         []StoredData `json:"kinds"`
	AuditBytes    int64        `json:"audit_bytes" doc:"What the audit log takes, which only the server's operator can prune."`
	DatabaseBytes int64        `json:"database_bytes"`
	Disk          Disk         `json:"disk"`
}

// GetStorage reads what each kind of data takes, and how long it is kept.
var GetStorage = define[Empty, Storage](Spec{
	Name: "storage.get", Service: Gateway, Method: "GET", Path: "/v1/storage",
	Summary: "See what each kind of data takes, and how long it is kept", Callers: People, Permission: SettingsManage,
})

// The names of the quotas.
const (
	QuotaTodos      = "todos"
	QuotaQuarantine = "quarantine"
	QuotaCards      = "cards"
	QuotaFiles      = "files"
	QuotaBatches    = "batches"
)

// Quota is how much of something an owner may have stored, and has.
type Quota struct {
	Name     string `json:"name" enum:"todos,quarantine,cards,files,batches" doc:"todos: those that wait, and dead letters. cards: those of the last 24 hours. batches: its items are the unfinished ones."`
	Items    int64  `json:"items"`
	MaxItems int64  `json:"max_items" doc:"0 if only the bytes are limited."`
	Bytes    int64  `json:"bytes"`
	MaxBytes int64  `json:"max_bytes"`
}

// Percent is how much of the quota is used, by items or by bytes, whichever is more.
func (q Quota) Percent() int {
	percent := 100 * q.Bytes / max(q.MaxBytes, 1)
	if q.MaxItems > 0 {
		percent = max(percent, 100*q.Items/q.MaxItems)
	}
	return int(percent)
}

// Near reports whether the owner should be told of it.
func (q Quota) Near() bool { return q.Percent() >= QuotaNoticePercent }

// RefusedDeliveries counts the verified deliveries to one webhook for which the quarantine had no room.
type RefusedDeliveries struct {
	WebhookID uuid.UUID `json:"webhook_id" format:"uuid"`
	Count     int64     `json:"count"`
	FirstAt   time.Time `json:"first_at"`
	LastAt    time.Time `json:"last_at"`
}

// Quotas is how an owner stands with storage.
type Quotas struct {
	Items         []Quota             `json:"items"`
	HeldOverQuota int64               `json:"held_over_quota" doc:"Deliveries that wait in quarantine until there is room for their todos."`
	Refused       []RefusedDeliveries `json:"refused" doc:"Ask their senders to deliver them again. Each is listed for 7 days after its last."`
	LowDisk       bool                `json:"low_disk" doc:"While true, everyone's new work is refused."`
}

// GetQuotas reads the caller's quotas.
var GetQuotas = define[Empty, Quotas](Spec{
	Name: "me.quotas", Service: Gateway, Method: "GET", Path: "/v1/me/quotas",
	Summary: "See how much of your quotas you use, and any deliveries that were refused", Callers: People, Permission: AnyAccount,
})

// QueueDiscard is the input of DiscardTodos.
type QueueDiscard struct {
	Queue string `json:"queue"`
	State string `json:"state,omitzero" enum:"pending,dead" doc:"Only this state; both unless given."`
}

// DiscardedTodos is the output of DiscardTodos.
type DiscardedTodos struct {
	Discarded int  `json:"discarded"`
	More      bool `json:"more" doc:"The call stopped at its limit. Call again for the rest."`
}

// DiscardTodos gives up a queue's backlog.
var DiscardTodos = define[QueueDiscard, DiscardedTodos](Spec{
	Name: "todo.discard_many", Service: Scopes, Method: "POST", Path: "/api/v1/todos/discard", Withdraws: true,
	Summary: "Give up the dead and pending todos of a queue", Callers: People, Permission: EndpointWrite,
})
