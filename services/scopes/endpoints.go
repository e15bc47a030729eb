package scopes

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/token"
	"github.com/ambitworks/ambit/services/scopes/internal/scope"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

func (s *scopes) vend(ctx context.Context, caller *auth.Caller, in *api.NewEndpoint) (*api.VendedEndpoint, error) {
	granted, err := scope.Vend(in)
	if err != nil {
		return nil, err
	}
	secret, hash := token.New(api.EndpointToken)
	var endpoint store.Endpoint
	err = s.change(ctx, caller, func(tx *pg.Tx, q *store.Queries) error {
		// One vend at a time for each owner, so that two cannot both pass the checks below.
		if err := store.New(tx.Later()).LockOwner(ctx, store.LockOwnerParams{What: "vend", OwnerID: caller.Account.ID}); err != nil {
			return err
		}
		active, err := activeEndpoints(ctx, q, caller)
		switch {
		case err != nil:
			return err
		case slices.ContainsFunc(active, func(other store.ActiveEndpointsRow) bool { return other.Slug == in.Slug }):
			return api.Conflict.Errorf("you already have an active endpoint named %s", in.Slug)
		case len(active) >= api.MaxActiveEndpoints:
			return api.Conflict.Errorf("you have %d active endpoints; revoke one first", len(active))
		}
		endpoint, err = q.CreateEndpoint(ctx, store.CreateEndpointParams{
			ID:                 api.NewID(),
			OwnerID:            caller.Account.ID,
			Generation:         caller.Account.Generation,
			Slug:               in.Slug,
			TokenHash:          hash,
			ScopeQueues:        granted.ScopeQueues,
			ScopeVerbs:         granted.ScopeVerbs,
			WebhookQueues:      granted.WebhookQueues,
			WebhookSourceTypes: granted.WebhookSourceTypes,
			WebhookMax:         toInt32(granted.WebhookMax),
		})
		if err != nil {
			return err
		}
		return s.record(ctx, tx, caller, audit.EndpointVended, endpoint.ID, audit.Data{"slug": in.Slug, "scope": granted})
	})
	return &api.VendedEndpoint{Endpoint: *viewEndpoint(caller, endpoint), Token: secret}, err
}

func (s *scopes) listEndpoints(ctx context.Context, caller *auth.Caller, in *api.EndpointQuery) (*api.List[api.Endpoint], error) {
	rows, err := s.read(caller).ListEndpoints(ctx, store.ListEndpointsParams{
		OwnerID:    caller.Account.ID,
		Generation: caller.Account.Generation,
		State:      in.State,
		Before:     paging.Before(in.Cursor),
		RowLimit:   paging.RowLimit(in.Limit),
	})
	if err != nil {
		return nil, err
	}
	return paging.NewList(in.Page, rows, func(row store.Endpoint) (api.Endpoint, uuid.UUID, error) {
		return *viewEndpoint(caller, row), row.ID, nil
	})
}

func (s *scopes) getEndpoint(ctx context.Context, caller *auth.Caller, in *api.EndpointRef) (*api.Endpoint, error) {
	endpoint, err := findEndpoint(ctx, s.read(caller), caller, in.Ref)
	return viewEndpoint(caller, endpoint), err
}

func (s *scopes) revoke(ctx context.Context, caller *auth.Caller, in *api.EndpointRef) (*api.Endpoint, error) {
	var endpoint store.Endpoint
	err := s.change(ctx, caller, func(tx *pg.Tx, q *store.Queries) (err error) {
		if endpoint, err = findEndpoint(ctx, q, caller, in.Ref); err != nil {
			return err
		}
		which := store.LockEndpointsToRevokeParams{OwnerID: caller.Account.ID, ID: endpoint.ID}
		if err := s.revokeEndpoints(ctx, tx, which, caller.Account.ID, "revoked"); err != nil {
			return err
		}
		endpoint, err = findEndpoint(ctx, q, caller, endpoint.ID.String())
		return err
	})
	return viewEndpoint(caller, endpoint), err
}

// revokeAfterDeactivation marks the endpoints of an account that was deactivated or made an administrator.
// Their tokens stopped working when the account's generation rose, so no refusal waits for this.
func (s *scopes) revokeAfterDeactivation(ctx context.Context, deactivation internalapi.Deactivation) error {
	return s.DB.Tx(ctx, pg.As(deactivation.AccountID), func(tx *pg.Tx) error {
		which := store.LockEndpointsToRevokeParams{OwnerID: deactivation.AccountID, Generation: deactivation.Generation}
		return s.revokeEndpoints(ctx, tx, which, uuid.Nil, "account_ended")
	})
}

