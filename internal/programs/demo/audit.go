package demo

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/broker"
)

// storyEvents are the events that the story must have left, in the order in which it first makes them.
var storyEvents = []audit.EventType{
	audit.TaskDenied, audit.TaskCreated, audit.TaskMoved[api.TaskQueued], audit.TaskMoved[api.TaskRunning], audit.TaskWriteAnnounced, audit.TaskMoved[api.TaskSucceeded],
	audit.SitesUpdated, audit.ApprovalResolved, audit.TaskGrantCreated, audit.ActionAuthorized, audit.TaskGrantEnded,
}

// readAudit checks that what the audit log holds of the story has reached JetStream.
func (d *demo) readAudit(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, sceneTimeout)
	defer cancel()
	d.heading("3. All of it is on record")
	logged := map[uuid.UUID]bool{}
	counts := map[string]int{}
	for event, err := range client.All(ctx, d.admin, api.ListAudit, api.AuditQuery{Page: api.Page{Limit: api.MaxPageSize}, Since: d.opened}) {
		if err != nil {
			return err
		}
		logged[event.ID] = true
		counts[event.Type]++
	}
	d.report.AuditEvents = len(logged)
	// The stream cannot be read through the gateway's WebSocket, which is only for workers.
	if d.Settings.NATSAuditPassword == "" || strings.HasPrefix(d.NATS, "ws") {
		d.say("Audit log", "holds %d events; with --nats and AMBIT_NATS_AUDIT_PASSWORD they are read from JetStream too", len(logged))
	} else if err := d.findOnStream(ctx, logged); err != nil {
		return err
	} else {
		d.say("JetStream", "holds all %d events of the audit log, in stream %s, among them:", d.report.AuditEvents, api.AuditStream)
	}
	if missing := slices.IndexFunc(storyEvents, func(kind audit.EventType) bool { return counts[kind.Name] == 0 }); missing >= 0 {
		return fmt.Errorf("there is no %s event", storyEvents[missing].Name)
	}
	for _, kind := range storyEvents {
		d.say("", "%3d %s", counts[kind.Name], kind.Name)
	}
	return nil
}

// findOnStream reads the audit stream until it has seen every one of ids, which it empties.
func (d *demo) findOnStream(ctx context.Context, ids map[uuid.UUID]bool) error {
	conn, err := nats.Connect(d.NATS, d.policy.NATS(d.NATS), nats.UserInfo(broker.AuditUser, d.Settings.NATSAuditPassword), nats.Timeout(cleanupTimeout))
	if err != nil {
		return err
	}
	defer conn.Close()
	streams, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	// Start early, since the clocks of the database and of NATS may differ.
	since := d.opened.Add(-sceneTimeout)
	consumer, err := streams.OrderedConsumer(ctx, api.AuditStream, jetstream.OrderedConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartTimePolicy, OptStartTime: &since,
	})
	if err != nil {
		return err
	}
	messages, err := consumer.Messages()
	if err != nil {
		return err
	}
	defer messages.Stop()
	for len(ids) > 0 {
		message, err := messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			return fmt.Errorf("%d events have not reached JetStream: %w", len(ids), err)
		}
		var event api.Event
		if err := json.Unmarshal(message.Data(), &event); err != nil {
			return err
		}
		delete(ids, event.ID)
	}
	return nil
}
