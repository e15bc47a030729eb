package audit

import "github.com/ambitworks/ambit/api"

const movedData = " It holds `from`, `to`, `cause`, `route`, `assignee_id` and `attempt`."

// The events of channels.
var (
	ChannelCreated     = defineEvent(api.AgentBus, "channel.created", "A channel was created, with this `account_id` and `enabled`.")
	ChannelUpdated     = defineEvent(api.AgentBus, "channel.updated", "A channel changed. It holds the state `before` and `after`.")
	ChannelTokenMinted = defineEvent(api.AgentBus, "channel.token.minted", "The bound employee minted the channel's token, ending the last.")
)

// RouteSaved records a new or changed route.
var RouteSaved = defineEvent(api.AgentBus, "route.saved", "A route was created or changed: its `revision`, `kind`, `origins` and whether it is `enabled`.")

// The events of apps.
var (
	AppSaved   = defineEvent(api.AgentBus, "app.saved", "An app was created or changed: its `revision`, `origins`, `identity`, and how many `reads` and `writes` it has.")
	AppDeleted = defineEvent(api.AgentBus, "app.deleted", "An app was deleted, and the employees' accounts there with it.")
)

// TaskMoved holds the event that records a move to each status.
var TaskMoved = map[api.TaskStatus]EventType{
	api.TaskAwaitingConfirmation: defineEvent(api.AgentBus, "task.awaiting_confirmation", "A task that had written was resumed, or its standing consent ended."+movedData),
	api.TaskQueued:               defineEvent(api.AgentBus, "task.queued", "A task was confirmed, resumed or given back by its worker."+movedData),
	api.TaskRunning:              defineEvent(api.AgentBus, "task.running", "A worker claimed a task."+movedData),
	api.TaskBlocked:              defineEvent(api.AgentBus, "task.blocked", "A task's route grant was found gone."+movedData),
	api.TaskOutcomeUnknown:       defineEvent(api.AgentBus, "task.outcome_unknown", "A task stopped after a write."+movedData),
	api.TaskSucceeded:            defineEvent(api.AgentBus, "task.succeeded", "A task succeeded, or was reconciled so."+movedData),
	api.TaskFailed:               defineEvent(api.AgentBus, "task.failed", "A task failed, or was reconciled so."+movedData),
	api.TaskCancelled:            defineEvent(api.AgentBus, "task.cancelled", "A task was cancelled."+movedData),
}

// The other events of tasks.
var (
	TaskCreated        = defineEvent(api.AgentBus, "task.created", "A request became a task: its `number`, `route`, `assignee_id`, `origin` and `channel_id`.")
	TaskDenied         = defineEvent(api.AgentBus, "task.denied", "A route was refused at this `stage`, for this `reason`. It holds `route`, or the `routes` that matched.")
	TaskWriteAnnounced = defineEvent(api.AgentBus, "task.write.announced", "A worker was allowed this `write`, at this `step` of this `attempt`.")
	TaskResultRefused  = defineEvent(api.AgentBus, "task.result.refused", "A late `outcome` from this `epoch` was kept as evidence.")
	TaskReceiptAdded   = defineEvent(api.AgentBus, "task.receipt.added", "The worker of this `epoch` sent its receipt or picture after the run had ended.")
	TaskArchived       = defineEvent(api.AgentBus, "task.archived", "An employee archived a finished task.")
	TaskRestored       = defineEvent(api.AgentBus, "task.restored", "An employee took a task out of the archive.")
	TaskDeleted        = defineEvent(api.AgentBus, "task.deleted", "An employee erased a finished task's content.")
)

// The events of files. None holds a file's name.
var (
	FileUploaded       = defineEvent(api.AgentBus, "file.uploaded", "A file of this `size` was uploaded, by an employee or their `channel_id`.")
	FileExpired        = defineEvent(api.AgentBus, "file.expired", "An upload of this `owner_id` was erased, because no task had taken it.")
	TaskFileAdded      = defineEvent(api.AgentBus, "task.file.added", "An agent gave its running task the upload `file_id`.")
	TaskFileDownloaded = defineEvent(api.AgentBus, "task.file.downloaded", "This `step` of a task fetched the `file_id`, of this `size`.")
)

// The events of workers.
var (
	WorkerCredentialCreated = defineEvent(api.AgentBus, "worker.credential.created", "An employee minted a worker credential.")
	WorkerCredentialRevoked = defineEvent(api.AgentBus, "worker.credential.revoked", "An employee revoked a worker credential.")
	WorkerLeaseTaken        = defineEvent(api.AgentBus, "worker.lease.taken", "A worker became its employee's one worker, under this `epoch`.")
	WorkerLeaseReleased     = defineEvent(api.AgentBus, "worker.lease.released", "The worker of this `epoch` said goodbye or was revoked.")
	WorkerRefused           = defineEvent(api.AgentBus, "worker.refused", "A worker's heartbeats began to be refused, for this `reason`.")
)
