package api

import (
	"time"

	"github.com/google/uuid"
)

// GrantEnd is why a task grant ended.
type GrantEnd string

// The reasons for which a task grant ends. A grant ends only once.
const (
	GrantExpired      GrantEnd = "expired"
	GrantExhausted    GrantEnd = "exhausted"
	GrantRevoked      GrantEnd = "revoked"
	GrantSuperseded   GrantEnd = "superseded"
	GrantScopeRemoved GrantEnd = "scope_removed"
	GrantSessionEnded GrantEnd = "session_ended"
)

// The statuses of a task grant.
const (
	GrantActive = "active"
	GrantEnded  = "ended"
)

// TaskGrant lets one browser session take harmless actions on one website entry without asking.
type TaskGrant struct {
	ID         uuid.UUID  `json:"id" format:"uuid"`
	Requester  string     `json:"requester" doc:"Who holds it: the name of the agent's token, or of the task's channel."`
	TaskID     *uuid.UUID `json:"task_id" format:"uuid" doc:"The task that the agent drives, if any."`
	SessionID  string     `json:"session_id"`
	ApprovalID uuid.UUID  `json:"approval_id" format:"uuid" doc:"The card on which it was accepted."`
	Site
	Status             string     `json:"status" enum:"active,ended"`
	EndReason          *GrantEnd  `json:"end_reason" doc:"Null while active; then expired, exhausted, revoked, superseded, scope_removed or session_ended."`
	ActionsUsed        int        `json:"actions_used"`
	MaxActions         int        `json:"max_actions"`
	TypedCharacters    int        `json:"typed_characters"`
	MaxTypedCharacters int        `json:"max_typed_characters"`
	CreatedAt          time.Time  `json:"created_at"`
	ExpiresAt          time.Time  `json:"expires_at"`
	EndedAt            *time.Time `json:"ended_at"`
}

// GrantUse is one action that a grant allowed.
type GrantUse struct {
	ID              uuid.UUID       `json:"id" format:"uuid"`
	ActionID        string          `json:"action_id"`
	Action          BrowserAction   `json:"action"`
	Page            BrowserPage     `json:"page"`
	Element         *BrowserElement `json:"element"`
	TypedCharacters int             `json:"typed_characters"`
	CreatedAt       time.Time       `json:"created_at"`
}

// GrantQuery filters the task grants.
type GrantQuery struct {
	Page
	Status string    `json:"-" query:"status" enum:"active,all" doc:"Active unless given."`
	TaskID uuid.UUID `json:"-" query:"task_id" format:"uuid" doc:"Only the grants of this task."`
}

// ListTaskGrants lists the caller's task grants.
var ListTaskGrants = define[GrantQuery, List[TaskGrant]](Spec{
	Name: "task_grant.list", Service: BrowserGrants, Method: "GET", Path: "/v1/browser-task-grants",
	Summary: "List task grants", Callers: People, Permission: BrowserGrantRead, Errors: []Code{NotFound},
})

// GetTaskGrant reads one task grant.
var GetTaskGrant = define[ByID, TaskGrant](Spec{
	Name: "task_grant.get", Service: BrowserGrants, Method: "GET", Path: "/v1/browser-task-grants/{id}",
	Summary: "Read a task grant", Callers: People, Permission: BrowserGrantRead,
})

// GrantUseQuery is the input of ListGrantUses.
type GrantUseQuery struct {
	Page
	ID uuid.UUID `json:"-" path:"id" format:"uuid"`
}

// ListGrantUses lists the actions that a grant allowed.
var ListGrantUses = define[GrantUseQuery, List[GrantUse]](Spec{
	Name: "task_grant.uses", Service: BrowserGrants, Method: "GET", Path: "/v1/browser-task-grants/{id}/uses", Weight: 8,
	Summary: "List the actions that a task grant allowed", Callers: People, Permission: BrowserGrantRead,
})

// RevokeTaskGrant ends a task grant. One that has already ended is left as it is.
var RevokeTaskGrant = define[ByID, TaskGrant](Spec{
	Name: "task_grant.revoke", Service: BrowserGrants, Method: "POST", Path: "/v1/browser-task-grants/{id}/revoke", Withdraws: true,
	Summary: "Revoke a task grant", Callers: People, Permission: BrowserGrantWrite,
})
