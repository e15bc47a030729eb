package scopes

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/quota"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

var (
	finishedStates = []string{api.TodoDone, api.TodoDiscarded}
	// A todo that is being worked on is never pruned.
	idleStates = []string{api.TodoPending, api.TodoDead}
)

// Todos and deliveries are found under the sweeps' policies. One more would be one more for every claim to plan.
func (s *scopes) startRetention() {
	s.Keep(
		service.Kept{Kind: api.KeptFinishedTodos, Measure: measureTodos(finishedStates...), Prune: pruneFinished},
		service.Kept{Kind: api.KeptFinishedTodos, Measure: measureDropped, Prune: pruneDropped},
		service.Kept{Kind: api.KeptWaitingTodos, Measure: measureTodos(api.TodoPending, api.TodoLeased, api.TodoDead), Prune: pruneWaiting},
		service.Kept{Kind: api.KeptDeliveryMarks, Measure: measureMarks, Prune: pruneMarks},
	)
	s.Every(dueInterval, "erase discarded todos to make room", s.eraseDiscarded)
}

func measureTodos(states ...string) func(context.Context, *pg.DB) (quota.Amount, error) {
	return func(ctx context.Context, db *pg.DB) (quota.Amount, error) {
		amount, err := store.New(db.With(sweeping)).MeasureTodos(ctx, states)
		return quota.Amount(amount), err
	}
}

func measureDropped(ctx context.Context, db *pg.DB) (quota.Amount, error) {
	amount, err := store.New(db.With(sweeping)).MeasureDropped(ctx)
	return quota.Amount(amount), err
}

func measureMarks(ctx context.Context, db *pg.DB) (quota.Amount, error) {
	amount, err := store.New(db.With(sweeping)).MeasureMarks(ctx)
	return quota.Amount(amount), err
}

func pruneFinished(ctx context.Context, tx *pg.Tx, age time.Duration) (int, error) {
	tx.SetAccess(sweeping)
	old, err := store.New(tx).OldFinishedTodos(ctx, store.OldFinishedTodosParams{AgeSeconds: age.Seconds(), RowLimit: pruneRows})
	if err != nil {
		return 0, err
	}
	return deleteTodos(ctx, tx, old, finishedStates)
}

func pruneWaiting(ctx context.Context, tx *pg.Tx, age time.Duration) (int, error) {
	tx.SetAccess(sweeping)
	old, err := store.New(tx).OldWaitingTodos(ctx, store.OldWaitingTodosParams{AgeSeconds: age.Seconds(), RowLimit: pruneRows})
	if err != nil {
		return 0, err
	}
	return deleteTodos(ctx, tx, old, idleStates)
}

// eraseDiscarded does not wait for their time while the disk is low: their owners have given them up, probably to make room.
func (s *scopes) eraseDiscarded(ctx context.Context) (err error) {
	if !s.Disk.Recovering() {
		return nil
	}
	for count := 1; count > 0 && err == nil; {
		count, err = s.PruneStep(ctx, api.KeptFinishedTodos, 0, func(ctx context.Context, tx *pg.Tx, _ time.Duration) (int, error) {
			tx.SetAccess(sweeping)
			discarded, err := store.New(tx).DiscardedTodos(ctx, pruneRows)
			if err != nil {
				return 0, err
			}
			return deleteTodos(ctx, tx, discarded, finishedStates)
		})
	}
	return err
}

// foundTodo is a row of any query that finds todos to delete.
type foundTodo interface {
	store.OldFinishedTodosRow | store.OldWaitingTodosRow | store.DiscardedTodosRow
}

// deleteTodos deletes the first few with their payloads, if they are still in one of the states.
func deleteTodos[Row foundTodo](ctx context.Context, tx *pg.Tx, found []Row, states []string) (int, error) {
	var ids, owners []uuid.UUID
	for _, row := range service.OneStepOf(found, func(row Row) int32 { return store.DiscardedTodosRow(row).Size }) {
		todo := store.DiscardedTodosRow(row)
		ids = append(ids, todo.ID)
		owners = append(owners, todo.OwnerID)
	}
	if len(ids) == 0 {
		return 0, nil
	}
	tx.SetAccess(pg.As(owners...))
	deleted, err := store.New(tx).DeleteTodos(ctx, store.DeleteTodosParams{Ids: ids, States: states})
	if err != nil {
		return 0, err
	}
	var keys store.PruneDeliveriesParams
	for _, todo := range deleted {
		keys.OwnerIds = append(keys.OwnerIds, todo.OwnerID)
		keys.WebhookIds = append(keys.WebhookIds, todo.WebhookID)
		keys.Ids = append(keys.Ids, todo.ID)
	}
	return len(deleted), store.New(tx.Later()).PruneDeliveries(ctx, keys)
}

func pruneDropped(ctx context.Context, tx *pg.Tx, age time.Duration) (int, error) {
	tx.SetAccess(sweeping)
	old, err := store.New(tx).OldDropped(ctx, store.OldDroppedParams{AgeSeconds: age.Seconds(), RowLimit: pruneRows})
	if err != nil {
		return 0, err
	}
	return deleteDeliveries(ctx, tx, old)
}

func pruneMarks(ctx context.Context, tx *pg.Tx, age time.Duration) (int, error) {
	tx.SetAccess(sweeping)
	old, err := store.New(tx).OldMarks(ctx, store.OldMarksParams{AgeSeconds: age.Seconds(), RowLimit: pruneRows})
	if err != nil {
		return 0, err
	}
	return deleteDeliveries(ctx, tx, old)
}

func deleteDeliveries[Row store.OldDroppedRow | store.OldMarksRow](ctx context.Context, tx *pg.Tx, found []Row) (int, error) {
	var keys store.DeleteDeliveriesParams
	var owners []uuid.UUID
	for _, row := range service.OneStepOf(found, func(row Row) int32 { return store.OldMarksRow(row).Size }) {
		delivery := store.OldMarksRow(row)
		keys.Ids = append(keys.Ids, delivery.ID)
		keys.WebhookIds = append(keys.WebhookIds, delivery.WebhookID)
		owners = append(owners, delivery.OwnerID)
	}
	if len(owners) == 0 {
		return 0, nil
	}
	tx.SetAccess(pg.As(owners...))
	count, err := store.New(tx).DeleteDeliveries(ctx, keys)
	return int(count), err
}
