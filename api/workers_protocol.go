package api

import "github.com/google/uuid"

// The refusals that a worker can get.
var (
	WorkerConflict = defineCode("worker_conflict", 409, "Another worker of this employee is fresh.")
	ERPMismatch    = defineCode("erp_mismatch", 403, "The browser is not signed in to the ERP as this employee.")
	StaleWorker    = defineCode("stale_worker", 409, "This worker's lease has lapsed, or passed to another. It must drop its task; a heartbeat tells which.")
	TaskNotRunning = defineCode("task_not_running", 409, "The task is no longer running on this worker.")
	WorkPaused     = defineCode("paused", 409, "An administrator has paused all browser work.")
)

// HeartbeatRequest takes or renews the employee's one lease.
type HeartbeatRequest struct {
	InstanceID string `json:"instance_id" doc:"New for each start of the worker."`
	ERPAccount string `json:"erp_account" required:"false" doc:"Who the browser is signed in as, read from a live page."`

	// A worker that sends no Apps, not even an empty object, gets no task of an app that has a sign-in.
	Apps      map[string]string `json:"apps,omitzero" maxProperties:"100" doc:"By each app's key, who the browser is signed in to it as."`
	ERPOrigin string            `json:"erp_origin,omitzero" maxLength:"500" doc:"With apps: the one origin that erp_account counts for. Without it, erp_account counts for every origin that no app holds."`

	Version    string     `json:"version,omitzero" maxLength:"100" doc:"The worker's version, which the employee is shown."`
	Steps      []StepKind `json:"steps,omitzero" maxItems:"100" doc:"The kinds of step that it can play. Without it: navigate, click, type, select, check, press, expect and read."`
	StepFields []string   `json:"step_fields,omitzero" maxItems:"100" doc:"The fields of a step that it obeys, beyond those that every worker must, such as exact."`
}

// HeartbeatReply confirms the lease.
type HeartbeatReply struct {
	Epoch            int64      `json:"epoch"`
	HeartbeatSeconds float64    `json:"heartbeat_seconds"`
	TaskID           *uuid.UUID `json:"task_id" format:"uuid" doc:"The task that is running. A worker drops any other that it claimed before it sent this heartbeat."`
	TaskWaits        bool       `json:"task_waits" doc:"A task is known to wait for a claim. If a claim is open, the replica that held it may have died: claim again."`
	AmbitOrigins     []string   `json:"ambit_origins" doc:"Ambit's own origins, which the browser must never visit."`
	AppsVersion      string     `json:"apps_version" doc:"For a worker that sends apps. It changes when the answer to the apps verb does."`
	WaitingOrigins   []string   `json:"waiting_origins,omitzero" doc:"For an idle worker that sends apps: where a confirmed task waits only for the right account to be reported."`
}

// WorkerHeartbeat says that the worker is alive, and who its browser is signed in as.
var WorkerHeartbeat = define[HeartbeatRequest, HeartbeatReply](Spec{
	Name: "worker.heartbeat", Service: AgentBus, Callers: WorkerToken, Summary: "Take or renew the lease",
	Errors: []Code{WorkerConflict, ERPMismatch}, AllowNUL: true,
})

// WorkerApp is an app, with the account that the worker's employee has there.
type WorkerApp struct {
	App
	Account string `json:"account"`
}

// WorkerAppList holds the apps that a worker watches.
type WorkerAppList struct {
	Version string      `json:"version"`
	Apps    []WorkerApp `json:"apps"`
}

// WorkerListApps lists the apps that the employee's routes and confirmed tasks use. It needs no lease.
var WorkerListApps = define[Empty, WorkerAppList](Spec{
	Name: "worker.apps", Service: AgentBus, Callers: WorkerToken, Summary: "List the apps to watch", AllowNUL: true,
})

// Lease names the lease under which a worker speaks.
type Lease struct {
	InstanceID string `json:"instance_id"`
	Epoch      int64  `json:"epoch"`
}

// ClaimRequest asks for the employee's next task.
type ClaimRequest struct {
	Lease
	WaitSeconds int `json:"wait_seconds,omitzero" minimum:"0" maximum:"60"`
}

