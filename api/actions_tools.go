package api

import "slices"

// The kinds of action that only a worker which gates its requests may ask about.
const (
	ActionHover       ActionKind = "hover"
	ActionDoubleClick ActionKind = "double_click"
	ActionDrag        ActionKind = "drag"
	ActionFillForm    ActionKind = "fill_form"
	ActionEdit        ActionKind = "edit"
	ActionUpload      ActionKind = "upload"
	// ActionDownload clicks its element for a file or, with none, keeps a download that has begun.
	ActionDownload ActionKind = "download"
	ActionCloseTab ActionKind = "close_tab"
)

// ToolFacts are the parts of a BrowserAction that belong to those kinds.
type ToolFacts struct {
	OldText string          `json:"old_text,omitzero" maxLength:"16384" doc:"What an edit replaces with its text. None adds that at the end."`
	Onto    *BrowserElement `json:"onto,omitzero" doc:"Where a drag ends."`
	Files   []string        `json:"files,omitzero" maxItems:"10" doc:"The names of what is uploaded, or of a download that has begun."`
	Fields  []FilledField   `json:"fields,omitzero" maxItems:"30" doc:"What a fill_form enters, in order."`
}

// FilledField is one field of a form that is filled in one action.
type FilledField struct {
	Kind    ActionKind     `json:"kind" enum:"type,select,check"`
	Value   string         `json:"value" maxLength:"2048" doc:"The text, the option, or true or false."`
	Element BrowserElement `json:"element"`
}

// Action is the field's part of the whole.
func (f FilledField) Action() BrowserAction {
	action := BrowserAction{Kind: f.Kind}
	if f.Kind == ActionType {
		action.Text = f.Value
	}
	if f.Kind == ActionSelect {
		action.Option = f.Value
	}
	return action
}

// IsAgentKey reports whether an agent may press a key or a chord. None prints anything, and none pastes.
func IsAgentKey(chord string) bool {
	modifiers, key, ok := SplitKey(chord)
	printsSpace := key == "Space" && !slices.ContainsFunc(modifiers, func(modifier string) bool { return modifier != "Shift" && modifier != "Alt" })
	return ok && !printsSpace
}
