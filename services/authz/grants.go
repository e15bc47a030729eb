package authz

import (
	"context"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/authz/internal/store"
)

func (s *authz) grantRoute(ctx context.Context, caller *auth.Caller, in *api.AccountRoute) (*api.RouteGrant, error) {
	var grant store.RouteGrant
	err := s.changeAccount(ctx, in.ID, func(tx *pg.Tx, account store.Account) error {
		// Administrators hold no route (promise 7). A promotion removes the grants under the same lock, so no new grant outlives it.
		if account.Role == string(api.RoleAdmin) {
			return api.Conflict.Errorf("administrators manage and never act, so they can hold no route")
		}
		queries := store.New(tx)
		added, err := queries.InsertRouteGrant(ctx, store.InsertRouteGrantParams{ID: api.NewID(), AccountID: in.ID, Key: in.Key})
		if err != nil {
			return err
		}
		grant, err = queries.GetRouteGrant(ctx, store.GetRouteGrantParams{AccountID: in.ID, Key: in.Key})
		if err != nil || added == 0 {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Entry{
			Type:    audit.RouteGranted,
			Actor:   caller.Account.ID,
			Subject: in.ID.String(),
			Data:    audit.Data{"route": in.Key},
		})
	})
	if pg.Violates(err, "route_grants_known_key") {
		return nil, api.NotFound.Errorf("no route has this key")
	}
	return new(viewGrant(grant)), err
}

func (s *authz) revokeRoute(ctx context.Context, caller *auth.Caller, in *api.AccountRoute) (*api.Empty, error) {
	return nil, s.changeAccount(ctx, in.ID, func(tx *pg.Tx, _ store.Account) error {
		return s.removeGrants(ctx, tx, caller, in.ID, &in.Key)
	})
}

// removeGrants takes away one route, or all of them for a nil key.
func (s *authz) removeGrants(ctx context.Context, tx *pg.Tx, caller *auth.Caller, account uuid.UUID, key *string) error {
	removed, err := store.New(tx).DeleteRouteGrants(ctx, store.DeleteRouteGrantsParams{AccountID: account, Key: key})
	if err != nil {
		return err
	}
	// The signal only stops running tasks sooner. Every decision reads the grant afresh.
	tx.AfterCommit(func() { s.Signals.Notify(bus.RevocationsTopic) })
	entries := make([]audit.Entry, len(removed))
	for i, key := range removed {
		entries[i] = audit.Entry{
			Type:    audit.RouteRevoked,
			Actor:   caller.Account.ID,
			Subject: account.String(),
			Data:    audit.Data{"route": key},
		}
	}
	return s.Audit.Record(ctx, tx, entries...)
}

func (s *authz) listRouteGrants(ctx context.Context, _ *auth.Caller, in *api.AccountPage) (*api.List[api.RouteGrant], error) {
	queries := store.New(s.DB.With(pg.As(in.ID)))
	if _, err := queries.GetAccount(ctx, in.ID); err != nil {
		return nil, err
	}
	rows, err := queries.ListRouteGrants(ctx, store.ListRouteGrantsParams{
		AccountID: in.ID,
		Before:    paging.Before(in.Cursor),
		RowLimit:  paging.RowLimit(in.Limit),
	})
	if err != nil {
		return nil, err
	}
	return paging.NewList(in.Page, rows, func(row store.RouteGrant) (api.RouteGrant, uuid.UUID, error) { return viewGrant(row), row.ID, nil })
}

func viewGrant(row store.RouteGrant) api.RouteGrant {
	return api.RouteGrant{AccountID: row.AccountID, Key: row.Key, CreatedAt: row.CreatedAt}
}
