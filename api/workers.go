package api

import (
	"strings"
	"time"

	"github.com/google/uuid"
)

// WorkerState is what a credential's worker is doing, worked out when it is read.
type WorkerState string

// The states.
const (
	WorkerOffline WorkerState = "offline"
	WorkerIdle    WorkerState = "idle"
	WorkerWorking WorkerState = "working"
	// WorkerStalled beats, but takes no waiting task or makes no progress on its own.
	WorkerStalled WorkerState = "stalled"
	// WorkerStandby waits for another worker of the same employee to stop.
	WorkerStandby WorkerState = "standby"
	// WorkerMismatched is signed in to the ERP as someone else, or not at all.
	WorkerMismatched WorkerState = "erp_mismatch"
)

// WorkerCredential lets a browser worker run its employee's tasks.
type WorkerCredential struct {
	ID         uuid.UUID   `json:"id" format:"uuid"`
	Name       string      `json:"name"`
	State      WorkerState `json:"state" enum:"offline,idle,working,stalled,standby,erp_mismatch"`
	TaskID     *uuid.UUID  `json:"task_id" format:"uuid" doc:"The task that it is running."`
	Version    string      `json:"version,omitzero" doc:"The worker's own word."`
	Apps       []AppSignIn `json:"apps,omitzero" doc:"The apps with a sign-in that the employee's routes use. A worker that is offline, or knows no apps, has none."`
	LastSeenAt *time.Time  `json:"last_seen_at"`
	CreatedAt  time.Time   `json:"created_at"`
	Token      string      `json:"token,omitzero" doc:"Shown once, when the credential is created."`
}

// AppSignIn says whether a worker's browser is signed in to an app as its employee.
type AppSignIn struct {
	App      string `json:"app" doc:"The app's key."`
	Title    string `json:"title"`
	Account  string `json:"account" doc:"Who it must be signed in as."`
	SignedIn bool   `json:"signed_in"`
}

// WorkerID reads the credential's id out of a worker token, which is the prefix,
// the id, an underscore and the secret.
func WorkerID(token string) (uuid.UUID, bool) {
	rest, isWorker := strings.CutPrefix(token, WorkerToken.TokenPrefix())
	text, _, _ := strings.Cut(rest, "_")
	id, err := uuid.Parse(text)
	return id, isWorker && err == nil
}

// NewWorkerCredential is the input of CreateWorkerCredential.
type NewWorkerCredential struct {
	Name string `json:"name" minLength:"1" maxLength:"200"`
}

// CreateWorkerCredential mints a worker token.
var CreateWorkerCredential = define[NewWorkerCredential, WorkerCredential](Spec{
	Name: "worker_credential.create", Service: AgentBus, Method: "POST", Path: "/v1/worker-credentials", Status: 201,
	Summary: "Mint a credential for your browser worker", Callers: People, Permission: WorkerManage, Errors: []Code{Conflict},
})

// ListWorkerCredentials lists the caller's live credentials.
var ListWorkerCredentials = define[Page, List[WorkerCredential]](Spec{
	Name: "worker_credential.list", Service: AgentBus, Method: "GET", Path: "/v1/worker-credentials",
	Summary: "List your worker credentials, with each worker's state", Callers: People, Permission: WorkerManage,
})

// GetWorkerCredential reads one of the caller's credentials.
var GetWorkerCredential = define[ByID, WorkerCredential](Spec{
	Name: "worker_credential.get", Service: AgentBus, Method: "GET", Path: "/v1/worker-credentials/{id}",
	Summary: "Read a worker credential, with its worker's state", Callers: People, Permission: WorkerManage,
})

// RevokeWorkerCredential ends a credential and closes its connections.
var RevokeWorkerCredential = define[ByID, Empty](Spec{
	Name: "worker_credential.revoke", Service: AgentBus, Method: "DELETE", Path: "/v1/worker-credentials/{id}", Withdraws: true,
	Summary: "Revoke a worker credential and disconnect its worker", Callers: People, Permission: WorkerManage,
})
