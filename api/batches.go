package api

import (
	"time"

	"github.com/google/uuid"
)

// BatchStatus is where a batch stands.
type BatchStatus string

// The statuses of a batch.
const (
	BatchAwaitingConfirmation BatchStatus = "awaiting_confirmation"
	BatchRunning              BatchStatus = "running"
	BatchPaused               BatchStatus = "paused"
	BatchFinished             BatchStatus = "finished"
	BatchCancelled            BatchStatus = "cancelled"
)

// Ended reports whether the batch starts no more rows unless its employee tries the failed ones again.
func (s BatchStatus) Ended() bool { return s == BatchFinished || s == BatchCancelled }

// BatchReason is why a batch paused or was cancelled.
type BatchReason string

// The reasons.
const (
	BatchByEmployee       BatchReason = "by_employee"
	BatchFailures         BatchReason = "failures"
	BatchExpired          BatchReason = "expired"
	BatchRouteChanged     BatchReason = "route_changed"
	BatchGrantGone        BatchReason = "grant_gone"
	BatchCredentialsEnded BatchReason = "credentials_ended"
	BatchDeactivated      BatchReason = "deactivated"
	BatchBackupRestored   BatchReason = "backup_restored"
)

// RowStatus is where one row of a batch stands: one of these, or the TaskStatus of its task.
type RowStatus string

// The statuses of a row that has no task. It may also be cancelled, or after a restore outcome_unknown.
const (
	RowInvalid RowStatus = "invalid"
	RowSkipped RowStatus = "skipped"
	RowWaiting RowStatus = "waiting"
)

// RowStatuses lists every status of a row, in the order in which they are shown.
var RowStatuses = []RowStatus{
	RowStatus(TaskSucceeded), RowStatus(TaskFailed), RowStatus(TaskOutcomeUnknown), RowStatus(TaskAwaitingConfirmation), RowStatus(TaskBlocked),
	RowStatus(TaskRunning), RowStatus(TaskQueued), RowWaiting, RowStatus(TaskCancelled), RowSkipped, RowInvalid,
}

// TaskBatch is a spreadsheet whose rows become tasks, one after another, on one confirmation.
type TaskBatch struct {
	ID      uuid.UUID   `json:"id" format:"uuid"`
	Status  BatchStatus `json:"status" enum:"awaiting_confirmation,running,paused,finished,cancelled"`
	Reason  BatchReason `json:"reason,omitzero" enum:"by_employee,failures,expired,route_changed,grant_gone,credentials_ended,deactivated,backup_restored" doc:"Why it paused or was cancelled."`
	Version int64       `json:"version" doc:"Rises when its status or its route changes."`

	Name       string `json:"name" doc:"The file's name, if it was given."`
	Route      string `json:"route"`
	RouteTitle string `json:"route_title"`

	Total    int               `json:"total" doc:"How many rows it has."`
	Counts   map[RowStatus]int `json:"counts" doc:"How many of them have each status."`
	Repeated int               `json:"repeated" doc:"How many rows have the values of a row that an earlier batch has run, or is to run."`

	Parameters     []Param  `json:"parameters,omitzero" doc:"The route's, as they were when the file was read."`
	IgnoredColumns []string `json:"ignored_columns,omitzero" doc:"The file's headings that are no parameter."`
	AbsentColumns  []string `json:"absent_columns,omitzero" doc:"The optional parameters that the file has no column for."`
	DecimalMark    string   `json:"decimal_mark,omitzero" doc:"The one with which the file's numbers were read."`
	Origins        []string `json:"origins,omitzero" doc:"With steps, while the batch can be confirmed."`
	Steps          []Step   `json:"steps,omitzero" doc:"What a confirmation agrees to: the route's steps as they are now."`

	Rows       []BatchRow `json:"rows,omitzero" doc:"Those that were asked for. A list of batches has none, nor has the answer to a change."`
	NextRow    int        `json:"next_row,omitzero" doc:"Pass it as from_row for the next page. The last has none."`
	SentBefore bool       `json:"sent_before,omitzero" doc:"The same file was already waiting as this batch, so no other was made."`

	CreatedAt   time.Time  `json:"created_at"`
	ConfirmedAt *time.Time `json:"confirmed_at"`
	UpdatedAt   time.Time  `json:"updated_at" doc:"When its status last changed."`
}

