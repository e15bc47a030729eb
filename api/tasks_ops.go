package api

import "github.com/google/uuid"

// TaskRequest asks for a task.
type TaskRequest struct {
	Text   string `json:"text" minLength:"1" maxLength:"8192" doc:"The request, in words that one route matches."`
	Route  string `json:"route,omitzero" maxLength:"64" doc:"A route's key, in place of matching the text."`
	Params Params `json:"params,omitzero" doc:"Values that add to, or replace, those in the text. A list is an array of objects, and a file is its id."`
	Sender string `json:"sender,omitzero" maxLength:"200" doc:"Who asked. It is shown to the employee, and grants nothing."`
}

// NewTask is the input of CreateTask.
type NewTask struct {
	TaskRequest
	IdempotencyKey string `json:"-" header:"Idempotency-Key" maxLength:"512" doc:"A repeat with this key returns the first task."`
}

var intakeErrors = []Code{RouteDenied, RouteUnknown, RouteAmbiguous, Conflict}

// CreateTask asks for a task as oneself.
var CreateTask = define[NewTask, Task](Spec{
	Name: "task.create", Service: AgentBus, Method: "POST", Path: "/v1/tasks", Status: 201,
	Summary: "Create a task, to be confirmed", Callers: People, Permission: TaskWrite, Errors: intakeErrors,
})

// ChannelMessage is the input of SendMessage.
type ChannelMessage struct {
	TaskRequest
	IdempotencyKey string `json:"-" header:"Idempotency-Key" required:"true" maxLength:"512" doc:"The id of the message or todo. A repeat returns the first task."`
}

// SendMessage asks for a task as a channel's employee.
var SendMessage = define[ChannelMessage, Task](Spec{
	Name: "agentbus.message", Service: AgentBus, Method: "POST", Path: "/v1/agentbus/messages", Status: 201,
	Summary:     "Ask the channel's employee to run a task",
	Description: "Nothing runs until the employee confirms, unless their standing consent covers the request. Read the task to follow it.",
	Callers:     ChannelToken, Tool: "submit_task", Errors: intakeErrors,
})

// TaskWatch names a task and how long to wait for it to change.
type TaskWatch struct {
	ID          uuid.UUID `json:"-" path:"id" format:"uuid" doc:"The id of the task."`
	WaitSeconds int       `json:"-" query:"wait_seconds" minimum:"0" maximum:"60" doc:"Wait this long for an unfinished task to change."`
	Version     int64     `json:"-" query:"version" minimum:"0" doc:"The version that you last saw, so that no change between two calls is missed."`
}

// GetTask reads one of the caller's tasks.
var GetTask = define[TaskWatch, Task](Spec{
	Name: "task.get", Service: AgentBus, Method: "GET", Path: "/v1/tasks/{id}",
	Summary: "Read a task, or wait for it to change", Callers: People, Permission: TaskRead, Waits: MaxWait,
})

// GetChannelTask reads a task that the channel sent.
var GetChannelTask = define[TaskWatch, Task](Spec{
	Name: "agentbus.task", Service: AgentBus, Method: "GET", Path: "/v1/agentbus/tasks/{id}",
	Summary:     "Read a task that this channel sent, or wait for it to change",
	Description: "Once `status` is succeeded, `output` holds what was read from the page.",
	Callers:     ChannelToken, Tool: "get_task", Waits: MaxWait,
})

// TaskQuery filters the caller's tasks.
type TaskQuery struct {
	Page
	Status   string `json:"-" query:"status" maxLength:"200" doc:"One status, or several with commas between."`
	Route    string `json:"-" query:"route" doc:"A route's key."`
	Number   int64  `json:"-" query:"number" minimum:"1" doc:"Only the task with this number, archived or not."`
	Archived bool   `json:"-" query:"archived" doc:"List the archive instead."`
}

