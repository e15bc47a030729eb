package browsergrants

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/services/browser-grants/internal/site"
	"github.com/ambitworks/ambit/services/browser-grants/internal/store"
)

const noteField = "note"

func (s *server) listApprovals(ctx context.Context, caller *auth.Caller, in *api.ApprovalQuery) (*api.List[api.Approval], error) {
	queries, err := s.reader(ctx, caller)
	if err != nil {
		return nil, err
	}
	rows, err := queries.ListApprovals(ctx, store.ListApprovalsParams{
		OwnerID:  caller.Account.ID,
		HolderID: onlyHolder(caller),
		TaskID:   optional(in.TaskID),
		Status:   in.Status,
		Before:   paging.Before(in.Cursor),
		RowLimit: paging.RowLimit(in.Limit),
	})
	if err != nil {
		return nil, err
	}
	page := paging.Fit(in.Page, rows, pageBytes, func(row store.Approval) int { return len(row.Facts) + len(row.Note) + len(row.Details) })
	return paging.NewList(page, rows, func(row store.Approval) (api.Approval, uuid.UUID, error) {
		view, err := s.approvalView(&row)
		return *view, row.ID, err
	})
}

func (s *server) getApproval(ctx context.Context, caller *auth.Caller, in *api.ApprovalWait) (*api.Approval, error) {
	var card store.Approval
	err := s.Signals.Poll(ctx, caller, bus.Wait{For: time.Duration(in.WaitSeconds) * time.Second}, func(caller *auth.Caller) (bool, error) {
		queries, err := s.reader(ctx, caller)
		if err == nil {
			card, err = queries.GetApproval(ctx, store.GetApprovalParams{
				ID:       in.ID,
				OwnerID:  caller.Account.ID,
				HolderID: onlyHolder(caller),
			})
		}
		return card.Status != string(api.ApprovalPending), err
	})
	if err != nil {
		return nil, err
	}
	return s.approvalView(&card)
}

func (s *server) resolveApproval(ctx context.Context, caller *auth.Caller, in *api.ApprovalResolution) (*api.Approval, error) {
	switch forTask := in.Decision == api.ApproveForTask; {
	case forTask && !caller.Can(api.BrowserGrantWrite):
		return nil, api.Forbidden.Errorf("this needs the %s permission", api.BrowserGrantWrite)
	case in.SuggestRules && (!forTask || in.TaskGrant != nil):
		return nil, api.Invalid("suggest_rules", "goes only with approve_for_task on a request's card")
	case !forTask && in.TaskGrant != nil:
		return nil, api.Invalid("task_grant", "goes only with approve_for_task")
	}
	var card store.Approval
	err := s.change(ctx, []uuid.UUID{caller.Account.ID}, func(l *lockedTx) (err error) {
		if card, err = l.read.GetApproval(ctx, store.GetApprovalParams{ID: in.ID, OwnerID: caller.Account.ID}); err != nil {
			return err
		}
		if in.Decision == api.ApproveForTask && in.TaskGrant == nil && card.Reason != string(api.ReasonWriteRequest) {
			return api.Invalid("task_grant", "approve_for_task must repeat the origin and path_prefix of the card's offer")
		}
		if err := l.endCardIfStale(ctx, &card, caller.Account.Generation); err != nil || card.Status != string(api.ApprovalPending) {
			return err
		}
		return l.resolve(ctx, &card, in)
	})
	if err != nil {
		return nil, err
	}
	// Repeating the answer that the card already has succeeds (promise 5). Any other is a conflict.
	otherGrant := in.TaskGrant != nil && *in.TaskGrant != site.Split(card.Offer)
	if card.Decision != string(in.Decision) || otherGrant {
		refusal := api.Conflict.Errorf("the card is already %s", card.Status).With("status", card.Status)
		if card.Decision != "" {
			refusal = refusal.With("decision", card.Decision)
		}
		return nil, refusal
	}
	return s.approvalView(&card)
}

// resolve stores the employee's answer to a pending card, and creates its grant if they accepted one.
func (l *lockedTx) resolve(ctx context.Context, card *store.Approval, answer *api.ApprovalResolution) error {
	card.Decision = string(answer.Decision)
	card.ResolvedAt = &l.now
	if answer.Note != "" {
		card.Note = l.Vault.Seal(card.ID, noteField, []byte(answer.Note))
	}
	if answer.Decision == api.DenyAction {
		card.Status = string(api.ApprovalDenied)
	} else {
		card.Status = string(api.ApprovalApproved)
		card.ExpiresAt = l.now.Add(api.ApprovalCollectionWindow)
	}
	if answer.Decision == api.ApproveForTask {
		if err := l.allowForTask(ctx, card, answer); err != nil {
			return err
		}
	}
	l.record(card.OwnerID, audit.Entry{
		Type:    audit.ApprovalResolved,
		Actor:   card.OwnerID,
		Subject: card.ID.String(),
		Data: audit.Data{
			"approval_id":   card.ID,
			"decision":      card.Decision,
			"task_grant_id": card.GrantID,
			"task_id":       card.TaskID,
		},
	})
	return l.saveCard(ctx, card)
}

// allowForTask takes the card's offer: a task grant, or the kinds of its requests.
func (l *lockedTx) allowForTask(ctx context.Context, card *store.Approval, answer *api.ApprovalResolution) error {
	if card.Reason == string(api.ReasonWriteRequest) {
		return l.allowKinds(ctx, card, answer)
	}
	if card.Offer == "" || *answer.TaskGrant != site.Split(card.Offer) {
		return api.TaskGrantUnavailable.Errorf("the card does not offer this task grant; it is still pending")
	}
	switch stands, err := l.mayGrant(ctx, card); {
	case err != nil:
		return err
	case !stands && isAppEntry(card.Offer):
		return api.TaskGrantUnavailable.Errorf("the app at %s no longer allows task grants; the card is still pending", card.Offer)
	case !stands:
		return api.TaskGrantUnavailable.Errorf("%s is no longer on the website list; the card is still pending", card.Offer)
	}
	return l.createGrant(ctx, card)
}

func (s *server) approvalView(card *store.Approval) (*api.Approval, error) {
	view := &api.Approval{
		ID:          card.ID,
		Status:      api.ApprovalStatus(card.Status),
		Requester:   card.Requester,
		TaskID:      card.TaskID,
		SessionID:   card.SessionID,
		Reason:      api.ActionReason(card.Reason),
		Detail:      api.ActionReason(card.Reason).Explain(),
		TaskGrantID: card.GrantID,
		Decision:    api.ApprovalAnswer(card.Decision),
		CreatedAt:   card.CreatedAt,
		ResolvedAt:  card.ResolvedAt,
		ExpiresAt:   card.ExpiresAt,
	}
	if card.Offer != "" && s.Config.TaskGrantsEnabled {
		view.TaskGrantOffer = &api.GrantOffer{
			Site:               site.Split(card.Offer),
			DurationSeconds:    int(api.GrantDuration.Seconds()),
			MaxActions:         api.MaxGrantActions,
			MaxTypedCharacters: api.MaxGrantTypedCharacters,
		}
	}
	var facts api.ActionFacts
	if err := s.Vault.OpenJSON(card.ID, factsField, card.Facts, &facts); err != nil {
		return view, err
	}
	// Done here, so that every client shows the employee where an address really leads.
	facts = wording.Addresses(facts)
	note, err := s.Vault.Open(card.ID, noteField, card.Note)
	view.Action = facts.Action
	view.Page = facts.Page
	view.Element = facts.Element
	view.Note = string(note)
	return view, errors.Join(err, s.addDetails(view, card))
}
