package classify

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
)

// A worker's tools go beyond the plain actions. Each is judged as the plain actions that it is
// made of, so no rule is written twice, and none can be got round by choosing another tool.

// movingKeys only move the caret, the selection or the focus, whatever is held down with them.
var movingKeys = []string{"Tab", "Home", "End", "PageUp", "PageDown", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"}

// split returns the plain actions that a tool's action is made of, and the reason for which it asks even if they are all harmless.
// It returns no parts for a plain action.
func split(facts api.ActionFacts) (parts []api.ActionFacts, least api.ActionReason) {
	whole := facts.Action
	add := func(action api.BrowserAction, element *api.BrowserElement) {
		parts = append(parts, api.ActionFacts{Action: action, Page: facts.Page, Element: element})
	}
	click := api.BrowserAction{Kind: api.ActionClick}
	look := api.BrowserAction{Kind: api.ActionScroll}
	element := *cmp.Or(facts.Element, &api.BrowserElement{})
	switch whole.Kind {
	case api.ActionHover, api.ActionCloseTab:
		add(look, &api.BrowserElement{FrameURL: element.FrameURL})
	case api.ActionDoubleClick:
		add(click, &element)
	case api.ActionDrag:
		add(click, &element)
		add(click, whole.Onto)
		least = api.ReasonCommit
	case api.ActionUpload, api.ActionDownload:
		add(click, &element)
		least = api.ReasonFileTransfer
	case api.ActionEdit:
		add(api.BrowserAction{Kind: api.ActionType, Text: whole.Text}, &element)
	case api.ActionFillForm:
		add(look, nil)
		for _, field := range whole.Fields {
			add(field.Action(), &field.Element)
		}
	case api.ActionAcceptDialog:
		if whole.Text != "" {
			add(api.BrowserAction{Kind: whole.Kind}, &element)
			// A prompt's question is its field's label.
			add(api.BrowserAction{Kind: api.ActionType, Text: whole.Text}, &api.BrowserElement{Role: "textbox", Labels: []string{element.Dialog}})
		}
	case api.ActionPress:
		if !slices.Contains(api.PressKeys, whole.Key) && api.IsAgentKey(whole.Key) {
			var key string
			key, least = splitChord(whole.Key, element)
			add(api.BrowserAction{Kind: whole.Kind, Key: key}, &element)
		}
	default:
	}
	return parts, least
}

// splitChord returns the plain key that a chord is judged as. A page can make a shortcut do anything, so most ask.
func splitChord(chord string, element api.BrowserElement) (string, api.ActionReason) {
	modifiers, key, _ := api.SplitKey(chord)
	inField := (&action{element: element}).inField() && !slices.Contains(modifiers, "Alt")
	switch {
	case slices.Contains(movingKeys, key) && (inField || slices.Equal(modifiers, []string{"Shift"})):
		return key, ""
	case key == "a" && len(modifiers) == 1 && inField:
		return "End", "" // It selects the field's text.
	case slices.Contains(api.PressKeys, key):
		return key, api.ReasonCommit
	}
	return "Tab", api.ReasonCommit
}

// judgeParts gives the strongest reason of any part. A grant covers the whole only if it covers each, on one site.
func judgeParts(setting Setting, parts []api.ActionFacts, least api.ActionReason) (whole Verdict) {
	reasons := []api.ActionReason{least}
	for i, part := range parts {
		verdict := judgePlain(setting, part)
		if i > 0 && verdict.Site != whole.Site && verdict.Reason == "" && !slices.ContainsFunc(reasons, isReason) {
			verdict.Reason = api.ReasonOutsideSite
		}
		reasons = append(reasons, verdict.Reason)
		whole.Site = verdict.Site
		whole.Typed += verdict.Typed
	}
	if whole.Typed > api.MaxActionTypedCharacters {
		reasons = append(reasons, api.ReasonLongText)
	}
	reasons = slices.DeleteFunc(reasons, func(reason api.ActionReason) bool { return !isReason(reason) })
	if len(reasons) > 0 {
		whole.Site = api.Site{}
		whole.Reason = slices.MinFunc(reasons, func(a, b api.ActionReason) int {
			return slices.Index(strongestFirst, a) - slices.Index(strongestFirst, b)
		})
	}
	return whole
}

func isReason(reason api.ActionReason) bool { return reason != "" }

// ValidateIn is Validate for an action of a task, which may be a tool's if its requests are gated.
func ValidateIn(setting Setting, facts api.ActionFacts) error {
	parts, _ := split(facts)
	if parts == nil {
		return Validate(facts)
	}
	if setting.Gate == nil {
		if err := Validate(facts); err != nil {
			return err
		}
		return errors.New("this kind of action is judged only for a worker that gates its requests")
	}
	// What is left of the action, without the fields of its own kind, must be nothing.
	rest := facts.Action
	switch rest.Kind {
	case api.ActionDrag:
		rest.Onto = nil
	case api.ActionUpload, api.ActionDownload:
		rest.Files = nil
	case api.ActionEdit:
		rest.OldText = ""
		rest.Text = ""
	case api.ActionFillForm:
		rest.Fields = nil
	case api.ActionAcceptDialog:
		rest.Text = ""
	case api.ActionPress:
		rest.Key = ""
	default:
	}
	if !reflect.DeepEqual(rest, api.BrowserAction{Kind: rest.Kind}) {
		return errors.New("the action has a field that does not belong to " + strings.ReplaceAll(string(rest.Kind), "_", " "))
	}
	for _, part := range parts {
		if err := Validate(part); err != nil {
			return err
		}
	}
	return nil
}
