package audit

import "github.com/ambitworks/ambit/api"

// RetentionUpdated records how long a kind of data is kept from now on.
var RetentionUpdated = defineEvent(api.Authz, "retention.updated",
	"The time for which a kind of data is kept changed. `days` has its `before` and `after`, where null is for ever.")

const prunedMeaning = "This many `items` of a kind of data were deleted, being older than the `days` for which it is kept."

// DataPruned holds the event with which each service records what it has deleted for its age.
var DataPruned = map[api.Service]EventType{
	api.AgentBus:      defineEvent(api.AgentBus, "retention.pruned.agentbus", prunedMeaning),
	api.BrowserGrants: defineEvent(api.BrowserGrants, "retention.pruned.browser-grants", prunedMeaning),
	api.Scopes:        defineEvent(api.Scopes, "retention.pruned.scopes", prunedMeaning),
}

// TodosDiscarded records the discarding of a backlog.
var TodosDiscarded = defineEvent(api.Scopes, "todo.discarded_many", "An owner gave up this many `todos` on this `queue`.")
