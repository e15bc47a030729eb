package api

import "time"

// RouteKind says how a route's tasks run.
type RouteKind string

// The kinds of route.
const (
	// RoutePlaybook tasks run the route's fixed steps.
	RoutePlaybook RouteKind = "playbook"
	// RouteAgent tasks are driven, action by action, by the agent that sent them.
	RouteAgent RouteKind = "agent"
)

// Route is a saved task type.
type Route struct {
	Key             string `json:"key" yaml:"key"`
	RouteDefinition `yaml:",inline"`
	UpdatedAt       time.Time `json:"updated_at,omitzero" yaml:"updated_at"`
	Problem         string    `json:"problem,omitzero" yaml:"problem" doc:"Why the stored route is out of service, until it is saved again."`
}

// RouteDefinition says how a request is recognised, what it may touch and how it runs.
type RouteDefinition struct {
	Title   string    `json:"title" yaml:"title" doc:"What employees and team leads call this kind of task."`
	Kind    RouteKind `json:"kind" yaml:"kind" enum:"playbook,agent"`
	Enabled *bool     `json:"enabled,omitzero" yaml:"enabled" doc:"True unless given."`
	Origins []string  `json:"origins" yaml:"origins" doc:"The only origins that the browser may visit."`
	Match   []string  `json:"match" yaml:"match" required:"false" doc:"RE2 searches. Named groups become parameters."`
	Params  []Param   `json:"params" yaml:"params" required:"false"`
	Steps   []Step    `json:"steps" yaml:"steps" required:"false" doc:"A playbook's steps. An agent route has none."`

	Unattended     bool `json:"unattended,omitzero" yaml:"unattended" doc:"Lets employees give standing consent to this playbook."`
	TimeoutSeconds int  `json:"timeout_seconds,omitzero" yaml:"timeout_seconds" doc:"How long a task may run: 300 for a playbook and 3600 for an agent route unless given."`
}
