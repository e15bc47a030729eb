package authz

import (
	"context"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/names"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/authz/internal/store"
)

func (s *authz) updateAccount(ctx context.Context, caller *auth.Caller, in *api.AccountChange) (*api.Account, error) {
	var after store.Account
	err := s.changeAccount(ctx, in.ID, func(tx *pg.Tx, before store.Account) (err error) {
		var changes audit.Data
		after, changes, err = applyChange(before, in)
		if err != nil || len(changes) == 0 {
			return err
		}
		if isActiveAdmin(before) && !isActiveAdmin(after) {
			if err := requireOtherAdministrator(ctx, tx, before); err != nil {
				return err
			}
		}
		// Promise 7: otherwise an administrator could become an employee, and act.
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
			ID:          in.ID,
			Role:        after.Role,
			Active:      after.Active,
			DisplayName: after.DisplayName,
			DisplayKey:  names.Fold(after.DisplayName),
			ErpAccount:  after.ErpAccount,
			ErpKey:      after.ErpKey,
			Generation:  after.Generation,
		}); err != nil {
			return err
		}
		if after.ErpKey != before.ErpKey {
			if err := countChange(ctx, tx, in.ID, internalapi.ERPAccountChanged); err != nil {
				return err
			}
			if err := requireOwnAppAccounts(ctx, tx, in.ID, "erp_account"); err != nil {
				return err
			}
		}
		return s.Audit.Record(ctx, tx, audit.Entry{
			Type:    audit.AccountUpdated,
			Actor:   caller.Account.ID,
			Subject: in.ID.String(),
			Data:    changes,
		})
	})
	return viewAccount(after), explainTaken(err)
}

// applyChange returns the account as the change leaves it, and the fields that differ, for the audit event.
func applyChange(before store.Account, change *api.AccountChange) (after store.Account, changes audit.Data, err error) {
	after = before
	changes = audit.Data{}
	setField(changes, "role", &after.Role, (*string)(change.Role))
	setField(changes, "active", &after.Active, change.Active)
	if change.DisplayName != nil {
		name, err := oneLine("display_name", *change.DisplayName)
		if err != nil {
			return before, nil, err
		}
		setField(changes, "display_name", &after.DisplayName, &name)
	}
	if change.ERPAccount != nil {
		name, err := erpAccount(*change.ERPAccount)
		if err != nil {
			return before, nil, err
		}
		setField(changes, "erp_account", &after.ErpAccount, &name)
		after.ErpKey = names.Fold(name)
	}
	deactivated := before.Active && !after.Active
	promoted := before.Role != after.Role && after.Role == string(api.RoleAdmin)
	// Other services' tokens and tasks keep the generation that they were made in, and work only while it
	// is the current one. So this ends them all at once, with no call to those services (promise 1).
	if deactivated || promoted {
		after.Generation++
	}
	return after, changes, nil
}

// setField gives a field a new value, if one is wanted and differs, and adds that to the changes.
func setField[T comparable](changes audit.Data, name string, field, wanted *T) {
	if wanted != nil && *wanted != *field {
		changes[name] = audit.Change{Before: *field, After: *wanted}
		*field = *wanted
	}
}

func isActiveAdmin(account store.Account) bool {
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
