package authz

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/token"
	"github.com/ambitworks/ambit/services/authz/internal/store"
)

func (s *authz) createToken(ctx context.Context, caller *auth.Caller, in *api.NewToken) (*api.MintedToken, error) {
	if err := checkDelegation(caller.Account.Role, in.Permissions); err != nil {
		return nil, err
	}
	name, err := oneLine("name", in.Name)
	if err != nil {
		return nil, err
	}
	secret, hash := token.New(api.PersonalToken)
	row := store.InsertCredentialParams{
		ID:              api.NewID(),
		AccountID:       caller.Account.ID,
		Personal:        true,
		Hash:            hash,
		Name:            name,
		Permissions:     convert[string](slices.Compact(slices.Sorted(slices.Values(in.Permissions)))),
		LifetimeSeconds: api.DefaultTokenLifetime.Seconds(),
	}
	if !in.ExpiresAt.IsZero() {
		row.ExpiresAt = &in.ExpiresAt
	}
	out := &api.MintedToken{Token: secret}
	return out, s.changeAccount(ctx, caller.Account.ID, func(tx *pg.Tx, account store.Account) error {
		if err := requireLive(ctx, tx, caller); err != nil {
			return err
		}
		queries := store.New(tx)
		count, err := queries.CountPersonalTokens(ctx, account.ID)
		if err != nil {
			return err
		}
		if count >= api.MaxPersonalTokens {
			return api.Conflict.Errorf("an account may hold %d personal tokens; revoke one first", api.MaxPersonalTokens)
		}
		stored, err := queries.InsertCredential(ctx, row)
		if err != nil {
			return err
		}
		// Only the database's clock decides expiry, so this is checked on the stored row.
		if !stored.ExpiresAt.After(stored.CreatedAt) {
			return api.Invalid("expires_at", "must be in the future")
		}
		out.TokenInfo = viewToken(stored)
		return s.Audit.Record(ctx, tx, audit.Entry{
			Type:    audit.TokenCreated,
			Actor:   account.ID,
			Subject: row.ID.String(),
			Data:    audit.Data{"permissions": row.Permissions, "expires_at": stored.ExpiresAt},
		})
	})
}

// checkDelegation refuses permissions that this role may not put in one token. Promise 8 rests on its last two cases.
func checkDelegation(role api.Role, wanted []api.Permission) error {
	known := slices.Concat(api.RoleAdmin.Permissions(), api.RoleTeamLead.Permissions())
	for i, permission := range wanted {
		switch {
		case !slices.Contains(known, permission):
			return api.Invalid("permissions", "item %d is not a permission; yours are %v", i+1, role.Permissions())
		case !slices.Contains(role.Permissions(), permission):
			return api.Forbidden.Errorf("your account does not hold %s", permission)
		case !permission.Delegable():
			return api.Forbidden.Errorf("%s needs a person's own sign-in, so no token can hold it", permission)
		case slices.Contains(wanted, api.BrowserActionRequest) && !permission.FitsAgent():
			return api.Forbidden.Errorf("a token with %s is an agent's, and cannot hold %s too", api.BrowserActionRequest, permission)
		}
	}
	return nil
}

func (s *authz) listTokens(ctx context.Context, caller *auth.Caller, page *api.Page) (*api.List[api.TokenInfo], error) {
	rows, err := store.New(s.DB.With(pg.As(caller.Account.ID))).ListCredentials(ctx, store.ListCredentialsParams{
		AccountID: caller.Account.ID,
		Personal:  true,
		Before:    paging.Before(page.Cursor),
		RowLimit:  paging.RowLimit(page.Limit),
	})
	if err != nil {
		return nil, err
	}
	return paging.NewList(*page, rows, func(row store.Credential) (api.TokenInfo, uuid.UUID, error) { return viewToken(row), row.ID, nil })
}

func (s *authz) revokeToken(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Empty, error) {
	return nil, s.endCredential(ctx, caller, in.ID, audit.TokenRevoked)
}

func viewToken(row store.Credential) api.TokenInfo {
	return api.TokenInfo{
		ID:          row.ID,
		Name:        row.Name,
		Permissions: convert[api.Permission](row.Permissions),
		CreatedAt:   row.CreatedAt,
		ExpiresAt:   row.ExpiresAt,
	}
}

func convert[To, From ~string](items []From) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = To(item)
	}
	return converted
}
