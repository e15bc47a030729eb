// Package batches turns a spreadsheet into tasks, on one confirmation.
//
// A batch stores its rows, and has one task in the queue at a time: the next is made when the last has
// ended. So another task waits for one row at most, no row waits long enough to expire, and a pause is exact.
package batches

import (
	"context"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/semaphore"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/agentbus/internal/batches/internal/store"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks"
)

type server struct {
	*service.Env
	routes *routes.Catalog
	tasks  *tasks.Service
	// reading bounds how many files this replica reads at once, since each takes a core and a connection.
	reading *semaphore.Weighted
}

const (
	filesAtOnce   = 2
	sweepInterval = 5 * time.Second
)

// Start serves the operations on batches, and keeps the confirmed ones going.
func Start(env *service.Env, routeCatalog *routes.Catalog, taskService *tasks.Service) {
	s := &server{Env: env, routes: routeCatalog, tasks: taskService, reading: semaphore.NewWeighted(filesAtOnce)}
	taskService.Batches = s
	env.ReportQuotas(s.reportQuota)
	bus.Handle(env.Server, api.CreateBatch, s.create)
	bus.Handle(env.Server, api.GetBatch, s.get)
	bus.Handle(env.Server, api.ListBatches, s.list)
	bus.Handle(env.Server, api.ConfirmBatch, s.confirm)
	bus.Handle(env.Server, api.PauseBatch, s.pause)
	bus.Handle(env.Server, api.CancelBatch, s.cancel)
	bus.Handle(env.Server, api.DeleteBatch, s.delete)
	env.Keep(service.Kept{Kind: api.KeptTasks, Measure: measure, Prune: s.prune})
	env.Every(min(sweepInterval, env.Config.WorkerStaleAfter), "keep batches going", s.sweep)
}

// detailsField is the sealed field of a batch.
const detailsField = "details"

// details is what was found in the file besides its rows. It never changes.
type details struct {
	Name        string      `json:"name"`
	Parameters  []api.Param `json:"parameters"`
	Ignored     []string    `json:"ignored,omitempty"`
	Absent      []string    `json:"absent,omitempty"`
	DecimalMark string      `json:"decimal_mark,omitempty"`
}

// queries runs each query as a transaction of its own.
func (s *server) queries(owner uuid.UUID) *store.Queries { return store.New(s.DB.With(pg.As(owner))) }

// change runs work on a batch that is locked, and returns the batch as work has left it.
func (s *server) change(ctx context.Context, owner, id uuid.UUID, work func(*pg.Tx, *store.Batch) error) (b store.Batch, err error) {
	err = s.DB.Tx(ctx, pg.As(owner), func(tx *pg.Tx) (err error) {
		if b, err = store.New(tx).LockBatch(ctx, store.LockBatchParams{ID: id, OwnerID: owner}); err != nil {
			return err
		}
		return work(tx, &b)
	})
	return b, err
}

func statusOf(b *store.Batch) api.BatchStatus { return api.BatchStatus(b.Status) }

// move is the one place where a batch's status changes. actor is uuid.Nil for the system.
func (s *server) move(ctx context.Context, tx *pg.Tx, b *store.Batch, to api.BatchStatus, reason api.BatchReason, actor uuid.UUID) (err error) {
	*b, err = store.New(tx).MoveBatch(ctx, store.MoveBatchParams{
		ID: b.ID, OwnerID: b.OwnerID, Status: string(to), Reason: string(reason), RouteRevision: b.RouteRevision,
		CredentialEndings: b.CredentialEndings, SkipRepeats: b.SkipRepeats, RepeatCount: b.RepeatCount,
		CurrentRow: b.CurrentRow, Failures: b.Failures,
	})
	if err != nil {
		return err
	}
	return s.record(ctx, tx, b, audit.BatchMoved[to], actor, audit.Data{"reason": reason})
}

// record audits a change, and wakes the employee's long polls and live pages once it has committed.
func (s *server) record(ctx context.Context, tx *pg.Tx, b *store.Batch, kind audit.EventType, actor uuid.UUID, facts audit.Data) error {
	tx.AfterCommit(func() { s.Signals.Notify(bus.AccountTopic(b.OwnerID)) })
	return s.Audit.Record(ctx, tx, event(b, kind, actor, facts))
}

func event(b *store.Batch, kind audit.EventType, actor uuid.UUID, facts audit.Data) audit.Entry {
	facts["route"] = b.Route
	facts["route_revision"] = b.RouteRevision
	facts["assignee_id"] = b.OwnerID
	return audit.Entry{Type: kind, Actor: actor, Subject: b.ID.String(), Data: facts}
}
