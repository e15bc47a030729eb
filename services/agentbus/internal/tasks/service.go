// Package tasks takes requests in, and hands each confirmed task to its employee's one worker.
//
// Tasks and the workers' leases are one package because they change in one transaction.
// Whatever gives a task to a worker or takes it away locks the lease first, and the task second.
package tasks

import (
	"context"
	"errors"
	"sync"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/agentbus/internal/apps"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// Service is one replica's part in running tasks.
type Service struct {
	*service.Env
	// Batches and Consents stand on this package. Each sets itself here as it starts.
	Batches  Batches
	Consents Consents

	routes *routes.Catalog
	apps   *apps.Catalog
	// credentialOwners maps the id of a worker credential to its account's.
	credentialOwners sync.Map
	denials          denials

	lookups *coalesce.Coalescer[uuid.UUID, *worker]
	// idleLookups are the same, at a bounded rate, for claims that probably find nothing.
	idleLookups *coalesce.Coalescer[uuid.UUID, *worker]
	renewals    *coalesce.Coalescer[beat, *api.HeartbeatReply]
}

// Start serves the operations on tasks, on worker credentials and of the worker protocol.
func Start(env *service.Env, routeCatalog *routes.Catalog, appCatalog *apps.Catalog) *Service {
	s := &Service{Env: env, routes: routeCatalog, apps: appCatalog}
	s.lookups = coalesce.New(s.findWorkers)
	s.idleLookups = coalesce.New(s.findWorkers)
	s.idleLookups.Pace = rate.NewLimiter(idleLookupRate, idleLookupRate)
	s.renewals = coalesce.New(s.renewLeases)
	s.renewals.Pace = rate.NewLimiter(renewalRate, renewalRate)
	s.handle()
	s.handleFiles()
	s.startRetention()
	return s
}

func (s *Service) handle() {
	bus.Handle(s.Server, api.CreateTask, s.createTask)
	bus.Handle(s.Server, api.SendMessage, s.receiveMessage)
	bus.Handle(s.Server, api.GetTask, s.getTask)
	bus.Handle(s.Server, api.GetChannelTask, s.getTask)
	bus.Handle(s.Server, api.ListTasks, s.listTasks)
	bus.Handle(s.Server, api.GetTaskScreenshot, s.getScreenshot)
	bus.Handle(s.Server, api.ConfirmTaskVersion, s.confirmTask)
	bus.Handle(s.Server, api.ResumeTask, s.resumeTask)
	bus.Handle(s.Server, api.CancelTask, s.cancelTask)
	bus.Handle(s.Server, api.ReconcileTask, s.reconcileTask)
	bus.Handle(s.Server, api.ArchiveTask, s.archiveTask)
	bus.Handle(s.Server, api.RestoreTask, s.restoreTask)
	bus.Handle(s.Server, api.DeleteTask, s.deleteTask)
	bus.Handle(s.Server, api.FinishTask, s.finishTask)

	bus.Handle(s.Server, api.CreateWorkerCredential, s.createCredential)
	bus.Handle(s.Server, api.ListWorkerCredentials, s.listCredentials)
	bus.Handle(s.Server, api.GetWorkerCredential, s.getCredential)
	bus.Handle(s.Server, api.RevokeWorkerCredential, s.revokeCredential)

	bus.Handle(s.Server, api.WorkerHeartbeat, s.heartbeat)
	bus.Handle(s.Server, api.WorkerListApps, s.listWatchedApps)
	bus.Handle(s.Server, api.WorkerClaim, s.claim)
	bus.Handle(s.Server, api.WorkerStep, s.step)
	bus.Handle(s.Server, api.WorkerLook, s.look)
	bus.Handle(s.Server, api.WorkerAuthorize, s.authorize)
	bus.Handle(s.Server, api.WorkerResult, s.result)
	bus.Handle(s.Server, api.WorkerGoodbye, s.goodbye)
}

// queries runs each query as a transaction of its own.
func (s *Service) queries(access pg.Access) *store.Queries { return store.New(s.DB.With(access)) }

// notify wakes the employee's long polls and live pages once tx has committed.
func (s *Service) notify(tx *pg.Tx, account uuid.UUID) {
	tx.AfterCommit(func() { s.Signals.Notify(bus.AccountTopic(account)) })
}

func (s *Service) settings(ctx context.Context) (*api.Settings, error) {
	return bus.Call(ctx, s.Bus, internalapi.ReadSettings, bus.From{}, api.Empty{})
}

// refusalAfterCommit refuses a request, and yet commits what its transaction has
// changed, as when a refused write blocks its task. Any other error rolls back.
type refusalAfterCommit struct{ error }

// transact runs work as an employee. work may return a refusalAfterCommit.
func (s *Service) transact(ctx context.Context, owner uuid.UUID, work func(*pg.Tx) error) error {
	var refusal error
	err := s.DB.Tx(ctx, pg.As(owner), func(tx *pg.Tx) error {
		err := work(tx)
		if refused, ok := errors.AsType[refusalAfterCommit](err); ok {
			refusal = refused.error
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return refusal
}
