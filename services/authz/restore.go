package authz

import (
	"context"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/authz/internal/store"
)

// AfterRestore pauses all work and ends every sign-in. tx runs as the schema's owner, and so sees every row.
func AfterRestore(ctx context.Context, env *service.Env, tx *pg.Tx, report *restore.Report) error {
	queries := store.New(tx)
	accounts, err := queries.ListActiveAccounts(ctx)
	if err != nil {
		return err
	}
	report.Accounts = map[uuid.UUID]restore.Account{}
	for _, account := range accounts {
		report.Accounts[account.ID] = restore.Account{Username: account.Username, Generation: account.Generation}
	}
	tokens, err := queries.ListLivePersonalTokens(ctx)
	if err != nil {
		return err
	}
	for _, token := range tokens {
		report.Review("personal", token.ID, token.Name, token.AccountID, report.Accounts[token.AccountID].Generation)
	}
	if err := queries.PauseWork(ctx); err != nil {
		return err
	}
	if report.SessionsEnded, err = queries.EndAllSessions(ctx); err != nil {
		return err
	}
	return env.Audit.Record(ctx, tx, audit.Entry{
		Type:    audit.BackupRestored,
		Subject: env.Config.Organization,
		Data:    audit.Data{"sessions": report.SessionsEnded},
	})
}

// pauseForReview pauses all work, because the database has turned out to be an older copy.
func (s *authz) pauseForReview(ctx context.Context, _ *auth.Caller, in *internalapi.ForgottenWrite) (*api.Empty, error) {
	return nil, s.DB.Tx(ctx, pg.Access{}, func(tx *pg.Tx) error {
		if err := store.New(tx.Later()).PauseWork(ctx); err != nil {
			return err
		}
		tx.AfterCommit(func() { s.Signals.Notify(bus.SettingsTopic) })
		return s.Audit.Record(ctx, tx, audit.Entry{Type: audit.RollbackNoticed, Subject: in.TaskID.String()})
	})
}
