package ambittest

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/broker"
)

// Events returns the audit log's events of one type, oldest first.
func (s *Stack) Events(kind audit.EventType) []api.Event {
	s.t.Helper()
	var events []api.Event
	for query := (api.AuditQuery{Page: api.Page{Limit: api.MaxPageSize}, Type: kind.Name}); ; {
		page, err := s.Replicas[kind.Service].Audit.List(s.t.Context(), &query, nil)
		if err != nil {
			s.t.Fatal(err)
		}
		events = append(events, page.Items...)
		if query.Cursor = page.NextCursor; query.Cursor.IsZero() {
			slices.Reverse(events)
			return events
		}
	}
}

// AuditReader connects to NATS as the user that may read the audit stream.
func (s *Stack) AuditReader(options ...nats.Option) *nats.Conn {
	s.t.Helper()
	conn, err := nats.Connect(s.Config.NATSURL, append(options, nats.UserInfo(broker.AuditUser, s.Config.NATSAuditPassword), nats.Timeout(Patience))...)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(conn.Close)
	return conn
}

// StreamEvents returns what the audit stream holds now, in its order.
func (s *Stack) StreamEvents() []api.Event {
	s.t.Helper()
	check := func(err error) {
		if err != nil {
			s.t.Fatalf("read the audit stream: %v", err)
		}
	}
	conn := s.AuditReader()
	defer conn.Close()
	manager, err := jetstream.New(conn)
	check(err)
	consumer, err := manager.OrderedConsumer(s.t.Context(), api.AuditStream, jetstream.OrderedConsumerConfig{})
	check(err)
	events := make([]api.Event, consumer.CachedInfo().NumPending)
	messages, err := consumer.Messages()
	check(err)
	defer messages.Stop()
	for i := range events {
		message, err := messages.Next(jetstream.NextMaxWait(Patience))
		check(err)
		check(json.Unmarshal(message.Data(), &events[i]))
	}
	return events
}