// ToRun is how many rows have yet to end.
func (b *TaskBatch) ToRun() int {
	return b.Counts[RowWaiting] + b.Counts[RowStatus(TaskQueued)] + b.Counts[RowStatus(TaskRunning)]
}

// BatchRow is one row of a batch.
type BatchRow struct {
	Row     int       `json:"row" doc:"The number that a spreadsheet program shows beside it."`
	Status  RowStatus `json:"status" enum:"invalid,skipped,waiting,awaiting_confirmation,queued,running,blocked,outcome_unknown,succeeded,failed,cancelled"`
	Params  Params    `json:"params" doc:"Its values as they were read, with the defaults. An invalid row has them as they were written."`
	Error   string    `json:"error,omitzero" doc:"Why the row is invalid, or why its task failed."`
	Repeats bool      `json:"repeats,omitzero" doc:"An earlier batch has a row with the same values."`

	TaskID     *uuid.UUID        `json:"task_id,omitzero" format:"uuid"`
	TaskNumber int64             `json:"task_number,omitzero"`
	Note       string            `json:"note,omitzero" doc:"That of the stop step which ended its task, or what the employee said when reconciling."`
	Output     map[string]string `json:"output,omitzero"`
}

// DuplicateBatch refuses a file whose rows have been run already.
var DuplicateBatch = defineCode("duplicate_batch", 409, "A batch of these very rows was already confirmed. `details.batch_id` names it.")

// NewBatch is the input of CreateBatch.
type NewBatch struct {
	Route    string `json:"-" query:"route" required:"true" maxLength:"64" doc:"A playbook's key."`
	Name     string `json:"-" query:"name" maxLength:"150" doc:"What to call the batch, such as the file's name."`
	Sheet    string `json:"-" query:"sheet" maxLength:"100" doc:"The sheet to read, if several of an XLSX file have the headings."`
	Encoding string `json:"-" query:"encoding" maxLength:"40" doc:"That of a CSV file which is not Unicode, such as windows-1252."`
	Again    bool   `json:"-" query:"again" doc:"Make a batch although the same rows were confirmed before."`
	Limit    int    `json:"-" query:"limit" minimum:"1" maximum:"10000" doc:"The most rows to return; all unless given."`
	Body     []byte `json:"-" body:"raw"`
}

// CreateBatch reads a spreadsheet, and returns its preview.
var CreateBatch = define[NewBatch, TaskBatch](Spec{
	Name: "batch.create", Service: AgentBus, Method: "POST", Path: "/v1/batches", Status: 201,
	Summary:     "Turn a CSV or XLSX file into a batch, to be confirmed",
	Description: "The body is the file's bytes, with a column for each of the route's parameters.",
	Callers:     People, Permission: TaskWrite, MaxBody: MaxBatchFileBytes, Weight: 8, Waits: MaxBatchReadTime,
	Errors: []Code{RouteUnknown, RouteDenied, DuplicateBatch, TooLarge, Conflict},
})

// BatchQuery names a batch and a page of its rows.
type BatchQuery struct {
	ID          uuid.UUID `json:"-" path:"id" format:"uuid"`
	FromRow     int       `json:"-" query:"from_row" minimum:"0" maximum:"100000000" doc:"The next_row of the page before."`
	Limit       int       `json:"-" query:"limit" minimum:"1" maximum:"10000" doc:"The most rows to return; all unless given."`
	Status      string    `json:"-" query:"status" maxLength:"200" doc:"Only the rows of this status, or of several with commas between."`
	WaitSeconds int       `json:"-" query:"wait_seconds" minimum:"0" maximum:"60" doc:"Wait this long for a running batch to get on."`
}

