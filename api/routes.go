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

	TimeoutSeconds int `json:"timeout_seconds,omitzero" yaml:"timeout_seconds" doc:"How long a task may run: 300 for a playbook and 3600 for an agent route unless given."`
}

// Param is a value that a request supplies and steps use as {{name}}.
type Param struct {
	Name        string  `json:"name" yaml:"name"`
	Description string  `json:"description,omitzero" yaml:"description"`
	Pattern     string  `json:"pattern,omitzero" yaml:"pattern" doc:"RE2 that the whole value must match."`
	Default     *string `json:"default,omitzero" yaml:"default" doc:"Makes the parameter optional."`
}

// StepKind is what a step does.
type StepKind string

// The kinds of step.
const (
	StepNavigate StepKind = "navigate"
	StepClick    StepKind = "click"
	StepType     StepKind = "type"
	StepSelect   StepKind = "select"
	StepCheck    StepKind = "check"
	StepPress    StepKind = "press"
	StepExpect   StepKind = "expect"
	StepRead     StepKind = "read"
)

// Step is one action of a playbook. It finds its element either by Selector, or
// by Role, Name or both. Press and expect may name none: press then goes to the
// focused element, and expect looks at the whole page.
type Step struct {
	Do       StepKind `json:"do" yaml:"do" enum:"navigate,click,type,select,check,press,expect,read"`
	URL      string   `json:"url,omitzero" yaml:"url" doc:"navigate: the address."`
	Role     string   `json:"role,omitzero" yaml:"role" doc:"The element's ARIA role."`
	Name     string   `json:"name,omitzero" yaml:"name" doc:"The element's accessible name, compared trimmed."`
	Selector string   `json:"selector,omitzero" yaml:"selector" doc:"A CSS selector, in place of role and name."`
	Text     string   `json:"text,omitzero" yaml:"text" doc:"type: the field's new value. expect: text that must appear."`
	Option   string   `json:"option,omitzero" yaml:"option" doc:"select: the option's visible label."`
	Checked  *bool    `json:"checked,omitzero" yaml:"checked" doc:"check: false clears the box. True unless given."`
	Key      string   `json:"key,omitzero" yaml:"key" doc:"press: a named key, such as Enter."`
	As       string   `json:"as,omitzero" yaml:"as" doc:"read: the name under which the text is output."`
	Exact    bool     `json:"exact,omitzero" yaml:"exact" doc:"expect: the text must be all that the element, or one line of the page, shows."`
	Absent   bool     `json:"absent,omitzero" yaml:"absent" doc:"expect: wait until it is gone."`
	Optional bool     `json:"optional,omitzero" yaml:"optional" doc:"read: the element may be empty."`

	Repeatable bool `json:"repeatable" yaml:"repeatable" required:"false" doc:"The step changes no record, so doing it twice is harmless."`
	Write      bool `json:"write" yaml:"write" required:"false" doc:"In a route, marks a navigate that changes a record. In a task, marks every write."`

	TimeoutSeconds int `json:"timeout_seconds,omitzero" yaml:"timeout_seconds" doc:"How long to wait for the page or element: 15 unless given."`
}

// IsWrite reports whether the step may change a record, and so must never be repeated.
func (s Step) IsWrite() bool {
	switch s.Do {
	case StepNavigate:
		return s.Write
	case StepExpect, StepRead:
		return false
	default:
		return !s.Repeatable
	}
}

// Timeout is how long the worker waits for the step's page or element.
func (s Step) Timeout() time.Duration {
	if s.TimeoutSeconds == 0 {
		return DefaultStepTimeout
	}
	return time.Duration(s.TimeoutSeconds) * time.Second
}

// StepKeys are the keys that a press step may name.
var StepKeys = []string{
	"Enter", "Tab", "Escape", "Space", "Backspace", "Delete", "Home", "End", "PageUp", "PageDown",
	"ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight",
	"F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "F10", "F11", "F12",
}
