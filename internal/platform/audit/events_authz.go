package audit

import "github.com/ambitworks/ambit/api"

// The events of accounts and their route grants.
var (
	AccountCreated  = defineEvent(api.Authz, "account.created", "An account was created, with this `username` and `role`.")
	AccountUpdated  = defineEvent(api.Authz, "account.updated", "An account changed. Each field that moved has its `before` and `after`.")
	PasswordReset   = defineEvent(api.Authz, "account.password.reset", "An administrator, or the server's operator, set a password.")
	PasswordChanged = defineEvent(api.Authz, "account.password.changed", "A person changed their own password.")
	SessionsRevoked = defineEvent(api.Authz, "account.sessions.revoked", "An administrator ended an account's sign-ins and personal tokens.")
	RouteGranted    = defineEvent(api.Authz, "route.granted", "An account was granted this `route`.")
	AppAccountSet   = defineEvent(api.Authz, "account.app.updated", "An employee's `account` in this `app` was set or cleared. It has its `before` and `after`.")
	RouteRevoked    = defineEvent(api.Authz, "route.revoked", "An account lost this `route`.")
)

// BackupRestored records that the database went back in time.
var BackupRestored = defineEvent(api.Authz, "backup.restored", "A backup was restored: work is paused, and this many `sessions` were ended.")

// RollbackNoticed records that the database went back in time without a restore.
var RollbackNoticed = defineEvent(api.Authz, "backup.noticed", "A worker proved a write that the database has forgotten, so this task was stopped and work was paused.")

// The events of sign-ins and personal tokens.
var (
	SessionCreated = defineEvent(api.Authz, "session.created", "Someone signed in from this `address`.")
	SessionRefused = defineEvent(api.Authz, "session.refused", "A sign-in to an existing account was refused, from this `address`.")
	SessionEnded   = defineEvent(api.Authz, "session.ended", "Someone signed out.")
	TokenCreated   = defineEvent(api.Authz, "token.created", "A personal token was minted, with these `permissions`.")
	TokenRevoked   = defineEvent(api.Authz, "token.revoked", "A personal token was revoked.")
)

// SettingsUpdated records a change of settings.
var SettingsUpdated = defineEvent(api.Authz, "settings.updated", "The settings changed. Each field that moved has its `before` and `after`.")
