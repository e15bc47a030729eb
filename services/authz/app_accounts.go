package authz

import (
	"cmp"
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/names"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/authz/internal/store"
)

func (s *authz) setAppAccount(ctx context.Context, caller *auth.Caller, in *api.AppAccountChange) (*api.AppAccount, error) {
	name, err := oneLine("account", in.Account)
	if err != nil {
		return nil, err
	}
	if names.Fold(name) == "" {
		return nil, api.Invalid("account", "must not be blank")
	}
	err = s.changeAppAccount(ctx, caller, api.AccountApp{ID: in.ID, Key: in.Key}, name)
	if pg.Violates(err, "app_accounts_name") {
		return nil, takenInApp("account", in.Key)
	}
	return &api.AppAccount{App: in.Key, Account: name}, err
}

func (s *authz) clearAppAccount(ctx context.Context, caller *auth.Caller, in *api.AccountApp) (*api.Empty, error) {
	return nil, s.changeAppAccount(ctx, caller, *in, "")
}

// changeAppAccount sets an employee's name in an app. An empty name goes back to their ERP account.
func (s *authz) changeAppAccount(ctx context.Context, caller *auth.Caller, which api.AccountApp, name string) error {
	return s.changeAccount(ctx, which.ID, func(tx *pg.Tx, _ store.Account) error {
		before, err := readAppAccount(ctx, tx, which)
		if err != nil || before.Name == name {
			return err
		}
		field := "account"
		if name == "" {
			field = "erp_account"
			err = store.New(tx).ClearAppAccount(ctx, store.ClearAppAccountParams{AccountID: which.ID, App: which.Key})
		} else {
			err = store.New(tx).SetAppAccount(ctx, store.SetAppAccountParams{AccountID: which.ID, App: which.Key, Name: name, NameKey: names.Fold(name)})
		}
		if err != nil {
			return err
		}
		if err := countChange(ctx, tx, which.ID, internalapi.AppAccountChanged+which.Key); err != nil {
			return err
		}
		if err := requireOwnAppAccounts(ctx, tx, which.ID, field); err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Entry{
			Type: audit.AppAccountSet, Actor: caller.Account.ID, Subject: which.ID.String(),
			Data: audit.Data{"app": which.Key, "account": audit.Change{Before: before.Name, After: name}},
		})
	})
}

// requireOwnAppAccounts refuses a change, already written in tx, that would let one employee's browser pass for another's.
// Unique indexes keep app accounts apart, and ERP accounts too. This finds an app account that equals another's ERP account.
// The lock is held until the commit, so of two changes at once the second sees the first.
func requireOwnAppAccounts(ctx context.Context, tx *pg.Tx, account uuid.UUID, field string) error {
	if err := store.New(tx.Later()).LockAppAccounts(ctx); err != nil {
		return err
	}
	tx.SetAccess(pg.As(account).For("directory"))
	app, err := store.New(tx).FindSharedAppAccount(ctx, account)
	switch {
	case errors.Is(err, api.NotFound):
		return nil
	case err != nil:
		return err
	}
	return takenInApp(field, app)
}

func takenInApp(field, app string) error {
	taken := api.Conflict.Errorf("%s: another employee has it in the app %s; first give one of the two another account there", field, app)
	taken.Field = field
	return taken
}

func readAppAccount(ctx context.Context, db pg.Querier, which api.AccountApp) (store.ListAppAccountsRow, error) {
	rows, err := store.New(db).ListAppAccounts(ctx, store.ListAppAccountsParams{AccountID: which.ID, OnlyKey: &which.Key, Before: uuid.Max, RowLimit: 1})
	if len(rows) == 0 {
		return store.ListAppAccountsRow{}, cmp.Or[error](err, api.NotFound.Errorf("no such account or app"))
	}
	return rows[0], err
}

func (s *authz) getAppAccount(ctx context.Context, _ *auth.Caller, in *api.AccountApp) (*api.AppAccount, error) {
	row, err := readAppAccount(ctx, s.DB.With(pg.As(in.ID)), *in)
	return new(viewAppAccount(row)), err
}

func (s *authz) listAppAccounts(ctx context.Context, _ *auth.Caller, in *api.AccountPage) (*api.List[api.AppAccount], error) {
	queries := store.New(s.DB.With(pg.As(in.ID)))
	if _, err := queries.GetAccount(ctx, in.ID); err != nil {
		return nil, err
	}
	rows, err := queries.ListAppAccounts(ctx, store.ListAppAccountsParams{AccountID: in.ID, Before: paging.Before(in.Cursor), RowLimit: paging.RowLimit(in.Limit)})
	if err != nil {
		return nil, err
	}
	return paging.NewList(in.Page, rows, func(row store.ListAppAccountsRow) (api.AppAccount, uuid.UUID, error) {
		return viewAppAccount(row), row.ID, nil
	})
}

func viewAppAccount(row store.ListAppAccountsRow) api.AppAccount {
	return api.AppAccount{App: row.Key, Account: cmp.Or(row.Name, row.ErpAccount), Default: row.Name == ""}
}

func (s *authz) registerAppKey(ctx context.Context, _ *auth.Caller, in *internalapi.AppKey) (*api.Empty, error) {
	return nil, store.New(s.DB.With(pg.Access{})).RegisterAppKey(ctx, store.RegisterAppKeyParams{ID: api.NewID(), Key: in.Key})
}

func (s *authz) forgetAppKey(ctx context.Context, _ *auth.Caller, in *internalapi.AppKey) (*api.Empty, error) {
	return nil, store.New(s.DB.With(pg.Access{})).ForgetAppKey(ctx, in.Key)
}

// addAppsAndRoutes fills in AppAccounts and Routes for the queries that asked for them.
func (s *authz) addAppsAndRoutes(ctx context.Context, queries []internalapi.AccountQuery, states []internalapi.AccountState) error {
	var wanted store.ReadAppsAndRoutesParams
	for i, query := range queries {
		if query.WithAppAccounts {
			wanted.ForApps = append(wanted.ForApps, states[i].ID)
		}
		if query.WithRoutes {
			wanted.ForRoutes = append(wanted.ForRoutes, states[i].ID)
		}
	}
	if len(wanted.ForApps)+len(wanted.ForRoutes) == 0 {
		return nil
	}
	rows, err := store.New(s.DB.With(lookingUp)).ReadAppsAndRoutes(ctx, wanted)
	if err != nil {
		return err
	}
	accounts := map[uuid.UUID]map[string]string{}
	routes := map[uuid.UUID][]string{}
	for _, row := range rows {
		switch {
		case row.Name == "":
			routes[row.AccountID] = append(routes[row.AccountID], row.Key)
		case accounts[row.AccountID] == nil:
			accounts[row.AccountID] = map[string]string{row.Key: row.Name}
		default:
			accounts[row.AccountID][row.Key] = row.Name
		}
	}
	for i := range states {
		states[i].AppAccounts = accounts[states[i].ID]
		states[i].Routes = routes[states[i].ID]
	}
	return nil
}
