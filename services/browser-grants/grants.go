package browsergrants

import (
	"context"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/services/browser-grants/internal/site"
	"github.com/ambitworks/ambit/services/browser-grants/internal/store"
)

// createGrant turns a card's offer into its session's only active grant.
func (l *lockedTx) createGrant(ctx context.Context, card *store.Approval) error {
	sameSession := func(g *store.TaskGrant) bool { return g.SessionKey == card.SessionKey }
	if err := l.endGrants(ctx, card.OwnerID, card.OwnerID, api.GrantSuperseded, sameSession); err != nil {
		return err
	}
	// The old one has to leave the unique index first.
	if err := l.saveGrants(ctx); err != nil {
		return err
	}
	id := api.NewID()
	entry := site.Split(card.Offer)
	expiry := l.now.Add(api.GrantDuration)
	card.GrantID = &id
	l.record(card.OwnerID, audit.Entry{
		Type:    audit.TaskGrantCreated,
		Actor:   card.OwnerID,
		Subject: id.String(),
		Data: audit.Data{
			"task_grant_id": id,
			"approval_id":   card.ID,
			"task_id":       card.TaskID,
			"origin":        entry.Origin,
			"path_prefix":   entry.PathPrefix,
			"expires_at":    expiry,
		},
	})
	return l.write.CreateGrant(ctx, store.CreateGrantParams{
		ID:         id,
		OwnerID:    card.OwnerID,
		ApprovalID: card.ID,
		CreatedAt:  l.now,
		ExpiresAt:  expiry,
	})
}

func (s *server) listGrants(ctx context.Context, caller *auth.Caller, in *api.GrantQuery) (*api.List[api.TaskGrant], error) {
	queries, err := s.reader(ctx, caller)
	if err != nil {
		return nil, err
	}
	rows, err := queries.ListGrants(ctx, store.ListGrantsParams{
		OwnerID:  caller.Account.ID,
		HolderID: onlyHolder(caller),
		TaskID:   optional(in.TaskID),
		EndedToo: in.Status == "all",
		Before:   paging.Before(in.Cursor),
		RowLimit: paging.RowLimit(in.Limit),
	})
	if err != nil {
		return nil, err
	}
	return paging.NewList(in.Page, rows, func(row store.TaskGrant) (api.TaskGrant, uuid.UUID, error) { return *grantView(&row), row.ID, nil })
}

func (s *server) findGrant(ctx context.Context, caller *auth.Caller, id uuid.UUID) (store.TaskGrant, error) {
	queries, err := s.reader(ctx, caller)
	if err != nil {
		return store.TaskGrant{}, err
	}
	return queries.GetGrant(ctx, store.GetGrantParams{ID: id, OwnerID: caller.Account.ID, HolderID: onlyHolder(caller)})
}

func (s *server) getGrant(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.TaskGrant, error) {
	grant, err := s.findGrant(ctx, caller, in.ID)
	return grantView(&grant), err
}

func (s *server) listUses(ctx context.Context, caller *auth.Caller, in *api.GrantUseQuery) (*api.List[api.GrantUse], error) {
	grant, err := s.findGrant(ctx, caller, in.ID)
	if err != nil {
		return nil, err
	}
	rows, err := store.New(s.DB.With(pg.As(grant.OwnerID))).ListUses(ctx, store.ListUsesParams{
		OwnerID:    grant.OwnerID,
		SessionKey: grant.SessionKey,
		GrantID:    grant.ID,
		Before:     paging.Before(in.Cursor),
		RowLimit:   paging.RowLimit(in.Limit),
	})
	if err != nil {
		return nil, err
	}
	page := paging.Fit(in.Page, rows, pageBytes, func(row store.Action) int { return len(row.Facts) })
	return paging.NewList(page, rows, func(row store.Action) (api.GrantUse, uuid.UUID, error) {
		var facts api.ActionFacts
		err := s.Vault.OpenJSON(row.ID, factsField, row.Facts, &facts)
		facts = wording.Addresses(facts)
		return api.GrantUse{
			ID:              row.ID,
			ActionID:        row.ActionID,
			Action:          facts.Action,
			Page:            facts.Page,
			Element:         facts.Element,
			TypedCharacters: int(row.TypedCharacters),
			CreatedAt:       row.CreatedAt,
		}, row.ID, err
	})
}

func (s *server) revokeGrant(ctx context.Context, caller *auth.Caller, in *api.ByID) (view *api.TaskGrant, err error) {
	err = s.change(ctx, []uuid.UUID{caller.Account.ID}, func(l *lockedTx) error {
		grant, err := l.grant(ctx, caller.Account.ID, in.ID)
		if err != nil {
			return err
		}
		l.endGrant(caller.Account.ID, grant, api.GrantRevoked)
		view = grantView(grant)
		return nil
	})
	return view, err
}

func grantView(g *store.TaskGrant) *api.TaskGrant {
	view := &api.TaskGrant{
		ID:                 g.ID,
		Requester:          g.Requester,
		TaskID:             g.TaskID,
		SessionID:          g.SessionID,
		ApprovalID:         g.ApprovalID,
		Site:               site.Split(g.Entry),
		Status:             api.GrantActive,
		ActionsUsed:        int(g.ActionsUsed),
		MaxActions:         api.MaxGrantActions,
		TypedCharacters:    int(g.TypedCharacters),
		MaxTypedCharacters: api.MaxGrantTypedCharacters,
		CreatedAt:          g.CreatedAt,
		ExpiresAt:          g.ExpiresAt,
		EndedAt:            g.EndedAt,
	}
	if g.EndReason != "" {
		view.Status = api.GrantEnded
		view.EndReason = new(api.GrantEnd(g.EndReason))
	}
	return view
}
