// Package console is Ambit's web console. It renders pages on the server and
// holds no authority of its own: each page and each form calls the API's
// operations over the bus, with the person's sign-in.
package console

import (
	"log/slog"
	"net/http"
	"sync"

	"github.com/go-chi/chi/v5"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/weburl"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

type console struct {
	config config.Config
	bus    *bus.Conn
	log    *slog.Logger
	// templates holds a *template.Template for each locale in use.
	templates sync.Map
}

// Mount adds the console's pages to the gateway's router.
func Mount(router chi.Router, settings config.Config, conn *bus.Conn, log *slog.Logger) {
	c := &console{config: settings, bus: conn, log: log}
	crossSite := http.NewCrossOriginProtection()
	// A proxy may rewrite Host. The console's own forms are then recognised by the public address.
	if origin, err := weburl.Origin(settings.PublicURL); err == nil {
		_ = crossSite.AddTrustedOrigin(origin)
	}
	r := router.With(secureHeaders, crossSite.Handler)
	r.Get("/assets/{version}/{name}", serveAsset)
	r.Get("/sign-in", c.public(showSignIn))
	r.Post("/sign-in", c.public(signIn))
	r.Post("/preferences", c.public(savePreferences))
	for permission, pages := range pagesByPermission {
		for pattern, handle := range pages {
			r.Handle(pattern, c.guarded(permission, handle))
		}
	}
}

// pagesByPermission says who is shown each page. The services check again on every call.
var pagesByPermission = map[api.Permission]map[string]handler{
	"": {
		"GET /":                         goHome,
		"GET /frame":                    showFrame,
		"POST /sign-out":                signOut,
		"GET /me":                       showProfile,
		"POST /me/password":             changePassword,
		"GET /tokens":                   showTokens,
		"POST /tokens":                  createToken,
		"POST /tokens/{id}/revoke":      revokeToken,
		"POST /tokens/of-channels/{id}": mintChannelToken,
	},
	api.TaskRead: {
		"GET /inbox":                 showInbox,
		"POST /approvals/{id}":       resolveApproval,
		"GET /tasks":                 showTasks,
		"POST " + uploadPath:         uploadFile,
		"POST /tasks":                createTask,
		"GET /tasks/{id}":            showTask,
		"POST /tasks/{id}/confirm":   confirmTask,
		"POST /tasks/{id}/reconcile": reconcileTask,
		"POST /tasks/{id}/{verb}":    moveTask,
	},
	api.TaskWrite: {
		"GET /batches":               showBatches,
		"POST /batches":              createBatch,
		"GET /batches/{id}":          showBatch,
		"POST /batches/{id}/confirm": confirmBatch,
		"POST /batches/{id}/pause":   pauseBatch,
		"POST /batches/{id}/cancel":  cancelBatch,
		"POST /batches/{id}/delete":  deleteBatch,

		"GET /consents":              showConsents,
		"GET /consents/new/{key}":    showNewConsent,
		"POST /consents/new/{key}":   giveConsent,
		"GET /consents/{id}":         showConsent,
		"POST /consents/{id}/revoke": revokeConsent,
	},
	api.BrowserGrantRead: {
		"GET /websites":          showWebsites,
		"POST /websites":         editWebsites,
		"GET /grants/{id}":       showGrant,
		"POST /grants/{id}/stop": stopGrant,
	},
	api.WorkerManage: {
		"GET /workers":              showWorkers,
		"POST /workers":             createWorker,
		"POST /workers/{id}/revoke": revokeWorker,
	},
	api.EndpointRead: {
		"GET /endpoints":                 showEndpoints,
		"POST /endpoints":                vendEndpoint,
		"GET /endpoints/{ref}":           showEndpoint,
		"POST /endpoints/{ref}/widen":    widenEndpoint,
		"POST /endpoints/{ref}/revoke":   revokeEndpoint,
		"POST /endpoints/{ref}/webhooks": createWebhook,
		"GET /webhooks/{id}":             showWebhook,
		"POST /webhooks/{id}/rules":      saveRules,
		"POST /webhooks/{id}/rotate":     rotateWebhook,
		"POST /webhooks/{id}/delete":     deleteWebhook,
		"GET /quotas":                    showQuotas,
		"POST /queues/discard":           discardQueue,
		"GET /queues":                    showQueues,
		"GET /todos/{id}":                showTodo,
		"POST /todos/{id}/requeue":       requeueTodo,
		"POST /todos/{id}/discard":       discardTodo,
		"GET /quarantine":                showQuarantine,
		"GET /quarantine/{id}":           showHeldDelivery,
		"POST /quarantine/{id}/release":  releaseDelivery,
		"POST /quarantine/{id}/discard":  discardDelivery,
	},
	api.DashboardRead: {"GET /dashboard": showDashboard},
	api.AccountManage: {
		"GET /accounts":                  showAccounts,
		"POST /accounts":                 createAccount,
		"GET /accounts/{id}":             showAccount,
		"POST /accounts/{id}":            updateAccount,
		"POST /accounts/{id}/active":     setAccountActive,
		"POST /accounts/{id}/password":   resetPassword,
		"POST /accounts/{id}/sign-out":   revokeSessions,
		"POST /accounts/{id}/routes":     setRouteGrant,
		"POST /accounts/{id}/apps/{key}": setAppAccount,
		"GET /route-grants":              showRouteGrants,
	},
	api.RouteManage: {
		"GET /routes":        showRoutes,
		"POST /routes":       createRoute,
		"POST /route-match":  matchRoute,
		"GET /routes/{key}":  showRoute,
		"POST /routes/{key}": saveRoute,

		"GET /apps":               showApps,
		"POST /apps":              createApp,
		"GET /apps/{key}":         showApp,
		"POST /apps/{key}":        saveApp,
		"POST /apps/{key}/delete": deleteApp,

		"POST /suggested-rules/{id}": answerSuggestion,
	},
	api.ChannelManage: {
		"GET /channels":           showChannels,
		"GET /channels/employees": suggestEmployees,
		"POST /channels":          createChannel,
		"POST /channels/{id}":     updateChannel,
	},
	api.SettingsManage: {
		"GET /storage":         showStorage,
		"POST /storage/{kind}": setRetention,
		"GET /settings":        showSettings,
		"POST /settings":       saveSettings,
		"POST /settings/pause": setPaused,
	},
	api.AuditRead: {"GET /audit": showAudit, "GET /audit/checkpoint": downloadCheckpoints},
}

func secureHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
