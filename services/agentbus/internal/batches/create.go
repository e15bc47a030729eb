package batches

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/services/agentbus/internal/batches/internal/store"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
	"github.com/ambitworks/ambit/services/agentbus/internal/spreadsheet"
)

// errSentBefore rolls back the rows of a file that is already waiting as a batch.
var errSentBefore = errors.New("the file was sent before")

func (s *server) create(ctx context.Context, caller *auth.Caller, in *api.NewBatch) (*api.TaskBatch, error) {
	owner := caller.Account.ID
	now, err := s.readCircumstances(ctx, owner, in.Route)
	switch {
	case err != nil:
		return nil, err
	case now.routeProblem != nil:
		return nil, now.routeProblem
	case !now.employee.Granted:
		denial := audit.Entry{Type: audit.TaskDenied, Actor: owner, Subject: in.Route, Data: audit.Data{
			"stage": "batch", "reason": api.RouteDenied, "route": in.Route,
		}}
		return nil, cmp.Or[error](s.Audit.RecordAlone(ctx, denial), routes.NotGranted(in.Route))
	case len(now.route.Parameters()) == 0:
		return nil, api.Invalid("route", "has no parameters, so there is nothing to read from a file")
	}
	if err := s.reading.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.reading.Release(1)

	table, err := spreadsheet.Open(in.Body, columnsOf(now.route), spreadsheet.Options{Sheet: in.Sheet, Encoding: in.Encoding})
	if err != nil {
		return nil, badFile(err)
	}
	row := store.CreateBatchParams{
		ID: api.NewID(), OwnerID: owner, Generation: caller.Account.Generation, Again: in.Again, FileDigest: s.Vault.Digest(in.Body),
		Route: now.route.Key, RouteTitle: now.route.Title, RouteRevision: now.route.Revision(),
	}
	row.SealedDetails, err = s.Vault.SealJSON(row.ID, detailsField, details{
		Name: route.Plain(in.Name), Parameters: now.route.Labels(), Ignored: table.Ignored, Absent: table.Absent, DecimalMark: now.route.Locale.DecimalMark,
	})
	if err != nil {
		return nil, err
	}
	var b store.Batch
	err = s.DB.Tx(ctx, pg.As(owner), func(tx *pg.Tx) (err error) {
		if err := store.New(tx.Later()).LockOwner(ctx, owner); err != nil {
			return err
		}
		if err := s.storeRows(ctx, tx, &row, table, now.route); err != nil {
			return err
		}
		b, err = s.store(ctx, tx, row)
		return err
	})
	sentBefore := errors.Is(err, errSentBefore)
	if err != nil && !sentBefore {
		return nil, err
	}
	shown, err := s.view(ctx, b)
	if err != nil {
		return nil, err
	}
	shown.SentBefore = sentBefore
	return shown, s.addRows(ctx, shown, b, api.BatchQuery{Limit: in.Limit})
}

func badFile(cause error) error { return api.Invalid("file", "%v", cause) }

// store stores a batch whose rows are stored. With errSentBefore it returns the batch that waits already.
func (s *server) store(ctx context.Context, tx *pg.Tx, row store.CreateBatchParams) (store.Batch, error) {
	queries := store.New(tx)
	twins, err := queries.BatchesWithValues(ctx, store.BatchesWithValuesParams{ValuesDigest: row.ValuesDigest, OwnerID: row.OwnerID})
	if err != nil {
		return store.Batch{}, err
	}
	for _, twin := range twins {
		sameRequest := bytes.Equal(twin.FileDigest, row.FileDigest) && twin.Again == row.Again && twin.RouteRevision == row.RouteRevision
		if sameRequest && statusOf(&twin) == api.BatchAwaitingConfirmation && twin.Generation == row.Generation {
			return twin, errSentBefore
		}
	}
	if err := refuseDuplicate(twins, row.Again); err != nil {
		return store.Batch{}, err
	}
	held, err := queries.CountBatches(ctx, row.OwnerID)
	switch {
	case err != nil:
		return store.Batch{}, err
	case held.Open >= api.MaxOpenBatches:
		return store.Batch{}, api.Conflict.Errorf("you already have %d unfinished batches; cancel one, or let it finish", api.MaxOpenBatches)
	case held.StoredBytes+row.StoredBytes > api.MaxStoredBatchBytes:
		return store.Batch{}, api.Conflict.Errorf("your batches would take more than %d MiB; delete some that have ended", api.MaxStoredBatchBytes>>20)
	}
	b, err := queries.CreateBatch(ctx, row)
	if err != nil {
		return b, err
	}
	return b, s.record(ctx, tx, &b, audit.BatchCreated, b.OwnerID, audit.Data{"rows": b.RowCount, "invalid": b.InvalidCount, "repeated": b.RepeatCount})
}

// refuseDuplicate goes by the values, so it also knows a file that has since been saved in another way.
func refuseDuplicate(twins []store.Batch, again bool) error {
	i := slices.IndexFunc(twins, func(twin store.Batch) bool { return statusOf(&twin) != api.BatchAwaitingConfirmation })
	if i < 0 || again {
		return nil
	}
	return api.DuplicateBatch.Errorf("the same rows were sent on %s as batch %s, which is %s; `again` runs them once more",
		twins[i].CreatedAt.UTC().Format(time.DateOnly), twins[i].ID, twins[i].Status).With("batch_id", twins[i].ID)
}
