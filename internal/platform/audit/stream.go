package audit

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ambitworks/ambit/api"
)

const (
	streamBytes      = 4 << 30
	leastStreamBytes = 1 << 20
)

// EnsureStream creates the audit stream if it is missing. An operator's changes to an existing one are kept.
//
// JetStream reserves a stream's whole size at once. Where it has too little room, the stream is made smaller.
func EnsureStream(ctx context.Context, conn *nats.Conn, replicas int, log *slog.Logger) error {
	ctx, cancel := context.WithTimeout(ctx, ackTimeout)
	defer cancel()
	manager, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	if _, err = manager.Stream(ctx, api.AuditStream); !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	for size := int64(streamBytes); size >= leastStreamBytes; size /= 2 {
		_, err = manager.CreateStream(ctx, jetstream.StreamConfig{
			Name: api.AuditStream, Subjects: []string{api.AuditSubjects + ">"}, Replicas: replicas,
			Storage: jetstream.FileStorage, MaxAge: 30 * 24 * time.Hour, MaxBytes: size,
			// The window for dropping repeats is short, because the server keeps every id of it in memory.
			Duplicates: 20 * time.Second,
			DenyDelete: true, DenyPurge: true,
		})
		if err == nil && size < streamBytes {
			log.Warn("JetStream has little room, so the audit stream was made smaller and will drop old events sooner", "mib", size>>20)
		}
		if !lacksRoom(err) {
			break
		}
	}
	return err
}

// lacksRoom goes by the words, since a cluster reports this under the code that it has for any failed placement.
func lacksRoom(err error) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (strings.Contains(refusal.Description, "insufficient storage") || strings.Contains(refusal.Description, "max bytes exceeds"))
}
