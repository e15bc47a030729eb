// Package scopes vends endpoints to agents, widens their scope, and runs the
// webhooks and the queues that those scopes govern.
package scopes

import (
	"context"
	"embed"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/quota"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Definition is the scopes service.
var Definition = service.Definition{Name: api.Scopes, Migrations: migrations, Start: start}

type scopes struct {
	*service.Env
	waiters waiters
	// waiting is the quota of todos.
	waiting *quota.Meter

	// The hot paths. Each serves all the calls that are waiting with one statement.
	tokens       *coalesce.Coalescer[string, *auth.Caller]
	hooks        *coalesce.Coalescer[uuid.UUID, *hook]
	accepted     *coalesce.Coalescer[*arrival, api.DeliveryOutcome]
	holds        *coalesce.Coalescer[*arrival, api.DeliveryOutcome]
	claims       *coalesce.Coalescer[claim, claimResult]
	leaseUpdates *coalesce.Coalescer[[]leaseUpdate, []*api.TodoStatus]
}

// batchBytes bounds the payloads that one statement stores.
const batchBytes = 8 << 20

// The kinds of database access that reach every owner's rows. The migrations give each a narrow policy.
var (
	lookingUp = pg.For("lookup")
	sweeping  = pg.For("sweep")
)

func start(_ context.Context, env *service.Env) error {
	s := &scopes{Env: env, waiters: waiters{watches: map[queueKey]*sharedWatch{}}}
	s.tokens = coalesce.New(s.resolveTokens)
	s.hooks = coalesce.New(s.resolveHooks)
	s.accepted = coalesce.New(s.storeBatch)
	s.holds = coalesce.New(s.holdBatch)
	s.claims = coalesce.New(s.claimBatch)
	s.leaseUpdates = coalesce.New(s.updateLeasesBatch)
	s.accepted.Weigh = (*arrival).weight
	s.accepted.MaxWeight = batchBytes
	s.holds.Weigh = (*arrival).weight
	s.holds.MaxWeight = batchBytes

	s.Server.Authenticate(api.EndpointToken, s.tokens.Do)
	s.handleEndpoints()
	s.handleWebhooks()
	s.handleTodos()
	s.startQuotas()
	s.startRetention()
	s.startSweeps()
	return nil
}

func (s *scopes) handleEndpoints() {
	bus.Handle(s.Server, api.VendEndpoint, s.vend)
	bus.Handle(s.Server, api.ListEndpoints, s.listEndpoints)
	bus.Handle(s.Server, api.GetEndpoint, s.getEndpoint)
	bus.Handle(s.Server, api.RevokeEndpoint, s.revoke)
	bus.Handle(s.Server, api.WidenEndpoint, s.widen)
	bus.Handle(s.Server, api.ListWidenings, s.listWidenings)
}

func (s *scopes) handleWebhooks() {
	bus.Handle(s.Server, api.CreateWebhook, s.createWebhook)
	bus.Handle(s.Server, api.ListWebhooks, s.listWebhooks)
	bus.Handle(s.Server, api.GetWebhook, s.getWebhook)
	bus.Handle(s.Server, api.RotateWebhook, s.rotateWebhook)
	bus.Handle(s.Server, api.DeleteWebhook, s.deleteWebhook)
	bus.Handle(s.Server, api.SetRules, s.setRules)
	bus.Handle(s.Server, api.TryRules, s.tryRules)
	bus.Handle(s.Server, api.Deliver, s.deliver)
	bus.Handle(s.Server, api.ListQuarantine, s.listQuarantine)
	bus.Handle(s.Server, api.GetHeldDelivery, s.getHeld)
	bus.Handle(s.Server, api.ReleaseDelivery, s.releaseHeld)
	bus.Handle(s.Server, api.DiscardDelivery, s.discardHeld)
}

func (s *scopes) handleTodos() {
	bus.Handle(s.Server, api.ClaimTodos, s.claimTodos)
	bus.Handle(s.Server, api.CompleteTodo, s.completeTodo)
	bus.Handle(s.Server, api.CompleteTodos, s.completeTodos)
	bus.Handle(s.Server, api.FailTodo, s.failTodo)
	bus.Handle(s.Server, api.ReleaseTodo, s.releaseTodo)
	bus.Handle(s.Server, api.HeartbeatTodo, s.heartbeatTodo)
	bus.Handle(s.Server, api.ListTodos, s.listTodos)
	bus.Handle(s.Server, api.GetTodo, s.getTodo)
	bus.Handle(s.Server, api.RequeueTodo, s.requeueTodo)
	bus.Handle(s.Server, api.DiscardTodo, s.discardTodo)
	bus.Handle(s.Server, api.ListQueues, s.listQueues)
}

// read gives queries that reach the rows of the caller's account.
func (s *scopes) read(caller *auth.Caller) *store.Queries {
	return store.New(s.DB.With(pg.As(caller.Account.ID)))
}

// change runs work in a transaction on the rows of the caller's account, and then wakes whoever waits on that account.
func (s *scopes) change(ctx context.Context, caller *auth.Caller, work func(*pg.Tx, *store.Queries) error) error {
	return s.DB.Tx(ctx, pg.As(caller.Account.ID), func(tx *pg.Tx) error {
		s.notifyAfter(tx, bus.AccountTopic(caller.Account.ID))
		return work(tx, store.New(tx))
	})
}

func (s *scopes) notifyAfter(tx *pg.Tx, topics ...string) {
	tx.AfterCommit(func() { s.Signals.Notify(topics...) })
}

func (s *scopes) record(ctx context.Context, tx *pg.Tx, caller *auth.Caller, event audit.EventType, subject uuid.UUID, data audit.Data) error {
	entry := audit.Entry{Type: event, Actor: caller.Account.ID, Subject: subject.String(), Data: data}
	if caller.Kind == 0 {
		entry.Actor = uuid.Nil // A sweep is acting for the account.
	}
	return s.Audit.Record(ctx, tx, entry)
}

// toInt32 converts a number that validation or a limit has already bounded.
func toInt32(n int) int32 { return int32(n) } //nolint:gosec // See above.
