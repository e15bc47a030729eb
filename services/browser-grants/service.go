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
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/browser-grants/internal/store"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Definition describes the service to whatever runs it.
var Definition = service.Definition{Name: api.BrowserGrants, Migrations: migrations, Start: start}

type server struct {
	*service.Env
	seed      *seed
	decisions *coalesce.Coalescer[*request, *api.ActionDecision]
	meters    meters
}

func start(_ context.Context, env *service.Env) (err error) {
	s := &server{Env: env}
	if s.seed, err = readSeed(env.Config); err != nil {
		return err
	}
	s.decisions = coalesce.New(s.decideAll)
	s.decisions.Overlap = overlappingRound

	bus.Handle(env.Server, api.GetSites, flagged(s, s.getSites))
	bus.Handle(env.Server, api.PutSites, flagged(s, s.putSites))
	bus.Handle(env.Server, api.AuthorizeAction, s.authorizeAction)
	bus.Handle(env.Server, internalapi.AuthorizeTaskAction, s.authorizeTaskAction)
	bus.Handle(env.Server, api.EndBrowserSession, s.endBrowserSession)
	bus.Handle(env.Server, internalapi.EndTaskSessions, s.endTaskSessions)
	bus.Handle(env.Server, api.ListApprovals, s.listApprovals)
	bus.Handle(env.Server, api.GetApproval, s.getApproval)
	bus.Handle(env.Server, api.ResolveApproval, s.resolveApproval)
	bus.Handle(env.Server, api.ListTaskGrants, flagged(s, s.listGrants))
	bus.Handle(env.Server, api.GetTaskGrant, flagged(s, s.getGrant))
	bus.Handle(env.Server, api.ListGrantUses, flagged(s, s.listUses))
	bus.Handle(env.Server, api.RevokeTaskGrant, flagged(s, s.revokeGrant))

	env.Go("seed the website list", s.seedAtStart)
	env.Every(sweepInterval, "expire cards and grants", s.sweep)
	env.Every(meterInterval, "announce spending", s.announceSpending)
	env.OnDeactivation(func(ctx context.Context, ending internalapi.Deactivation) error {
		return s.catchUp(ctx, auth.Principal{ID: ending.AccountID, Generation: ending.Generation})
	})
	return nil
}

// flagged hides an operation while task grants are turned off.
func flagged[In, Out any](s *server, handler bus.Handler[In, Out]) bus.Handler[In, Out] {
	return func(ctx context.Context, caller *auth.Caller, in *In) (*Out, error) {
		if !s.Config.TaskGrantsEnabled {
			return nil, api.NotFound.Errorf("task grants are turned off on this server (BROWSER_TASK_GRANTS_ENABLED)")
		}
		return handler(ctx, caller, in)
	}
}

// reader returns the queries for reading the caller's cards and grants, whose
// stored status is up to date by then.
func (s *server) reader(ctx context.Context, caller *auth.Caller) (*store.Queries, error) {
	return store.New(s.DB.With(pg.As(caller.Account.ID))), s.catchUp(ctx, caller.Account)
}
