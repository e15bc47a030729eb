package wording

import (
	"strings"

	"github.com/ambitworks/ambit/api"
)

// toolPhrase returns the phrase of an action that no step of a playbook shares, or "".
func toolPhrase(action api.BrowserAction, element *api.BrowserElement) string {
	switch kind := action.Kind; {
	case kind == api.ActionDrag:
		return "Drag {element} onto {onto}"
	case kind == api.ActionFillForm:
		return "Fill in the form: {fields}"
	case kind == api.ActionEdit && action.OldText == "":
		return "Add {text} at the end of {element}"
	case kind == api.ActionEdit:
		return "In {element}, replace {old} with {text}"
	case kind == api.ActionUpload:
		return "Upload {files} through {element}"
	case kind == api.ActionDownload && element == nil:
		return "Give the agent the download {files}"
	case kind == api.ActionDownload:
		return "Click {element}, and give the agent its download"
	case kind == api.ActionCloseTab:
		return "Close this tab"
	case kind == api.ActionAcceptDialog && action.Text != "":
		return "Answer {text} to the page’s question"
	}
	return ""
}

// toolPart returns a part that only those phrases have, or nil.
func (l Language) toolPart(name string, action api.BrowserAction) (part Sentence) {
	switch name {
	case "old":
		return quoted(action.OldText)
	case "files":
		return quoted(strings.Join(action.Files, ", "))
	case "onto":
		return l.elementOf(stepOn(api.BrowserAction{}, action.Onto))
	case "fields":
		for i, field := range action.Fields {
			if i > 0 {
				part = append(part, ownWords(" · ")...)
			}
			step := stepOn(field.Action(), &field.Element)
			step.Checked = new(field.Value == "true")
			part = append(part, l.Step(step)...)
		}
	}
	return part
}
