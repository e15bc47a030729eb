package browsergrants

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/browser-grants/internal/store"
)

// isAppEntry tells the entry of a grant for a whole app, which is an origin and a slash, from those of website lists.
func isAppEntry(entry string) bool { return strings.HasSuffix(entry, "/") }

// mayGrant reports whether a card's offer still stands. Switching an app off waits for the lock that this takes.
func (l *lockedTx) mayGrant(ctx context.Context, card *store.Approval) (bool, error) {
	if !l.covers(card.OwnerID, card.Offer) {
		return false, nil
	}
	if !isAppEntry(card.Offer) {
		return true, nil
	}
	found, err := l.read.LockGrantableOrigin(ctx, strings.TrimSuffix(card.Offer, "/"))
	return len(found) > 0, err
}

// setGrantableOrigins first stops new grants for the origins that have gone, and then ends those that exist.
func (s *server) setGrantableOrigins(ctx context.Context, _ *auth.Caller, in *internalapi.GrantableOrigins) (*api.Empty, error) {
	// Neither list may be nil, which the database would take for unknown.
	origins := append([]string{}, in.Origins...)
	entries := make([]string, len(origins))
	for i, origin := range origins {
		entries[i] = origin + "/"
	}
	err := s.DB.Tx(ctx, pg.Access{}, func(tx *pg.Tx) error {
		if err := store.New(tx).KeepGrantableOrigins(ctx, origins); err != nil {
			return err
		}
		return store.New(tx).AddGrantableOrigins(ctx, origins)
	})
	if err != nil {
		return nil, err
	}
	owners, err := store.New(s.DB.With(pg.For("app_grants"))).OwnersWithOtherAppGrants(ctx, entries)
	if err != nil {
		return nil, err
	}
	removed := func(g *store.TaskGrant) bool { return isAppEntry(g.Entry) && !slices.Contains(entries, g.Entry) }
	for _, owner := range owners {
		err := s.change(ctx, []uuid.UUID{owner}, func(l *lockedTx) error {
			return l.endGrants(ctx, in.ActorID, owner, api.GrantScopeRemoved, removed)
		})
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}
