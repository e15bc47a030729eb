package api

import (
	"strconv"

	"github.com/google/uuid"
)

// CommandSubject is the subject on which the worker that holds a lease receives WorkerCommands.
func CommandSubject(credentialID uuid.UUID, epoch int64) string {
	return InboxPrefix(credentialID.String()) + ".commands." + strconv.FormatInt(epoch, 10)
}

// CommandKind is what a worker is told to do.
type CommandKind string

// The kinds of command.
const (
	CommandSnapshot   CommandKind = "snapshot"
	CommandScreenshot CommandKind = "screenshot"
	CommandAct        CommandKind = "act"
	// CommandResume goes on with an action that was pending.
	CommandResume CommandKind = "resume"
	CommandFind   CommandKind = "find"
	CommandRead   CommandKind = "read"
	CommandWait   CommandKind = "wait"
	// CommandTabs lists the task's tabs, after selecting one if the query names it.
	CommandTabs CommandKind = "tabs"
	// CommandDismiss presses Cancel on a prompt.
	CommandDismiss CommandKind = "dismiss"
	// CommandStop says that the run has ended. It is not answered, and a heartbeat tells the same.
	CommandStop CommandKind = "stop"
)

// WorkerCommand carries an agent's call to the worker that runs its task. It is no permission: the worker still asks before it reads or acts.
type WorkerCommand struct {
	Kind     CommandKind `json:"kind"`
	TaskID   uuid.UUID   `json:"task_id"`
	Attempt  int         `json:"attempt"`
	ActionID string      `json:"action_id,omitzero"`
	Intent   AgentIntent `json:"intent,omitzero"`
	Query    AgentQuery  `json:"query,omitzero"`
	// Outcome is set in a stop if the agent has finished the task. A result with that outcome adds the receipt.
	Outcome TaskStatus `json:"outcome,omitzero"`
}

// AgentIntent is an action as the agent asked for it.
type AgentIntent struct {
	BrowserAction
	Ref string `json:"ref,omitzero"`
	// Right and Down are how far a scroll goes, in screens.
	Right float64 `json:"right,omitzero"`
	Down  float64 `json:"down,omitzero"`

	// The rest are the arguments of a drag, a fill_form, an upload, an accept_dialog and a close_tab.
	EndRef     string      `json:"end_ref,omitzero"`
	Values     []FormValue `json:"values,omitzero"`
	Uploads    []TaskFile  `json:"uploads,omitzero"`
	PromptText *string     `json:"prompt_text,omitzero"`
	Tab        *int        `json:"tab,omitzero"`
}

// IntentBack is the kind of an intent to go back. The worker asks about it as a navigate.
const IntentBack ActionKind = "back"

// AgentQuery holds the arguments of a command that is no action.
type AgentQuery struct {
	Text     string    `json:"text,omitzero"`
	TextGone string    `json:"text_gone,omitzero"`
	Seconds  int       `json:"seconds,omitzero"`
	Ref      string    `json:"ref,omitzero"`
	FileID   uuid.UUID `json:"file_id,omitzero"`
	Offset   int       `json:"offset,omitzero"`
	Tab      *int      `json:"tab,omitzero"`
}

// WorkerAnswer answers a WorkerCommand, on its reply subject.
type WorkerAnswer struct {
	Error      *Error         `json:"error,omitzero"`
	Snapshot   *AgentSnapshot `json:"snapshot,omitzero"`
	Screenshot []byte         `json:"screenshot,omitzero"`
	Text       *AgentText     `json:"text,omitzero"`
	Result     *AgentResult   `json:"result,omitzero"`
	// Asked is set when Result is pending. It is the action that waits for the employee's answer.
	Asked *WorkerQuestion `json:"asked,omitzero"`
}

// WorkerQuestion is an action as the worker read it from the live page.
type WorkerQuestion struct {
	ID string `json:"id" minLength:"1" maxLength:"200" doc:"Unique in the run. A repeat spends nothing."`
	ActionFacts
	Gate *GateFacts `json:"gate,omitzero" doc:"Given by a worker that lets no write request leave without consent."`
}

// GateFacts are what a worker that gates requests adds to an action's facts.
type GateFacts struct {
	Socket      bool          `json:"socket,omitzero" doc:"The page has opened a WebSocket that its app does not declare harmless."`
	DialogProse string        `json:"dialog_prose,omitzero" maxLength:"4096" doc:"The element's dialog, without the captions of its buttons and links."`
	OpensMenu   bool          `json:"opens_menu,omitzero" doc:"The page declares that the element opens a menu or a list."`
	Kinds       []RequestKind `json:"kinds,omitzero" maxItems:"100" doc:"Of a request: the kinds of all that is held. None if one of them has no kind."`
}

// WorkerCard is what a worker has gathered for an action's card.
type WorkerCard struct {
	CardContext
	Screenshot []byte `json:"screenshot,omitzero" doc:"A JPEG."`
}

// LookRequest asks whether a task's page may be read.
type LookRequest struct {
	Lease
	TaskID uuid.UUID `json:"task_id" format:"uuid"`
}

// WorkerLook checks the lease, the route grant and the pause before a snapshot or a screenshot.
var WorkerLook = define[LookRequest, Empty](Spec{
	Name: "worker.look", Service: AgentBus, Callers: WorkerToken, Summary: "Ask before reading a page for an agent",
	Errors: []Code{StaleWorker, ERPMismatch, TaskNotRunning, RouteDenied, WorkPaused}, AllowNUL: true,
})

// WorkerActionRequest asks whether an agent's action may run.
type WorkerActionRequest struct {
	StepRequest
	Question WorkerQuestion `json:"question"`
	// A gated question with no Card raises none. If it needs one, the answer is an ask with no approval.
	Card     *WorkerCard `json:"card,omitzero"`
	Withdraw bool        `json:"withdraw,omitzero" doc:"Cancels the question's card."`
}

// WorkerAuthorize makes the checks of WorkerStep and then asks browser-grants.
// An allow is good for WriteAcknowledgementLife. It announces a write, unless the question is gated and not consequential.
var WorkerAuthorize = define[WorkerActionRequest, ActionDecision](Spec{
	Name: "worker.authorize", Service: AgentBus, Callers: WorkerToken, Summary: "Ask before an agent's action",
	Errors: []Code{StaleWorker, ERPMismatch, TaskNotRunning, RouteDenied, WorkPaused, Conflict, RateLimited}, AllowNUL: true,
	MaxBody: 3 * MaxCardPictureBytes, MendText: true,
})
