package authz

import (
	"context"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/authz/internal/store"
)

func (s *authz) changePassword(ctx context.Context, caller *auth.Caller, in *api.PasswordChange) (*api.Empty, error) {
	id := caller.Account.ID
	account, err := store.New(s.DB.With(pg.As(id))).GetAccount(ctx, id)
	if err != nil {
		return nil, err
	}
	// Failures are counted for the account here, and not for the network address,
	// so whoever stole a sign-in gains no more guesses by changing address.
	attempt := passwordAttempt{
		address:     "account " + id.String(),
		usernameKey: account.UsernameKey,
		password:    in.CurrentPassword,
		account:     account,
	}
	right, err := s.checkPassword(ctx, attempt)
	if err != nil {
		return nil, err
	}
	if !right {
		wrong := api.Forbidden.Errorf("current_password: is wrong")
		wrong.Field = "current_password"
		return nil, wrong
	}
	hash, err := s.passwords.hash(ctx, in.NewPassword)
	if err != nil {
		return nil, err
	}
	return nil, s.changeAccount(ctx, id, func(tx *pg.Tx, before store.Account) error {
		if err := requireLive(ctx, tx, caller); err != nil {
			return err
		}
		// Whoever reset the password knew it, and may have given standing consent with it.
		if before.PasswordResetAt != nil {
			if err := countChange(ctx, tx, id, internalapi.CredentialsEnded); err != nil {
				return err
			}
		}
		writes := store.New(tx.Later())
		if err := writes.SetPassword(ctx, store.SetPasswordParams{ID: id, PasswordHash: hash}); err != nil {
			return err
		}
		if err := writes.DeleteOtherSessions(ctx, store.DeleteOtherSessionsParams{AccountID: id, Kept: caller.CredentialID}); err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Entry{Type: audit.PasswordChanged, Actor: id, Subject: id.String()})
	})
}

func (s *authz) resetPassword(ctx context.Context, caller *auth.Caller, in *api.NewPassword) (*api.Empty, error) {
	hash, err := s.passwords.hash(ctx, in.Password)
	if err != nil {
		return nil, err
	}
	return nil, s.changeAccount(ctx, in.ID, func(tx *pg.Tx, _ store.Account) error {
		return replacePassword(ctx, tx, s.Audit, caller.Account.ID, in.ID, hash)
	})
}

// replacePassword is a reset: it ends every sign-in and personal token, and leaves a notice for the person.
func replacePassword(ctx context.Context, tx *pg.Tx, log *audit.Log, actor, account uuid.UUID, hash string) error {
	writes := store.New(tx.Later())
	if err := writes.SetPassword(ctx, store.SetPasswordParams{ID: account, PasswordHash: hash, ByAnother: actor != account}); err != nil {
		return err
	}
	if err := endCredentials(ctx, tx, account); err != nil {
		return err
	}
	return log.Record(ctx, tx, audit.Entry{Type: audit.PasswordReset, Actor: actor, Subject: account.String()})
}
