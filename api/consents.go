package api

import (
	"time"

	"github.com/google/uuid"
)

// ConsentStatus says whether a standing consent is in force, and if not, why.
type ConsentStatus string

// The statuses of a standing consent. None leads back to active.
const (
	ConsentActive           ConsentStatus = "active"
	ConsentUsedUp           ConsentStatus = "used_up"
	ConsentExpired          ConsentStatus = "expired"
	ConsentRevoked          ConsentStatus = "revoked"
	ConsentRouteChanged     ConsentStatus = "route_changed"
	ConsentAppChanged       ConsentStatus = "app_changed"
	ConsentAccountChanged   ConsentStatus = "account_changed"
	ConsentChannelRebound   ConsentStatus = "channel_rebound"
	ConsentCredentialsEnded ConsentStatus = "credentials_ended"
	ConsentBackupRestored   ConsentStatus = "backup_restored"
)

// Bound limits one value of the requests that a standing consent covers.
type Bound struct {
	Pattern string `json:"pattern,omitzero" maxLength:"1000" doc:"RE2 that the whole value must match, in its plain form."`
	Min     any    `json:"min,omitzero" doc:"The least number, the first date as 2027-01-31, or a list's fewest items."`
	Max     any    `json:"max,omitzero" doc:"The greatest number, the last date, or a list's most items."`
}

// Schedule says when to run a route, and with which values.
type Schedule struct {
	Cron     string `json:"cron" maxLength:"200" doc:"Minute, hour, day, month and weekday, such as 30 8 * * mon-fri."`
	TimeZone string `json:"time_zone,omitzero" maxLength:"64" doc:"An IANA name; the organization's present one unless given."`
	Params   Params `json:"params,omitzero"`
}

// ConsentTerms are what an employee agrees to.
type ConsentTerms struct {
	Route     string           `json:"route" maxLength:"64" doc:"The key of a playbook that is marked unattended."`
	ChannelID *uuid.UUID       `json:"channel_id,omitzero" format:"uuid" doc:"The channel whose requests need no confirmation. Give this or schedule."`
	Schedule  *Schedule        `json:"schedule,omitzero"`
	Bounds    map[string]Bound `json:"bounds,omitzero" doc:"By parameter; lines.count bounds that field of every item of the list. A parameter with none may have any value."`
	MaxTasks  int              `json:"max_tasks" minimum:"1" maximum:"100000"`
	ExpiresAt time.Time        `json:"expires_at" doc:"At most 366 days from now."`
}

// NewStandingConsent is the input of GiveConsent.
type NewStandingConsent struct {
	ConsentTerms
	RouteUpdatedAt time.Time `json:"route_updated_at,omitzero" doc:"The updated_at of the route that the employee saw. If it has changed since, no consent is given."`
}

// StandingConsent lets one channel or one schedule run a playbook without a confirmation for each task.
type StandingConsent struct {
	ID     uuid.UUID     `json:"id" format:"uuid"`
	Status ConsentStatus `json:"status" enum:"active,used_up,expired,revoked,route_changed,app_changed,account_changed,channel_rebound,credentials_ended,backup_restored"`
	ConsentTerms
	RouteTitle  string `json:"route_title"`
	ChannelName string `json:"channel_name,omitzero"`

	UsedTasks   int                `json:"used_tasks" doc:"How many tasks it has allowed."`
	LastUsedAt  *time.Time         `json:"last_used_at"`
	NextRuns    []time.Time        `json:"next_runs,omitzero" doc:"The next few occurrences of an active schedule."`
	MissedCount int                `json:"missed_count,omitzero" doc:"How many occurrences made no task."`
	Missed      []MissedOccurrence `json:"missed,omitzero" doc:"The latest of them, oldest first."`

	CreatedAt time.Time  `json:"created_at"`
	EndedAt   *time.Time `json:"ended_at"`
}

// MissedReason is why an occurrence made no task.
type MissedReason string

// The reasons.
const (
	MissedInDowntime MissedReason = "downtime"
	MissedGrantGone  MissedReason = "grant_gone"
)

// MissedOccurrence is a time at which a schedule should have made a task, and did not.
type MissedOccurrence struct {
	At     time.Time    `json:"at"`
	Reason MissedReason `json:"reason" enum:"downtime,grant_gone"`
}

// GiveConsent takes the employee's own sign-in, as confirming a task does.
var GiveConsent = define[NewStandingConsent, StandingConsent](Spec{
	Name: "consent.give", Service: AgentBus, Method: "POST", Path: "/v1/standing-consents", Status: 201,
	Summary:     "Let a channel or a schedule run a playbook without asking each time",
	Description: "Giving the very same terms again returns the consent that is in force.",
	Callers:     People, Permission: TaskConfirm, Errors: []Code{RouteUnknown, RouteDenied, Conflict},
})

// ListConsents lists the caller's standing consents, those that have ended too.
var ListConsents = define[Page, List[StandingConsent]](Spec{
	Name: "consent.list", Service: AgentBus, Method: "GET", Path: "/v1/standing-consents",
	Summary: "List your standing consents", Callers: People, Permission: TaskRead,
})

// GetConsent reads one of the caller's standing consents.
var GetConsent = define[ByID, StandingConsent](Spec{
	Name: "consent.get", Service: AgentBus, Method: "GET", Path: "/v1/standing-consents/{id}",
	Summary: "Read a standing consent", Callers: People, Permission: TaskRead,
})

// ConsentPage names a standing consent and a page of its tasks.
type ConsentPage struct {
	ID uuid.UUID `json:"-" path:"id" format:"uuid"`
	Page
}

// ListConsentTasks shows what a standing consent has done.
var ListConsentTasks = define[ConsentPage, List[Task]](Spec{
	Name: "consent.tasks", Service: AgentBus, Method: "GET", Path: "/v1/standing-consents/{id}/tasks",
	Summary: "List the tasks that a standing consent has allowed", Callers: People, Permission: TaskRead, Weight: 8,
})

// RevokeConsent ends a standing consent. Its tasks that have not yet written wait for confirmation again.
var RevokeConsent = define[ByID, StandingConsent](Spec{
	Name: "consent.revoke", Service: AgentBus, Method: "POST", Path: "/v1/standing-consents/{id}/revoke",
	Summary: "Revoke a standing consent", Callers: People, Permission: TaskWrite, Withdraws: true,
})
