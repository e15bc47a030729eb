package api

import "time"

// Limits of an agent that drives a browser.
const (
	// MaxSnapshotBytes bounds a snapshot's outline.
	MaxSnapshotBytes = 32 << 10
	// MaxShownValue is how many characters of a field's value a snapshot shows. A longer one must be read before it is overwritten.
	MaxShownValue = 2000
	// MaxFoundBytes bounds the lines that a search of the page returns.
	MaxFoundBytes = 8 << 10
	// MaxReadCharacters is how much of a long text one call returns.
	MaxReadCharacters = 12000
	// MaxAgentWait is how long one call waits for a text to appear or go.
	MaxAgentWait = 15 * time.Second
	// MaxApprovalWait is how long one call waits for the employee to answer a card.
	MaxApprovalWait = 45 * time.Second
	// AgentActionTimeout is how long the page gets for one action or snapshot.
	AgentActionTimeout = 20 * time.Second
	// AgentAnswerTimeout is how long a worker may take over one command, its turn in the queue included.
	AgentAnswerTimeout = 2*AgentActionTimeout + 5*time.Second
	// AgentCallTime is how long one call of an agent's lasts at most. An action that is still running then answers pending.
	AgentCallTime = 48 * time.Second
	// AgentIdleTimeout ends a task whose agent has made no call for that long.
	AgentIdleTimeout = 5 * time.Minute
	// MaxAgentActions is how many actions one task may attempt.
	MaxAgentActions = 2000
	// MaxWaitingAgentCalls is how many of an agent's calls may queue behind the one that is running.
	MaxWaitingAgentCalls = 16
	// MaxPageFrames is how many frames of one page a worker reads.
	MaxPageFrames = 64
	// MaxPageNotices is how many of a page's latest alerts and refusals a worker passes on.
	MaxPageNotices = 10
	// MaxReadLabelLength is the length, in characters, from which a worker refuses to have a label judged.
	MaxReadLabelLength = 2000
)