// revokeEndpoints revokes endpoints, and makes the todos that they had leased ready again.
func (s *scopes) revokeEndpoints(ctx context.Context, tx *pg.Tx, which store.LockEndpointsToRevokeParams, actor uuid.UUID, reason string) error {
	q := store.New(tx)
	endpoints, err := q.LockEndpointsToRevoke(ctx, which)
	if err != nil || len(endpoints) == 0 {
		return err
	}
	claims := store.ReleaseLeasesParams{OwnerID: which.OwnerID}
	var events []audit.Entry
	for _, endpoint := range endpoints {
		claims.EndpointIds = append(claims.EndpointIds, endpoint.ID)
		claims.Queues = append(claims.Queues, endpoint.ScopeQueues...)
		events = append(events, audit.Entry{
			Type:    audit.EndpointRevoked,
			Actor:   actor,
			Subject: endpoint.ID.String(),
			Data:    audit.Data{"reason": reason},
		})
	}
	if err := store.New(tx.Later()).RevokeEndpoints(ctx, store.RevokeEndpointsParams{OwnerID: which.OwnerID, Ids: claims.EndpointIds}); err != nil {
		return err
	}
	if err := q.ReleaseLeases(ctx, claims); err != nil {
		return err
	}
	// Every waiting claim of the account hears this: the revoked ones end, and the others look again.
	s.notifyAfter(tx, bus.AccountTopic(which.OwnerID))
	return s.Audit.Record(ctx, tx, events...)
}

// findEndpoint resolves a slug or an id. An endpoint token finds only itself.
func findEndpoint(ctx context.Context, q *store.Queries, caller *auth.Caller, ref string) (store.Endpoint, error) {
	id, _ := uuid.Parse(ref) // A slug never parses, and no endpoint has the nil id.
	if self := endpointOf(caller); self != nil {
		if ref != api.SelfRef && ref != self.Slug && id != self.ID {
			return store.Endpoint{}, api.NotFound.Errorf("an endpoint token reaches only its own endpoint, as %s", api.SelfRef)
		}
		return *self, nil
	}
	endpoint, err := q.FindEndpoint(ctx, store.FindEndpointParams{OwnerID: caller.Account.ID, ID: id, Slug: ref})
	if errors.Is(err, api.NotFound) {
		err = api.NotFound.Errorf("you have no endpoint %.64q", ref)
	}
	return endpoint, err
}

// lockActiveEndpoint reads an endpoint afresh and holds off other changes to it.
func lockActiveEndpoint(ctx context.Context, q *store.Queries, caller *auth.Caller, ref string) (store.Endpoint, error) {
	found, err := findEndpoint(ctx, q, caller, ref)
	if err != nil {
		return found, err
	}
	endpoint, err := q.LockActiveEndpoint(ctx, store.LockActiveEndpointParams{
		OwnerID:    caller.Account.ID,
		ID:         found.ID,
		Generation: caller.Account.Generation,
	})
	if errors.Is(err, api.NotFound) {
		err = api.Conflict.Errorf("the endpoint %s is revoked", found.Slug)
	}
	return endpoint, err
}

func activeEndpoints(ctx context.Context, q *store.Queries, caller *auth.Caller) ([]store.ActiveEndpointsRow, error) {
	return q.ActiveEndpoints(ctx, store.ActiveEndpointsParams{OwnerID: caller.Account.ID, Generation: caller.Account.Generation})
}

// grantedQueues is the union of webhook_queues over the active endpoints of the caller's account.
func grantedQueues(ctx context.Context, q *store.Queries, caller *auth.Caller) ([]string, error) {
	return q.GrantedQueues(ctx, store.GrantedQueuesParams{OwnerID: caller.Account.ID, Generation: caller.Account.Generation})
}

func scopeOf(endpoint store.Endpoint) api.EndpointScope {
	return api.EndpointScope{
		ScopeQueues:        endpoint.ScopeQueues,
		ScopeVerbs:         endpoint.ScopeVerbs,
		WebhookQueues:      endpoint.WebhookQueues,
		WebhookSourceTypes: endpoint.WebhookSourceTypes,
		WebhookMax:         int(endpoint.WebhookMax),
	}
}

func viewEndpoint(caller *auth.Caller, row store.Endpoint) *api.Endpoint {
	// The row may not have been marked yet after a deactivation.
	if row.Generation < caller.Account.Generation {
		row.State = api.EndpointStateRevoked
	}
	return &api.Endpoint{
		ID:            row.ID,
		Slug:          row.Slug,
		State:         row.State,
		EndpointScope: scopeOf(row),
		CreatedAt:     row.CreatedAt,
		RevokedAt:     row.RevokedAt,
	}
}
