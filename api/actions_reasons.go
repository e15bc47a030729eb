package api

import "slices"

// ActionReason says why an action asks or is denied.
type ActionReason string

// Reasons to ask about an action that a task grant could cover.
const (
	ReasonNoGrant        ActionReason = "no_grant"
	ReasonSiteNotListed  ActionReason = "site_not_listed"
	ReasonOtherSite      ActionReason = "grant_for_other_site"
	ReasonGrantExpired   ActionReason = "grant_expired"
	ReasonGrantExhausted ActionReason = "grant_exhausted"
	ReasonTypingBudget   ActionReason = "typing_budget"
)

// Reasons to ask about an action that no task grant covers.
const (
	ReasonPayment          ActionReason = "payment"
	ReasonPurchase         ActionReason = "purchase"
	ReasonSignIn           ActionReason = "sign_in"
	ReasonAccount          ActionReason = "account"
	ReasonPermissions      ActionReason = "permissions"
	ReasonLegal            ActionReason = "legal"
	ReasonMessage          ActionReason = "message"
	ReasonDeletion         ActionReason = "deletion"
	ReasonFileTransfer     ActionReason = "file_transfer"
	ReasonCommit           ActionReason = "commit"
	ReasonUnnamed          ActionReason = "unnamed_element"
	ReasonUnreadable       ActionReason = "unreadable_label"
	ReasonOutsideSite      ActionReason = "outside_site"
	ReasonSensitiveAddress ActionReason = "sensitive_address"
	ReasonSensitiveField   ActionReason = "sensitive_field"
	ReasonSensitiveText    ActionReason = "sensitive_text"
	ReasonLongText         ActionReason = "long_text"
	ReasonPageDialog       ActionReason = "page_dialog"
	ReasonActionLink       ActionReason = "action_link"
	ReasonOpenSocket       ActionReason = "open_socket"
	ReasonWriteRequest     ActionReason = "write_request"
)

// Reasons to deny an action.
const (
	ReasonSecretField       ActionReason = "secret_field"
	ReasonDenied            ActionReason = "denied"
	ReasonApprovalExpired   ActionReason = "approval_expired"
	ReasonApprovalCancelled ActionReason = "approval_cancelled"
	ReasonAllowanceLapsed   ActionReason = "allowance_lapsed"
	ReasonGrantEnded        ActionReason = "grant_ended"
	ReasonSessionEnded      ActionReason = "session_ended"
	ReasonPaused            ActionReason = "paused"
)

var actionReasons = map[ActionReason]string{ //nolint:gosec // Sentences about secret fields, not secrets.
	ReasonNoGrant:           "No task grant covers this session.",
	ReasonSiteNotListed:     "This website is not on the website list.",
	ReasonOtherSite:         "The task grant is for another website.",
	ReasonGrantExpired:      "The task grant has run out of time.",
	ReasonGrantExhausted:    "The task grant has used all its actions.",
	ReasonTypingBudget:      "The task grant has too few typed characters left.",
	ReasonPayment:           "This may move money.",
	ReasonPurchase:          "This may buy or book something.",
	ReasonSignIn:            "This may sign in, sign out or register.",
	ReasonAccount:           "This may change an account or its security.",
	ReasonPermissions:       "This may change who has access.",
	ReasonLegal:             "This may accept terms or sign something.",
	ReasonMessage:           "This may send or publish something.",
	ReasonDeletion:          "This may delete or cancel something.",
	ReasonFileTransfer:      "This may upload or download a file.",
	ReasonCommit:            "This may save or submit a change.",
	ReasonUnnamed:           "The element has no name.",
	ReasonUnreadable:        "Ambit cannot read the page's wording.",
	ReasonOutsideSite:       "The page, its frame or the destination is outside the website entry.",
	ReasonSensitiveAddress:  "The address suggests a sensitive page.",
	ReasonSensitiveField:    "The field holds payment, identity, sign-in or file details.",
	ReasonSensitiveText:     "The text looks like an address, a link, a long number or a secret.",
	ReasonLongText:          "The text is longer than a task grant covers in one action.",
	ReasonPageDialog:        "The page itself asks for confirmation.",
	ReasonActionLink:        "The address carries an action or a one-time token, so opening it may change something.",
	ReasonOpenSocket:        "The page has a live connection, over which any action may change something.",
	ReasonWriteRequest:      "The page wants to send something that may change a record.",
	ReasonSecretField:       "Agents may not type passwords or one-time codes.",
	ReasonDenied:            "The employee denied this action.",
	ReasonApprovalExpired:   "The card was not answered, or its approval not collected, in time.",
	ReasonApprovalCancelled: "The card was cancelled.",
	ReasonAllowanceLapsed:   "This action was allowed earlier and its time has passed; ask again under a new action id.",
	ReasonGrantEnded:        "The task grant that allowed this action was taken away.",
	ReasonSessionEnded:      "The browser session has ended.",
	ReasonPaused:            "An administrator has paused all work.",
}

// Explain returns the reason as an English sentence.
func (r ActionReason) Explain() string { return actionReasons[r] }

// Consequential reports whether an action that asked for this reason may have changed a record
// even if it sent no write request. The others ask only for lack of a grant, or over where they are or what they type.
func (r ActionReason) Consequential() bool {
	return !slices.Contains([]ActionReason{
		ReasonNoGrant, ReasonSiteNotListed, ReasonOtherSite, ReasonGrantExpired, ReasonGrantExhausted, ReasonTypingBudget,
		ReasonUnnamed, ReasonOutsideSite, ReasonSensitiveAddress, ReasonSensitiveField, ReasonSensitiveText, ReasonLongText,
	}, r)
}
