package tasks

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/quota"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/agentbus/internal/files"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// pruneRows is low, since each task may have a picture, files and cards.
const pruneRows = 25

func (s *Service) startRetention() {
	s.Keep(
		service.Kept{Kind: api.KeptTasks, Measure: measureTasks, Prune: s.pruneTasks},
		service.Kept{Kind: api.KeptPictures, Measure: measureScreenshots, Prune: s.pruneScreenshots},
		service.Kept{Kind: api.KeptFiles, Measure: files.Measure, Prune: s.pruneFiles},
	)
}

func measureTasks(ctx context.Context, db *pg.DB) (quota.Amount, error) {
	amount, err := store.New(db.With(service.Retaining)).MeasureTasks(ctx)
	return quota.Amount(amount), err
}

func measureScreenshots(ctx context.Context, db *pg.DB) (quota.Amount, error) {
	amount, err := store.New(db.With(service.Retaining)).MeasureScreenshots(ctx)
	return quota.Amount(amount), err
}

// pruneTasks erases tasks as their employees could. The rows stay, so the dashboard's counts and the idempotency keys do.
func (s *Service) pruneTasks(ctx context.Context, tx *pg.Tx, age time.Duration) (int, error) {
	old, err := store.New(tx).OldTasks(ctx, store.OldTasksParams{AgeSeconds: age.Seconds(), RowLimit: pruneRows})
	if err != nil {
		return 0, err
	}
	return changeOld(ctx, s, tx, old, age, func(t *task) error { return s.erase(ctx, tx, t, uuid.Nil) })
}

func (s *Service) pruneScreenshots(ctx context.Context, tx *pg.Tx, age time.Duration) (int, error) {
	old, err := store.New(tx).TasksWithOldPictures(ctx, store.TasksWithOldPicturesParams{AgeSeconds: age.Seconds(), RowLimit: pruneRows})
	if err != nil {
		return 0, err
	}
	return changeOld(ctx, s, tx, old, age, func(t *task) error { return errors.Join(dropScreenshot(ctx, tx, t), s.save(ctx, tx, t)) })
}

func (s *Service) pruneFiles(ctx context.Context, tx *pg.Tx, age time.Duration) (int, error) {
	old, err := store.New(tx).TasksWithOldFiles(ctx, store.TasksWithOldFilesParams{AgeSeconds: age.Seconds(), RowLimit: pruneRows})
	if err != nil {
		return 0, err
	}
	var some []store.OldTasksRow
	for _, row := range service.OneStepOf(old, func(row store.TasksWithOldFilesRow) int32 { return row.Size }) {
		some = append(some, store.OldTasksRow{ID: row.ID, AssigneeID: row.AssigneeID})
	}
	return changeOld(ctx, s, tx, some, age, func(t *task) error {
		t.report.Downloads = nil
		return errors.Join(files.Detach(ctx, tx, t.AssigneeID, t.ID, nil), s.save(ctx, tx, t))
	})
}

// changeOld changes each of the tasks that is still finished and old, and that nobody else has locked.
func changeOld[Row store.OldTasksRow | store.TasksWithOldPicturesRow](
	ctx context.Context, s *Service, tx *pg.Tx, found []Row, age time.Duration, change func(*task) error,
) (int, error) {
	if len(found) == 0 {
		return 0, nil
	}
	var ids, owners []uuid.UUID
	for _, row := range found {
		ids = append(ids, store.OldTasksRow(row).ID)
		owners = append(owners, store.OldTasksRow(row).AssigneeID)
	}
	tx.SetAccess(pg.As(owners...))
	locked, err := store.New(tx).LockOldTasks(ctx, store.LockOldTasksParams{Ids: ids, AgeSeconds: age.Seconds()})
	if err != nil {
		return 0, err
	}
	for _, row := range locked {
		t, err := s.open(row.Task, row.Now)
		if err != nil {
			return 0, err
		}
		if err := change(t); err != nil {
			return 0, err
		}
	}
	return len(locked), nil
}
