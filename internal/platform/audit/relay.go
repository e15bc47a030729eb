package audit

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit/internal/store"
	"github.com/ambitworks/ambit/internal/platform/pg"
)

const (
	// recordingsPerRound bounds a round; a recording holds one batch's events.
	recordingsPerRound = 100
	// gatherTime lets a busy service's events share a round.
	gatherTime = 50 * time.Millisecond
	// retryTime also picks up what a replica left behind when it died.
	retryTime  = time.Second
	ackTimeout = 5 * time.Second
	// longestRound allows for a refill of the whole stream.
	longestRound = time.Minute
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
		if relayed >= recordingsPerRound && !failing {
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

// round relays one batch. Replicas take turns, so that receipts follow one another.
func (r *relay) round(ctx context.Context) (relayed int, err error) {
	ctx, cancel := context.WithTimeout(ctx, longestRound)
	defer cancel()
	err = r.db.Tx(ctx, reading, func(tx *pg.Tx) error {
		tx.DisableSeqScans()
		if mine, err := store.New(tx).TakeTurnToRelay(ctx); err != nil || !mine {
			return err
		}
		rows, err := store.New(tx).TakeUnrelayed(ctx, recordingsPerRound)
		if err != nil {
			return err
		}
		relayed = len(rows)
		receipt, err := r.publish(ctx, rows)
		if err != nil {
			return err
		}
		return r.keepReceipt(ctx, tx, receipt)
	})
	return relayed, err
}

// publish returns the receipt of the event that the stream put last, or a zero one for no rows.
func (r *relay) publish(ctx context.Context, rows []store.AuditEvent) (receipt store.SaveReceiptParams, err error) {
	acks := make([]jetstream.PubAckFuture, len(rows))
	for i, row := range rows {
		body, err := api.Marshal(r.event(row))
		if err != nil {
			return receipt, err
		}
		if acks[i], err = r.jetStream.PublishAsync(api.AuditSubjects+row.Type, body, jetstream.WithMsgID(row.ID.String())); err != nil {
			return receipt, err
		}
	}
	for i, ack := range acks {
		select {
		case stored := <-ack.Ok():
			if sequence := int64(stored.Sequence); sequence > receipt.Sequence { //nolint:gosec // Far below 2^63.
				receipt = store.SaveReceiptParams{Sequence: sequence, EventID: rows[i].ID, Reached: rows[0].Time}
			}
		case err := <-ack.Err():
			return receipt, err
		case <-ctx.Done():
			return receipt, ctx.Err()
		}
	}
	return receipt, nil
}

// EnsureStream creates the audit stream if it is missing. An operator's changes to an existing one are kept.
func EnsureStream(ctx context.Context, conn *nats.Conn, replicas int) error {
	ctx, cancel := context.WithTimeout(ctx, ackTimeout)
	defer cancel()
	manager, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	if _, err = manager.Stream(ctx, api.AuditStream); !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	_, err = manager.CreateStream(ctx, jetstream.StreamConfig{
		Name: api.AuditStream, Subjects: []string{api.AuditSubjects + ">"}, Replicas: replicas,
		Storage: jetstream.FileStorage, MaxAge: 30 * 24 * time.Hour, MaxBytes: 4 << 30,
		// The server keeps every id of this window in memory.
		Duplicates: 20 * time.Second,
		DenyDelete: true, DenyPurge: true,
	})
	return err
}
