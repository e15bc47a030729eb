package api

import "time"

// App is a saved description of one site.
type App struct {
	Key           string `json:"key" yaml:"key"`
	AppDefinition `yaml:",inline"`
	UpdatedAt     time.Time `json:"updated_at,omitzero" yaml:"updated_at"`
	Problem       string    `json:"problem,omitzero" yaml:"problem" doc:"Why the stored app is out of service, until it is saved again."`
}

// AppDefinition says where a site lives, how to tell who is signed in to it, and which requests only read.
type AppDefinition struct {
	Title    string        `json:"title" yaml:"title" doc:"What employees call the site."`
	Origins  []string      `json:"origins" yaml:"origins" doc:"An origin belongs to at most one app."`
	Identity AppIdentity   `json:"identity" yaml:"identity"`
	Reads    []RequestRule `json:"reads,omitzero" yaml:"reads,omitempty" doc:"Requests that change nothing, whatever their method."`
	Writes   []RequestRule `json:"writes,omitzero" yaml:"writes,omitempty" doc:"Requests that change a record, whatever their method. These win over reads."`

	TaskGrants bool     `json:"task_grants,omitzero" yaml:"task_grants,omitempty" doc:"Agents' tasks may be offered a grant for the whole app."`
	Ordinary   []string `json:"ordinary,omitzero" yaml:"ordinary,omitempty" doc:"Path prefixes whose own address is no reason to ask."`

	Locale     string `json:"locale,omitzero" yaml:"locale,omitempty" doc:"How the site wants numbers and dates typed, such as de-DE."`
	DateFormat string `json:"date_format,omitzero" yaml:"date_format,omitempty" doc:"How it wants dates typed, if not as its locale does, such as DD.MM.YYYY."`
}

// AppIdentity says where a site shows who is signed in.
type AppIdentity struct {
	URL      string `json:"url,omitzero" yaml:"url,omitempty" doc:"A page within the app's origins."`
	Selector string `json:"selector,omitzero" yaml:"selector,omitempty" doc:"The CSS selector of the element that names the account."`
	Pattern  string `json:"pattern,omitzero" yaml:"pattern,omitempty" doc:"RE2 that picks the account out of the element's text: its first group, or else the whole match."`
	None     bool   `json:"none,omitzero" yaml:"none,omitempty" doc:"The site has no sign-in."`
}

// RequestRule picks out some of a site's requests.
type RequestRule struct {
	Path    string `json:"path" yaml:"path" doc:"A prefix of the request's path. A segment * stands for any one, and a final $ for the path's end."`
	Field   string `json:"field,omitzero" yaml:"field,omitempty" doc:"A query parameter, a form field or a top-level JSON key."`
	Pattern string `json:"pattern,omitzero" yaml:"pattern,omitempty" doc:"An RE2 search of the field's value."`
}
