package authz

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/names"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/authz/internal/store"
)

// createFirstAdministrator does nothing once any account exists.
func (s *authz) createFirstAdministrator(ctx context.Context) error {
	return s.DB.Tx(ctx, lookingUp, func(tx *pg.Tx) error {
		queries := store.New(tx)
		if err := queries.EnsureSettings(ctx); err != nil {
			return err
		}
		// The lock keeps replicas that start together from each creating an administrator.
		if _, err := queries.LockSettings(ctx); err != nil {
			return err
		}
		if exists, err := queries.HasAccounts(ctx); err != nil || exists {
			return err
		}
		password := cmp.Or(s.Config.AdminPassword, rand.Text())
		row, err := s.newAccount(ctx, &api.NewAccount{Username: s.Config.AdminUsername, Password: password, Role: api.RoleAdmin})
		if err != nil {
			return fmt.Errorf("AMBIT_ADMIN_USERNAME: %w", err)
		}
		if s.Config.AdminPassword == "" {
			tx.AfterCommit(func() {
				_, _ = fmt.Fprintf(s.Notices, "Created the first administrator. This password is shown once:\n  username: %s\n  password: %s\n", row.Username, password)
			})
		}
		tx.SetAccess(pg.As(row.ID))
		_, err = s.insertAccount(ctx, tx, uuid.Nil, row)
		return err
	})
}

// RecoverAdministrator sets an active administrator's password, for an operator
// who can reach the database. Like any reset, it ends their sign-ins and tokens and is audited.
func RecoverAdministrator(ctx context.Context, db *pg.DB, username, password string) error {
	hash, err := newPasswords().hash(ctx, password)
	if err != nil {
		return err
	}
	return db.Tx(ctx, lookingUp, func(tx *pg.Tx) error {
		queries := store.New(tx)
		account, err := queries.FindAccount(ctx, names.Fold(username))
		if errors.Is(err, api.NotFound) || (err == nil && !isActiveAdmin(account)) {
			return fmt.Errorf("no active administrator is named %q", username)
		}
		if err != nil {
			return err
		}
		tx.SetAccess(pg.As(account.ID))
		return replacePassword(ctx, tx, audit.NewLog(db, api.Authz), uuid.Nil, account.ID, hash)
	})
}
