package authz

import (
	"context"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/directory"
	"github.com/ambitworks/ambit/internal/platform/names"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/authz/internal/store"
)

func (s *authz) createAccount(ctx context.Context, caller *auth.Caller, in *api.NewAccount) (*api.Account, error) {
	row, err := s.newAccount(ctx, in)
	if err != nil {
		return nil, err
	}
	var account store.Account
	err = s.DB.Tx(ctx, pg.As(row.ID), func(tx *pg.Tx) (err error) {
		account, err = s.insertAccount(ctx, tx, caller.Account.ID, row)
		return err
	})
	return viewAccount(account), explainTaken(err)
}

// newAccount checks the input and hashes the password. Hashing is slow, so no transaction is open yet.
func (s *authz) newAccount(ctx context.Context, in *api.NewAccount) (row store.InsertAccountParams, err error) {
	row = store.InsertAccountParams{
		ID:          api.NewID(),
		Role:        string(in.Role),
		UsernameKey: names.Fold(in.Username),
		DisplayKey:  names.Fold(in.DisplayName),
		ErpKey:      names.Fold(in.ERPAccount),
	}
	if row.Username, err = oneLine("username", in.Username); err != nil {
		return row, err
	}
	if row.UsernameKey == "" {
		return row, api.Invalid("username", "must not be blank")
	}
	// An evaluation names an account by its id or its username, so the two must never look alike.
	if directory.Named(row.UsernameKey).Username == "" {
		return row, api.Invalid("username", "must not have the form of an account id")
	}
	if row.DisplayName, err = oneLine("display_name", in.DisplayName); err != nil {
		return row, err
	}
	if row.ErpAccount, err = erpAccount(in.ERPAccount); err != nil {
		return row, err
	}
	row.PasswordHash, err = s.passwords.hash(ctx, in.Password)
	return row, err
}

func (s *authz) insertAccount(ctx context.Context, tx *pg.Tx, actor uuid.UUID, row store.InsertAccountParams) (store.Account, error) {
	account, err := store.New(tx).InsertAccount(ctx, row)
	if err != nil {
		return account, err
	}
	if err := requireOwnAppAccounts(ctx, tx, row.ID, "erp_account"); err != nil {
		return account, err
	}
	return account, s.Audit.Record(ctx, tx, audit.Entry{
		Type:    audit.AccountCreated,
		Actor:   actor,
		Subject: row.ID.String(),
		Data:    audit.Data{"username": row.Username, "role": row.Role, "erp_account": row.ErpAccount},
	})
}

func (s *authz) getAccount(ctx context.Context, _ *auth.Caller, in *api.ByID) (*api.Account, error) {
	account, err := store.New(s.DB.With(pg.As(in.ID))).GetAccount(ctx, in.ID)
	return viewAccount(account), err
}

func (s *authz) getMe(ctx context.Context, caller *auth.Caller, _ *api.Empty) (*api.Me, error) {
	account, err := s.getAccount(ctx, caller, &api.ByID{ID: caller.Account.ID})
	return &api.Me{Account: *account, Permissions: caller.Permissions}, err
}

func viewAccount(row store.Account) *api.Account {
	return &api.Account{
		ID:              row.ID,
		Username:        row.Username,
		DisplayName:     row.DisplayName,
		Role:            api.Role(row.Role),
		Active:          row.Active,
		ERPAccount:      row.ErpAccount,
		PasswordResetAt: row.PasswordResetAt,
		CreatedAt:       row.CreatedAt,
	}
}

func oneLine(field, text string) (string, error) {
	text = strings.TrimSpace(text)
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "", api.Invalid(field, "must be one line without control characters")
	}
	return text, nil
}

// erpAccount checks an ERP account's name. Text with nothing visible in it means that there is none.
func erpAccount(text string) (string, error) {
	if names.Fold(text) == "" {
		return "", nil
	}
	return oneLine("erp_account", text)
}

// explainTaken turns the violation of a unique key into a conflict that names the field.
func explainTaken(err error) error {
	for constraint, field := range map[string]string{"accounts_username": "username", "accounts_erp_account": "erp_account"} {
		if pg.Violates(err, constraint) {
			taken := api.Conflict.Errorf("%s: another account has it", field)
			taken.Field = field
			return taken
		}
	}
	return err
}
