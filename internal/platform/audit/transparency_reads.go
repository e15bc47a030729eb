package audit

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit/internal/store"
	"github.com/ambitworks/ambit/internal/platform/auditproof"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
)

const (
	entriesPerPage = 2000
	// pageBytes of records end a page early.
	pageBytes = 2 << 20
	maxStrays = 10
)

// Checkpoint returns one that covers every event that has committed, unless the log is stalled.
func (t *Transparency) Checkpoint(ctx context.Context, _ *auth.Caller, _ *api.Empty) (*api.AuditCheckpoint, error) {
	if err := t.catchUp(ctx); errors.Is(err, errTampered) {
		return nil, api.Conflict.Errorf("the audit log of %s was tampered with; `ambit audit verify` says how", t.service)
	} else if err != nil {
		return nil, err
	}
	heads, err := store.New(t.db.With(readAccess)).ReadHead(ctx)
	if err != nil {
		return nil, err
	}
	if len(heads) == 0 {
		return t.present("")
	}
	return t.present(heads[0].Checkpoint)
}

// present returns the stored checkpoint, or that of an empty log if none is stored.
func (t *Transparency) present(stored string) (_ *api.AuditCheckpoint, err error) {
	if stored == "" {
		stored, err = t.signer.Sign(&auditproof.Tree{}, time.Now())
	}
	return new(t.signer.Present(stored)), err
}

// State returns what a verification begins with.
func (t *Transparency) State(ctx context.Context, _ *auth.Caller, in *api.AuditLogQuery) (*api.AuditLog, error) {
	db := t.db.With(readAccess)
	state := &api.AuditLog{}
	// The prunings are read first, so that the checkpoint covers their events.
	prunings, err := store.New(db).ListEventsOfType(ctx, AuditPruned[t.service].Name)
	if err != nil {
		return nil, err
	}
	for _, row := range prunings {
		state.Prunings = append(state.Prunings, auditproof.Record(t.event(row)))
	}
	if err = t.catchUp(ctx); err == nil {
		_, err = t.resume(ctx, db)
	}
	state.Stalled = errors.Is(err, errTampered)
	if err != nil && !state.Stalled {
		return nil, err
	}
	head, err := store.New(db).ReadHeadAndCount(ctx)
	if err != nil {
		return nil, err
	}
	checkpoint, err := t.present(head.Checkpoint)
	if err != nil {
		return nil, err
	}
	state.Checkpoint = *checkpoint
	state.Events = head.Events
	if in.Strays {
		state.Strays, err = store.New(db).ListStrays(ctx, maxStrays)
	}
	return state, err
}

// Entries returns consecutive entries from a position on.
func (t *Transparency) Entries(ctx context.Context, _ *auth.Caller, in *api.AuditEntriesQuery) (*api.Batch[api.AuditEntry], error) {
	page := &api.Batch[api.AuditEntry]{}
	return page, t.db.Tx(ctx, readAccess, func(tx *pg.Tx) error {
		tx.DisableSeqScans()
		rows, err := store.New(tx).ReadLeaves(ctx, store.ReadLeavesParams{Start: in.Start, Until: in.Start + entriesPerPage})
		if err != nil {
			return err
		}
		leaves := leavesFrom(in.Start, rows)
		ids := make([]uuid.UUID, len(leaves))
		for i, leaf := range leaves {
			ids[i] = leaf.ID()
		}
		records, err := t.readRecords(ctx, tx, ids)
		size := 0
		for i := 0; i < len(leaves) && size < pageBytes; i++ {
			page.Items = append(page.Items, api.AuditEntry{ID: ids[i], Digest: leaves[i].Digest(), Record: records[ids[i]]})
			size += len(records[ids[i]])
		}
		return err
	})
}

// leavesFrom returns the leaves from a position on, up to the first that is missing.
func leavesFrom(start int64, rows []store.ReadLeavesRow) (leaves []auditproof.Leaf) {
	for _, row := range rows {
		for i := range len(row.Leaves) / auditproof.LeafSize {
			if row.Position+int64(i) == start+int64(len(leaves)) {
				leaves = append(leaves, auditproof.Leaf(row.Leaves[i*auditproof.LeafSize:]))
			}
		}
	}
	return leaves
}
