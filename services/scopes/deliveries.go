package scopes

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/scopes/internal/rules"
	"github.com/ambitworks/ambit/services/scopes/internal/source"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

const payloadField = "payload"

// arrival is a verified delivery on its way into a queue or the quarantine. Its id becomes its todo's.
type arrival struct {
	id      uuid.UUID
	owner   uuid.UUID
	webhook uuid.UUID
	// identities recognize a repeat, as those of source.Delivery do. uuid.Nil is none.
	identities   [2]uuid.UUID
	event        string
	format       string
	defaultQueue string
	size         int32
	sealed       []byte
	verdict      rules.Verdict
}

type arrivalCall = coalesce.Call[*arrival, api.DeliveryOutcome]

func (s *scopes) newArrival(h *hook, delivery source.Delivery, defaultQueue string) *arrival {
	a := &arrival{
		id:           api.NewID(),
		owner:        h.OwnerID,
		webhook:      h.ID,
		event:        delivery.Event,
		defaultQueue: defaultQueue,
		format:       delivery.Payload.Format,
		size:         toInt32(len(delivery.Payload.JSON)),
	}
	a.sealed = s.Vault.Seal(a.id, payloadField, delivery.Payload.JSON)
	for i, identity := range delivery.Identities {
		// A keyed hash, because a plain one would let a short body be guessed from it.
		a.identities[i] = uuid.UUID(s.Vault.Digest(append(h.ID[:len(h.ID):len(h.ID)], identity...)))
	}
	return a
}

func (a *arrival) weight() int { return len(a.sealed) }

func ownersOf(calls []*arrivalCall) []uuid.UUID {
	return coalesce.Inputs(calls, func(a *arrival) uuid.UUID { return a.owner })
}

func (s *scopes) storeBatch(ctx context.Context, calls []*arrivalCall) error {
	err := storeDeliveries(ctx, store.New(s.DB.With(pg.As(ownersOf(calls)...))), calls)
	var queues []queueKey
	for _, call := range calls {
		if call.Out.Outcome == api.DeliveryQueued && !call.Out.Duplicate {
			queues = append(queues, queueKey{call.In.owner, call.In.verdict.Queue})
		}
	}
	s.wake(queues)
	return err
}

// storeDeliveries stores those that are to be queued or dropped. It is the only way in which a todo is made.
// Promise 5 rests on the statement's unique keys: a repeat stores nothing, and is answered with the first todo.
func storeDeliveries(ctx context.Context, q *store.Queries, calls []*arrivalCall) error {
	rows := store.StoreDeliveriesParams{OwnerIds: ownersOf(calls)}
	for _, call := range calls {
		a := call.In
		identities := call.In.identities
		if a.verdict.Action == api.RuleDrop {
			// A dropped delivery is not remembered, so that it can become a todo if it is sent again after the rule has changed.
			identities = [2]uuid.UUID{}
		}
		rows.Ids = append(rows.Ids, a.id)
		rows.WebhookIds = append(rows.WebhookIds, a.webhook)
		rows.Identities = append(rows.Identities, identities[0])
		rows.OtherIdentities = append(rows.OtherIdentities, identities[1])
		rows.Queues = append(rows.Queues, a.verdict.Queue)
		rows.Events = append(rows.Events, a.event)
		rows.Formats = append(rows.Formats, a.format)
		rows.Sizes = append(rows.Sizes, a.size)
		rows.Payloads = append(rows.Payloads, a.sealed)
	}
	stored, err := q.StoreDeliveries(ctx, rows)
	if err != nil {
		return err
	}
	var repeats []*arrivalCall
	for _, call := range calls {
		if call.In.verdict.Action == api.RuleDrop {
			call.Out = api.DeliveryOutcome{Outcome: api.DeliveryDropped}
			continue
		}
		call.Out = api.DeliveryOutcome{Outcome: api.DeliveryQueued, TodoID: &call.In.id}
		if !slices.Contains(stored, call.In.id) {
			repeats = append(repeats, call)
		}
	}
	_, err = answerRepeats(ctx, q, repeats)
	return err
}

func (s *scopes) storedPayload(ctx context.Context, q *store.Queries, which store.GetDeliveryParams) (api.TodoPayload, error) {
	delivery, err := q.GetDelivery(ctx, which)
	if err != nil {
		return api.TodoPayload{}, err
	}
	return s.openPayload(which.ID, delivery.Format, delivery.Payload)
}

func (s *scopes) openPayload(id uuid.UUID, format string, sealed []byte) (api.TodoPayload, error) {
	payload, err := s.Vault.Open(id, payloadField, sealed)
	return api.TodoPayload{Payload: payload, PayloadFormat: format}, err
}

// idOrZero returns uuid.Nil for a null column.
func idOrZero(id *uuid.UUID) uuid.UUID {
	if id == nil {
		return uuid.Nil
	}
	return *id
}