// ClaimReply holds the task to run, or null.
type ClaimReply struct {
	Task *Task       `json:"task"`
	Apps []WorkerApp `json:"apps,omitzero" doc:"The apps of the task's origins, as they are now."`
}

// WorkerClaim takes the next task, in the order of confirmation.
var WorkerClaim = define[ClaimRequest, ClaimReply](Spec{
	Name: "worker.claim", Service: AgentBus, Callers: WorkerToken, Summary: "Claim the next task",
	Errors: []Code{StaleWorker, ERPMismatch}, Waits: MaxWait, AllowNUL: true,
})

// StepRequest announces a write.
type StepRequest struct {
	Lease
	TaskID uuid.UUID  `json:"task_id" format:"uuid"`
	Step   int        `json:"step" minimum:"0" doc:"Counted from 0."`
	Item   int        `json:"item,omitzero" minimum:"0" doc:"Inside an each: the item, counted from 1."`
	Made   *StepPlace `json:"made,omitzero" doc:"The write before this one, if the site has shown that it went through."`
	Write  *int       `json:"write,omitzero" minimum:"0" doc:"How many writes this run has announced before this one. Without it, steps must rise."`
	Origin string     `json:"origin,omitzero" maxLength:"500" doc:"The origin of the page that the step acts on. It must be one whose identity is checked, or that has no sign-in."`

	EarlierProofs [][]byte `json:"earlier_proofs,omitzero" maxItems:"2" doc:"With a run's first write: the last proof that this worker got for the task, and its last for any. They stop a database that was put back from having work done twice."`
}

// StepReply allows a write.
type StepReply struct {
	Proof []byte `json:"proof,omitzero" doc:"For a request with write: shows that it was allowed. Keep it on disk, and send it in earlier_proofs."`
}

// WorkerStep stores that a write is about to happen. Its answer is good for WriteAcknowledgementLife.
var WorkerStep = define[StepRequest, StepReply](Spec{
	Name: "worker.step", Service: AgentBus, Callers: WorkerToken, Summary: "Announce a write",
	Errors: []Code{StaleWorker, ERPMismatch, TaskNotRunning, RouteDenied, WorkPaused, Conflict}, AllowNUL: true,
})

// ResultRequest reports how a run ended.
type ResultRequest struct {
	Lease
	TaskID     uuid.UUID         `json:"task_id" format:"uuid"`
	Outcome    TaskStatus        `json:"outcome" enum:"succeeded,failed"`
	Output     map[string]string `json:"output,omitzero"`
	Tables     map[string]Table  `json:"tables,omitzero"`
	Error      string            `json:"error,omitzero" doc:"A plain reason for the employee. A long one is cut."`
	FailedStep *int              `json:"failed_step,omitzero" minimum:"0"`
	FailedItem int               `json:"failed_item,omitzero" minimum:"0"`
	Made       *StepPlace        `json:"made,omitzero" doc:"The last write, if the site has shown that it went through."`
	Note       string            `json:"note,omitzero" doc:"The note of the stop step that ended the run."`
	Screenshot []byte            `json:"screenshot,omitzero" doc:"A JPEG of the last page."`
	Receipt    []SentRequest     `json:"receipt,omitzero"`
}

// ResultReply is the task's status after the result.
type ResultReply struct {
	Status TaskStatus `json:"status"`
}

// WorkerResult ends a run. Sending it again changes nothing.
var WorkerResult = define[ResultRequest, ResultReply](Spec{
	Name: "worker.result", Service: AgentBus, Callers: WorkerToken, Summary: "Report a result",
	Errors: []Code{StaleWorker, TaskNotRunning}, MaxBody: 3 * MaxScreenshotBytes, AllowNUL: true, MendText: true,
})

// WorkerGoodbye gives up the lease, so that the next worker need not wait.
var WorkerGoodbye = define[Lease, Empty](Spec{
	Name: "worker.goodbye", Service: AgentBus, Callers: WorkerToken, Summary: "Give up the lease", AllowNUL: true,
})
