package internalapi

import (
	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
)

// ReadRetention tells a service how long each kind of data is kept.
var ReadRetention = api.NewOp[api.Empty, api.Batch[api.Retention]](api.Spec{
	Name: "directory.retention", Service: api.Authz, Callers: auth.Peer, Summary: "Read how long each kind of data is kept",
})

// ReadServiceStorage reads what one service stores, for the gateway to add to the others.
var ReadServiceStorage = perService[api.Empty, api.Storage]("storage", api.Spec{
	Summary: "Measure one service's data", Callers: api.People, Permission: api.SettingsManage,
})

// ReadServiceQuotas reads the caller's quotas in one service, for the gateway to add to the others.
var ReadServiceQuotas = perService[api.Empty, api.Quotas]("quotas", api.Spec{
	Summary: "Read one service's quotas", Callers: api.People, Permission: api.AnyAccount,
})
