package browsergrants

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/services/browser-grants/internal/store"
)

// ask puts a card before the employee. offer is the entry for which it offers a grant, if any.
func (d *round) ask(ctx context.Context, r *request, reason api.ActionReason, offer string) (*api.ActionDecision, error) {
	pending, err := d.read.CountPendingApprovals(ctx, store.CountPendingApprovalsParams{OwnerID: r.owner.ID, Now: d.now})
	if err != nil {
		return nil, err
	}
	if pending >= api.MaxPendingApprovals {
		return nil, api.RateLimited.Errorf("%d cards already wait for this employee; end sessions that are no longer used", pending)
	}
	card, err := d.read.CreateApproval(ctx, store.CreateApprovalParams{
		ID: r.id, OwnerID: r.owner.ID, Generation: r.owner.Generation,
		HolderID: r.holder, TaskID: r.taskID, SessionKey: r.session, SessionID: r.SessionID, Requester: r.name,
		Reason: string(reason), Offer: offer, Facts: r.sealed, CreatedAt: d.now, ExpiresAt: d.now.Add(api.ApprovalLifetime),
	})
	if err != nil {
		return nil, err
	}
	d.remember(r, nil, &card.ID)
	d.record(r.owner.ID, r.event(audit.ApprovalRequested, card.ID, actionEvent{Reason: reason, ApprovalID: &card.ID}))
	return d.answerFrom(ctx, r, &card)
}

// repeat answers an action id that was seen before. It spends nothing.
func (d *round) repeat(ctx context.Context, r *request, earlier store.EarlierActionsRow) (*api.ActionDecision, error) {
	switch {
	case earlier.GrantID != nil:
		return d.allowance(ctx, r, api.ViaTaskGrant, earlier.GrantID, earlier.CreatedAt.Add(api.AllowanceLifetime))
	case earlier.ApprovalID == nil:
		return denial(api.ReasonSecretField), nil
	}
	card, err := d.read.GetApproval(ctx, store.GetApprovalParams{ID: *earlier.ApprovalID, OwnerID: r.owner.ID})
	if err != nil {
		return nil, err
	}
	if err := d.lapseCard(ctx, &card, r.owner.Generation); err != nil {
		return nil, err
	}
	return d.answerFrom(ctx, r, &card)
}

var cardDenials = map[api.ApprovalStatus]api.ActionReason{
	api.ApprovalDenied:    api.ReasonDenied,
	api.ApprovalExpired:   api.ReasonApprovalExpired,
	api.ApprovalCancelled: api.ReasonApprovalCancelled,
}

// answerFrom tells the agent where its card stands, and collects an approval.
func (d *round) answerFrom(ctx context.Context, r *request, card *store.Approval) (*api.ActionDecision, error) {
	view, err := d.approvalView(card)
	if err != nil {
		return nil, err
	}
	if view.Status == api.ApprovalPending {
		return &api.ActionDecision{Decision: api.ActionAsk, Reason: view.Reason, Detail: view.Detail, Approval: view}, nil
	}
	if reason, denied := cardDenials[view.Status]; denied {
		decision := denial(reason)
		decision.Approval, decision.Note = view, view.Note
		return decision, nil
	}
	collecting := card.NotAfter == nil
	if collecting {
		card.NotAfter = new(d.now.Add(api.AllowanceLifetime))
	}
	decision, err := d.allowance(ctx, r, api.ViaApproval, card.GrantID, *card.NotAfter)
	if err != nil {
		return nil, err
	}
	decision.Note = view.Note
	if !collecting || decision.Decision != api.ActionAllow {
		return decision, nil
	}
	d.events = append(d.events, r.event(audit.ActionAuthorized, card.ID, actionEvent{Via: api.ViaApproval, ApprovalID: &card.ID}))
	return decision, d.saveCard(ctx, card)
}

// allowance allows an action until notAfter, unless the grant behind it was
// taken away. One that merely ran out, or was replaced, had already paid for it.
func (d *round) allowance(ctx context.Context, r *request, via string, grantID *uuid.UUID, notAfter time.Time) (*api.ActionDecision, error) {
	if !d.now.Before(notAfter) {
		return denial(api.ReasonAllowanceLapsed), nil
	}
	allow := &api.ActionDecision{Decision: api.ActionAllow, Via: via, NotAfter: notAfter.UTC()}
	if grantID == nil {
		return allow, nil
	}
	grant, err := d.grant(ctx, r.owner.ID, *grantID)
	if err != nil {
		return nil, err
	}
	switch end := api.GrantEnd(grant.EndReason); {
	case end == api.GrantSessionEnded:
		return denial(api.ReasonSessionEnded), nil
	case end == api.GrantRevoked, end == api.GrantScopeRemoved, !d.covers(r.owner.ID, grant.Entry):
		return denial(api.ReasonGrantEnded), nil
	}
	allow.Grant = grantView(grant)
	return allow, nil
}
