package audit

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit/internal/store"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
)

// A checkpoint is the last event that JetStream acknowledged in some minute. Its table is audit_receipts.
//
// JetStream acknowledges an event before it syncs it to disk, so a crash can lose the end of the
// stream, and a lost disk all of it. Either way the newest checkpoint's event is lost too.
// Checking for that event is how the relay notices, and so keeps its promise of at least once.
type checkpoint = store.AuditReceipt

const (
	// commitSlack covers events that were recorded before a round and committed after it.
	commitSlack    = 2 * time.Minute
	maxCheckpoints = 100
)

// saveCheckpoint stores a new checkpoint. It checks the previous one first, since the new one would hide a loss before it.
func (r *relay) saveCheckpoint(ctx context.Context, tx *pg.Tx, checkpoint store.SaveCheckpointParams) error {
	latest, err := store.New(tx).ListCheckpoints(ctx, 1)
	if err != nil {
		return err
	}
	for _, last := range latest {
		found, err := r.streamHas(ctx, last)
		switch {
		case err != nil:
			return err
		case !found:
			return r.repair(ctx, tx)
		case checkpoint.Sequence <= last.Sequence:
			return nil
		}
	}
	if checkpoint.Sequence == 0 {
		return nil
	}
	return store.New(tx.Later()).SaveCheckpoint(ctx, checkpoint)
}

// streamHas reports whether the stream has a checkpoint's event, or dropped it only because of its age or size limit.
func (r *relay) streamHas(ctx context.Context, saved checkpoint) (found bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, ackTimeout)
	defer cancel()
	if r.stream == nil {
		if r.stream, err = r.jetStream.Stream(ctx, api.AuditStream); err != nil {
			return false, err
		}
	}
	sequence := uint64(saved.Sequence) //nolint:gosec // It was stored from a uint64.
	message, err := r.stream.GetMsg(ctx, sequence)
	if err == nil {
		return message.Header.Get(jetstream.MsgIDHeader) == saved.EventID.String(), nil
	}
	if !errors.Is(err, jetstream.ErrMsgNotFound) {
		return false, err
	}
	info, err := r.stream.Info(ctx)
	return err == nil && sequence < info.State.FirstSeq, err
}

// repair queues again every event after the newest checkpoint that the stream still has.
func (r *relay) repair(ctx context.Context, tx *pg.Tx) error {
	checkpoints, err := store.New(tx).ListCheckpoints(ctx, maxCheckpoints)
	if err != nil {
		return err
	}
	info, err := r.stream.Info(ctx)
	if err != nil {
		return err
	}
	var since, lastGood time.Time
	if info.Config.MaxAge > 0 {
		since = time.Now().Add(-info.Config.MaxAge)
	}
	for _, checkpoint := range checkpoints {
		found, err := r.streamHas(ctx, checkpoint)
		if err != nil {
			return err
		}
		if found {
			since = checkpoint.Reached.Add(-commitSlack)
			lastGood = checkpoint.Minute
			break
		}
	}
	queued, err := store.New(tx).Refill(ctx, paging.FirstIDAt(since))
	if err != nil {
		return err
	}
	tx.AfterCommit(func() {
		r.logger.Warn("the audit stream lost events that it had acknowledged; refilling it", "since", since, "events", queued)
		r.wakeRelay()
	})
	return store.New(tx.Later()).ForgetCheckpoints(ctx, lastGood)
}

// Refill queues the events since a time for the relay again, and returns how many.
func (l *Log) Refill(ctx context.Context, since time.Time) (int64, error) {
	return store.New(l.db.With(readAccess)).Refill(ctx, paging.FirstIDAt(since))
}
