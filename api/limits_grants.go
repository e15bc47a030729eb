package api

import "time"

// Limits on website lists and task grants.
const (
	// MaxSites is how many entries a website list holds.
	MaxSites = 16
	// MaxSiteSegmentLength is the most characters in an entry's path segment.
	MaxSiteSegmentLength = 64
	// GrantDuration is how long a task grant lasts from its approval.
	GrantDuration = 30 * time.Minute
	// MaxGrantActions is how many actions a task grant allows.
	MaxGrantActions = 200
	// MaxGrantTypedCharacters is how many characters may be typed under a task grant.
	MaxGrantTypedCharacters = 4096
	// MaxActionTypedCharacters is the longest text that a grant covers in one action.
	MaxActionTypedCharacters = 256
)

// Limits on approval cards and browser actions.
const (
	// ApprovalLifetime is how long a card waits for its answer.
	ApprovalLifetime = 10 * time.Minute
	// ApprovalCollectionWindow is how long an approval waits for its agent.
	ApprovalCollectionWindow = 2 * time.Minute
	// AllowanceLifetime is how long after its first allow an action may be dispatched.
	AllowanceLifetime = 30 * time.Second
	// MaxPendingApprovals is how many cards may wait for one employee.
	MaxPendingApprovals = 500
	// MaxLabelLength is the most characters in one label of an element.
	MaxLabelLength = 4096
	// MaxAddressSlashes is the most slashes before the query of a page's address. No worker visits one with more, and no grant covers it.
	MaxAddressSlashes = 256
)
