// Package files stores the files that tasks are given and that they download.
//
// A file is a row and its sealed parts. It expires unless a task takes it, and is then erased
// with the last task that has it. Every change locks the owner's files first, which keeps the
// quota exact. Whoever also locks a lease or a task does that before.
package files

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/seal"
	"github.com/ambitworks/ambit/services/agentbus/internal/files/internal/store"
)

const (
	nameField = "name"
	// stalledAfter is how long a file may wait for its next part.
	stalledAfter = 2 * time.Minute
)

// Store keeps files. Its methods run in the caller's transaction, as the owner.
type Store struct{ Vault *seal.Vault }

// Holder is an employee, or one of their channels.
type Holder struct {
	Owner uuid.UUID
	// Channel is nil for the employee.
	Channel *uuid.UUID
}

// holds reports whether the file is the holder's. All of a channel's files are its employee's too.
func (h Holder) holds(row store.File) bool {
	return h.Channel == nil || row.ChannelID != nil && *row.ChannelID == *h.Channel
}

// Part is the next piece of a file that is being stored.
type Part struct {
	FileID uuid.UUID
	Number int
	Bytes  []byte
	Last   bool
}

func partField(number int) string { return "part " + strconv.Itoa(number) }

func lock(ctx context.Context, tx *pg.Tx, owner uuid.UUID) error {
	return store.New(tx.Later()).LockOwner(ctx, owner)
}

func (h Holder) find(ctx context.Context, tx *pg.Tx, id uuid.UUID) (store.File, error) {
	if err := lock(ctx, tx, h.Owner); err != nil {
		return store.File{}, err
	}
	row, err := store.New(tx).GetFile(ctx, store.GetFileParams{ID: id, OwnerID: h.Owner})
	if err == nil && !h.holds(row) {
		return store.File{}, api.NotFound
	}
	return row, err
}

// Begin makes an empty file. If it is there already, nothing changes.
func (s Store) Begin(ctx context.Context, tx *pg.Tx, h Holder, id uuid.UUID, name string) (*api.UploadedFile, error) {
	row, err := h.find(ctx, tx, id)
	if !errors.Is(err, api.NotFound) {
		return s.describe(row, err)
	}
	usage, err := h.roomFor(ctx, tx, api.MinFileCharge)
	if err != nil {
		return nil, err
	}
	if usage.OpenUploads >= api.MaxOpenUploads {
		return nil, api.RateLimited.Errorf("%d uploads are under way already", usage.OpenUploads).After(1)
	}
	row, err = store.New(tx).CreateFile(ctx, store.CreateFileParams{
		ID: id, OwnerID: h.Owner, ChannelID: h.Channel, Seconds: stalledAfter.Seconds(),
		SealedName: s.Vault.Seal(id, nameField, []byte(cleanName(name))),
	})
	if pg.Violates(err, "files_pkey") {
		return nil, api.Conflict.Errorf("this file's id is taken")
	}
	return s.describe(row, err)
}

func (h Holder) roomFor(ctx context.Context, tx *pg.Tx, more int64) (store.UsageRow, error) {
	usage, err := store.New(tx).Usage(ctx, store.UsageParams{OwnerID: h.Owner, ChannelID: h.Channel, MinCharge: api.MinFileCharge})
	if err == nil && usage.Bytes+more > api.MaxFileBytesPerOwner {
		return usage, api.FileQuotaFull.Errorf("an employee's files may take %d MiB in all, and there is no room for this one; "+
			"delete finished tasks that have files", api.MaxFileBytesPerOwner>>20)
	}
	return usage, err
}

// Append stores the next part. A part that is there already changes nothing, and stored is then false.
func (s Store) Append(ctx context.Context, tx *pg.Tx, h Holder, part Part) (file *api.UploadedFile, stored bool, err error) {
	row, err := h.find(ctx, tx, part.FileID)
	size := row.Size + int64(len(part.Bytes))
	switch {
	case err != nil || part.Number < int(row.Parts):
		file, err = s.describe(row, err)
		return file, false, err
	case row.Whole || part.Number > int(row.Parts):
		return nil, false, api.Conflict.Errorf("part %d is out of order", part.Number)
	case len(part.Bytes) > api.FilePartBytes || !part.Last && len(part.Bytes) < api.FilePartBytes:
		return nil, false, api.Invalid("bytes", "must be %d KiB, or less in the last part", api.FilePartBytes>>10)
	case size > api.MaxStoredFileBytes:
		return nil, false, api.TooLarge.Errorf("the file is above the limit of %d MiB", api.MaxStoredFileBytes>>20)
	}
	if _, err := h.roomFor(ctx, tx, max(size, api.MinFileCharge)-max(row.Size, api.MinFileCharge)); err != nil {
		return nil, false, err
	}
	err = store.New(tx.Later()).AddPart(ctx, store.AddPartParams{
		FileID: row.ID, Part: row.Parts, OwnerID: h.Owner, SealedBytes: s.Vault.Seal(row.ID, partField(part.Number), part.Bytes),
	})
	if err != nil {
		return nil, false, err
	}
	lifetime := stalledAfter
	if part.Last {
		lifetime = api.UnusedFileLifetime
	}
	file, err = s.describe(store.New(tx).GrowFile(ctx, store.GrowFileParams{
		ID: row.ID, OwnerID: h.Owner, Added: int64(len(part.Bytes)), Whole: part.Last, Seconds: lifetime.Seconds(),
	}))
	return file, true, err
}

// describe unseals a row that a query has returned, or passes the query's error on.
func (s Store) describe(row store.File, err error) (*api.UploadedFile, error) {
	if err != nil {
		return nil, err
	}
	name, err := s.Vault.Open(row.ID, nameField, row.SealedName)
	file := &api.UploadedFile{ID: row.ID, Name: string(name), Size: row.Size}
	if row.ExpiresAt != nil {
		file.ExpiresAt = row.ExpiresAt.UTC()
	}
	return file, err
}
