package audit

import (
	"context"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit/internal/store"
	"github.com/ambitworks/ambit/internal/platform/pg"
)

const (
	// outboxRowsPerRound bounds a round. An outbox row holds the events of one call to Record.
	outboxRowsPerRound = 100
	// gatherTime lets a busy service's events share a round.
	gatherTime = 50 * time.Millisecond
	// retryTime is also how often the relay looks for events that another replica left behind when it died.
	retryTime  = time.Second
	ackTimeout = 5 * time.Second
	// maxRoundTime allows for a refill of the whole stream.
	maxRoundTime = time.Minute
)

// Relay carries recorded events to JetStream until ctx ends. A row leaves the
// outbox in the transaction that saw its events acknowledged, so a crash at any
// point repeats events and never loses one.
func (l *Log) Relay(ctx context.Context, conn *nats.Conn, log *slog.Logger) error {
	stream, err := jetstream.New(conn, jetstream.WithPublishAsyncTimeout(ackTimeout), jetstream.WithPublishAsyncMaxPending(1<<20))
	if err != nil {
		return err
	}
	relay := &relay{Log: l, jetStream: stream, logger: log}
	failing := false
	for {
		relayed, err := relay.round(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			log.Warn("audit events wait in the database until they can be relayed", "error", err)
		}
		failing = err != nil
		if relayed >= outboxRowsPerRound && !failing {
			continue
		}
		select {
		case <-ctx.Done():
			return nil
		case <-l.recorded:
			time.Sleep(gatherTime)
		case <-time.After(retryTime):
		}
	}
}

type relay struct {
	*Log
	jetStream jetstream.JetStream
	logger    *slog.Logger
	// stream is nil until it has been found.
	stream jetstream.Stream
}

// round relays one batch. Replicas take turns, so that checkpoints follow one another.
func (r *relay) round(ctx context.Context) (relayed int, err error) {
	ctx, cancel := context.WithTimeout(ctx, maxRoundTime)
	defer cancel()
	err = r.db.Tx(ctx, readAccess, func(tx *pg.Tx) error {
		tx.DisableSeqScans()
		if locked, err := store.New(tx).TakeTurnToRelay(ctx); err != nil || !locked {
			return err
		}
		rows, err := store.New(tx).TakeUnrelayed(ctx, outboxRowsPerRound)
		if err != nil {
			return err
		}
		relayed = len(rows)
		checkpoint, err := r.publish(ctx, rows)
		if err != nil {
			return err
		}
		return r.saveCheckpoint(ctx, tx, checkpoint)
	})
	return relayed, err
}

// publish returns the checkpoint of the event that the stream put last, or a zero one for no rows.
func (r *relay) publish(ctx context.Context, rows []store.AuditEvent) (checkpoint store.SaveCheckpointParams, err error) {
	acks := make([]jetstream.PubAckFuture, len(rows))
	for i, row := range rows {
		body, err := api.Marshal(r.event(row))
		if err != nil {
			return checkpoint, err
		}
		if acks[i], err = r.jetStream.PublishAsync(api.AuditSubjects+row.Type, body, jetstream.WithMsgID(row.ID.String())); err != nil {
			return checkpoint, err
		}
	}
	for i, ack := range acks {
		select {
		case stored := <-ack.Ok():
			if sequence := int64(stored.Sequence); sequence > checkpoint.Sequence { //nolint:gosec // Far below 2^63.
				checkpoint = store.SaveCheckpointParams{Sequence: sequence, EventID: rows[i].ID, Reached: rows[0].Time}
			}
		case err := <-ack.Err():
			return checkpoint, err
		case <-ctx.Done():
			return checkpoint, ctx.Err()
		}
	}
	return checkpoint, nil
}
