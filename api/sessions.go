package api

import (
	"time"

	"github.com/google/uuid"
)

// Login is the input of SignIn.
type Login struct {
	Username string `json:"username" minLength:"1" maxLength:"256"`
	Password string `json:"password" minLength:"1"`
}

// SignedIn is a new sign-in.
type SignedIn struct {
	Token     string    `json:"token" doc:"Shown once. Send it as a bearer token."`
	Account   Account   `json:"account"`
	ExpiresAt time.Time `json:"expires_at"`
}

// SessionInfo is a sign-in, without its token.
type SessionInfo struct {
	ID        uuid.UUID `json:"id" format:"uuid"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

// SignIn trades a password for a sign-in.
var SignIn = define[Login, SignedIn](Spec{
	Name: "session.create", Service: Authz, Method: "POST", Path: "/v1/sessions", Status: 201, AddsNoWork: true,
	Summary: "Sign in", Callers: Anyone, Errors: []Code{Unauthenticated, RateLimited},
})

// SignOut ends the caller's sign-in.
var SignOut = define[Empty, Empty](Spec{
	Name: "session.delete", Service: Authz, Method: "DELETE", Path: "/v1/sessions/current", Withdraws: true,
	Summary: "Sign out", Callers: Session, Permission: AnyAccount,
})

// Me is the caller's account and what its credential may do.
type Me struct {
	Account
	Permissions []Permission `json:"permissions"`
}

// GetMe tells who the caller is.
var GetMe = define[Empty, Me](Spec{
	Name: "me.get", Service: Authz, Method: "GET", Path: "/v1/me",
	Summary: "Read your own account", Callers: People, Permission: AnyAccount,
})

// PasswordChange is the input of ChangePassword.
type PasswordChange struct {
	CurrentPassword string `json:"current_password" minLength:"1"`
	NewPassword     string `json:"new_password" minLength:"1"`
}

// ChangePassword sets the caller's own password.
var ChangePassword = define[PasswordChange, Empty](Spec{
	Name: "me.password.change", Service: Authz, Method: "POST", Path: "/v1/me/password", AddsNoWork: true,
	Summary: "Change your password, ending your other sign-ins", Callers: Session, Permission: AnyAccount, Errors: []Code{RateLimited},
})

// NewToken is the input of CreateToken.
type NewToken struct {
	Name        string       `json:"name" minLength:"1" maxLength:"200"`
	Permissions []Permission `json:"permissions" minItems:"1" maxItems:"32" doc:"Some of what your account holds."`
	ExpiresAt   time.Time    `json:"expires_at,omitzero" doc:"90 days from now unless given."`
}

// TokenInfo is a personal token, without its secret.
type TokenInfo struct {
	ID          uuid.UUID    `json:"id" format:"uuid"`
	Name        string       `json:"name"`
	Permissions []Permission `json:"permissions"`
	CreatedAt   time.Time    `json:"created_at"`
	ExpiresAt   time.Time    `json:"expires_at"`
}

// MintedToken is a new personal token.
type MintedToken struct {
	TokenInfo
	Token string `json:"token" doc:"Shown once."`
}

// CreateToken mints a personal token.
var CreateToken = define[NewToken, MintedToken](Spec{
	Name: "token.create", Service: Authz, Method: "POST", Path: "/v1/tokens", Status: 201,
	Summary: "Mint a personal token",
	Description: "A token never holds task.confirm, approval.resolve, browser.grant.write or worker.manage. " +
		"One with browser.action.request is an agent's, and may add only approval.read and browser.grant.read.",
	Callers: Session, Permission: AnyAccount, Errors: []Code{Conflict},
})

// ListTokens lists the caller's live personal tokens.
var ListTokens = define[Page, List[TokenInfo]](Spec{
	Name: "token.list", Service: Authz, Method: "GET", Path: "/v1/tokens",
	Summary: "List your personal tokens", Callers: Session, Permission: AnyAccount,
})

// RevokeToken ends one of the caller's personal tokens.
var RevokeToken = define[ByID, Empty](Spec{
	Name: "token.revoke", Service: Authz, Method: "DELETE", Path: "/v1/tokens/{id}", Withdraws: true,
	Summary: "Revoke a personal token", Callers: Session, Permission: AnyAccount,
})
