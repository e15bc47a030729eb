package audit

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/internal/platform/audit/internal/store"
	"github.com/ambitworks/ambit/internal/platform/auditproof"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/seal"
)

const (
	// logInterval is how long an event may be stored before the transparency log vouches for it.
	logInterval    = time.Second
	eventsPerRound = 5000
	leavesPerRow   = 500
)

// errTampered stops the log: a new checkpoint would vouch for whatever was put in the old one's place.
var errTampered = errors.New("the last checkpoint is not this service's, or not of the stored tree")

// Transparency keeps the Merkle tree over a log's events. Package auditproof has its formats.
type Transparency struct {
	*Log
	signer *auditproof.Signer
}

// NewTransparency derives the signing key from the vault, so that the database alone does not give it away.
func NewTransparency(log *Log, vault *seal.Vault) (*Transparency, error) {
	seed, err := vault.Derive("audit checkpoints")
	if err != nil {
		return nil, err
	}
	signer, err := auditproof.NewSigner(log.service, seed)
	return &Transparency{Log: log, signer: signer}, err
}

// Run takes recorded events into the tree until ctx ends.
func (t *Transparency) Run(ctx context.Context, log *slog.Logger) error {
	failing := false
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(logInterval):
		}
		err := t.catchUp(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			log.Warn("audit events wait until the transparency log can take them in", "error", err)
		}
		failing = err != nil
	}
}

// catchUp takes in at least every event that had committed when it was called.
func (t *Transparency) catchUp(ctx context.Context) error {
	for {
		if taken, err := t.round(ctx); err != nil || taken < eventsPerRound {
			return err
		}
	}
}

// round adds leaves and signs the tree, in the transaction that takes their events off the queue. Replicas take turns.
func (t *Transparency) round(ctx context.Context) (taken int, err error) {
	ctx, cancel := context.WithTimeout(ctx, maxRoundTime)
	defer cancel()
	err = t.db.Tx(ctx, readAccess, func(tx *pg.Tx) error {
		tx.DisableSeqScans()
		if err := store.New(tx.Later()).LockTree(ctx); err != nil {
			return err
		}
		ids, err := store.New(tx).TakeUnlogged(ctx, eventsPerRound)
		if err != nil || len(ids) == 0 {
			return err
		}
		taken = len(ids)
		tree, err := t.resume(ctx, tx)
		if err != nil {
			return err
		}
		for run := range slices.Chunk(ids, leavesPerRow) {
			if err := t.addLeaves(ctx, tx, tree, run); err != nil {
				return err
			}
		}
		signed, err := t.signer.Sign(tree, time.Now())
		if err != nil {
			return err
		}
		return store.New(tx.Later()).SaveHead(ctx, store.SaveHeadParams{Size: tree.Size(), Edge: tree.Edge(), Checkpoint: signed})
	})
	return taken, err
}

// resume returns the stored tree, if this service has signed it.
func (t *Transparency) resume(ctx context.Context, db pg.Querier) (*auditproof.Tree, error) {
	heads, err := store.New(db).ReadHead(ctx)
	if err != nil || len(heads) == 0 {
		return &auditproof.Tree{}, err
	}
	tree, treeErr := auditproof.ResumeTree(heads[0].Size, heads[0].Edge)
	checkpoint, noteErr := auditproof.Open(t.signer.Present(heads[0].Checkpoint))
	if treeErr != nil || noteErr != nil || !checkpoint.Covers(tree) {
		return nil, errTampered
	}
	return tree, nil
}

func (t *Transparency) addLeaves(ctx context.Context, tx *pg.Tx, tree *auditproof.Tree, ids []uuid.UUID) error {
	records, err := t.readRecords(ctx, tx, ids)
	if err != nil {
		return err
	}
	row := store.AddLeavesParams{Position: tree.Size()}
	for _, id := range ids {
		// An event that is gone already gets a leaf too, and so shows as removed.
		leaf := auditproof.LeafOf(id, records[id])
		tree.Add(leaf)
		row.Leaves = append(row.Leaves, leaf[:]...)
	}
	return store.New(tx.Later()).AddLeaves(ctx, row)
}

func (t *Transparency) readRecords(ctx context.Context, db pg.Querier, ids []uuid.UUID) (map[uuid.UUID]jsontext.Value, error) {
	rows, err := store.New(db).ReadEvents(ctx, ids)
	records := make(map[uuid.UUID]jsontext.Value, len(rows))
	for _, row := range rows {
		records[row.ID] = auditproof.Record(t.event(row))
	}
	return records, err
}
