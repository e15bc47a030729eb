package api

import "github.com/google/uuid"

// AppChange is the input of SaveApp.
type AppChange struct {
	Key string `json:"-" path:"key"`
	AppDefinition
}

// SaveApp creates or replaces an app.
var SaveApp = define[AppChange, App](Spec{
	Name: "app.save", Service: AgentBus, Method: "PUT", Path: "/v1/apps/{key}",
	Summary: "Create or replace an app", Description: "It applies at once, to tasks that exist too.",
	Callers: People, Permission: RouteManage, Errors: []Code{Conflict},
})

// ByAppKey is the input of an operation that names one app.
type ByAppKey struct {
	Key string `json:"-" path:"key"`
}

// GetApp reads one app.
var GetApp = define[ByAppKey, App](Spec{
	Name: "app.get", Service: AgentBus, Method: "GET", Path: "/v1/apps/{key}",
	Summary: "Read an app", Callers: People, Permission: RouteManage,
})

// ListApps lists every app.
var ListApps = define[Page, List[App]](Spec{
	Name: "app.list", Service: AgentBus, Method: "GET", Path: "/v1/apps",
	Summary: "List apps", Callers: People, Permission: RouteManage,
})

// DeleteApp forgets an app, and the employees' accounts there.
var DeleteApp = define[ByAppKey, Empty](Spec{
	Name: "app.delete", Service: AgentBus, Method: "DELETE", Path: "/v1/apps/{key}", Withdraws: true,
	Summary: "Delete an app, and the employees' accounts there", Callers: People, Permission: RouteManage,
})

// AppAccount is what an employee is called in one app.
type AppAccount struct {
	App     string `json:"app" doc:"The app's key."`
	Account string `json:"account" doc:"Empty if the employee has none there."`
	Default bool   `json:"default" doc:"None was set for this app, so it is the employee's erp_account."`
}

// AccountApp names an employee and an app.
type AccountApp struct {
	ID  uuid.UUID `json:"-" path:"id" format:"uuid"`
	Key string    `json:"-" path:"key"`
}

// AppAccountChange is the input of SetAppAccount.
type AppAccountChange struct {
	ID      uuid.UUID `json:"-" path:"id" format:"uuid"`
	Key     string    `json:"-" path:"key"`
	Account string    `json:"account" minLength:"1" maxLength:"200" doc:"As the app's identity page shows it."`
}

// SetAppAccount says what an employee is called in an app.
var SetAppAccount = define[AppAccountChange, AppAccount](Spec{
	Name: "account.app.set", Service: Authz, Method: "PUT", Path: "/v1/accounts/{id}/apps/{key}",
	Summary:     "Set an employee's account in an app",
	Description: "No two employees may have one account in an app, whatever its case, and whether it is set or their erp_account.",
	Callers:     People, Permission: AccountManage, Errors: []Code{Conflict},
})

// ClearAppAccount goes back to the employee's ERP account.
var ClearAppAccount = define[AccountApp, Empty](Spec{
	Name: "account.app.clear", Service: Authz, Method: "DELETE", Path: "/v1/accounts/{id}/apps/{key}", Withdraws: true,
	Summary: "Use an employee's erp_account in an app again", Callers: People, Permission: AccountManage, Errors: []Code{Conflict},
})

// GetAppAccount reads what an employee is called in an app.
var GetAppAccount = define[AccountApp, AppAccount](Spec{
	Name: "account.app.get", Service: Authz, Method: "GET", Path: "/v1/accounts/{id}/apps/{key}",
	Summary: "Read an employee's account in an app", Callers: People, Permission: AccountManage,
})

// ListAppAccounts lists what an employee is called in each app.
var ListAppAccounts = define[AccountPage, List[AppAccount]](Spec{
	Name: "account.app.list", Service: Authz, Method: "GET", Path: "/v1/accounts/{id}/apps",
	Summary: "List an employee's account in each app", Callers: People, Permission: AccountManage,
})
