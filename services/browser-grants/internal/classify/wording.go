package classify

import (
	"strings"
	"unicode"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/services/browser-grants/internal/lexicon"
)

// words sums up every text on and around the element.
type words struct {
	topics      lexicon.Topics // of the labels, the option and the dialog
	labelTopics lexicon.Topics
	named       bool // some label has a word or a number
	intent      lexicon.Intent
	illegible   bool // too little of some text is known: see legible
}

var topicReasons = map[lexicon.Topics]api.ActionReason{
	lexicon.Secret: api.ReasonAccount, lexicon.Payment: api.ReasonPayment, lexicon.Deletion: api.ReasonDeletion,
	lexicon.Purchase: api.ReasonPurchase, lexicon.SignIn: api.ReasonSignIn, lexicon.Permissions: api.ReasonPermissions,
	lexicon.Account: api.ReasonAccount, lexicon.Legal: api.ReasonLegal, lexicon.FileTransfer: api.ReasonFileTransfer,
	lexicon.Message: api.ReasonMessage, lexicon.Commit: api.ReasonCommit,
}

// contentRoles are mostly named after what they show, not after what they do.
var contentRoles = map[string]bool{
	"link": true, "tab": true, "row": true, "cell": true, "gridcell": true, "columnheader": true, "rowheader": true,
	"treeitem": true, "listitem": true, "heading": true, "option": true, "radio": true, "checkbox": true, "listbox": true,
}

// headlineWords is the length from which a link is a headline, not a command.
const headlineWords = 7

// read fills in the action's words, from the labels, the option and the dialog.
func (a *action) read() {
	content := contentRoles[a.element.Role] || a.inField() || !a.activates()
	for _, label := range a.element.Labels {
		r := lexicon.Read(label, a.isCommand(label))
		if !content && strings.ContainsFunc(label, isCurrency) && r.Numbered {
			r.Topics |= lexicon.Payment // a button that shows a price charges it
		}
		a.labelTopics |= r.Topics
		a.named = a.named || r.Known+r.Unknown > 0 || r.Numbered
		a.intent = max(a.intent, r.Intent)
		a.illegible = a.illegible || !legible(r, content) && (r.Foreign || !a.isNamedLink())
	}
	a.topics = a.labelTopics
	if a.Action.Option != "" {
		// Options are mostly names. So unknown words are allowed, and the select's own label shows the language.
		r := lexicon.Read(a.Action.Option, true)
		a.topics |= r.Topics
		a.illegible = a.illegible || r.Foreign
	}
	if a.Gate != nil {
		a.topics |= a.dialogTopics()
	} else if a.element.Dialog != "" {
		r := lexicon.Read(a.element.Dialog, a.activates() && !a.inField())
		a.topics |= r.Topics
		a.illegible = a.illegible || !legible(r, true)
	}
}

func isCurrency(r rune) bool {
	return unicode.Is(unicode.Sc, r) || r == '元' || r == '円' || r == '원'
}

// isCommand tells "Order" on a button from "Order number" on a field, and from
// a link to "Order SO-1042".
func (a *action) isCommand(label string) bool {
	if !a.activates() || a.inField() || a.element.Role == "columnheader" {
		return false
	}
	if a.element.Role != "link" {
		return true
	}
	toRecord := a.leadsAway && strings.TrimRightFunc(label, unicode.IsDigit) != label
	return !toRecord && len(strings.Fields(label)) < headlineWords
}

// isNamedLink reports whether unknown words in a label can be taken for the
// name of a record: the element is a link to another page, whose address is
// judged too, and the title shows the page to be in a known language.
func (a *action) isNamedLink() bool {
	if a.element.Role != "link" || !a.leadsAway {
		return false
	}
	title := lexicon.Read(a.Page.Title, false)
	return title.Known > 0 && legible(title, true)
}

// legible decides whether enough of a text is known to trust that no sensitive
// word was missed. On a control, the one unknown word may well be the verb.
func legible(r lexicon.Reading, content bool) bool {
	switch {
	case r.Foreign:
		return false
	case r.Unknown == 0:
		return true
	case r.Intent >= lexicon.Browsing:
		return 2*r.Known >= r.Unknown-r.Names
	case content, r.StartsInEnglish:
		return r.Known > 0 && r.Known >= r.Unknown-r.Names
	default:
		return r.Known >= 2*r.Unknown-r.Names && r.Known > r.Unknown-r.Names
	}
}

func (a *action) wording() api.ActionReason {
	if a.Action.Kind == api.ActionAcceptDialog && a.topics == 0 {
		return api.ReasonPageDialog
	}
	return topicReasons[a.topics.Gravest()]
}

func (a *action) legibility() api.ActionReason {
	needsName := a.activates() || a.Action.Kind == api.ActionType || a.Action.Kind == api.ActionSelect ||
		a.Action.Kind == api.ActionPress && a.element.Role != "" && a.Action.Key != "Tab" && a.Action.Key != "Escape"
	switch {
	case needsName && !a.named:
		return api.ReasonUnnamed
	case a.illegible, (needsName || a.named) && !lexicon.KnowsLanguage(a.Page.Lang):
		return api.ReasonUnreadable
	}
	return ""
}
