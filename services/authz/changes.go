package authz

import (
	"context"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/authz/internal/store"
)

// countChange ends whatever another service holds on the strength of this subject, with no call to it.
func countChange(ctx context.Context, tx *pg.Tx, account uuid.UUID, subject string) error {
	return store.New(tx.Later()).CountChange(ctx, store.CountChangeParams{AccountID: account, Subject: subject})
}

// endCredentials ends every sign-in and personal token of an account, and the standing consents that they gave.
func endCredentials(ctx context.Context, tx *pg.Tx, account uuid.UUID) error {
	if err := store.New(tx.Later()).DeleteAllCredentials(ctx, account); err != nil {
		return err
	}
	return countChange(ctx, tx, account, internalapi.CredentialsEnded)
}

// addChanges completes the states whose queries asked for the counts of changes.
func (s *authz) addChanges(ctx context.Context, queries []internalapi.AccountQuery, states []internalapi.AccountState) error {
	var accounts []uuid.UUID
	for i, query := range queries {
		if query.WithChanges {
			accounts = append(accounts, states[i].ID)
		}
	}
	if len(accounts) == 0 {
		return nil
	}
	rows, err := store.New(s.DB.With(lookingUp)).ReadChanges(ctx, accounts)
	changes := map[uuid.UUID]map[string]int64{}
	for _, row := range rows {
		if changes[row.AccountID] == nil {
			changes[row.AccountID] = map[string]int64{}
		}
		changes[row.AccountID][row.Subject] = row.Changes
	}
	for i := range states {
		states[i].Changes = changes[states[i].ID]
	}
	return err
}
