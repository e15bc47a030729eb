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
	// Gate, Card and Withdraw are as the worker gave them.
	Gate     *api.GateFacts  `json:"gate,omitzero"`
	Card     *api.WorkerCard `json:"card,omitzero"`
	Withdraw bool            `json:"withdraw,omitzero"`
	// TaskText comes only with a Card.
	TaskText string `json:"task_text,omitzero"`
	// Apps describe those of the task's origins of which an app says anything here.
	Apps []AppOrigin `json:"apps,omitzero"`
}

// AppOrigin is what an app says of one of its origins, as it has just been read.
type AppOrigin struct {
	Origin     string   `json:"origin"`
	TaskGrants bool     `json:"task_grants,omitzero"`
	Ordinary   []string `json:"ordinary,omitzero"`
}

// GrantableOrigins are those of all the apps that have task_grants.
type GrantableOrigins struct {
	Origins []string  `json:"origins" required:"false"`
	ActorID uuid.UUID `json:"actor_id"`
}

// SetGrantableOrigins replaces the list, and ends the grants for any origin that is not on it. Doing it again changes nothing.
var SetGrantableOrigins = api.NewOp[GrantableOrigins, api.Empty](api.Spec{
	Name: "task_grant.set_origins", Service: api.BrowserGrants, Callers: auth.Peer, Summary: "Say which apps may be offered for a grant",
})

// AuthorizeTaskAction decides one browser action of a task. The employee's state is read afresh.
var AuthorizeTaskAction = api.NewOp[TaskActionRequest, api.ActionDecision](api.Spec{
	Name: "browser_action.authorize_task", Service: api.BrowserGrants, Callers: auth.Peer,
	Summary: "Ask whether a task's browser action may run", Waits: api.MaxWait, AllowNUL: true, MaxBody: 4 * api.MaxCardPictureBytes,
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