// ListTasks lists the caller's tasks.
var ListTasks = define[TaskQuery, List[Task]](Spec{
	Name: "task.list", Service: AgentBus, Method: "GET", Path: "/v1/tasks", Weight: 8,
	Summary: "List your tasks", Callers: People, Permission: TaskRead,
})

// GetTaskScreenshot returns the last page of the task's last run.
var GetTaskScreenshot = define[ByID, File](Spec{
	Name: "task.screenshot", Service: AgentBus, Method: "GET", Path: "/v1/tasks/{id}/screenshot", Weight: 8,
	Summary: "Read the picture of a task's last page", Callers: People, Permission: TaskRead, Media: "image/jpeg",
})

func defineTaskAction(verb, summary string, permission Permission, errors ...Code) Op[ByID, Task] {
	return define[ByID, Task](Spec{
		Name: "task." + verb, Service: AgentBus, Method: "POST", Path: "/v1/tasks/{id}/" + verb,
		Summary: summary, Callers: People, Permission: permission, Errors: append(errors, Conflict),
		Withdraws: verb == "cancel",
	})
}

// TaskConfirmation is the input of ConfirmTaskVersion.
type TaskConfirmation struct {
	ID      uuid.UUID `json:"-" path:"id" format:"uuid"`
	Version int64     `json:"version,omitzero" minimum:"0" doc:"The version that the employee saw. If the task has changed since, nothing is confirmed."`
}

// ConfirmTaskVersion agrees to a task as the employee saw it.
var ConfirmTaskVersion = define[TaskConfirmation, Task](Spec{
	Name: "task.confirm", Service: AgentBus, Method: "POST", Path: "/v1/tasks/{id}/confirm",
	Summary: "Agree to a task's steps, and queue it", Callers: People, Permission: TaskConfirm, Errors: []Code{RouteDenied, Conflict},
})

// ConfirmTask is the same call without a version: it agrees to the task as it is now.
var ConfirmTask = Op[ByID, Task](ConfirmTaskVersion)

// What else an employee does with a task. Resuming runs it again, so it needs the same consent as confirming.
var (
	ResumeTask  = defineTaskAction("resume", "Try a blocked or failed task again", TaskConfirm, RouteDenied)
	CancelTask  = defineTaskAction("cancel", "Cancel a task, or stop one that runs", TaskWrite)
	ArchiveTask = defineTaskAction("archive", "Archive a finished task", TaskWrite)
	RestoreTask = defineTaskAction("restore", "Take a task out of the archive", TaskWrite)
)

// DeleteTask erases a finished task's content. Its audit facts and its idempotency key stay.
var DeleteTask = define[ByID, Task](Spec{
	Name: "task.delete", Service: AgentBus, Method: "DELETE", Path: "/v1/tasks/{id}", Withdraws: true,
	Summary: "Erase a finished task for good", Callers: People, Permission: TaskWrite, Errors: []Code{Conflict},
})

// TaskReconciliation is the input of ReconcileTask.
type TaskReconciliation struct {
	ID            uuid.UUID  `json:"-" path:"id" format:"uuid"`
	Outcome       TaskStatus `json:"outcome" enum:"succeeded,failed"`
	Note          string     `json:"note,omitzero" maxLength:"2000"`
	LastWriteMade *bool      `json:"last_write_made,omitzero" doc:"With failed, for a task that stopped halfway: whether its last write went through. That decides where it goes on if it is resumed."`
	Version       int64      `json:"version,omitzero" minimum:"0" doc:"The version that the employee saw. If the task has changed since, nothing is recorded."`
}

// ReconcileTask records what the employee found in the ERP.
var ReconcileTask = define[TaskReconciliation, Task](Spec{
	Name: "task.reconcile", Service: AgentBus, Method: "POST", Path: "/v1/tasks/{id}/reconcile", AddsNoWork: true,
	Summary: "Say what happened to a task whose outcome is unknown", Callers: People, Permission: TaskConfirm, Errors: []Code{Conflict},
})
