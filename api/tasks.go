package api

import (
	"time"

	"github.com/google/uuid"
)

// TaskStatus is where a task stands in its life cycle.
type TaskStatus string

// The statuses.
const (
	TaskAwaitingConfirmation TaskStatus = "awaiting_confirmation"
	TaskQueued               TaskStatus = "queued"
	TaskRunning              TaskStatus = "running"
	TaskBlocked              TaskStatus = "blocked"
	TaskOutcomeUnknown       TaskStatus = "outcome_unknown"
	TaskSucceeded            TaskStatus = "succeeded"
	TaskFailed               TaskStatus = "failed"
	TaskCancelled            TaskStatus = "cancelled"
)

// TaskStatuses lists every status.
var TaskStatuses = []TaskStatus{
	TaskAwaitingConfirmation, TaskQueued, TaskRunning, TaskBlocked, TaskOutcomeUnknown, TaskSucceeded, TaskFailed, TaskCancelled,
}

// Finished reports whether nothing more happens to the task unless its employee resumes it.
func (s TaskStatus) Finished() bool {
	return s == TaskSucceeded || s == TaskFailed || s == TaskCancelled
}

// TaskCause is what moved a task to its status.
type TaskCause string

// The causes.
const (
	CauseCreated             TaskCause = "created"
	CauseConfirmed           TaskCause = "confirmed"
	CauseBatchConfirmed      TaskCause = "batch_confirmed"
	CauseStandingConsent     TaskCause = "standing_consent"
	CauseConsentEnded        TaskCause = "consent_ended"
	CauseClaimed             TaskCause = "claimed"
	CauseWorkerSucceeded     TaskCause = "worker_succeeded"
	CauseWorkerFailed        TaskCause = "worker_failed"
	CauseDeadline            TaskCause = "deadline"
	CauseWorkerLost          TaskCause = "worker_lost"
	CausePaused              TaskCause = "paused"
	CauseGrantGone           TaskCause = "grant_gone"
	CauseCancelled           TaskCause = "cancelled"
	CauseExpired             TaskCause = "expired"
	CauseDeactivated         TaskCause = "deactivated"
	CauseReconciledSucceeded TaskCause = "reconciled_succeeded"
	CauseReconciledFailed    TaskCause = "reconciled_failed"
	CauseResumed             TaskCause = "resumed"
	CauseBackupRestored      TaskCause = "backup_restored"
)

// Where a task came from.
const (
	TaskOriginManual   = "manual"
	TaskOriginAgentBus = "agentbus"
)

