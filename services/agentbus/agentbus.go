// Package agentbus is the service that turns requests into tasks and hands
// each to its employee's one browser worker.
package agentbus

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/agentbus/internal/store"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Definition describes the service.
var Definition = service.Definition{Name: api.AgentBus, Migrations: migrations, Start: start}

type agentBus struct {
	*service.Env
	ambitOrigins []string
	routeSet     atomic.Pointer[routeSet]
	// credentialOwners maps the id of a worker credential to its account's.
	credentialOwners sync.Map

	channelTokens *coalesce.Coalescer[[]byte, *auth.Caller]
	workers       *coalesce.Coalescer[uuid.UUID, *worker]
	claimants     *coalesce.Coalescer[uuid.UUID, *worker]
	renewals      *coalesce.Coalescer[beat, *api.HeartbeatReply]
}

func start(_ context.Context, env *service.Env) error {
	s := &agentBus{Env: env, ambitOrigins: ownOrigins(env.Config)}
	s.channelTokens = coalesce.New(s.findChannels)
	s.workers = coalesce.New(s.findWorkers)
	s.renewals = coalesce.New(s.renewLeases)
	s.claimants = coalesce.New(s.findWorkers)
	s.claimants.Pace, s.renewals.Pace = rate.NewLimiter(claimRounds, claimRounds), rate.NewLimiter(renewalRounds, renewalRounds)
	s.Server.Authenticate(api.ChannelToken, s.authenticateChannel)
	s.handle()
	s.handleAgents()
	s.sweep()
	return s.guardConnections()
}

func (s *agentBus) handle() {
	bus.Handle(s.Server, api.SaveRoute, s.saveRoute)
	bus.Handle(s.Server, api.GetRoute, s.getRoute)
	bus.Handle(s.Server, api.ListRoutes, s.listRoutes)
	bus.Handle(s.Server, api.ListChannelRoutes, s.listRoutes)
	bus.Handle(s.Server, api.MatchRoute, s.matchRoute)
	bus.Handle(s.Server, api.GetRouteFailures, s.routeFailures)

	bus.Handle(s.Server, api.CreateChannel, s.createChannel)
	bus.Handle(s.Server, api.ListChannels, s.listChannels)
	bus.Handle(s.Server, api.GetChannel, s.getChannel)
	bus.Handle(s.Server, api.UpdateChannel, s.updateChannel)
	bus.Handle(s.Server, api.MintChannelToken, s.mintChannelToken)

	bus.Handle(s.Server, api.CreateTask, s.createTask)
	bus.Handle(s.Server, api.SendMessage, s.receiveMessage)
	bus.Handle(s.Server, api.GetTask, s.getTask)
	bus.Handle(s.Server, api.GetChannelTask, s.getTask)
	bus.Handle(s.Server, api.ListTasks, s.listTasks)
	bus.Handle(s.Server, api.GetTaskScreenshot, s.getScreenshot)
	bus.Handle(s.Server, api.ConfirmTask, s.confirmTask)
	bus.Handle(s.Server, api.ResumeTask, s.resumeTask)
	bus.Handle(s.Server, api.CancelTask, s.cancelTask)
	bus.Handle(s.Server, api.ReconcileTask, s.reconcileTask)
	bus.Handle(s.Server, api.ArchiveTask, s.archiveTask)
	bus.Handle(s.Server, api.RestoreTask, s.restoreTask)
	bus.Handle(s.Server, api.DeleteTask, s.deleteTask)

	bus.Handle(s.Server, api.CreateWorkerCredential, s.createCredential)
	bus.Handle(s.Server, api.ListWorkerCredentials, s.listCredentials)
	bus.Handle(s.Server, api.GetWorkerCredential, s.getCredential)
	bus.Handle(s.Server, api.RevokeWorkerCredential, s.revokeCredential)

	bus.Handle(s.Server, api.GetDashboard, s.getDashboard)
	bus.Handle(s.Server, internalapi.ReadDashboardRows, s.exportRows)

	bus.Handle(s.Server, api.WorkerHeartbeat, s.heartbeat)
	bus.Handle(s.Server, api.WorkerClaim, s.claim)
	bus.Handle(s.Server, api.WorkerStep, s.step)
	bus.Handle(s.Server, api.WorkerResult, s.result)
	bus.Handle(s.Server, api.WorkerGoodbye, s.goodbye)
}

// with returns the queries, each run as a transaction of its own.
func (s *agentBus) with(access pg.Access) *store.Queries { return store.New(s.DB.With(access)) }

// notify wakes the employee's long polls and live pages once tx has committed.
func (s *agentBus) notify(tx *pg.Tx, account uuid.UUID) {
	tx.AfterCommit(func() { s.Signals.Notify(bus.AccountTopic(account)) })
}

func (s *agentBus) settings(ctx context.Context) (*api.Settings, error) {
	return bus.Call(ctx, s.Bus, internalapi.ReadSettings, bus.From{}, api.Empty{})
}

// refuseAfter runs a transaction that may store something and still refuse the
// request, as when a refused write blocks its task: work returns keep(refusal).
func (s *agentBus) refuseAfter(ctx context.Context, owner uuid.UUID, work func(*pg.Tx) error) error {
	var refusal error
	err := s.DB.Tx(ctx, pg.As(owner), func(tx *pg.Tx) error {
		err := work(tx)
		if kept, ok := errors.AsType[keptRefusal](err); ok {
			refusal, err = kept.error, nil
		}
		return err
	})
	return cmp.Or(err, refusal)
}

type keptRefusal struct{ error }

// keep refuses the request, but commits its transaction unless storing has failed.
func keep(refusal, storing error) error { return cmp.Or[error](storing, keptRefusal{refusal}) }
