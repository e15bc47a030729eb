package internalapi

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
)

// ResolveTokens turns hashes of sign-ins and personal tokens into callers. An unknown, expired or revoked one gives null.
var ResolveTokens = api.NewOp[api.Batch[[]byte], api.Batch[*auth.Caller]](api.Spec{
	Name: "directory.tokens", Service: api.Authz, Callers: auth.Peer, Summary: "Resolve sign-ins and personal tokens",
})

// AccountQuery names an account by id or else by username, and perhaps a route.
type AccountQuery struct {
	AccountID uuid.UUID `json:"account_id,omitzero"`
	Username  string    `json:"username,omitzero"`
	Route     string    `json:"route,omitzero"`
	// WithAppAccounts and WithRoutes ask for those parts of the AccountState, which cost one more query.
	WithAppAccounts bool `json:"with_app_accounts,omitzero"`
	WithRoutes      bool `json:"with_routes,omitzero"`
	// WithChanges asks for Changes, which costs another.
	WithChanges bool `json:"with_changes,omitzero"`
}

// The subjects of an account's Changes. The last is followed by the app's key.
const (
	CredentialsEnded  = "credentials"
	ERPAccountChanged = "erp_account"
	AppAccountChanged = "app:"
)

// AccountState is what an account may do at this moment. An unknown account has a zero ID and is not active.
type AccountState struct {
	auth.Principal
	// Granted is true for an active employee who holds the route that was asked about.
	Granted bool `json:"granted"`
	Paused  bool `json:"paused"`
	// AppAccounts holds the accounts that were set for the employee, by each app's key.
	AppAccounts map[string]string `json:"app_accounts,omitempty"`
	// Routes are the keys of the granted routes.
	Routes []string `json:"routes,omitempty"`
	// Changes counts how often each subject has changed, so that a change which was undone still shows.
	Changes map[string]int64 `json:"changes,omitempty"`
}

// AccountIn returns who the employee is in an app, or "" for nobody.
func (s AccountState) AccountIn(app string) string { return cmp.Or(s.AppAccounts[app], s.ERPAccount) }

// Honors reports whether a token or task that was issued in this generation is still valid.
// This comparison is what makes a deactivation take effect at once in every service, without a message to any.
func (s AccountState) Honors(generation int64) bool {
	return s.IsEmployee() && s.Generation == generation
}

// ReadAccountStates reads accounts' state afresh.
var ReadAccountStates = api.NewOp[api.Batch[AccountQuery], api.Batch[AccountState]](api.Spec{
	Name: "directory.standings", Service: api.Authz, Callers: auth.Peer, Summary: "Read accounts' state", MaxBody: 1 << 20,
})

// ReadGrantedRoutes lists the keys of the routes granted to an account.
var ReadGrantedRoutes = api.NewOp[api.ByID, api.Batch[string]](api.Spec{
	Name: "directory.routes", Service: api.Authz, Callers: auth.Peer, Summary: "List an account's route keys",
})

// RouteKey names a route.
type RouteKey struct {
	Key string `json:"key"`
}

// RegisterRouteKey makes a route grantable. Registering it again changes nothing.
var RegisterRouteKey = api.NewOp[RouteKey, api.Empty](api.Spec{
	Name: "directory.register_route", Service: api.Authz, Callers: auth.Peer, Summary: "Make a route key grantable",
})

// AppKey names an app.
type AppKey struct {
	Key string `json:"key"`
}

// RegisterAppKey lets employees be given accounts in an app. Registering it again changes nothing.
var RegisterAppKey = api.NewOp[AppKey, api.Empty](api.Spec{
	Name: "directory.register_app", Service: api.Authz, Callers: auth.Peer, Summary: "Let employees have accounts in an app",
})

// ForgetAppKey deletes the employees' accounts in an app. Forgetting it again changes nothing.
var ForgetAppKey = api.NewOp[AppKey, api.Empty](api.Spec{
	Name: "directory.forget_app", Service: api.Authz, Callers: auth.Peer, Summary: "Delete the accounts in an app",
})

// ReadSettings reads the settings for a service.
var ReadSettings = api.NewOp[api.Empty, api.Settings](api.Spec{
	Name: "directory.settings", Service: api.Authz, Callers: auth.Peer, Summary: "Read the settings",
})

// Deactivation says that an account stopped being an active employee: it was deactivated, or
// promoted to administrator. All its tokens and tasks from before Generation are void.
type Deactivation struct {
	AccountID  uuid.UUID `json:"account_id"`
	Generation int64     `json:"generation"`
	At         time.Time `json:"at"`
}

// DeactivationQuery asks for the deactivations that follow one.
type DeactivationQuery struct {
	After Deactivation `json:"after"`
}

// ListDeactivations returns a page of accounts' latest deactivations, oldest first. An empty page is the last.
var ListDeactivations = api.NewOp[DeactivationQuery, api.Batch[Deactivation]](api.Spec{
	Name: "directory.endings", Service: api.Authz, Callers: auth.Peer, Summary: "List deactivations and promotions",
})
