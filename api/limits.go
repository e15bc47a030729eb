package api

import "time"

// Limits on every request.
const (
	// MaxBodyBytes is the largest request body, unless an operation states another.
	MaxBodyBytes = 256 << 10
	// MaxMessageBytes is the largest message on the bus, which bounds every answer too.
	MaxMessageBytes = 8 << 20
	// MaxHeaderBytes is the most that a request line and its headers may take.
	MaxHeaderBytes = 32 << 10
	// MaxHeaderTime is how long a request's headers may take to arrive.
	MaxHeaderTime = 10 * time.Second
	// MaxRequestTime is how long a request may take to arrive, with its body.
	MaxRequestTime = 40 * time.Second
	// MaxNesting is how deep the JSON of a request may nest. Webhook payloads are not bound by it.
	MaxNesting = 32
	// MaxPageSize is the most items on one page of a list.
	MaxPageSize = 200
	// DefaultPageSize is the number of items on a page when no limit is given.
	DefaultPageSize = 50
	// MaxWait is the longest that a long poll waits.
	MaxWait = 60 * time.Second
	// MaxConnections is how many HTTP connections one gateway holds, apart from workers', before it closes idle ones or answers 503.
	MaxConnections = 20000
	// MaxRequestsInFlight is how many requests one replica of a service works on before it answers 503.
	MaxRequestsInFlight = 2048
	// MaxWaitingRequests is how many long polls one replica of a service holds before it answers 503.
	MaxWaitingRequests = 20000
	// MaxBodyBytesInFlight is how much request body one gateway holds for credentials, and again for addresses. An owner or an address gets up to half.
	MaxBodyBytesInFlight = 128 << 20
	// MaxStreamsPerAccount is how many live-update streams an account may have open on one gateway.
	MaxStreamsPerAccount = 32
)

// Limits on accounts.
const (
	// SessionLifetime is how long a sign-in lasts.
	SessionLifetime = 12 * time.Hour
	// DefaultTokenLifetime is how long a personal token lasts unless it is given an expiry.
	DefaultTokenLifetime = 90 * 24 * time.Hour
	// MaxPersonalTokens is how many live personal tokens an account may hold.
	MaxPersonalTokens = 1000
	// FreeSignInFailures is how many wrong passwords one address may try on one username before it must wait.
	FreeSignInFailures = 5
	// FreeAddressFailures is how many wrong passwords one address may try on all usernames before it is slowed to one try a second.
	FreeAddressFailures = 100
	// MaxSignInDelay is the longest wait after wrong passwords; it starts at one second and doubles.
	MaxSignInDelay = time.Minute
	// MaxWaitingHashes is how many password checks may queue on one replica before it answers 429.
	MaxWaitingHashes = 128
	// MaxEvaluations is the most evaluations in one AuthZEN batch.
	MaxEvaluations = 1000
	// MaxEvaluationsBytes is the largest body of such a batch.
	MaxEvaluationsBytes = 1 << 20
)
