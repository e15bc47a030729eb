package authz

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/names"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/token"
	"github.com/ambitworks/ambit/services/authz/internal/store"
)

// refuseSignIn is the one answer for an unknown username, a wrong password and an inactive account.
func refuseSignIn() error { return api.Unauthenticated.Errorf("the username or password is wrong") }

func (s *authz) signIn(ctx context.Context, caller *auth.Caller, in *api.Login) (*api.SignedIn, error) {
	attempt := passwordAttempt{address: caller.Address, usernameKey: names.Fold(in.Username), password: in.Password}
	found, err := store.New(s.DB.With(lookingUp)).FindAccount(ctx, attempt.usernameKey)
	if err != nil && !errors.Is(err, api.NotFound) {
		return nil, err
	}
	if found.Active {
		attempt.account = found
	}
	ctx = auth.WithCredential(ctx, auth.Credential{Kind: api.CredentialPassword, ID: found.ID})
	right, err := s.checkPassword(ctx, attempt)
	if err != nil {
		return nil, err
	}
	if !right {
		return nil, refuseSignIn()
	}

	secret, hash := token.New(api.Session)
	out := &api.SignedIn{Token: secret}
	return out, s.changeAccount(ctx, found.ID, func(tx *pg.Tx, account store.Account) error {
		// The password was checked before the lock was taken, and a reset or a deactivation may have come between.
		if !account.Active || account.PasswordHash != found.PasswordHash {
			return refuseSignIn()
		}
		session, err := store.New(tx).InsertCredential(ctx, store.InsertCredentialParams{
			ID:              api.NewID(),
			AccountID:       account.ID,
			Hash:            hash,
			Permissions:     []string{},
			LifetimeSeconds: api.SessionLifetime.Seconds(),
		})
		if err != nil {
			return err
		}
		out.Account = *viewAccount(account)
		out.ExpiresAt = session.ExpiresAt
		return s.Audit.Record(ctx, tx, audit.Entry{
			Type:    audit.SessionCreated,
			Actor:   account.ID,
			Subject: session.ID.String(),
			Data:    audit.Data{"address": caller.Address},
		})
	})
}

func (s *authz) signOut(ctx context.Context, caller *auth.Caller, _ *api.Empty) (*api.Empty, error) {
	return nil, s.endCredential(ctx, caller, caller.CredentialID, audit.SessionEnded)
}

func (s *authz) endCredential(ctx context.Context, caller *auth.Caller, id uuid.UUID, event audit.EventType) error {
	return s.changeAccount(ctx, caller.Account.ID, func(tx *pg.Tx, account store.Account) error {
		if _, err := store.New(tx).DeleteCredential(ctx, store.DeleteCredentialParams{
			ID:        id,
			AccountID: account.ID,
			Personal:  event == audit.TokenRevoked,
		}); err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Entry{Type: event, Actor: account.ID, Subject: id.String()})
	})
}

func (s *authz) listSessions(ctx context.Context, _ *auth.Caller, in *api.AccountPage) (*api.List[api.SessionInfo], error) {
	queries := store.New(s.DB.With(pg.As(in.ID)))
	if _, err := queries.GetAccount(ctx, in.ID); err != nil {
		return nil, err
	}
	rows, err := queries.ListCredentials(ctx, store.ListCredentialsParams{
		AccountID: in.ID,
		Before:    paging.Before(in.Cursor),
		RowLimit:  paging.RowLimit(in.Limit),
	})
	if err != nil {
		return nil, err
	}
	return paging.NewList(in.Page, rows, func(row store.Credential) (api.SessionInfo, uuid.UUID, error) {
		return api.SessionInfo{ID: row.ID, CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt}, row.ID, nil
	})
}

func (s *authz) revokeSessions(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Empty, error) {
	return nil, s.changeAccount(ctx, in.ID, func(tx *pg.Tx, _ store.Account) error {
		if err := endCredentials(ctx, tx, in.ID); err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Entry{Type: audit.SessionsRevoked, Actor: caller.Account.ID, Subject: in.ID.String()})
	})
}

// requireLive refuses a sign-in that ended while its request waited for the account's lock.
func requireLive(ctx context.Context, tx *pg.Tx, caller *auth.Caller) error {
	live, err := store.New(tx).HasCredential(ctx, store.HasCredentialParams{ID: caller.CredentialID, AccountID: caller.Account.ID})
	if err == nil && !live {
		return api.Unauthenticated
	}
	return err
}
