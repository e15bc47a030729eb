package api

import "time"

// Shares of one gateway. A caller is a credential, or else an address with the webhook that it sends to.
const (
	// MaxCallerRequests is how many requests one caller may have open before it gets 429. An owner or an address gets twice as many.
	MaxCallerRequests = 512
	// MaxCallerWaits is how many long polls one caller may have open before it gets 429.
	MaxCallerWaits = 1024
	// MaxWaitsInFlight is how many long polls one gateway holds. An owner gets up to half.
	MaxWaitsInFlight = 16000
	// MaxCallerBytes is how much request body one caller may have in a gateway, and how much unread answer.
	MaxCallerBytes = 32 << 20
	// MaxOwnerTransfers is how many bodies and answers of one owner or address may be under way before the oldest is cut off.
	MaxOwnerTransfers = 1024
	// MaxAnswerStall is how long a client may read nothing of its answer before it is cut off.
	MaxAnswerStall = 20 * time.Second
	// MinTransferBytes is how much of a large body or answer must move in a second, on average.
	MinTransferBytes = 128 << 10
	// MaxWorkerRequests is how many requests one worker may have open on a replica before it gets 429.
	MaxWorkerRequests = 64
)
