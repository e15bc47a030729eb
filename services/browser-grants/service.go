// Package browsergrants decides what an agent may do in an employee's browser.
// It keeps each employee's website list, approval cards and task grants.
package browsergrants

import (
	"context"
	"embed"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/quota"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/browser-grants/internal/store"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Definition describes the service to whatever runs it.
var Definition = service.Definition{Name: api.BrowserGrants, Migrations: migrations, Start: start}

type server struct {
	*service.Env
	seed           *seed
	decisions      *coalesce.Coalescer[*request, *api.ActionDecision]
	recentSpenders recentSpenders
	cards          *quota.Meter
}

func start(_ context.Context, env *service.Env) (err error) {
	s := &server{Env: env}
	if s.seed, err = readSeed(env.Config); err != nil {
		return err
	}
	s.decisions = coalesce.New(s.decideBatch)
	s.decisions.Overlap = overlapAt

	bus.Handle(env.Server, api.GetSites, ifGrantsEnabled(s, s.getSites))
	bus.Handle(env.Server, api.PutSites, ifGrantsEnabled(s, s.putSites))
	bus.Handle(env.Server, api.AuthorizeAction, s.authorizeAction)
	bus.Handle(env.Server, internalapi.AuthorizeTaskAction, s.authorizeTaskAction)
	bus.Handle(env.Server, api.EndBrowserSession, s.endBrowserSession)
	bus.Handle(env.Server, internalapi.EndTaskSessions, s.endTaskSessions)
	bus.Handle(env.Server, api.ListApprovals, s.listApprovals)
	bus.Handle(env.Server, api.GetApproval, s.getApproval)
	bus.Handle(env.Server, api.GetApprovalScreenshot, s.getScreenshot)
	bus.Handle(env.Server, api.ListSuggestedRules, s.listSuggestedRules)
	bus.Handle(env.Server, api.DeleteSuggestedRule, s.deleteSuggestedRule)
	bus.Handle(env.Server, internalapi.SetGrantableOrigins, s.setGrantableOrigins)
	bus.Handle(env.Server, api.ResolveApproval, s.resolveApproval)
	bus.Handle(env.Server, api.ListTaskGrants, ifGrantsEnabled(s, s.listGrants))
	bus.Handle(env.Server, api.GetTaskGrant, ifGrantsEnabled(s, s.getGrant))
	bus.Handle(env.Server, api.ListGrantUses, ifGrantsEnabled(s, s.listUses))
	bus.Handle(env.Server, api.RevokeTaskGrant, ifGrantsEnabled(s, s.revokeGrant))

	s.startQuota()
	s.startRetention()
	env.Go("seed the website list", s.seedAtStart)
	env.Every(sweepInterval, "expire cards and grants", s.sweep)
	env.Every(spendingSignalInterval, "announce spending", s.signalSpending)
	env.OnDeactivation(func(ctx context.Context, deactivation internalapi.Deactivation) error {
		return s.endStale(ctx, auth.Principal{ID: deactivation.AccountID, Generation: deactivation.Generation})
	})
	return nil
}

// ifGrantsEnabled makes an operation answer 404 while task grants are turned off.
func ifGrantsEnabled[In, Out any](s *server, handler bus.Handler[In, Out]) bus.Handler[In, Out] {
	return func(ctx context.Context, caller *auth.Caller, in *In) (*Out, error) {
		if !s.Config.TaskGrantsEnabled {
			return nil, api.NotFound.Errorf("task grants are turned off on this server (BROWSER_TASK_GRANTS_ENABLED)")
		}
		return handler(ctx, caller, in)
	}
}

// reader returns the queries for reading the caller's cards and grants.
// It first ends those that have expired, so that their stored status is true.
func (s *server) reader(ctx context.Context, caller *auth.Caller) (*store.Queries, error) {
	return store.New(s.DB.With(pg.As(caller.Account.ID))), s.endStale(ctx, caller.Account)
}
