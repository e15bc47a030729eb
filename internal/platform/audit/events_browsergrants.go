package audit

import "github.com/ambitworks/ambit/api"

// The events of browser actions.
var (
	ActionAuthorized = defineEvent(api.BrowserGrants, "browser.action.authorized",
		"An action of this `kind` was allowed, `via` a `task_grant_id` or an `approval_id`.")
	ActionDenied = defineEvent(api.BrowserGrants, "browser.action.denied",
		"An action of this `kind` was refused without a card, for this `reason`.")
)

// The events of cards.
var (
	ApprovalRequested = defineEvent(api.BrowserGrants, "approval.requested", "An action of this `kind` asked, for this `reason`.")
	ApprovalResolved  = defineEvent(api.BrowserGrants, "approval.resolved", "The employee answered a card with this `decision`.")
	ApprovalLapsed    = defineEvent(api.BrowserGrants, "approval.lapsed", "A card, or its uncollected approval, ended with this `status`: expired or cancelled.")
)

// The events of task grants.
var (
	TaskGrantCreated = defineEvent(api.BrowserGrants, "browser.task_grant.created",
		"The employee accepted a grant for this `origin` and `path_prefix` on this `approval_id`.")
	TaskGrantEnded = defineEvent(api.BrowserGrants, "browser.task_grant.ended",
		"A grant ended for this `reason`, with its `actions_used` and `typed_characters`.")
)

// SitesUpdated records an edit of a website list.
var SitesUpdated = defineEvent(api.BrowserGrants, "browser.task_scopes.updated",
	"A website list changed; it holds the `principal_id`, `organization_id`, `revision` and `scopes`.")

// The events of suggested rules.
var (
	RuleSuggested = defineEvent(api.BrowserGrants, "app.rule.suggested", "An employee suggested a rule for the app of this `origin`, on this `approval_id`.")
	RuleDismissed = defineEvent(api.BrowserGrants, "app.rule.dismissed", "An administrator took a suggested rule off the list.")
)
