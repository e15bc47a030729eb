package scopes

import (
	"context"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

const (
	dueInterval   = time.Second
	pruneInterval = time.Minute
	pruneRows     = 2000
)

func (s *scopes) startSweeps() {
	s.OnDeactivation(s.revokeAfterDeactivation)
	s.Every(dueInterval, "wake the claims whose queues have come due", s.wakeReady)
	s.Every(dueInterval, "dead-letter lapsed last attempts", s.deadLetterExpired)
	s.Every(pruneInterval, "expire held deliveries", s.untilDone(s.expireHeld))
}

// deadLetterExpired ends the todos whose last attempt's lease has run out, and which no claim will take again.
func (s *scopes) deadLetterExpired(ctx context.Context) error {
	owners, err := store.New(s.DB.With(sweeping)).OwnersOfExpiredLastAttempts(ctx, api.MaxTodoAttempts)
	if err != nil || len(owners) == 0 {
		return err
	}
	err = store.New(s.DB.With(pg.As(owners...))).DeadLetterExpired(ctx, store.DeadLetterExpiredParams{OwnerIds: owners, MaxAttempts: api.MaxTodoAttempts})
	for _, owner := range owners {
		s.Signals.Notify(bus.AccountTopic(owner))
	}
	return err
}

// untilDone repeats a pruning step, each in a short transaction, until it finds fewer than pruneRows rows.
func (s *scopes) untilDone(step func(context.Context, *pg.Tx) (int, error)) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		for count := pruneRows; count == pruneRows && err == nil; {
			err = s.DB.Tx(ctx, sweeping, func(tx *pg.Tx) (err error) {
				count, err = step(ctx, tx)
				return err
			})
		}
		return err
	}
}

func (s *scopes) expireHeld(ctx context.Context, tx *pg.Tx) (int, error) {
	expired, err := store.New(tx).ExpireHeld(ctx, store.ExpireHeldParams{LifetimeSeconds: api.QuarantineLifetime.Seconds(), RowLimit: pruneRows})
	if err != nil {
		return 0, err
	}
	events := make([]audit.Entry, len(expired))
	for i, held := range expired {
		events[i] = audit.Entry{
			Type:    audit.DeliveryDiscarded,
			Subject: held.ID.String(),
			Data:    audit.Data{"webhook_id": held.WebhookID, "reason": "expired"},
		}
	}
	return len(expired), s.Audit.Record(ctx, tx, events...)
}
