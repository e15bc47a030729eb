package main

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/broker"
)

type idSet map[uuid.UUID]bool

// auditLog is the audit log, as the API lists it.
type auditLog struct {
	ids idSet
	// about counts the events of each type and subject.
	about map[[2]string]int
}

func (l auditLog) count(kind audit.EventType, subject uuid.UUID) int {
	return l.about[[2]string{kind.Name, subject.String()}]
}

func (w *workload) readAudit() auditLog {
	log := auditLog{ids: idSet{}, about: map[[2]string]int{}}
	for _, event := range listAll(w.caller, w.admin, api.ListAudit, api.AuditQuery{}) {
		log.ids[event.ID] = true
		log.about[[2]string{event.Type, event.Subject}]++
	}
	return log
}

// readStream reads the whole stream, and waits a bounded time for the wanted events that it still lacks.
func (w *workload) readStream(wanted idSet) idSet {
	ctx, cancel := context.WithTimeout(w.ctx, longestOutage)
	defer cancel()
	for {
		found, err := w.followStream(ctx, wanted)
		if err == nil || !sleep(ctx, time.Second) {
			return found
		}
	}
}

func (w *workload) followStream(ctx context.Context, wanted idSet) (idSet, error) {
	found := idSet{}
	conn, err := nats.Connect(w.at.nats, nats.UserInfo(broker.AuditUser, w.at.auditPassword), nats.IgnoreDiscoveredServers())
	if err != nil {
		return found, err
	}
	defer conn.Close()
	manager, err := jetstream.New(conn)
	if err != nil {
		return found, err
	}
	consumer, err := manager.OrderedConsumer(ctx, api.AuditStream, jetstream.OrderedConsumerConfig{})
	if err != nil {
		return found, err
	}
	messages, err := consumer.Messages()
	if err != nil {
		return found, err
	}
	defer messages.Stop()
	missing := len(wanted)
	unread := uint64(1)
	for missing > 0 || unread > 0 {
		message, err := messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			return found, err
		}
		var event api.Event
		metadata, err := message.Metadata()
		if err != nil || json.Unmarshal(message.Data(), &event) != nil {
			w.violate("the stream holds a message that is no event: %q", message.Data())
			continue
		}
		if found[event.ID] {
			w.count("events that the stream holds twice", 1)
		} else if wanted[event.ID] {
			missing--
		}
		found[event.ID] = true
		unread = metadata.NumPending
	}
	return found, nil
}

// checkStream takes the log as it was before and after the stream was read, since sweeps go on recording.
func (f *findings) checkStream(before, stream, after idSet) {
	f.count("audit events", len(before))
	for id := range before {
		if !stream[id] {
			f.violate("promise 2: event %s is in the log and not in the stream", id)
		}
	}
	for id := range stream {
		if !after[id] {
			f.violate("promise 2: event %s is in the stream and not in the log", id)
		}
	}
}
