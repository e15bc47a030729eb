package audit

import "github.com/ambitworks/ambit/api"

// The events of batches.
var (
	BatchCreated = defineEvent(api.AgentBus, "batch.created", "A file became a batch for this `route`, with this many `rows`, `invalid` and `repeated` ones.")
	BatchDeleted = defineEvent(api.AgentBus, "batch.deleted", "A batch's rows were erased, by its employee or for their age.")
)

// BatchMoved holds the event that records a move to each status.
var BatchMoved = map[api.BatchStatus]EventType{
	api.BatchRunning:   defineEvent(api.AgentBus, "batch.confirmed", "An employee started a batch, or let it go on, under this `route_revision`."),
	api.BatchPaused:    defineEvent(api.AgentBus, "batch.paused", "A batch paused, for this `reason`."),
	api.BatchFinished:  defineEvent(api.AgentBus, "batch.finished", "The last row of a batch has run."),
	api.BatchCancelled: defineEvent(api.AgentBus, "batch.cancelled", "A batch was cancelled, for this `reason`."),
}

// The events of standing consent.
var (
	ConsentGiven = defineEvent(api.AgentBus, "consent.given",
		"An employee gave standing consent to this `route` and `route_revision`, for a `channel_id` or a `cron`, with `max_tasks`, `expires_at` and the names of the `bounded` values.")
	ConsentUsed   = defineEvent(api.AgentBus, "consent.used", "A standing consent allowed this `task_id`, and has `used` this many of its `max_tasks`. A schedule names the `occurrence`.")
	ConsentMissed = defineEvent(api.AgentBus, "consent.missed", "This `count` of a schedule's occurrences, up to the `last`, made no task, for this `reason`.")
	ConsentEnded  = defineEvent(api.AgentBus, "consent.ended", "A standing consent ended, for this `reason`, after it had `used` this many tasks.")
)