// Task is one request, with the route as it was when the request arrived.
type Task struct {
	ID      uuid.UUID  `json:"id" format:"uuid"`
	Number  int64      `json:"number" doc:"What people call the task."`
	Status  TaskStatus `json:"status" enum:"awaiting_confirmation,queued,running,blocked,outcome_unknown,succeeded,failed,cancelled"`
	Cause   TaskCause  `json:"cause" doc:"What moved it to this status."`
	Version int64      `json:"version" doc:"Rises with every change."`
	Hold    *TaskHold  `json:"hold,omitzero" doc:"Why the employee's worker passes over this queued task. It is worked out when the employee reads the task."`

	Route          string    `json:"route"`
	RouteTitle     string    `json:"route_title"`
	Kind           RouteKind `json:"kind" enum:"playbook,agent"`
	Origins        []string  `json:"origins"`
	TimeoutSeconds int       `json:"timeout_seconds" doc:"How long one run may take."`

	Origin      string     `json:"origin" enum:"manual,agentbus"`
	AssigneeID  uuid.UUID  `json:"assignee_id" format:"uuid"`
	CreatedBy   uuid.UUID  `json:"created_by" format:"uuid" doc:"The account under which it was created."`
	ChannelID   *uuid.UUID `json:"channel_id" format:"uuid"`
	ChannelName string     `json:"channel_name"`
	BatchID     *uuid.UUID `json:"batch_id,omitzero" format:"uuid" doc:"The batch of whose rows it is one."`
	ConsentID   *uuid.UUID `json:"consent_id,omitzero" format:"uuid" doc:"The standing consent that queued it."`
	Sender      string     `json:"sender" doc:"Who asked, in the words of whoever sent the task."`

	Text       string            `json:"text" doc:"The request as it arrived."`
	Params     map[string]string `json:"params" doc:"All values but the lists. A number is written as -1250.5, and a date as 2027-01-31."`
	Lists      map[string][]Item `json:"lists,omitzero" doc:"The items of each list parameter."`
	Parameters []Param           `json:"parameters,omitzero" doc:"The names, types and labels of the values, in the route's order."`
	Steps      []Step            `json:"steps"`

	Attempt         int               `json:"attempt" doc:"How many times it was claimed."`
	Writes          []TaskWriteRecord `json:"writes" doc:"The writes that were announced, and so may have happened, in every attempt."`
	Output          map[string]string `json:"output"`
	Error           string            `json:"error" doc:"Why the last run failed."`
	FailedStep      *int              `json:"failed_step" doc:"Counted from 0."`
	FailedItem      int               `json:"failed_item,omitzero" doc:"If that step is inside an each: the item, counted from 1."`
	ResumeFrom      *StepPlace        `json:"resume_from,omitzero" doc:"Where a task that was resumed goes on, if its route marks such places. The steps before it do not run again."`
	Receipt         []SentRequest     `json:"receipt" doc:"The write requests that the last run sent, as its worker reported them. A channel gets none."`
	EarlierReceipts []EarlierReceipt  `json:"earlier_receipts,omitzero" doc:"Those of the runs before it, oldest first."`
	HasScreenshot   bool              `json:"has_screenshot"`
	Note            string            `json:"note" doc:"What the employee said when reconciling, or the note of the stop step that ended the task."`
	LateResults     []TaskLateResult  `json:"late_results" doc:"Results that came too late to count, kept as evidence."`
	Unresolved      bool              `json:"unresolved" doc:"It was cancelled while nobody knew whether its writes had happened."`
	Timeline        []TaskMoment      `json:"timeline" doc:"Oldest first."`

	Uploads      []TaskFile                     `json:"uploads,omitzero" doc:"The files that it was given."`
	Files        []TaskFile                     `json:"files" doc:"The files that it has downloaded."`
	Tables       map[string][]map[string]string `json:"tables" doc:"The tables that it has read: rows of cells by heading."`
	TableColumns map[string][]string            `json:"table_columns,omitzero" doc:"Each table's headings, in the page's order."`

	Archived  bool      `json:"archived"`
	Deleted   bool      `json:"deleted" doc:"Its content has been erased."`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// HoldReason is what a queued task waits for.
type HoldReason string

// The reasons.
const (
	// HoldSignIn waits for the employee to sign in, in their worker's browser.
	HoldSignIn HoldReason = "sign_in"
	// HoldNoAccount waits for an administrator to set the employee's account.
	HoldNoAccount HoldReason = "no_account"
	// HoldBrokenApp waits for an administrator to save the app again.
	HoldBrokenApp HoldReason = "broken_app"
	// HoldOldWorker waits for a worker that knows the task's steps, and can check its apps.
	HoldOldWorker HoldReason = "old_worker"
)

// TaskHold says why a worker cannot run a task yet.
type TaskHold struct {
	Reason   HoldReason `json:"reason" enum:"sign_in,no_account,broken_app,old_worker"`
	App      string     `json:"app,omitzero" doc:"The app's key. There is none for the site that the worker itself names."`
	AppTitle string     `json:"app_title,omitzero"`
	Account  string     `json:"account,omitzero" doc:"Who the browser must be signed in as."`
	Needs    string     `json:"needs,omitzero" doc:"The kinds and fields of step that the worker does not know, with commas between."`
	Detail   string     `json:"detail" doc:"The same, in a sentence."`
}

// TaskWriteRecord is a write that a worker announced.
type TaskWriteRecord struct {
	Attempt int       `json:"attempt"`
	Write   int       `json:"write" doc:"Counted from 0 within the attempt, in the order in which the writes happened."`
	Step    int       `json:"step" doc:"Counted from 0: a playbook's step, or an agent's action."`
	Item    int       `json:"item,omitzero" doc:"Inside an each: the item, counted from 1."`
	Made    bool      `json:"made,omitzero" doc:"In a task that stopped, the site or the employee has shown that this write went through."`
	At      time.Time `json:"at"`
}

// Place returns the step and the item of the write.
func (w TaskWriteRecord) Place() StepPlace { return StepPlace{Step: w.Step, Item: w.Item} }

// TaskMoment is one change of a task's status.
type TaskMoment struct {
	At     time.Time  `json:"at"`
	Status TaskStatus `json:"status"`
	Cause  TaskCause  `json:"cause"`
	Epoch  int64      `json:"epoch,omitzero" doc:"On a claim, the worker's epoch."`
}

// TaskLateResult is what a worker reported after the task had been taken from it.
type TaskLateResult struct {
	At      time.Time         `json:"at"`
	Epoch   int64             `json:"epoch"`
	Outcome TaskStatus        `json:"outcome" enum:"succeeded,failed"`
	Output  map[string]string `json:"output"`
	Error   string            `json:"error"`
	Receipt []SentRequest     `json:"receipt,omitzero"`
}
