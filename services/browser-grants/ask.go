package browsergrants

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/services/browser-grants/internal/store"
)

// ask creates a card for the employee. offer is the website-list entry for which it offers a grant, if any.
func (b *batch) ask(ctx context.Context, r *request, reason api.ActionReason, offer string) (*api.ActionDecision, error) {
	if r.gated && r.details == nil {
		// Most actions need no card, so a worker gathers what one shows only when it is told so.
		return &api.ActionDecision{Decision: api.ActionAsk, Reason: reason, Detail: reason.Explain()}, nil
	}
	pending, err := b.read.CountPendingApprovals(ctx, store.CountPendingApprovalsParams{OwnerID: r.owner.ID, Now: b.now})
	if err != nil {
		return nil, err
	}
	if pending >= api.MaxPendingApprovals {
		return nil, api.RateLimited.Errorf("%d cards already wait for this employee; end sessions that are no longer used", pending)
	}
	if err := b.takeRoomForCard(ctx, r.owner.ID, len(r.sealed)+len(r.details)+len(r.screenshot)); err != nil {
		return nil, err
	}
	card, err := b.read.CreateApproval(ctx, store.CreateApprovalParams{
		ID:         r.id,
		OwnerID:    r.owner.ID,
		Generation: r.owner.Generation,
		HolderID:   r.holder,
		TaskID:     r.taskID,
		SessionKey: r.session,
		SessionID:  r.SessionID,
		Requester:  r.name,
		Reason:     string(reason),
		Offer:      offer,
		Facts:      r.sealed,
		Details:    r.details,
		Kinds:      r.kinds,
		CreatedAt:  b.now,
		ExpiresAt:  b.now.Add(api.ApprovalLifetime),
	})
	if err != nil {
		return nil, err
	}
	if r.screenshot != nil {
		err := b.write.CreateScreenshot(ctx, store.CreateScreenshotParams{ApprovalID: card.ID, OwnerID: card.OwnerID, Image: r.screenshot})
		if err != nil {
			return nil, err
		}
	}
	b.remember(r, nil, &card.ID)
	b.record(r.owner.ID, r.event(audit.ApprovalRequested, card.ID, actionEvent{Reason: reason, ApprovalID: &card.ID}))
	return b.answerFromCard(ctx, r, &card)
}

// answerRepeat answers an action id that was seen before. It spends nothing, so a retry is safe (promises 3 and 5).
func (b *batch) answerRepeat(ctx context.Context, r *request, earlier store.EarlierActionsRow) (*api.ActionDecision, error) {
	switch {
	case earlier.GrantID != nil:
		return b.allowUntil(ctx, r, api.ViaTaskGrant, earlier.GrantID, earlier.CreatedAt.Add(api.AllowanceLifetime))
	case earlier.ApprovalID == nil:
		// Only typing into a secret field is stored with neither a grant nor a card.
		return denial(api.ReasonSecretField), nil
	}
	card, err := b.read.GetApproval(ctx, store.GetApprovalParams{ID: *earlier.ApprovalID, OwnerID: r.owner.ID})
	if err != nil {
		return nil, err
	}
	if err := b.endCardIfStale(ctx, &card, r.owner.Generation); err != nil {
		return nil, err
	}
	if r.withdraw {
		if err := b.cancelCard(ctx, uuid.Nil, &card); err != nil {
			return nil, err
		}
	}
	return b.answerFromCard(ctx, r, &card)
}

var cardDenials = map[api.ApprovalStatus]api.ActionReason{
	api.ApprovalDenied:    api.ReasonDenied,
	api.ApprovalExpired:   api.ReasonApprovalExpired,
	api.ApprovalCancelled: api.ReasonApprovalCancelled,
}

// answerFromCard tells the agent where its card stands. The first time that the agent hears of an
// approval, it "collects" it: the time in which it may act starts then, and is never extended.
func (b *batch) answerFromCard(ctx context.Context, r *request, card *store.Approval) (*api.ActionDecision, error) {
	view, err := b.approvalView(card)
	if err != nil {
		return nil, err
	}
	if view.Status == api.ApprovalPending {
		return &api.ActionDecision{Decision: api.ActionAsk, Reason: view.Reason, Detail: view.Detail, Approval: view}, nil
	}
	if reason, denied := cardDenials[view.Status]; denied {
		decision := denial(reason)
		decision.Approval = view
		decision.Note = view.Note
		return decision, nil
	}
	collecting := card.NotAfter == nil
	if collecting {
		card.NotAfter = new(b.now.Add(api.AllowanceLifetime))
	}
	decision, err := b.allowUntil(ctx, r, api.ViaApproval, card.GrantID, *card.NotAfter)
	if err != nil {
		return nil, err
	}
	decision.Note = view.Note
	if r.gated {
		decision.Approval = view // What the answer covers depends on what was asked.
	}
	if !collecting || decision.Decision != api.ActionAllow {
		return decision, nil
	}
	b.events = append(b.events, r.event(audit.ActionAuthorized, card.ID, actionEvent{Via: api.ViaApproval, ApprovalID: &card.ID}))
	return decision, b.saveCard(ctx, card)
}

// allowUntil allows an action until notAfter, unless the grant behind it was taken away (promise 1).
// A grant that expired, was used up or was replaced still allows the actions that it had counted.
func (b *batch) allowUntil(ctx context.Context, r *request, via string, grantID *uuid.UUID, notAfter time.Time) (*api.ActionDecision, error) {
	if !b.now.Before(notAfter) {
		return denial(api.ReasonAllowanceLapsed), nil
	}
	allow := &api.ActionDecision{Decision: api.ActionAllow, Via: via, NotAfter: notAfter.UTC()}
	if grantID == nil {
		return allow, nil
	}
	grant, err := b.grant(ctx, r.owner.ID, *grantID)
	if err != nil {
		return nil, err
	}
	switch end := api.GrantEnd(grant.EndReason); {
	case end == api.GrantSessionEnded:
		return denial(api.ReasonSessionEnded), nil
	case end == api.GrantRevoked, end == api.GrantScopeRemoved, !b.covers(r.owner.ID, grant.Entry):
		return denial(api.ReasonGrantEnded), nil
	}
	allow.Grant = grantView(grant)
	return allow, nil
}
