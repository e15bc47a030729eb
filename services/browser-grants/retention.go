package browsergrants

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/quota"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/browser-grants/internal/store"
)

const (
	pruneRows = 500
	// pruneGrantRows is lower, since each takes its uses with it.
	pruneGrantRows = 10
)

func (s *server) startRetention() {
	s.Keep(
		service.Kept{Kind: api.KeptCards, Measure: measureCards, Prune: pruneCards},
		service.Kept{Kind: api.KeptPictures, Measure: measurePictures, Prune: prunePictures},
		service.Kept{Kind: api.KeptUses, Measure: measureUses, Prune: pruneGrants},
		service.Kept{Kind: api.KeptUses, Measure: measureDenials, Prune: pruneDenials},
	)
}

func measureCards(ctx context.Context, db *pg.DB) (quota.Amount, error) {
	amount, err := store.New(db.With(service.Retaining)).MeasureCards(ctx)
	return quota.Amount(amount), err
}

func measurePictures(ctx context.Context, db *pg.DB) (quota.Amount, error) {
	amount, err := store.New(db.With(service.Retaining)).MeasurePictures(ctx)
	return quota.Amount(amount), err
}

func measureUses(ctx context.Context, db *pg.DB) (quota.Amount, error) {
	amount, err := store.New(db.With(service.Retaining)).MeasureUses(ctx)
	return quota.Amount(amount), err
}

func measureDenials(ctx context.Context, db *pg.DB) (quota.Amount, error) {
	amount, err := store.New(db.With(service.Retaining)).MeasureDenials(ctx)
	return quota.Amount(amount), err
}

// Nothing that is pruned can change any more, so pruning does not take the owners' locks and holds up no decision.

func pruneCards(ctx context.Context, tx *pg.Tx, age time.Duration) (int, error) {
	old, err := store.New(tx).OldCards(ctx, store.OldCardsParams{AgeSeconds: age.Seconds(), RowLimit: pruneRows})
	if err != nil || len(old) == 0 {
		return 0, err
	}
	var keys store.PruneCardsParams
	var owners []uuid.UUID
	for _, card := range service.OneStepOf(old, func(card store.OldCardsRow) int32 { return card.Size }) {
		keys.Ids = append(keys.Ids, card.ID)
		keys.SessionKeys = append(keys.SessionKeys, card.SessionKey)
		owners = append(owners, card.OwnerID)
	}
	tx.SetAccess(pg.As(owners...).For("retention"))
	count, err := store.New(tx).PruneCards(ctx, keys)
	return int(count), err
}

func prunePictures(ctx context.Context, tx *pg.Tx, age time.Duration) (int, error) {
	old, err := store.New(tx).OldPictures(ctx, store.OldPicturesParams{AgeSeconds: age.Seconds(), RowLimit: pruneRows})
	if err != nil || len(old) == 0 {
		return 0, err
	}
	var cards, owners []uuid.UUID
	for _, picture := range service.OneStepOf(old, func(picture store.OldPicturesRow) int32 { return picture.Size }) {
		cards = append(cards, picture.ApprovalID)
		owners = append(owners, picture.OwnerID)
	}
	tx.SetAccess(pg.As(owners...).For("retention"))
	count, err := store.New(tx).PrunePictures(ctx, cards)
	return int(count), err
}

func pruneGrants(ctx context.Context, tx *pg.Tx, age time.Duration) (int, error) {
	// A repeat of a grant's last action must get its first answer for as long as that allows anything.
	age = max(age, api.AllowanceLifetime)
	old, err := store.New(tx).OldGrants(ctx, store.OldGrantsParams{AgeSeconds: age.Seconds(), RowLimit: pruneGrantRows})
	if err != nil || len(old) == 0 {
		return 0, err
	}
	var keys store.PruneGrantsParams
	var owners []uuid.UUID
	for _, grant := range old {
		keys.Ids = append(keys.Ids, grant.ID)
		keys.SessionKeys = append(keys.SessionKeys, grant.SessionKey)
		owners = append(owners, grant.OwnerID)
	}
	tx.SetAccess(pg.As(owners...).For("retention"))
	count, err := store.New(tx).PruneGrants(ctx, keys)
	return int(count), err
}

// pruneDenials forgets the actions that were denied outright.
func pruneDenials(ctx context.Context, tx *pg.Tx, age time.Duration) (int, error) {
	old, err := store.New(tx).OldDenials(ctx, store.OldDenialsParams{AgeSeconds: age.Seconds(), RowLimit: pruneRows})
	if err != nil || len(old) == 0 {
		return 0, err
	}
	var keys store.DeleteActionsParams
	var owners []uuid.UUID
	for _, action := range old {
		keys.SessionKeys = append(keys.SessionKeys, action.SessionKey)
		keys.ActionIds = append(keys.ActionIds, action.ActionID)
		owners = append(owners, action.OwnerID)
	}
	tx.SetAccess(pg.As(owners...).For("retention"))
	count, err := store.New(tx).DeleteActions(ctx, keys)
	return int(count), err
}
