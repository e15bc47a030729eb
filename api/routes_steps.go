package api

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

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

	StepHover       StepKind = "hover"
	StepDoubleClick StepKind = "double_click"
	StepIf          StepKind = "if"
	StepChoose      StepKind = "choose"
	StepEach        StepKind = "each"
	StepStop        StepKind = "stop"

	StepUpload   StepKind = "upload"
	StepDownload StepKind = "download"
)

// Step is one action of a playbook. It finds its element either by Selector, or
// by Role, Name or both. Press and expect may name none: press then goes to the
// focused element, and expect looks at the whole page.
//
// Steps are numbered from 0 in the order in which they are written: a step, the
// steps under its Then, its Else or its Steps, and then the next step.
type Step struct {
	ID string `json:"id,omitzero" yaml:"id" doc:"Unique within the route. In a task, a step that was given none has its number, counted from 1."`

	Do       StepKind `json:"do" yaml:"do" enum:"navigate,click,double_click,hover,type,select,choose,check,press,expect,read,if,each,stop,upload,download"`
	URL      string   `json:"url,omitzero" yaml:"url" doc:"navigate: the address."`
	Role     string   `json:"role,omitzero" yaml:"role" doc:"The element's ARIA role."`
	Name     string   `json:"name,omitzero" yaml:"name" doc:"The element's accessible name, compared trimmed."`
	Selector string   `json:"selector,omitzero" yaml:"selector" doc:"A CSS selector, in place of role and name."`
	Text     string   `json:"text,omitzero" yaml:"text" doc:"type: the field's new value. expect: text that must appear."`
	Option   string   `json:"option,omitzero" yaml:"option" doc:"select, choose: the option's visible label."`
	Checked  *bool    `json:"checked,omitzero" yaml:"checked" doc:"check: false clears the box. True unless given."`
	Key      string   `json:"key,omitzero" yaml:"key" doc:"press: a named key, such as Enter, or one with modifiers, such as Control+s."`
	As       string   `json:"as,omitzero" yaml:"as" doc:"read, download: the name under which the task holds the text, table or file."`
	Exact    bool     `json:"exact,omitzero" yaml:"exact" doc:"expect: the text must be all that the element, or one line of the page, shows."`
	Absent   bool     `json:"absent,omitzero" yaml:"absent" doc:"expect: wait until it is gone."`
	Optional bool     `json:"optional,omitzero" yaml:"optional" doc:"read: the element may be empty."`

	File  string `json:"file,omitzero" yaml:"file" doc:"upload: a parameter of type file. In a task, the file's id."`
	Table bool   `json:"table,omitzero" yaml:"table" doc:"read: the element is a table, to be read as rows."`

	Within StepScope `json:"within,omitzero" yaml:"within,omitempty" doc:"The part of the page to look in."`

	Param string `json:"param,omitzero" yaml:"param" doc:"if: the parameter, field or read value that must not be blank."`
	Given *bool  `json:"given,omitzero" yaml:"-" doc:"if and each, in a task: whether the parameter has a value."`
	Then  []Step `json:"then,omitzero" yaml:"then,omitempty" doc:"if: the steps that run when the condition holds."`
	Else  []Step `json:"else,omitzero" yaml:"else,omitempty" doc:"if: the steps that run when it does not."`

	In    string `json:"in,omitzero" yaml:"in" doc:"each: a list parameter."`
	Steps []Step `json:"steps,omitzero" yaml:"steps,omitempty" doc:"each: the steps that run for every item."`
	Items []Item `json:"items,omitzero" yaml:"-" doc:"each, in a task: the list's items."`

	Note    string     `json:"note,omitzero" yaml:"note" doc:"stop: why the task ends here."`
	Outcome TaskStatus `json:"outcome,omitzero" yaml:"outcome" enum:"succeeded,failed" doc:"stop: succeeded unless given."`

	Parts map[string][]Part `json:"parts,omitzero" yaml:"-" doc:"In a task: by its name, each field that is completed during the run, from an item or from what was read. The field itself shows those names in braces."`
	Plain string            `json:"plain,omitzero" yaml:"-" doc:"type, in a task: a number's or a date's plain form, for a field that takes no other."`

	ResumeHere bool `json:"resume_here,omitzero" yaml:"resume_here" doc:"A task that stopped halfway may go on from this step."`

	Repeatable bool `json:"repeatable" yaml:"repeatable" required:"false" doc:"The step changes no record, so doing it twice is harmless."`
	Write      bool `json:"write" yaml:"write" required:"false" doc:"In a route, marks a navigate that changes a record. In a task, marks every write."`

	TimeoutSeconds int `json:"timeout_seconds,omitzero" yaml:"timeout_seconds" doc:"How long to wait for the page or element: 15 unless given."`

	// Unknown holds the JSON fields that this version does not know, such as those
	// of a later one. A step that has any must not run, since they may change what it does.
	Unknown map[string]jsontext.Value `json:"-" yaml:"-"`
	// Null lists text and checked if a route gave them as null. Read as left out, they would
	// clear a field or tick a box, so a route is refused whose step takes one.
	Null []string `json:"-" yaml:"-"`
}