// GetBatch reads a batch, its progress and its rows.
var GetBatch = define[BatchQuery, TaskBatch](Spec{
	Name: "batch.get", Service: AgentBus, Method: "GET", Path: "/v1/batches/{id}",
	Summary: "Read a batch and its rows, or wait for it to get on", Callers: People, Permission: TaskRead, Waits: MaxWait, Weight: 8,
})

// BatchListQuery filters the caller's batches.
type BatchListQuery struct {
	Page
	Waiting bool `json:"-" query:"waiting" doc:"Only those that wait for you: the unconfirmed and the paused."`
}

// ListBatches lists the caller's batches, without their rows.
var ListBatches = define[BatchListQuery, List[TaskBatch]](Spec{
	Name: "batch.list", Service: AgentBus, Method: "GET", Path: "/v1/batches",
	Summary: "List your batches", Callers: People, Permission: TaskRead,
})

// BatchConfirmation is the input of ConfirmBatch.
type BatchConfirmation struct {
	ID          uuid.UUID `json:"-" path:"id" format:"uuid"`
	Version     int64     `json:"version,omitzero" minimum:"0" doc:"The version that the employee saw. It is required once the route has changed."`
	SkipRepeats bool      `json:"skip_repeats,omitzero" doc:"On the first confirmation: leave out the rows that an earlier batch has."`
	RetryFailed bool      `json:"retry_failed,omitzero" doc:"Run again the rows that failed before they had written anything."`
}

// ConfirmBatch agrees to every valid row of a batch, or lets a paused batch go on.
var ConfirmBatch = define[BatchConfirmation, TaskBatch](Spec{
	Name: "batch.confirm", Service: AgentBus, Method: "POST", Path: "/v1/batches/{id}/confirm",
	Summary: "Agree to a batch's rows and start it, or let a paused one go on", Callers: People, Permission: TaskConfirm,
	Errors: []Code{RouteDenied, DuplicateBatch, Conflict},
})

// PauseBatch starts no further row until the batch is confirmed again.
var PauseBatch = define[ByID, TaskBatch](Spec{
	Name: "batch.pause", Service: AgentBus, Method: "POST", Path: "/v1/batches/{id}/pause",
	Summary: "Pause a batch after its present row", Callers: People, Permission: TaskWrite, Errors: []Code{Conflict},
	Withdraws: true,
})

// CancelBatch ends a batch. A row that has already written is left to finish.
var CancelBatch = define[ByID, TaskBatch](Spec{
	Name: "batch.cancel", Service: AgentBus, Method: "POST", Path: "/v1/batches/{id}/cancel",
	Summary: "Cancel the rows of a batch that have not run", Callers: People, Permission: TaskWrite, Errors: []Code{Conflict},
	Withdraws: true,
})

// DeleteBatch erases a batch's rows. Its tasks stay.
var DeleteBatch = define[ByID, Empty](Spec{
	Name: "batch.delete", Service: AgentBus, Method: "DELETE", Path: "/v1/batches/{id}",
	Summary: "Erase a batch that has ended, but not its tasks", Callers: People, Permission: TaskWrite, Errors: []Code{Conflict},
	Withdraws: true,
})

// BatchExport is the input of ExportBatch.
type BatchExport struct {
	ID     uuid.UUID `json:"-" path:"id" format:"uuid"`
	Format string    `json:"-" query:"format" enum:"csv,xlsx" doc:"csv unless given."`
}

// ExportBatch returns each row with its outcome and what its task read.
var ExportBatch = define[BatchExport, File](Spec{
	Name: "batch.results", Service: Gateway, Method: "GET", Path: "/v1/batches/{id}/results",
	Summary: "Export a batch's results, as CSV or XLSX", Callers: People, Permission: TaskRead, Media: "text/csv", Stream: true,
})
