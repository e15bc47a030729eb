package api

import (
	"time"

	"github.com/google/uuid"
)

// ApprovalStatus is where a card stands.
type ApprovalStatus string

// The statuses of a card.
const (
	ApprovalPending   ApprovalStatus = "pending"
	ApprovalApproved  ApprovalStatus = "approved"
	ApprovalDenied    ApprovalStatus = "denied"
	ApprovalExpired   ApprovalStatus = "expired"
	ApprovalCancelled ApprovalStatus = "cancelled"
)

// ApprovalAnswer is what an employee says to a card.
type ApprovalAnswer string

// The answers to a card.
const (
	ApproveOnce    ApprovalAnswer = "approve_once"
	ApproveForTask ApprovalAnswer = "approve_for_task"
	DenyAction     ApprovalAnswer = "deny"
)

// GrantOffer is the task grant that a card offers.
type GrantOffer struct {
	Site
	DurationSeconds    int `json:"duration_seconds"`
	MaxActions         int `json:"max_actions"`
	MaxTypedCharacters int `json:"max_typed_characters"`
}

// Approval is a card: a question to an employee about one browser action.
// Its page and element are the page's own words, and must be shown as such.
type Approval struct {
	ID        uuid.UUID       `json:"id" format:"uuid"`
	Status    ApprovalStatus  `json:"status" enum:"pending,approved,denied,expired,cancelled"`
	Requester string          `json:"requester" doc:"Who asks: the name of the agent's token, or of the task's channel."`
	TaskID    *uuid.UUID      `json:"task_id" format:"uuid" doc:"The task that the agent drives, if any."`
	SessionID string          `json:"session_id"`
	Action    BrowserAction   `json:"action"`
	Page      BrowserPage     `json:"page"`
	Element   *BrowserElement `json:"element"`
	TaskText  string          `json:"task_text,omitzero" doc:"The request that started the task."`
	CardContext
	HasScreenshot  bool           `json:"has_screenshot,omitzero"`
	RequestKinds   []RequestKind  `json:"request_kinds,omitzero" doc:"On a request's card: what approve_for_task allows for the rest of the task."`
	Reason         ActionReason   `json:"reason" doc:"Why the action asks."`
	Detail         string         `json:"detail" doc:"The reason as a sentence."`
	TaskGrantOffer *GrantOffer    `json:"task_grant_offer" doc:"Null when only this action can be allowed."`
	TaskGrantID    *uuid.UUID     `json:"task_grant_id" format:"uuid" doc:"The grant that the answer created."`
	Decision       ApprovalAnswer `json:"decision,omitzero" enum:"approve_once,approve_for_task,deny" doc:"The employee's answer, once given."`
	Note           string         `json:"note"`
	CreatedAt      time.Time      `json:"created_at"`
	ResolvedAt     *time.Time     `json:"resolved_at"`
	ExpiresAt      time.Time      `json:"expires_at" doc:"When a pending card, or an approval that nobody collects, lapses."`
}

// TaskGrantUnavailable refuses approve_for_task and leaves the card pending.
var TaskGrantUnavailable = defineCode("task_grant_unavailable", 409,
	"The card does not offer this task grant, or its website has left the list. The card is still pending.")

// ApprovalQuery filters the cards.
type ApprovalQuery struct {
	Page
	Status string    `json:"-" query:"status" enum:"pending,approved,denied,expired,cancelled,all" doc:"All unless given."`
	TaskID uuid.UUID `json:"-" query:"task_id" format:"uuid" doc:"Only the cards of this task."`
}

// ListApprovals lists the caller's cards.
var ListApprovals = define[ApprovalQuery, List[Approval]](Spec{
	Name: "approval.list", Service: BrowserGrants, Method: "GET", Path: "/v1/approvals", Weight: 8,
	Summary: "List approval cards", Callers: People, Permission: ApprovalRead,
})

// ApprovalWait is the input of GetApproval.
type ApprovalWait struct {
	ID          uuid.UUID `json:"-" path:"id" format:"uuid"`
	WaitSeconds int       `json:"-" query:"wait_seconds" minimum:"0" maximum:"60" doc:"How long to wait while the card is pending."`
}

// GetApproval reads one card.
var GetApproval = define[ApprovalWait, Approval](Spec{
	Name: "approval.get", Service: BrowserGrants, Method: "GET", Path: "/v1/approvals/{id}",
	Summary: "Read an approval card, or wait for its answer", Callers: People, Permission: ApprovalRead, Waits: MaxWait,
})

// ApprovalResolution is the input of ResolveApproval.
type ApprovalResolution struct {
	ID           uuid.UUID      `json:"-" path:"id" format:"uuid"`
	Decision     ApprovalAnswer `json:"decision" enum:"approve_once,approve_for_task,deny"`
	TaskGrant    *Site          `json:"task_grant,omitzero" doc:"For approve_for_task: the origin and path_prefix of the card's offer. A request's card takes none."`
	SuggestRules bool           `json:"suggest_rules,omitzero" doc:"For approve_for_task on a request's card: pass its request_kinds on to the administrators."`
	Note         string         `json:"note,omitzero" maxLength:"2000" doc:"Words for the agent."`
}

// ResolveApproval answers a card.
var ResolveApproval = define[ApprovalResolution, Approval](Spec{
	Name: "approval.resolve", Service: BrowserGrants, Method: "POST", Path: "/v1/approvals/{id}/resolve", AddsNoWork: true,
	Summary: "Answer an approval card",
	Description: "The same answer again succeeds and changes nothing. Another is a conflict, whose details hold the " +
		"card's status and the decision that won. approve_for_task also needs browser.grant.write.",
	Callers: People, Permission: ApprovalResolve, Errors: []Code{Conflict, TaskGrantUnavailable},
})
