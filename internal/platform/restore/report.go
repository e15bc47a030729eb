// Package restore takes and loads backups, and keeps a restored database from being served as if nothing had happened since.
package restore

import (
	"cmp"
	"slices"

	"github.com/google/uuid"
)

// Report is what the services did to a restored database, and what is left for people to judge.
type Report struct {
	SessionsEnded int64 `json:"sessions_ended"`
	GrantsEnded   int   `json:"grants_ended"`
	TasksUnknown  int   `json:"tasks_outcome_unknown"`
	// FailedTasksMarked counts the failed tasks that must be confirmed again if they are resumed.
	FailedTasksMarked int `json:"failed_tasks_marked"`
	BatchesCancelled  int `json:"batches_cancelled"`
	ConsentsEnded     int `json:"standing_consents_ended"`
	// Tokens work again, though some may have been revoked after the backup.
	Tokens []Token `json:"tokens_to_review"`

	// Accounts holds the active accounts. authz runs first and fills it.
	Accounts map[uuid.UUID]Account `json:"-"`
}

// Account is what tells whether a token is live, and whose it is.
type Account struct {
	Username   string
	Generation int64
}

// Token is a credential that was live at the backup.
type Token struct {
	Kind  string    `json:"kind"`
	ID    uuid.UUID `json:"id"`
	Name  string    `json:"name"`
	Owner string    `json:"owner"`
}

// Review adds a token to those that people must review, unless its account had already been deactivated or promoted.
func (r *Report) Review(kind string, id uuid.UUID, name string, owner uuid.UUID, generation int64) {
	if account, active := r.Accounts[owner]; active && generation >= account.Generation {
		r.Tokens = append(r.Tokens, Token{kind, id, name, account.Username})
	}
}

// SortTokens orders the tokens by owner and kind.
func (r *Report) SortTokens() {
	slices.SortStableFunc(r.Tokens, func(a, b Token) int { return cmp.Or(cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Kind, b.Kind)) })
}
