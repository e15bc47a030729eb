package classify

import (
	"path"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/weburl"
	"github.com/ambitworks/ambit/services/browser-grants/internal/lexicon"
	"github.com/ambitworks/ambit/services/browser-grants/internal/site"
)

// Where requests are gated, a write asks whatever its control is called. Words then need not make up for
// what they cannot know. They still catch the sensitive actions, and the links that write with a GET.

// strongestFirst ranks the reasons. Every consequential one comes before the others, since a task's ending depends on it.
var strongestFirst = []api.ActionReason{
	api.ReasonSecretField, api.ReasonPayment, api.ReasonDeletion, api.ReasonPurchase, api.ReasonSignIn, api.ReasonPermissions,
	api.ReasonAccount, api.ReasonLegal, api.ReasonFileTransfer, api.ReasonMessage, api.ReasonCommit, api.ReasonPageDialog,
	api.ReasonActionLink, api.ReasonOpenSocket,
	api.ReasonSensitiveField, api.ReasonSensitiveText, api.ReasonLongText, api.ReasonOutsideSite, api.ReasonSensitiveAddress, api.ReasonUnnamed,
}

// viewingOperations are the values of a parameter such as action= that only open a page.
var viewingOperations = []string{
	"show", "view", "display", "index", "list", "browse", "search", "find", "filter", "sort", "get", "read", "detail", "details",
	"edit", "new", "preview", "diff", "history", "revisions", "recent", "backlink", "media", "info", "help", "home", "raw",
}

const (
	// actingTopics are those that make an address do something, as against naming a part of the site.
	actingTopics = lexicon.Payment | lexicon.Deletion | lexicon.Purchase | lexicon.SignIn | lexicon.Permissions |
		lexicon.Legal | lexicon.Message | lexicon.Commit
	// fillingTopics make even filling in a dialog's fields sensitive.
	fillingTopics = lexicon.Secret | lexicon.Payment | lexicon.Purchase | lexicon.SignIn | lexicon.Permissions | lexicon.Legal
)

func (a *action) strongestReason() api.ActionReason {
	if a.Gate.OpensMenu && !a.element.Submits {
		// "Mark" and "Move to" only offer choices, each of which is judged in its turn.
		a.topics &^= lexicon.Commit
	}
	found := []api.ActionReason{a.secrets(), a.wording(), a.field(), a.typedText(), a.gesture()}
	for reason, holds := range map[api.ActionReason]bool{
		api.ReasonActionLink:       a.destination != nil && (a.activates() || a.Action.Kind == api.ActionNavigate) && a.carriesAction(),
		api.ReasonOpenSocket:       a.Gate.Socket,
		api.ReasonOutsideSite:      a.outside,
		api.ReasonSensitiveAddress: slices.ContainsFunc(a.urls, func(u *weburl.URL) bool { return !a.isOrdinary(u) && site.Sensitive(u) }),
		api.ReasonUnnamed:          !a.named && a.activates() && !a.inField(),
	} {
		if holds {
			found = append(found, reason)
		}
	}
	for _, reason := range strongestFirst {
		if slices.Contains(found, reason) {
			return reason
		}
	}
	return ""
}

// dialogTopics reads what the dialog itself says. Its other buttons are judged when they are pressed.
func (a *action) dialogTopics() lexicon.Topics {
	switch {
	case a.Action.Kind == api.ActionAcceptDialog:
		return lexicon.Read(a.element.Dialog, false).Topics
	case a.Gate.DialogProse == "":
		return 0
	case a.activates() && !a.inField():
		return lexicon.Read(a.Gate.DialogProse, true).Topics
	}
	return lexicon.Read(a.Gate.DialogProse, false).Topics & fillingTopics
}

// appAt returns the zero value if no app says anything of the address's origin.
func (s Setting) appAt(u *weburl.URL) internalapi.AppOrigin {
	for _, described := range s.Apps {
		if described.Origin == u.Origin() {
			return described
		}
	}
	return internalapi.AppOrigin{}
}

func (s Setting) isOrdinary(u *weburl.URL) bool {
	return slices.ContainsFunc(s.appAt(u).Ordinary, func(prefix string) bool { return site.Under(u, prefix) })
}

// carriesAction reports whether opening the destination may itself change something.
func (a *action) carriesAction() bool {
	u := a.destination
	for pair := range strings.FieldsFuncSeq(u.Query+"&"+u.Fragment, func(r rune) bool { return strings.ContainsRune("&;?", r) }) {
		name, value, _ := strings.Cut(pair, "=")
		name = lexicon.Unescape(name)
		if value != "" && (app.NamesSecret(name) || app.IsActionField(name) && !onlyViews(lexicon.Unescape(value))) {
			return true
		}
		// The name may be the verb, as in ?archive=7.
		if read := lexicon.Read(name, true); !strings.ContainsAny(name, "_-[") && read.Topics&(lexicon.Deletion|lexicon.Commit) != 0 {
			return true
		}
	}
	for _, part := range []string{u.Path, u.Query, u.Fragment} {
		if topics, _ := lexicon.ReadAddress(part); topics&actingTopics != 0 {
			return true
		}
	}
	// A path may end in its verb, as in /orders/7/archive. Without a record before it, that is a page's name.
	record, verb := path.Split(strings.TrimSuffix(u.Path, "/"))
	return strings.ContainsAny(record, "0123456789") && lexicon.Read(verb, true).Topics&actingTopics != 0
}

// onlyViews takes a plural, such as "folders", for the name of a list, and -1 for no choice.
func onlyViews(operation string) bool {
	operation = strings.ToLower(operation)
	if slices.Contains(viewingOperations, operation) || operation == "-1" {
		return true
	}
	read := lexicon.Read(operation, true)
	isPlural := strings.HasSuffix(operation, "s") && !strings.HasSuffix(operation, "ss") && read.Known == 1 && read.Unknown == 0
	return read.Topics == 0 && isPlural
}
