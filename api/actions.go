package api

import "time"

// ActionRequest asks whether one browser action may be dispatched.
type ActionRequest struct {
	SessionID string `json:"session_id" minLength:"1" maxLength:"200" doc:"Any id for the browser session. It is private to the credential."`
	ActionID  string `json:"action_id" minLength:"1" maxLength:"200" doc:"Unique in the session. A repeat spends nothing and tells the employee's answer."`
	ActionFacts
	WaitSeconds int `json:"wait_seconds,omitzero" minimum:"0" maximum:"60" doc:"How long to wait for the answer to a card before answering ask."`
}

// ActionOutcome is the answer to an ActionRequest in one word.
type ActionOutcome string

// The outcomes of an ActionRequest.
const (
	ActionAllow ActionOutcome = "allow"
	ActionAsk   ActionOutcome = "ask"
	ActionDeny  ActionOutcome = "deny"
)

// What allowed an action.
const (
	ViaTaskGrant = "task_grant"
	ViaApproval  = "approval"
)

// ActionDecision answers an ActionRequest.
type ActionDecision struct {
	Decision ActionOutcome `json:"decision" enum:"allow,ask,deny"`
	Via      string        `json:"via,omitzero" enum:"task_grant,approval" doc:"What allowed the action."`
	NotAfter time.Time     `json:"not_after,omitzero" doc:"An allowed action must be dispatched before this."`
	Grant    *TaskGrant    `json:"grant,omitzero" doc:"The grant that was spent, or that the card created."`
	Reason   ActionReason  `json:"reason,omitzero" doc:"Why the action asks or is denied."`
	Detail   string        `json:"detail,omitzero" doc:"The reason as a sentence."`
	Note     string        `json:"note,omitzero" doc:"What the employee wrote with their answer."`
	Approval *Approval     `json:"approval,omitzero" doc:"The card that waits for the employee, or that refused the action."`
}

// AuthorizeAction decides one browser action.
var AuthorizeAction = define[ActionRequest, ActionDecision](Spec{
	Name: "browser_action.authorize", Service: BrowserGrants, Method: "POST", Path: "/v1/browser-actions/authorize",
	Summary: "Ask whether a browser action may run",
	Description: "Call it before every action, and dispatch only on allow. After an ask, repeat the same call to learn " +
		"the employee's answer. Other content under the same action_id is a conflict.",
	Callers: People, Permission: BrowserActionRequest, Errors: []Code{Conflict, RateLimited}, Waits: MaxWait, AllowNUL: true,
})

// BrowserSession names one of the caller's browser sessions.
type BrowserSession struct {
	SessionID string `json:"-" path:"session_id" minLength:"1" maxLength:"200"`
}

// EndBrowserSession ends a session's grant and cancels its cards.
var EndBrowserSession = define[BrowserSession, Empty](Spec{
	Name: "browser_session.end", Service: BrowserGrants, Method: "DELETE", Path: "/v1/browser-sessions/{session_id}", Withdraws: true,
	Summary: "End a browser session's grant and cancel its cards", Callers: People, Permission: BrowserActionRequest,
})
