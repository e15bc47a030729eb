package api

import "time"

// Limits on endpoints and webhooks.
const (
	// MaxActiveEndpoints is how many active endpoints an employee may have.
	MaxActiveEndpoints = 1000
	// MaxEndpointQueues is how many queues an endpoint may claim from, and how many it may grant to webhooks.
	MaxEndpointQueues = 100
	// MaxEndpointWebhooks is the highest webhook_max.
	MaxEndpointWebhooks = 1000
	// MaxRoutingRules is how many rules a webhook may have.
	MaxRoutingRules = 32
	// MaxRuleBytes is the longest condition of a rule.
	MaxRuleBytes = 1000
	// MaxRulePatternSize is the most instructions in the compiled pattern of a rule's test.
	MaxRulePatternSize = 2000
	// MaxRuleValues is the most keys and values in a payload that rules read. Decoded, one can take 50 times its text.
	MaxRuleValues = 250_000
	// MaxRuleWorkBytes is about how much a webhook's rules may allocate or scan for one delivery, which is otherwise held.
	MaxRuleWorkBytes = 32 << 20
	// RuleTimeout is how long a webhook's rules may take over one delivery, which is otherwise held.
	RuleTimeout = time.Second
	// MaxWebhookBodyBytes bounds a request that saves rules, so that a full page of webhooks fits in an answer.
	MaxWebhookBodyBytes = 36 << 10
	// MaxDeliveryBytes is the largest body that a webhook takes.
	MaxDeliveryBytes = 5 << 20
	// MaxPayloadNesting is how deep a payload may nest and still be handed over as JSON rather than as text.
	MaxPayloadNesting = 200
	// MaxEventNameBytes is how much of a sender's name for an event is kept.
	MaxEventNameBytes = 128
	// DefaultSecretOverlap is how long a rotated secret still verifies, unless the rotation says otherwise.
	DefaultSecretOverlap = 24 * time.Hour
	// MaxTriedDeliveries is how many recent deliveries rules are tried against.
	MaxTriedDeliveries = 20
	// MaxHeldDeliveries is how many deliveries an employee's quarantine holds.
	MaxHeldDeliveries = 1000
	// MaxHeldBytes is how much payload an employee's quarantine holds.
	MaxHeldBytes = 256 << 20
	// QuarantineLifetime is how long a delivery is held.
	QuarantineLifetime = 30 * 24 * time.Hour
)

// Limits on todos.
const (
	// MaxTodosPerCall is the most todos that one call claims or completes.
	MaxTodosPerCall = 100
	// MaxClaimBytes is how much payload one claim returns. A larger payload comes alone.
	MaxClaimBytes = 4 << 20
	// DefaultTodoLease is how long a claim lasts unless it says otherwise.
	DefaultTodoLease = 300 * time.Second
	// MaxTodoAttempts is how often a todo is tried before it becomes a dead letter.
	MaxTodoAttempts = 5
	// FirstTodoBackoff is the wait after a todo's first failure. Each later one is four times as long.
	FirstTodoBackoff = 5 * time.Second
	// DefaultQueueCount is where each of a queue's counts stops, unless the call asks for more.
	DefaultQueueCount = 1000
	// FinishedTodoLifetime is how long a done or discarded todo, or a dropped delivery, is kept unless an administrator sets another time.
	FinishedTodoLifetime = 7 * 24 * time.Hour
)
