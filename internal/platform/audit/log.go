// Package audit keeps a service's audit log. A record commits with the change
// that it describes, and a relay then carries it to JetStream at least once.
package audit

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit/internal/store"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
)

// System is the actor of what no account did.
const System = "system"

// readAccess reaches every event.
var readAccess = pg.For("audit")

// Data is an event's facts: ids and decisions, never task text, typed text or secrets.
type Data map[string]any

// Change is a field's old and new value, for use in Data.
type Change struct {
	Before any `json:"before"`
	After  any `json:"after"`
}

// Entry is an event to record.
type Entry struct {
	Type EventType
	// Actor is the account that acted, or uuid.Nil for the system.
	Actor uuid.UUID
	// Credential is usually left out, and Record takes it from the request.
	// A batch serves many requests, so its entries must give their own.
	Credential auth.Credential
	// Subject is the id or key of what the event is about.
	Subject string
	// Data is a Data, or a struct that marshals to a JSON object. It may be nil.
	Data any
}

// Log is one service's audit log.
type Log struct {
	db      *pg.DB
	service api.Service
	// recorded wakes the relay.
	recorded chan struct{}
}

// NewLog returns the log of a service.
func NewLog(db *pg.DB, service api.Service) *Log {
	return &Log{db: db, service: service, recorded: make(chan struct{}, 1)}
}

// Record adds events to a transaction, so that a change and its record are stored together or not at all.
func (l *Log) Record(ctx context.Context, tx *pg.Tx, entries ...Entry) error {
	if len(entries) == 0 {
		return nil
	}
	rows := store.RecordEventsParams{Time: time.Now()}
	for _, entry := range entries {
		if entry.Type.Service != l.service {
			return fmt.Errorf("%s cannot record %q, which is not declared as its event", l.service, entry.Type.Name)
		}
		if entry.Data == nil {
			entry.Data = Data{}
		}
		data, err := api.Marshal(entry.Data)
		if err != nil {
			return err
		}
		credential, err := credentialOf(ctx, entry)
		if err != nil {
			return err
		}
		rows.CredentialKinds = append(rows.CredentialKinds, string(credential.Kind))
		rows.CredentialIds = append(rows.CredentialIds, credential.ID)
		rows.Ids = append(rows.Ids, api.NewID())
		rows.Actors = append(rows.Actors, entry.Actor)
		rows.Types = append(rows.Types, entry.Type.Name)
		rows.Subjects = append(rows.Subjects, entry.Subject)
		rows.Data = append(rows.Data, string(data))
	}
	tx.AfterCommit(l.wakeRelay)
	return store.New(tx.Later()).RecordEvents(ctx, rows)
}

// credentialOf decides which credential an event names.
func credentialOf(ctx context.Context, entry Entry) (auth.Credential, error) {
	switch {
	case entry.Credential.Kind != "":
		return entry.Credential, nil
	case entry.Actor == uuid.Nil:
		// A request that happens to notice an expiry did not cause it.
		return auth.System, nil
	case coalesce.InBatch(ctx):
		return auth.Credential{}, fmt.Errorf("%s is recorded in a batch, so its entry must name the credential", entry.Type.Name)
	}
	return auth.CredentialFrom(ctx), nil
}

// RecordAlone stores events that go with no change, such as a refusal.
func (l *Log) RecordAlone(ctx context.Context, entries ...Entry) error {
	return l.db.Tx(ctx, pg.Access{}, func(tx *pg.Tx) error { return l.Record(ctx, tx, entries...) })
}

func (l *Log) wakeRelay() {
	select {
	case l.recorded <- struct{}{}:
	default:
	}
}

// List reads a page of the log. actor is the id that query.Actor names, or nil for every actor.
func (l *Log) List(ctx context.Context, query *api.AuditQuery, actor *uuid.UUID) (*api.List[api.Event], error) {
	filter := store.ListEventsParams{
		Before: paging.Before(query.Cursor), Since: query.Since, Until: query.Until,
		Type: query.Type, Actor: actor, RowLimit: paging.RowLimit(query.Limit),
	}
	// An id begins with its time, so the index of ids serves a range of times.
	// An event's id is made just after its time is read, hence the slack.
	const slack = 5 * time.Second
	filter.FromID = paging.FirstIDAt(query.Since.Add(-slack))
	if query.Until.IsZero() {
		filter.Until = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if end := paging.FirstIDAt(query.Until.Add(slack)); string(end[:]) < string(filter.Before[:]) {
		filter.Before = end
	}
	rows, err := store.New(l.db.With(readAccess)).ListEvents(ctx, filter)
	if err != nil {
		return nil, err
	}
	return paging.NewList(query.Page, rows, func(row store.AuditEvent) (api.Event, uuid.UUID, error) { return l.event(row), row.ID, nil })
}

func (l *Log) event(row store.AuditEvent) api.Event {
	actor := System
	if row.Actor != uuid.Nil {
		actor = row.Actor.String()
	}
	return api.Event{
		SpecVersion: "1.0", ID: row.ID, Source: "ambit/" + string(l.service), Type: row.Type, Time: row.Time.UTC(),
		Subject: row.Subject, Actor: actor, Organization: row.OrganizationID, Data: jsontext.Value(row.Data),
		CredentialKind: api.CredentialKind(row.CredentialKind), CredentialID: row.CredentialID,
	}
}
