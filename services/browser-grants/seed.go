package browsergrants

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/names"
	"github.com/ambitworks/ambit/services/browser-grants/internal/site"
)

// seed is the website list that the environment gives one employee to start with.
type seed struct {
	owner  string // a folded username
	scopes []api.Site
	// done only saves later calls a transaction. It is the database that says whether the list was ever saved.
	done atomic.Bool
}

// readSeed returns nil if there is nothing to seed.
func readSeed(settings config.Config) (*seed, error) {
	var scopes []api.Site
	for entry := range strings.SplitSeq(settings.TaskGrantScopes, ",") {
		entry = strings.TrimSpace(entry)
		if entry != "" {
			scopes = append(scopes, site.Split(strings.TrimSuffix(entry, "/")))
		}
	}
	if !settings.TaskGrantsEnabled || len(scopes) == 0 {
		return nil, nil //nolint:nilnil // No seed is the usual case.
	}
	scopes, err := site.NormalizeList(scopes)
	if err != nil {
		return nil, fmt.Errorf("BROWSER_TASK_GRANT_SCOPES takes comma-separated addresses such as https://erp.example.com/stock: %w", err)
	}
	owner := names.Fold(settings.TaskGrantOwner)
	if owner == "" {
		return nil, errors.New("BROWSER_TASK_GRANT_SCOPES needs BROWSER_TASK_GRANT_OWNER, the username whose list it starts")
	}
	return &seed{owner: owner, scopes: scopes}, nil
}

// seedAtStart waits for authz, which may start later. If the owner has no
// account yet, their first call seeds the list.
func (s *server) seedAtStart(ctx context.Context) error {
	for s.seed != nil {
		state, err := s.Directory.Ask(ctx, internalapi.AccountQuery{Username: s.Config.TaskGrantOwner})
		if err == nil {
			return s.seedFor(ctx, state.Principal)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
	}
	return nil
}

// seedFor seeds the account's list if it is the configured one and was never saved.
func (s *server) seedFor(ctx context.Context, account auth.Principal) error {
	if s.seed == nil || s.seed.done.Load() || !account.IsEmployee() || names.Fold(account.Username) != s.seed.owner {
		return nil
	}
	err := s.change(ctx, []uuid.UUID{account.ID}, func(l *lockedTx) (err error) {
		if !l.lists[account.ID].Saved {
			_, err = l.saveSites(ctx, uuid.Nil, account.ID, s.seed.scopes)
		}
		return err
	})
	s.seed.done.Store(err == nil)
	return err
}
