package batches

import (
	"context"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/batches/internal/store"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
)

// act changes one of the caller's batches, and returns it as it then is.
func (s *server) act(ctx context.Context, caller *auth.Caller, id uuid.UUID, work func(*pg.Tx, *store.Batch) error) (*api.TaskBatch, error) {
	b, err := s.change(ctx, caller.Account.ID, id, work)
	if err != nil {
		return nil, err
	}
	return s.view(ctx, b)
}

func cannot(b *store.Batch, verb string) error {
	return api.Conflict.Errorf("the batch is %s, so it cannot be %s", b.Status, verb).With("status", b.Status)
}

func (s *server) confirm(ctx context.Context, caller *auth.Caller, in *api.BatchConfirmation) (*api.TaskBatch, error) {
	owner := caller.Account.ID
	seen, err := s.queries(owner).GetBatch(ctx, store.GetBatchParams{ID: in.ID, OwnerID: owner})
	if err != nil {
		return nil, err
	}
	now, err := s.readCircumstances(ctx, owner, seen.Route)
	if err != nil {
		return nil, err
	}
	return s.act(ctx, caller, in.ID, func(tx *pg.Tx, b *store.Batch) error {
		if statusOf(b) == api.BatchRunning || statusOf(b) == api.BatchFinished && !in.RetryFailed {
			return nil
		}
		if err := now.allowConfirmation(b, in.Version); err != nil {
			return err
		}
		if statusOf(b) == api.BatchAwaitingConfirmation {
			if err := requireFirst(ctx, tx, b); err != nil {
				return err
			}
			b.SkipRepeats = in.SkipRepeats
			if err := checkLateRepeats(ctx, tx, b); err != nil {
				return err
			}
		} else if err := s.tasks.ReleaseRows(ctx, tx, owner, b.ID, in.RetryFailed); err != nil {
			return err
		}
		b.RouteRevision = now.route.Revision()
		b.CredentialEndings = now.employee.Changes[internalapi.CredentialsEnded]
		b.Failures = 0
		b.CurrentRow = 0 // Rows that were given back may lie anywhere.
		if err := s.move(ctx, tx, b, api.BatchRunning, "", owner); err != nil {
			return err
		}
		return s.queueNext(ctx, tx, b, now)
	})
}

// allowConfirmation refuses a "yes" that cannot be acted on, or that was said to something else than would now run.
func (now circumstances) allowConfirmation(b *store.Batch, seen int64) error {
	version := versionOf(b, now.routes)
	switch {
	case statusOf(b) == api.BatchCancelled:
		return cannot(b, "confirmed")
	case !now.employee.Honors(b.Generation):
		return api.Conflict.Errorf("the batch is from before your account was deactivated; cancel it, and send the file again")
	case !now.employee.Granted:
		return routes.NotGranted(b.Route)
	case now.routeProblem != nil:
		return api.Conflict.Errorf("route %s is disabled, or is no longer a playbook", b.Route)
	case b.InvalidCount == b.RowCount:
		return api.Conflict.Errorf("every row of the batch has a mistake; correct the file, and send it again")
	case seen != 0 && seen != version:
		return api.Conflict.Errorf("the batch or its route has changed since you saw it; read it again").With("version", version)
	case seen == 0 && now.route.Revision() != b.RouteRevision:
		return api.Conflict.Errorf("the route has changed; read the batch's steps, and confirm it with its `version`").With("version", version)
	}
	return nil
}

// requireFirst refuses the second of two batches with the same rows, which both waited for confirmation.
func requireFirst(ctx context.Context, tx *pg.Tx, b *store.Batch) error {
	if err := store.New(tx.Later()).LockOwner(ctx, b.OwnerID); err != nil {
		return err
	}
	twins, err := store.New(tx).BatchesWithValues(ctx, store.BatchesWithValuesParams{ValuesDigest: b.ValuesDigest, OwnerID: b.OwnerID})
	if err != nil {
		return err
	}
	return refuseDuplicate(twins, b.Again)
}

func (s *server) pause(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.TaskBatch, error) {
	return s.act(ctx, caller, in.ID, func(tx *pg.Tx, b *store.Batch) error {
		switch statusOf(b) {
		case api.BatchPaused:
			return nil
		case api.BatchRunning:
			return s.move(ctx, tx, b, api.BatchPaused, api.BatchByEmployee, b.OwnerID)
		default:
			return cannot(b, "paused")
		}
	})
}

func (s *server) cancel(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.TaskBatch, error) {
	return s.act(ctx, caller, in.ID, func(tx *pg.Tx, b *store.Batch) error {
		switch statusOf(b) {
		case api.BatchCancelled:
			return nil
		case api.BatchFinished:
			return cannot(b, "cancelled")
		default:
			if err := s.tasks.CancelRows(ctx, tx, b.OwnerID, b.ID); err != nil {
				return err
			}
			return s.move(ctx, tx, b, api.BatchCancelled, api.BatchByEmployee, b.OwnerID)
		}
	})
}

func (s *server) delete(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Empty, error) {
	_, err := s.change(ctx, caller.Account.ID, in.ID, func(tx *pg.Tx, b *store.Batch) error {
		if !statusOf(b).Ended() {
			return cannot(b, "deleted")
		}
		return s.erase(ctx, tx, b, b.OwnerID)
	})
	return nil, err
}

func (s *server) erase(ctx context.Context, tx *pg.Tx, b *store.Batch, actor uuid.UUID) error {
	if err := store.New(tx.Later()).DeleteBatch(ctx, store.DeleteBatchParams{ID: b.ID, OwnerID: b.OwnerID}); err != nil {
		return err
	}
	return s.record(ctx, tx, b, audit.BatchDeleted, actor, audit.Data{})
}

// checkLateRepeats finds the rows that another batch has taken on since this one's preview, which did not warn of them.
func checkLateRepeats(ctx context.Context, tx *pg.Tx, b *store.Batch) error {
	late, err := markRepeats(ctx, tx, b.ID, b.OwnerID)
	if err != nil {
		return err
	}
	if late > 0 && !b.SkipRepeats {
		return api.Conflict.Errorf("since this file was sent, another batch has taken on %d of its rows; cancel it, and send the file again to see which", late)
	}
	b.RepeatCount += late
	return nil
}
