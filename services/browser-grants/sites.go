package browsergrants

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/browser-grants/internal/site"
	"github.com/ambitworks/ambit/services/browser-grants/internal/store"
)

func (s *server) getSites(ctx context.Context, caller *auth.Caller, _ *api.Empty) (*api.SiteList, error) {
	if err := s.seedFor(ctx, caller.Account); err != nil {
		return nil, err
	}
	row, err := store.New(s.DB.With(pg.As(caller.Account.ID))).GetSiteList(ctx, caller.Account.ID)
	if err != nil && !errors.Is(err, api.NotFound) {
		return nil, err
	}
	list := &api.SiteList{Revision: row.Revision}
	for _, entry := range row.Entries {
		list.Scopes = append(list.Scopes, site.Split(entry))
	}
	return list, nil
}

func (s *server) putSites(ctx context.Context, caller *auth.Caller, in *api.SiteList) (*api.SiteList, error) {
	scopes, err := site.NormalizeList(in.Scopes)
	if err != nil {
		return nil, api.Invalid("scopes", "%v", err)
	}
	if err := s.seedFor(ctx, caller.Account); err != nil {
		return nil, err
	}
	owner := caller.Account.ID
	out := &api.SiteList{Scopes: scopes}
	return out, s.change(ctx, []uuid.UUID{owner}, func(l *lockedTx) (err error) {
		stored := l.lists[owner]
		// A retry of the edit that made this revision succeeds, and changes nothing (promise 5).
		replay := in.Revision == stored.Revision-1 && slices.Equal(stored.Entries, entriesOf(scopes))
		if in.Revision != stored.Revision && !replay {
			return api.Conflict.Errorf("the list has changed since revision %d; read it again", in.Revision).With("revision", stored.Revision)
		}
		out.Revision, err = l.saveSites(ctx, owner, owner, scopes)
		return err
	})
}

// saveSites stores a list, ends the grants outside it, and returns its revision.
// Promise 1 rests on doing both under the lock that every decision takes.
func (l *lockedTx) saveSites(ctx context.Context, actor, owner uuid.UUID, scopes []api.Site) (int64, error) {
	stored := l.lists[owner]
	saved := store.SaveSiteListParams{OwnerID: owner, Revision: stored.Revision, Entries: entriesOf(scopes)}
	if !slices.Equal(stored.Entries, saved.Entries) {
		saved.Revision++
		l.record(owner, audit.Entry{
			Type:    audit.SitesUpdated,
			Actor:   actor,
			Subject: owner.String(),
			Data: audit.Data{
				"principal_id":    owner,
				"organization_id": l.Config.Organization,
				"revision":        saved.Revision,
				"scopes":          scopes,
			},
		})
		outside := func(g *store.TaskGrant) bool { return !isAppEntry(g.Entry) && !slices.Contains(saved.Entries, g.Entry) }
		if err := l.endGrants(ctx, actor, owner, api.GrantScopeRemoved, outside); err != nil {
			return 0, err
		}
	}
	return saved.Revision, l.write.SaveSiteList(ctx, saved)
}

func entriesOf(scopes []api.Site) []string {
	entries := make([]string, len(scopes))
	for i, scope := range scopes {
		entries[i] = scope.String()
	}
	return entries
}
