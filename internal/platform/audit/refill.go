package audit

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit/internal/store"
	"github.com/ambitworks/ambit/internal/platform/pg"
)

// JetStream acknowledges before it syncs, so a crash can take the end of the
// stream, and a lost disk all of it. Either way it takes the latest receipt's event.

const (
	// commitSlack covers events that were recorded before a round and committed after it.
	commitSlack  = 2 * time.Minute
	mostReceipts = 100
)

// keepReceipt checks the last receipt before it stores the new one, which would hide a loss between the two.
func (r *relay) keepReceipt(ctx context.Context, tx *pg.Tx, receipt store.SaveReceiptParams) error {
	latest, err := store.New(tx).ListReceipts(ctx, 1)
	if err != nil {
		return err
	}
	for _, last := range latest {
		held, err := r.holds(ctx, last)
		switch {
		case err != nil:
			return err
		case !held:
			return r.repair(ctx, tx)
		case receipt.Sequence <= last.Sequence:
			return nil
		}
	}
	if receipt.Sequence == 0 {
		return nil
	}
	return store.New(tx.Later()).SaveReceipt(ctx, receipt)
}

// holds reports whether the stream has a receipt's event, or dropped it only for its own limits.
func (r *relay) holds(ctx context.Context, receipt store.AuditReceipt) (held bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, ackTimeout)
	defer cancel()
	if r.stream == nil {
		if r.stream, err = r.jetStream.Stream(ctx, api.AuditStream); err != nil {
			return false, err
		}
	}
	sequence := uint64(receipt.Sequence) //nolint:gosec // It came from one.
	message, err := r.stream.GetMsg(ctx, sequence)
	if err == nil {
		return message.Header.Get(jetstream.MsgIDHeader) == receipt.EventID.String(), nil
	}
	if !errors.Is(err, jetstream.ErrMsgNotFound) {
		return false, err
	}
	info, err := r.stream.Info(ctx)
	return err == nil && sequence < info.State.FirstSeq, err
}

// repair queues again all that followed the newest receipt that the stream still honours.
func (r *relay) repair(ctx context.Context, tx *pg.Tx) error {
	receipts, err := store.New(tx).ListReceipts(ctx, mostReceipts)
	if err != nil {
		return err
	}
	info, err := r.stream.Info(ctx)
	if err != nil {
		return err
	}
	var since, honoured time.Time
	if info.Config.MaxAge > 0 {
		since = time.Now().Add(-info.Config.MaxAge)
	}
	for _, receipt := range receipts {
		held, err := r.holds(ctx, receipt)
		if err != nil {
			return err
		}
		if held {
			since = receipt.Reached.Add(-commitSlack)
			honoured = receipt.Minute
			break
		}
	}
	queued, err := store.New(tx).Refill(ctx, firstIDAt(since))
	if err != nil {
		return err
	}
	tx.AfterCommit(func() {
		r.logger.Warn("the audit stream lost events that it had acknowledged; refilling it", "since", since, "events", queued)
		r.wakeRelay()
	})
	return store.New(tx.Later()).ForgetReceipts(ctx, honoured)
}

// Refill queues the events since a time for the relay again, and returns how many.
func (l *Log) Refill(ctx context.Context, since time.Time) (int64, error) {
	return store.New(l.db.With(reading)).Refill(ctx, firstIDAt(since))
}
