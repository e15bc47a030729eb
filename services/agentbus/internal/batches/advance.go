package batches

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/batches/internal/store"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks"
)

// circumstances are what a batch depends on outside its own rows. They are read before any lock is taken.
type circumstances struct {
	employee internalapi.AccountState
	routes   *routes.Set
	// route is usable unless there is a routeProblem.
	route        routes.Preparer
	routeProblem error
}

func (s *server) readCircumstances(ctx context.Context, owner uuid.UUID, key string) (now circumstances, err error) {
	if now.employee, err = s.Directory.Ask(ctx, internalapi.AccountQuery{AccountID: owner, Route: key, WithChanges: true}); err != nil {
		return now, err
	}
	if now.routes, err = s.routes.Current(ctx); err != nil {
		return now, err
	}
	var saved *routes.Saved
	if saved, now.routeProblem = now.routes.Playbook(key); saved != nil {
		now.route, err = s.routes.Preparer(ctx, saved)
	}
	return now, err
}

// obstacle returns why the employee must be asked before another row runs, or "".
func (now circumstances) obstacle(b *store.Batch) api.BatchReason {
	switch {
	case now.employee.Changes[internalapi.CredentialsEnded] != b.CredentialEndings:
		return api.BatchCredentialsEnded
	case !now.employee.Granted:
		return api.BatchGrantGone
	case now.routeProblem != nil || now.route.Revision() != b.RouteRevision:
		return api.BatchRouteChanged
	case b.Failures >= api.MaxBatchFailures:
		return api.BatchFailures
	}
	return ""
}

// TaskEnded implements tasks.Batches. It must not hold up the call that ended the task, and the sweep makes up for a failure.
func (s *server) TaskEnded(ctx context.Context, owner, id uuid.UUID) {
	ctx, cancel := context.WithTimeout(auth.WithCredential(ctx, auth.System), s.Config.RequestTimeout/2)
	defer cancel()
	_ = s.advance(ctx, owner, id)
}

// advance moves a running batch on. Any number of replicas may call it at once.
func (s *server) advance(ctx context.Context, owner, id uuid.UUID) error {
	seen, err := s.queries(owner).GetBatch(ctx, store.GetBatchParams{ID: id, OwnerID: owner})
	if err != nil || statusOf(&seen) != api.BatchRunning {
		return err
	}
	now, err := s.readCircumstances(ctx, owner, seen.Route)
	if err != nil {
		return err
	}
	_, err = s.change(ctx, owner, id, func(tx *pg.Tx, b *store.Batch) error {
		if b.Version != seen.Version {
			return nil // Whoever changed it has moved it on, on newer circumstances.
		}
		err := s.queueNext(ctx, tx, b, now)
		if errors.Is(err, errUnfit) {
			return s.move(ctx, tx, b, api.BatchPaused, api.BatchRouteChanged, uuid.Nil)
		}
		return err
	})
	return err
}

// errUnfit marks a row that was valid when it was read, and that the route no longer takes.
var errUnfit = errors.New("the row no longer fits the route")

// queueNext takes note of how the last row ended. Then it queues the next, or pauses or ends the batch.
func (s *server) queueNext(ctx context.Context, tx *pg.Tx, b *store.Batch, now circumstances) error {
	if !now.employee.Honors(b.Generation) {
		return s.move(ctx, tx, b, api.BatchCancelled, api.BatchDeactivated, uuid.Nil)
	}
	queries := store.New(tx)
	latest, err := queries.LatestTasks(ctx, store.LatestTasksParams{BatchID: b.ID, OwnerID: b.OwnerID, CurrentRow: b.CurrentRow})
	if err != nil {
		return err
	}
	var stuck api.BatchReason
	for _, t := range latest {
		switch api.TaskStatus(t.Status) {
		case api.TaskQueued, api.TaskRunning:
			return nil
		case api.TaskSucceeded:
			b.Failures = 0
		case api.TaskFailed, api.TaskOutcomeUnknown:
			b.Failures++
		case api.TaskBlocked:
			stuck = api.BatchGrantGone
		default:
			if api.TaskCause(t.Cause) == api.CauseExpired {
				stuck = api.BatchExpired
			}
		}
	}
	if stuck != "" {
		return s.move(ctx, tx, b, api.BatchPaused, stuck, uuid.Nil)
	}
	next, err := queries.NextRow(ctx, store.NextRowParams{BatchID: b.ID, OwnerID: b.OwnerID, After: b.CurrentRow, SkipRepeats: b.SkipRepeats})
	switch {
	case err != nil:
		return err
	case len(next) == 0:
		return s.move(ctx, tx, b, api.BatchFinished, "", uuid.Nil)
	case now.obstacle(b) != "":
		return s.move(ctx, tx, b, api.BatchPaused, now.obstacle(b), uuid.Nil)
	}
	return s.queueRow(ctx, tx, b, now, next[0])
}

func (s *server) queueRow(ctx context.Context, tx *pg.Tx, b *store.Batch, now circumstances, row store.NextRowRow) error {
	var about details
	var values rowValues
	if err := errors.Join(
		s.Vault.OpenJSON(b.ID, detailsField, b.SealedDetails, &about),
		s.Vault.OpenJSON(b.ID, rowField(row.Number), row.SealedValues, &values)); err != nil {
		return err
	}
	if _, err := now.route.Keep(values.Params); err != nil {
		return errors.Join(errUnfit, api.Conflict.Errorf(
			"row %d no longer fits the route (%v); cancel the batch, correct the file, and skip its repeated rows when you confirm it", row.Number, err))
	}
	err := s.tasks.Queue(ctx, tx, tasks.Order{
		ID: api.NewID(), Employee: now.employee.Principal, Route: now.route, Params: values.Params,
		Sender: fmt.Sprintf("%s #%d", about.Name, row.Number), BatchID: &b.ID, BatchRow: &row.Number,
	})
	if err != nil {
		return err
	}
	b.CurrentRow = row.Number
	return store.New(tx.Later()).SaveProgress(ctx, store.SaveProgressParams{ID: b.ID, OwnerID: b.OwnerID, CurrentRow: b.CurrentRow, Failures: b.Failures})
}
