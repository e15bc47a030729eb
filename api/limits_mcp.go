package api

import "time"

// Limits of MCP.
const (
	// MaxMCPBodyBytes is the largest request to /mcp. A tool's arguments are also held to its operation's own limit.
	MaxMCPBodyBytes = 2 * MaxBodyBytes
	// MaxMCPCallTime is how long a tool call lasts at most, since clients give up after 60 seconds.
	MaxMCPCallTime = 50 * time.Second
	// MaxMCPWait is the longest wait_seconds of a tool call. A longer one is shortened to it.
	MaxMCPWait = 45 * time.Second
)
