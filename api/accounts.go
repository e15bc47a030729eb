package api

import (
	"time"

	"github.com/google/uuid"
)

// Account is a person's account.
type Account struct {
	ID              uuid.UUID  `json:"id" format:"uuid"`
	Username        string     `json:"username"`
	DisplayName     string     `json:"display_name"`
	Role            Role       `json:"role" enum:"admin,team_lead,user"`
	Active          bool       `json:"active"`
	ERPAccount      string     `json:"erp_account" doc:"Who the employee's browser must be signed in as. Empty until it is set."`
	PasswordResetAt *time.Time `json:"password_reset_at" doc:"When someone else last set the password; null once the person has changed it."`
	CreatedAt       time.Time  `json:"created_at"`
}

// LastAdmin refuses a change that would leave no active administrator.
var LastAdmin = defineCode("last_admin", 409, "The change would leave no active administrator.")

// NewAccount is the input of CreateAccount.
type NewAccount struct {
	Username    string `json:"username" minLength:"1" maxLength:"128" doc:"Unique, whatever its case, outer spaces or Unicode form."`
	Password    string `json:"password" minLength:"1"`
	Role        Role   `json:"role" enum:"admin,team_lead,user"`
	DisplayName string `json:"display_name,omitzero" maxLength:"200"`
	ERPAccount  string `json:"erp_account,omitzero" maxLength:"200" doc:"Unique in the same way as the username."`
}

// CreateAccount adds an account, with no route grants.
var CreateAccount = define[NewAccount, Account](Spec{
	Name: "account.create", Service: Authz, Method: "POST", Path: "/v1/accounts", Status: 201,
	Summary: "Create an account", Callers: People, Permission: AccountManage, Errors: []Code{Conflict},
})

// AccountQuery filters the accounts.
type AccountQuery struct {
	Page
	Username string `json:"-" query:"username" doc:"Only the account with this username."`
	IDs      string `json:"-" query:"ids" doc:"Only the accounts with these ids: up to 200, with commas between them."`
	Search   string `json:"-" query:"search" maxLength:"200" doc:"Only accounts whose username, name or ERP account contains this."`
}

// ListAccounts lists the accounts.
var ListAccounts = define[AccountQuery, List[Account]](Spec{
	Name: "account.list", Service: Authz, Method: "GET", Path: "/v1/accounts",
	Summary: "List accounts", Callers: People, Permission: AccountManage,
})

// GetAccount reads one account.
var GetAccount = define[ByID, Account](Spec{
	Name: "account.get", Service: Authz, Method: "GET", Path: "/v1/accounts/{id}",
	Summary: "Read an account", Callers: People, Permission: AccountManage,
})

// AccountChange is the input of UpdateAccount. A field that is left out stays as it is.
type AccountChange struct {
	ID          uuid.UUID `json:"-" path:"id" format:"uuid"`
	Role        *Role     `json:"role,omitzero" enum:"admin,team_lead,user"`
	Active      *bool     `json:"active,omitzero"`
	DisplayName *string   `json:"display_name,omitzero" maxLength:"200"`
	ERPAccount  *string   `json:"erp_account,omitzero" maxLength:"200" doc:"Empty clears it."`
}

// UpdateAccount changes an account.
var UpdateAccount = define[AccountChange, Account](Spec{
	Name: "account.update", Service: Authz, Method: "PATCH", Path: "/v1/accounts/{id}", Withdraws: true,
	Summary: "Change an account",
	Description: "Deactivation, or promotion to administrator, ends the account's sign-ins and all its tokens for good. " +
		"Promotion also removes its route grants. Administrators cannot change their own role.",
	Callers: People, Permission: AccountManage, Errors: []Code{Conflict, LastAdmin},
})

// NewPassword is the input of ResetPassword.
type NewPassword struct {
	ID       uuid.UUID `json:"-" path:"id" format:"uuid"`
	Password string    `json:"password" minLength:"1"`
}

// ResetPassword sets someone's password.
var ResetPassword = define[NewPassword, Empty](Spec{
	Name: "account.password.reset", Service: Authz, Method: "POST", Path: "/v1/accounts/{id}/password", Withdraws: true,
	Summary: "Reset a password, ending every sign-in and personal token", Callers: People, Permission: AccountManage,
})

// ListSessions lists an account's live sign-ins.
var ListSessions = define[AccountPage, List[SessionInfo]](Spec{
	Name: "account.sessions.list", Service: Authz, Method: "GET", Path: "/v1/accounts/{id}/sessions",
	Summary: "List an account's sign-ins", Callers: People, Permission: AccountManage,
})

// RevokeSessions signs an account out everywhere.
var RevokeSessions = define[ByID, Empty](Spec{
	Name: "account.sessions.revoke", Service: Authz, Method: "DELETE", Path: "/v1/accounts/{id}/sessions", Withdraws: true,
	Summary: "End every sign-in and personal token of an account", Callers: People, Permission: AccountManage,
})

// AccountPage is a page of something that belongs to one account.
type AccountPage struct {
	Page
	ID uuid.UUID `json:"-" path:"id" format:"uuid"`
}

// AccountRoute names an account and a route.
type AccountRoute struct {
	ID  uuid.UUID `json:"-" path:"id" format:"uuid"`
	Key string    `json:"-" path:"key"`
}

// RouteGrant lets an employee run one route.
type RouteGrant struct {
	AccountID uuid.UUID `json:"account_id" format:"uuid"`
	Key       string    `json:"key"`
	CreatedAt time.Time `json:"created_at"`
}

// GrantRoute lets an employee run a route. Granting it again changes nothing.
var GrantRoute = define[AccountRoute, RouteGrant](Spec{
	Name: "account.route.grant", Service: Authz, Method: "PUT", Path: "/v1/accounts/{id}/routes/{key}",
	Summary: "Grant a route to an employee", Description: "Administrators can hold no route.",
	Callers: People, Permission: AccountManage, Errors: []Code{Conflict},
})

// RevokeRoute takes a route away. Revoking it again changes nothing.
var RevokeRoute = define[AccountRoute, Empty](Spec{
	Name: "account.route.revoke", Service: Authz, Method: "DELETE", Path: "/v1/accounts/{id}/routes/{key}", Withdraws: true,
	Summary: "Take a route away from an employee", Callers: People, Permission: AccountManage,
})

// ListRouteGrants lists an account's routes.
var ListRouteGrants = define[AccountPage, List[RouteGrant]](Spec{
	Name: "account.route.list", Service: Authz, Method: "GET", Path: "/v1/accounts/{id}/routes",
	Summary: "List the routes granted to an account", Callers: People, Permission: AccountManage,
})
