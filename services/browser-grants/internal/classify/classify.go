// Package classify decides whether a task grant may cover a browser action.
// It is pure: the same facts always give the same verdict.
package classify

import (
	"strings"
	"unicode/utf8"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/services/browser-grants/internal/lexicon"
)

// Verdict is the judgement of one action.
type Verdict struct {
	// Reason is why no grant covers the action. It is empty for a harmless one.
	Reason api.ActionReason
	// Site is the only list entry that could cover a harmless action.
	Site api.Site
	// Typed is the number of characters that the action types.
	Typed int
}

// Denied reports whether the action is refused without asking the employee.
func (v Verdict) Denied() bool { return v.Reason == api.ReasonSecretField }

// Setting is what is known of a task's action besides its facts. The zero value is for any other runtime's.
type Setting struct {
	// Gate is nil unless the action's requests are gated.
	Gate *api.GateFacts
	Apps []internalapi.AppOrigin
}

// Judge judges an action whose facts passed Validate.
func Judge(facts api.ActionFacts) Verdict { return JudgeIn(Setting{}, facts) }

// JudgeIn is Judge for an action of a task.
func JudgeIn(setting Setting, facts api.ActionFacts) Verdict {
	if parts, least := split(facts); parts != nil {
		return judgeParts(setting, parts, least)
	}
	return judgePlain(setting, facts)
}

func judgePlain(setting Setting, facts api.ActionFacts) Verdict {
	a := action{ActionFacts: facts, Setting: setting}
	if facts.Element != nil {
		a.element = *facts.Element
		a.element.Role = strings.ToLower(strings.TrimSpace(a.element.Role))
	}
	a.locate()
	a.read()
	v := Verdict{Typed: utf8.RuneCountInString(facts.Action.Text)}
	if a.Gate != nil {
		if v.Reason = a.strongestReason(); v.Reason == "" {
			v.Site = a.site
		}
		return v
	}
	// The card shows the first reason that is found, so the rules that explain most come first.
	for _, rule := range [...]func(*action) api.ActionReason{
		(*action).secrets, (*action).wording, (*action).field, (*action).addresses,
		(*action).typedText, (*action).gesture, (*action).legibility,
	} {
		v.Reason = rule(&a)
		if v.Reason != "" {
			return v
		}
	}
	v.Site = a.site
	return v
}

// action is the facts, with what has been worked out from them.
type action struct {
	api.ActionFacts
	Setting
	element api.BrowserElement // zero when there is none
	place
	words
}

// pressesEnter also counts a typed line break, which many pages take for Enter.
func (a *action) pressesEnter() bool {
	return a.Action.Key == "Enter" || strings.ContainsAny(a.Action.Text, "\r\n\u0085\u2028\u2029")
}

// activates reports whether the action sets the element off, as a click does.
func (a *action) activates() bool {
	return a.Action.Kind == api.ActionClick || a.Action.Kind == api.ActionCheck || a.pressesEnter() ||
		a.Action.Kind == api.ActionType && !a.inField() // a typed space presses a button
}

func (a *action) inField() bool {
	switch a.element.Role {
	case "textbox", "searchbox", "combobox", "spinbutton":
		return true
	case "button", "link", "menuitem":
		return false
	}
	return a.element.FieldKind != ""
}

func (a *action) inSearchField() bool {
	return a.inField() && (a.element.FieldKind == api.FieldSearch || a.element.FieldKind == "" && a.element.Role == "searchbox")
}

// gesture judges what the action does, whatever its element is called.
func (a *action) gesture() api.ActionReason {
	switch {
	case a.Gate != nil && !a.element.Submits && a.element.FieldKind == api.FieldMultiline:
		// Enter makes a new line there. If a script sends the text instead, the gate holds that.
	case a.element.Submits && a.intent != lexicon.Searching && !a.inSearchField(),
		!a.element.Submits && a.pressesEnter() && a.inField() && !a.inSearchField():
		return api.ReasonCommit
	case (a.Action.Key == "Delete" || a.Action.Key == "Backspace") && !a.inField():
		return api.ReasonDeletion
	case a.element.Role == "switch" && a.activates() && a.intent == 0:
		return api.ReasonCommit // a switch takes effect with no Save button
	}
	return ""
}
