package internalapi

import (
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
)

// ResolveTokens turns hashes of sign-ins and personal tokens into callers; null for one that is not live.
var ResolveTokens = api.NewOp[api.Batch[[]byte], api.Batch[*auth.Caller]](api.Spec{
	Name: "directory.tokens", Service: api.Authz, Callers: auth.Peer, Summary: "Resolve sign-ins and personal tokens",
})

// StandingQuery names an account by id or else by username, and perhaps a route.
type StandingQuery struct {
	AccountID uuid.UUID `json:"account_id,omitzero"`
	Username  string    `json:"username,omitzero"`
	Route     string    `json:"route,omitzero"`
}

// Standing is what an account may do at this moment. An unknown account has a zero ID and is not active.
type Standing struct {
	auth.Principal
	// Granted is true for an active employee who holds the route that was asked about.
	Granted bool `json:"granted"`
	Paused  bool `json:"paused"`
}

// Honors reports whether a token or task that was issued in this generation still stands.
func (s Standing) Honors(generation int64) bool { return s.IsEmployee() && s.Generation == generation }

// ReadStandings reads accounts' standing afresh.
var ReadStandings = api.NewOp[api.Batch[StandingQuery], api.Batch[Standing]](api.Spec{
	Name: "directory.standings", Service: api.Authz, Callers: auth.Peer, Summary: "Read accounts' standing", MaxBody: 1 << 20,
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
