package authz

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/names"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/authz/internal/store"
)

// batchHandler makes a handler of a batched look-up, so that other services use the same query as this one.
func batchHandler[Q, A any](answer func(context.Context, []Q) ([]A, error)) bus.Handler[api.Batch[Q], api.Batch[A]] {
	return func(ctx context.Context, _ *auth.Caller, in *api.Batch[Q]) (*api.Batch[A], error) {
		items, err := answer(coalesce.MarkBatch(ctx), in.Items)
		return &api.Batch[A]{Items: items}, err
	}
}

func (s *authz) resolveTokens(ctx context.Context, hashes [][]byte) ([]*auth.Caller, error) {
	return callersOf(ctx, s.DB.With(lookingUp), hashes)
}

func (s *authz) readAccountStates(ctx context.Context, queries []internalapi.AccountQuery) ([]internalapi.AccountState, error) {
	states, err := statesOf(ctx, s.DB.With(lookingUp), queries)
	if err != nil {
		return nil, err
	}
	if err := s.addChanges(ctx, queries, states); err != nil {
		return nil, err
	}
	return states, s.addAppsAndRoutes(ctx, queries, states)
}

// callersOf returns the caller for each token's hash, in order, or nil where the token is not live.
// Promise 1 rests on this reading the database every time: nothing is cached.
func callersOf(ctx context.Context, db pg.Querier, hashes [][]byte) ([]*auth.Caller, error) {
	rows, err := store.New(db).ResolveTokens(ctx, hashes)
	callers := make([]*auth.Caller, len(hashes))
	for _, row := range rows {
		role := api.Role(row.Role)
		caller := &auth.Caller{
			Kind:           api.Session,
			CredentialID:   row.CredentialID,
			CredentialName: row.Name,
			Permissions:    role.Permissions(),
			Paused:         row.Paused,
			Account: auth.Principal{
				ID:          row.ID,
				Username:    row.Username,
				DisplayName: row.DisplayName,
				Role:        role,
				Active:      true,
				ERPAccount:  row.ErpAccount,
				Generation:  row.Generation,
			},
		}
		if row.Personal {
			// The account's role may have changed since the token was minted, and the token must lose what it lost.
			caller.Kind = api.PersonalToken
			caller.Permissions = slices.DeleteFunc(convert[api.Permission](row.Permissions), func(p api.Permission) bool {
				return !slices.Contains(role.Permissions(), p)
			})
		}
		callers[row.Place-1] = caller
	}
	return callers, err
}

// statesOf answers each query, in order. An unknown account gets the zero value, which grants nothing.
func statesOf(ctx context.Context, db pg.Querier, queries []internalapi.AccountQuery) ([]internalapi.AccountState, error) {
	count := len(queries)
	batch := store.ReadAccountStatesParams{Ids: make([]uuid.UUID, count), UsernameKeys: make([]string, count), Routes: make([]string, count)}
	for i, query := range queries {
		batch.Ids[i] = query.AccountID
		batch.UsernameKeys[i] = names.Fold(query.Username)
		batch.Routes[i] = query.Route
	}
	rows, err := store.New(db).ReadAccountStates(ctx, batch)
	states := make([]internalapi.AccountState, count)
	for _, row := range rows {
		account := auth.Principal{
			ID:          row.ID,
			Username:    row.Username,
			DisplayName: row.DisplayName,
			Role:        api.Role(row.Role),
			Active:      row.Active,
			ERPAccount:  row.ErpAccount,
			Generation:  row.Generation,
		}
		states[row.Place-1] = internalapi.AccountState{Principal: account, Granted: row.Granted && account.IsEmployee(), Paused: row.Paused}
	}
	return states, err
}

func (s *authz) readGrantedRoutes(ctx context.Context, _ *auth.Caller, in *api.ByID) (*api.Batch[string], error) {
	keys, err := store.New(s.DB.With(pg.As(in.ID))).ListGrantedKeys(ctx, in.ID)
	return &api.Batch[string]{Items: keys}, err
}

func (s *authz) registerRouteKey(ctx context.Context, _ *auth.Caller, in *internalapi.RouteKey) (*api.Empty, error) {
	return nil, store.New(s.DB.With(pg.Access{})).RegisterRouteKey(ctx, in.Key)
}

func (s *authz) listDeactivations(ctx context.Context, _ *auth.Caller, in *internalapi.DeactivationQuery) (*api.Batch[internalapi.Deactivation], error) {
	rows, err := store.New(s.DB.With(lookingUp)).ListDeactivations(ctx, store.ListDeactivationsParams{AfterTime: in.After.At, AfterID: in.After.AccountID})
	out := &api.Batch[internalapi.Deactivation]{}
	for _, row := range rows {
		out.Items = append(out.Items, internalapi.Deactivation{AccountID: row.ID, Generation: row.Generation, At: row.EndedAt.UTC()})
	}
	return out, err
}
