package browsergrants

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/browser-grants/internal/store"
)

// decideRequest allows held requests if the employee has allowed all their kinds for this run, and asks otherwise.
func (b *batch) decideRequest(ctx context.Context, r *request) (*api.ActionDecision, error) {
	if len(r.kinds) == 0 || !b.Config.TaskGrantsEnabled {
		return b.ask(ctx, r, api.ReasonWriteRequest, "")
	}
	cards, err := b.read.CardsAllowingKinds(ctx, store.CardsAllowingKindsParams{
		SessionKey: r.session,
		OwnerID:    r.owner.ID,
		Generation: r.owner.Generation,
		Kinds:      r.kinds,
	})
	if err != nil {
		return nil, err
	}
	var allowed [][]byte
	for _, card := range cards {
		allowed = append(allowed, card.Kinds...)
	}
	for _, kind := range r.kinds {
		if !slices.ContainsFunc(allowed, func(other []byte) bool { return bytes.Equal(kind, other) }) {
			return b.ask(ctx, r, api.ReasonWriteRequest, "")
		}
	}
	// It spends nothing, so a repeat is simply decided again.
	card := cards[0].ID
	b.events = append(b.events, r.event(audit.ActionAuthorized, card, actionEvent{Via: api.ViaApproval, ApprovalID: &card}))
	return &api.ActionDecision{Decision: api.ActionAllow, Via: api.ViaApproval, NotAfter: b.now.Add(api.AllowanceLifetime)}, nil
}

// allowKinds takes approve_for_task on a request's card. The stored answer is what allows them.
func (l *lockedTx) allowKinds(ctx context.Context, card *store.Approval, answer *api.ApprovalResolution) error {
	if len(card.Kinds) == 0 || answer.TaskGrant != nil || !l.Config.TaskGrantsEnabled {
		return api.TaskGrantUnavailable.Errorf("the card offers neither this task grant nor a kind of request; it is still pending")
	}
	if !answer.SuggestRules {
		return nil
	}
	shown, err := l.openDetails(card)
	if err != nil {
		return err
	}
	text := func(given string) string { return strings.ReplaceAll(given, "\x00", "") }
	for _, kind := range shown.Kinds {
		key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", kind.Origin, kind.Method, kind.Rule))
		id, err := l.read.SuggestRule(ctx, store.SuggestRuleParams{
			ID:      api.NewID(),
			Key:     key[:],
			Origin:  text(kind.Origin),
			Method:  text(kind.Method),
			Path:    text(kind.Rule.Path),
			Field:   text(kind.Rule.Field),
			Pattern: text(kind.Rule.Pattern),
		})
		if err != nil {
			return err
		}
		l.record(card.OwnerID, audit.Entry{
			Type:    audit.RuleSuggested,
			Actor:   card.OwnerID,
			Subject: id.String(),
			Data:    audit.Data{"origin": kind.Origin, "approval_id": card.ID},
		})
	}
	return l.write.TrimSuggestedRules(ctx, api.MaxSuggestedRules)
}

func (s *server) listSuggestedRules(ctx context.Context, _ *auth.Caller, page *api.Page) (*api.List[api.SuggestedRule], error) {
	rows, err := store.New(s.DB.With(pg.Access{})).ListSuggestedRules(ctx, store.ListSuggestedRulesParams{
		Before:   paging.Before(page.Cursor),
		RowLimit: paging.RowLimit(page.Limit),
	})
	if err != nil {
		return nil, err
	}
	return paging.NewList(*page, rows, func(row store.SuggestedRule) (api.SuggestedRule, uuid.UUID, error) {
		return api.SuggestedRule{
			ID:        row.ID,
			Origin:    row.Origin,
			Method:    row.Method,
			Rule:      api.RequestRule{Path: row.Path, Field: row.Field, Pattern: row.Pattern},
			Times:     int(row.Times),
			CreatedAt: row.CreatedAt.UTC(),
		}, row.ID, nil
	})
}

func (s *server) deleteSuggestedRule(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Empty, error) {
	return nil, s.DB.Tx(ctx, pg.Access{}, func(tx *pg.Tx) error {
		if _, err := store.New(tx).DeleteSuggestedRule(ctx, in.ID); err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Entry{Type: audit.RuleDismissed, Actor: caller.Account.ID, Subject: in.ID.String()})
	})
}
