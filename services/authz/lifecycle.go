package authz

import (
	"context"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/names"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/authz/internal/store"
)

func (s *authz) updateAccount(ctx context.Context, caller *auth.Caller, in *api.AccountChange) (*api.Account, error) {
	var after store.Account
	err := s.changeAccount(ctx, in.ID, func(tx *pg.Tx, before store.Account) (err error) {
		var moved audit.Data
		if after, moved, err = applyChange(before, in); err != nil || len(moved) == 0 {
			return err
		}
		if administers(before) && !administers(after) {
			if err := requireOtherAdministrator(ctx, tx, before); err != nil {
				return err
			}
		}
		if after.Role != before.Role && in.ID == caller.Account.ID {
			return api.Forbidden.Errorf("administrators cannot change their own role")
		}
		writes := store.New(tx.Later())
		if after.Generation != before.Generation {
			tx.AfterCommit(func() { s.Signals.Notify(bus.DeactivationsTopic) })
			if err := writes.DeleteAllCredentials(ctx, in.ID); err != nil {
				return err
			}
		}
		if after.Role == string(api.RoleAdmin) {
			if err := s.removeGrants(ctx, tx, caller, in.ID, nil); err != nil {
				return err
			}
		}
		if err := writes.UpdateAccount(ctx, store.UpdateAccountParams{
			ID: in.ID, Role: after.Role, Active: after.Active, DisplayName: after.DisplayName, DisplayKey: names.Fold(after.DisplayName),
			ErpAccount: after.ErpAccount, ErpKey: after.ErpKey, Generation: after.Generation,
		}); err != nil {
			return err
		}
		if after.ErpKey != before.ErpKey {
			if err := requireOwnAppAccounts(ctx, tx, in.ID, "erp_account"); err != nil {
				return err
			}
		}
		return s.Audit.Record(ctx, tx, audit.Entry{Type: audit.AccountUpdated, Actor: caller.Account.ID, Subject: in.ID.String(), Data: moved})
	})
	return viewAccount(after), explainTaken(err)
}

// applyChange returns the account as the change leaves it, and the fields that moved.
func applyChange(before store.Account, change *api.AccountChange) (after store.Account, moved audit.Data, err error) {
	after, moved = before, audit.Data{}
	set(moved, "role", &after.Role, (*string)(change.Role))
	set(moved, "active", &after.Active, change.Active)
	if change.DisplayName != nil {
		name, err := oneLine("display_name", *change.DisplayName)
		if err != nil {
			return before, nil, err
		}
		set(moved, "display_name", &after.DisplayName, &name)
	}
	if change.ERPAccount != nil {
		name, err := erpAccount(*change.ERPAccount)
		if err != nil {
			return before, nil, err
		}
		set(moved, "erp_account", &after.ErpAccount, &name)
		after.ErpKey = names.Fold(name)
	}
	deactivated := before.Active && !after.Active
	promoted := before.Role != after.Role && after.Role == string(api.RoleAdmin)
	if deactivated || promoted {
		after.Generation++
	}
	return after, moved, nil
}

// set gives a field a new value, if one is wanted and differs, and notes the move.
func set[T comparable](moved audit.Data, name string, field, wanted *T) {
	if wanted != nil && *wanted != *field {
		moved[name] = audit.Change{Before: *field, After: *wanted}
		*field = *wanted
	}
}

func administers(account store.Account) bool {
	return account.Active && account.Role == string(api.RoleAdmin)
}

// requireOtherAdministrator takes the settings row as a lock, so that of two
// administrators who remove each other at once, the second sees the first's change.
func requireOtherAdministrator(ctx context.Context, tx *pg.Tx, leaving store.Account) error {
	queries := store.New(tx)
	if _, err := queries.LockSettings(ctx); err != nil {
		return err
	}
	tx.SetAccess(pg.As(leaving.ID).For("directory"))
	other, err := queries.HasOtherAdministrator(ctx, leaving.ID)
	if err == nil && !other {
		return api.LastAdmin
	}
	return err
}
