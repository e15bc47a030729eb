package internalapi

import (
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
)

// TaskActionRequest is an ActionRequest of the agent that drives a task.
type TaskActionRequest struct {
	OwnerID uuid.UUID `json:"owner_id"`
	TaskID  uuid.UUID `json:"task_id"`
	// Requester is who the card says is asking, such as the name of the task's channel.
	Requester string `json:"requester,omitzero" maxLength:"400"`
	api.ActionRequest
}

// AuthorizeTaskAction decides one browser action of a task. The employee's standing is read afresh.
var AuthorizeTaskAction = api.NewOp[TaskActionRequest, api.ActionDecision](api.Spec{
	Name: "browser_action.authorize_task", Service: api.BrowserGrants, Callers: auth.Peer,
	Summary: "Ask whether a task's browser action may run", Waits: api.MaxWait, AllowNUL: true,
})

// TaskSessions names the browser sessions of a task.
type TaskSessions struct {
	OwnerID uuid.UUID `json:"owner_id"`
	TaskID  uuid.UUID `json:"task_id"`
	// SessionID narrows the call to one session, so that it cannot hit a later attempt.
	SessionID string `json:"session_id,omitzero"`
	// Erase also wipes the pages and text on the task's cards and uses, as deleting a task must.
	Erase bool `json:"erase,omitzero"`
}

// EndTaskSessions ends a task's grants and cancels its cards. Doing it again changes nothing.
var EndTaskSessions = api.NewOp[TaskSessions, api.Empty](api.Spec{
	Name: "browser_session.end_task", Service: api.BrowserGrants, Callers: auth.Peer, Summary: "End a task's grants and cancel its cards",
})
