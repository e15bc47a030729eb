package browsergrants

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/quota"
	"github.com/ambitworks/ambit/services/browser-grants/internal/store"
)

// cardOverhead is about what a card takes besides its content: its rows, their indexes and its audit events.
const cardOverhead = 2 << 10

// The quota covers one day's cards. One on all that are kept would stop an employee's agents until an administrator pruned.
func (s *server) startQuota() {
	s.cards = &quota.Meter{
		Name:  api.QuotaCards,
		Limit: quota.Amount{Bytes: cmp.Or(s.Config.CardQuotaMiB<<20, api.DefaultCardQuotaBytes)},
		Count: func(ctx context.Context, owner uuid.UUID) (quota.Amount, error) {
			recent, err := store.New(s.DB.With(pg.As(owner))).CountRecentCards(ctx, store.CountRecentCardsParams{
				OwnerID:  owner,
				Overhead: cardOverhead,
				// This only narrows the search, with an hour to spare for the clocks.
				SinceID: paging.FirstIDAt(time.Now().Add(-25 * time.Hour)),
			})
			return quota.Amount(recent), err
		},
	}
	s.ReportMeter(s.cards)
}

// takeRoomForCard refuses a card that would not fit its owner's quota.
func (s *server) takeRoomForCard(ctx context.Context, owner uuid.UUID, bytes int) error {
	fits, err := s.cards.Take(ctx, owner, bytes+cardOverhead)
	if err == nil && !fits {
		return api.QuotaExceeded.Errorf("this employee's cards of the last 24 hours fill their quota of %d MiB", s.cards.Limit.Bytes>>20).With("quota", api.QuotaCards)
	}
	return err
}
