package files

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/files/internal/store"
)

// Find returns a whole file that the holder may give to a task. It stays until the transaction ends.
func (s Store) Find(ctx context.Context, tx *pg.Tx, h Holder, id uuid.UUID) (*api.UploadedFile, error) {
	row, err := h.find(ctx, tx, id)
	if err == nil && !row.Whole {
		return nil, api.NotFound
	}
	return s.describe(row, err)
}

// Attach makes a file the task's. Find or Append must have returned it in this transaction.
func Attach(ctx context.Context, tx *pg.Tx, owner, task, file uuid.UUID) error {
	return store.New(tx.Later()).Attach(ctx, store.AttachParams{TaskID: task, FileID: file, OwnerID: owner})
}

// Detach takes a file from a task, or with nil all its files. Those that no other task has are erased.
func Detach(ctx context.Context, tx *pg.Tx, owner, task uuid.UUID, file *uuid.UUID) error {
	return errors.Join(
		lock(ctx, tx, owner),
		store.New(tx.Later()).Detach(ctx, store.DetachParams{TaskID: task, FileID: file, OwnerID: owner}))
}

// OfTask returns a file only if the task has it.
func (s Store) OfTask(ctx context.Context, db pg.Querier, owner, task, file uuid.UUID) (*api.UploadedFile, error) {
	return s.describe(store.New(db).GetTaskFile(ctx, store.GetTaskFileParams{TaskID: task, FileID: file, OwnerID: owner}))
}

// Read returns one part of a file, only if the task has it.
func (s Store) Read(ctx context.Context, db pg.Querier, owner, task, id uuid.UUID, part int) (*api.FilePart, error) {
	file, err := s.OfTask(ctx, db, owner, task, id)
	if err != nil {
		return nil, err
	}
	sealed, err := store.New(db).GetPart(ctx, store.GetPartParams{FileID: id, Part: int32(part), OwnerID: owner}) //nolint:gosec // The input's schema bounds it.
	if err != nil {
		return nil, err
	}
	content, err := s.Vault.Open(id, partField(part), sealed)
	return &api.FilePart{Name: file.Name, Size: file.Size, Bytes: content}, err
}
