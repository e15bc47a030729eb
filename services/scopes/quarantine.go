package scopes

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/scopes/internal/scope"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

const detailField = "held detail"

// holdBatch quarantines deliveries. They are batched apart from accepted ones, which a flood of them would delay.
func (s *scopes) holdBatch(ctx context.Context, calls []*arrivalCall) error {
	return s.DB.Tx(ctx, pg.As(ownersOf(calls)...), func(tx *pg.Tx) error {
		fresh, err := answerRepeats(ctx, store.New(tx), calls)
		if err != nil {
			return err
		}
		for _, call := range fresh {
			if err := s.hold(ctx, tx, call); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *scopes) hold(ctx context.Context, tx *pg.Tx, call *arrivalCall) error {
	a := call.In
	later := store.New(tx.Later())
	// The lock keeps the quarantine's limits exact.
	if err := later.LockOwner(ctx, store.LockOwnerParams{What: "quarantine", OwnerID: a.owner}); err != nil {
		return err
	}
	usage, err := store.New(tx).QuarantineUsage(ctx, store.QuarantineUsageParams{
		OwnerID:       a.owner,
		Identity:      a.identities[0],
		OtherIdentity: a.identities[1],
	})
	if err != nil {
		return err
	}
	repeat, err := a.repeats(usage.HasIdentity, usage.HasOtherIdentity)
	if err != nil {
		call.Err = err
		return nil //nolint:nilerr // Only this call fails.
	}
	call.Out = api.DeliveryOutcome{Outcome: api.DeliveryQuarantined, Duplicate: repeat}
	if repeat {
		return nil
	}
	if usage.Count >= api.MaxHeldDeliveries || usage.Bytes+int64(a.size) > api.MaxHeldBytes {
		// Only this call is refused. Returning the error would fail the whole batch.
		call.Out = api.DeliveryOutcome{}
		call.Err = api.QuarantineFull
		return s.noteRefusal(ctx, tx, a)
	}
	err = later.HoldDelivery(ctx, store.HoldDeliveryParams{
		OwnerID:       a.owner,
		ID:            a.id,
		WebhookID:     a.webhook,
		Identity:      a.identities[0],
		OtherIdentity: a.identities[1],
		Size:          a.size,
		Queue:         a.verdict.Queue,
		DefaultQueue:  a.defaultQueue,
		Reason:        a.verdict.Reason,
		Event:         a.event,
		Format:        a.format,
		Detail:        s.Vault.Seal(a.id, detailField, []byte(a.verdict.Detail)),
		Payload:       a.sealed,
	})
	s.notifyAfter(tx, bus.AccountTopic(a.owner))
	return errors.Join(err, s.Audit.Record(ctx, tx, audit.Entry{
		Type:       audit.DeliveryHeld,
		Credential: auth.Credential{Kind: api.CredentialWebhook, ID: a.webhook},
		Subject:    a.id.String(),
		Data:       audit.Data{"webhook_id": a.webhook, "reason": a.verdict.Reason},
	}))
}

func (s *scopes) listQuarantine(ctx context.Context, caller *auth.Caller, in *api.QuarantineQuery) (*api.List[api.HeldDelivery], error) {
	rows, err := s.read(caller).ListHeld(ctx, store.ListHeldParams{
		OwnerID:  caller.Account.ID,
		Queue:    in.Queue,
		Before:   paging.Before(in.Cursor),
		RowLimit: paging.RowLimit(in.Limit),
	})
	if err != nil {
		return nil, err
	}
	return paging.NewList(in.Page, rows, func(row store.ListHeldRow) (api.HeldDelivery, uuid.UUID, error) {
		held, err := s.viewHeld(row)
		return held, row.ID, err
	})
}

func (s *scopes) getHeld(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.HeldDeliveryWithPayload, error) {
	row, payload, err := s.findHeld(ctx, s.read(caller), caller.Account.ID, in.ID)
	if err != nil {
		return nil, err
	}
	held, err := s.viewHeld(store.ListHeldRow{
		ID:        row.ID,
		WebhookID: row.WebhookID,
		Queue:     row.Queue,
		Event:     row.Event,
		Reason:    row.Reason,
		Detail:    row.Detail,
		Size:      row.Size,
		CreatedAt: row.CreatedAt,
	})
	return &api.HeldDeliveryWithPayload{HeldDelivery: held, TodoPayload: payload}, err
}

func (s *scopes) releaseHeld(ctx context.Context, caller *auth.Caller, in *api.QuarantineRelease) (*api.DeliveryOutcome, error) {
	call := &arrivalCall{}
	a, err := s.reroute(ctx, caller, in)
	if err == nil {
		err = s.takeRoomFor(ctx, a)
	}
	if err == nil {
		call.In = a
		err = s.change(ctx, caller, func(tx *pg.Tx, q *store.Queries) error {
			if _, err := q.DeleteHeld(ctx, store.DeleteHeldParams{OwnerID: a.owner, ID: a.id}); err != nil {
				return err
			}
			if err := storeReleased(ctx, q, call); err != nil {
				return err
			}
			return s.record(ctx, tx, caller, audit.DeliveryReleased, a.id, audit.Data{
				"webhook_id": a.webhook,
				"outcome":    call.Out.Outcome,
				"queue":      a.verdict.Queue,
			})
		})
	}
	if errors.Is(err, api.NotFound) {
		// A repeated release finds the todo that the first one made.
		if _, findErr := findTodo(ctx, s.read(caller), caller, in.ID); findErr == nil {
			return &api.DeliveryOutcome{Outcome: api.DeliveryQueued, TodoID: &in.ID, Duplicate: true}, nil
		}
	}
	return &call.Out, err
}

// reroute decides afresh about a held delivery, and refuses if it would be held again.
func (s *scopes) reroute(ctx context.Context, caller *auth.Caller, in *api.QuarantineRelease) (*arrival, error) {
	q := s.read(caller)
	held, payload, err := s.findHeld(ctx, q, caller.Account.ID, in.ID)
	if err != nil {
		return nil, err
	}
	webhook, err := q.GetWebhook(ctx, store.GetWebhookParams{OwnerID: held.OwnerID, ID: held.WebhookID})
	if err != nil {
		return nil, err
	}
	routing, err := routingOf(ctx, q, caller, webhook)
	if err != nil {
		return nil, err
	}
	routing.Queue = held.DefaultQueue
	routing.Reviewed = true
	if in.Queue != "" {
		if err := scope.CheckQueue("queue", in.Queue); err != nil {
			return nil, err
		}
		// The owner's choice replaces the rules.
		routing.Queue = in.Queue
		routing.Rules = nil
	}
	verdict := routing.Route(held.Event, payload.Payload)
	switch verdict.Reason {
	case api.HeldNotGranted:
		return nil, queueNotGranted(verdict.Queue)
	case api.HeldByFault:
		return nil, api.Conflict.Errorf("%s; fix the rule, or name a queue to release to", verdict.Detail)
	}
	return &arrival{
		id:         held.ID,
		owner:      held.OwnerID,
		webhook:    held.WebhookID,
		identities: [2]uuid.UUID{idOrZero(held.Identity), idOrZero(held.OtherIdentity)},
		event:      held.Event,
		format:     held.Format,
		size:       held.Size,
		sealed:     held.Payload,
		verdict:    verdict,
	}, nil
}

func (s *scopes) discardHeld(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Empty, error) {
	return &api.Empty{}, s.change(ctx, caller, func(tx *pg.Tx, q *store.Queries) error {
		webhook, err := q.DeleteHeld(ctx, store.DeleteHeldParams{OwnerID: caller.Account.ID, ID: in.ID})
		if err != nil {
			return err
		}
		return s.record(ctx, tx, caller, audit.DeliveryDiscarded, in.ID, audit.Data{"webhook_id": webhook, "reason": "discarded"})
	})
}

func (s *scopes) findHeld(ctx context.Context, q *store.Queries, owner, id uuid.UUID) (store.Quarantine, api.TodoPayload, error) {
	held, err := q.GetHeld(ctx, store.GetHeldParams{OwnerID: owner, ID: id})
	if err != nil {
		return held, api.TodoPayload{}, err
	}
	payload, err := s.openPayload(id, held.Format, held.Payload)
	return held, payload, err
}

func (s *scopes) viewHeld(row store.ListHeldRow) (api.HeldDelivery, error) {
	detail, err := s.Vault.Open(row.ID, detailField, row.Detail)
	return api.HeldDelivery{
		ID:        row.ID,
		WebhookID: row.WebhookID,
		Queue:     row.Queue,
		Event:     row.Event,
		Reason:    row.Reason,
		Detail:    string(detail),
		Size:      int(row.Size),
		CreatedAt: row.CreatedAt,
		ExpiresAt: row.CreatedAt.Add(api.QuarantineLifetime),
	}, err
}