// StepScope is a part of a page, such as a dialog or a row. With only a Text, it is the row that holds that.
type StepScope struct {
	Role     string `json:"role,omitzero" yaml:"role"`
	Name     string `json:"name,omitzero" yaml:"name"`
	Selector string `json:"selector,omitzero" yaml:"selector"`
	Text     string `json:"text,omitzero" yaml:"text" doc:"A text that it holds."`
}

// Part is a piece of a step's field: either a Text, or the Name of a value. A value is never searched for names, so it stays text.
type Part struct {
	Text        string `json:"text,omitzero"`
	Name        string `json:"name,omitzero" doc:"A field of the item, or what an earlier step reads."`
	DecimalMark string `json:"decimal_mark,omitzero" doc:"The value is a number, to be written with this."`
	DateFormat  string `json:"date_format,omitzero" doc:"The value is a date, to be written like this."`
}

// StepPlace names one pass through a step.
type StepPlace struct {
	Step int `json:"step" minimum:"0" doc:"Counted from 0."`
	Item int `json:"item,omitzero" minimum:"0" doc:"Inside an each: the item, counted from 1."`
}

// knownFields is a Step without its JSON methods.
type knownFields Step

type stepJSON struct {
	Known   *knownFields              `json:",embed"`
	Unknown map[string]jsontext.Value `json:",embed"`
}

// UnmarshalJSONFrom keeps unknown fields unless the decoder rejects them, so that no reader drops one silently.
func (s *Step) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if strict, _ := json.GetOption(decoder.Options(), json.RejectUnknownMembers); strict {
		return s.unmarshalStrictly(decoder)
	}
	whole := stepJSON{Known: (*knownFields)(s)}
	err := json.UnmarshalDecode(decoder, &whole)
	s.Unknown = whole.Unknown
	return err
}

func (s *Step) unmarshalStrictly(decoder *jsontext.Decoder) error {
	// A value is stored through these pointers. Only a null sets them to nil.
	written := struct {
		Known   *knownFields `json:",embed"`
		Text    *string      `json:"text"`
		Checked **bool       `json:"checked"`
	}{(*knownFields)(s), &s.Text, &s.Checked}
	err := json.UnmarshalDecode(decoder, &written)
	if written.Text == nil {
		s.Null = append(s.Null, "text")
	}
	if written.Checked == nil {
		s.Null = append(s.Null, "checked")
	}
	return err
}

// MarshalJSONTo writes the unknown fields too, so that the next reader sees the whole step.
func (s Step) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return json.MarshalEncode(encoder, stepJSON{Known: (*knownFields)(&s), Unknown: s.Unknown})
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
