package browsergrants

import (
	"bytes"
	"context"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/services/browser-grants/internal/store"
)

// overlapAt is how many waiting requests make it worth starting a batch before the last has committed.
const overlapAt = 24

type decisionCall = coalesce.Call[*request, *api.ActionDecision]

type actionKey struct {
	session  uuid.UUID
	actionID string
}

// A batch decides requests in order, in one transaction, each seeing the effects of those before it.
// Grants are spent in memory, and saved together with the commit.
type batch struct {
	*lockedTx
	// latest holds each session's newest grant.
	latest map[uuid.UUID]*store.TaskGrant
	// earlier holds the requests' actions that were decided before, in this batch or another.
	earlier map[actionKey]store.EarlierActionsRow
	// actions are the rows to insert.
	actions store.CreateActionsParams
	// spent lists the owners whose grants were spent.
	spent []uuid.UUID
}

func (s *server) decideBatch(ctx context.Context, calls []*decisionCall) error {
	keys := store.EarlierActionsParams{
		OwnerIds:    coalesce.Inputs(calls, func(r *request) uuid.UUID { return r.owner.ID }),
		SessionKeys: coalesce.Inputs(calls, func(r *request) uuid.UUID { return r.session }),
		ActionIds:   coalesce.Inputs(calls, func(r *request) string { return r.ActionID }),
	}
	var b batch
	var grants []store.LatestGrantsRow
	readGrants := func(read *store.Queries) (err error) {
		grants, err = read.LatestGrants(ctx, store.LatestGrantsParams(keys))
		return err
	}
	err := s.changeAfter(ctx, keys.OwnerIds, readGrants, func(l *lockedTx) (err error) {
		b.lockedTx = l
		if err := b.load(ctx, keys, grants); err != nil {
			return err
		}
		for _, call := range calls {
			call.Out, err = b.decide(ctx, call.In)
			// A refusal concerns only its call. Any other error has failed the transaction, and so the batch.
			if refusal, ok := err.(*api.Error); ok { //nolint:errorlint // The database's errors wrap refusals.
				call.Err = refusal
			} else if err != nil {
				return err
			}
		}
		if len(b.actions.Ids) == 0 {
			return nil
		}
		return l.write.CreateActions(ctx, b.actions)
	})
	s.recentSpenders.add(b.spent)
	return err
}

func (b *batch) load(ctx context.Context, keys store.EarlierActionsParams, grants []store.LatestGrantsRow) error {
	b.latest = make(map[uuid.UUID]*store.TaskGrant, len(grants))
	b.earlier = make(map[actionKey]store.EarlierActionsRow, len(keys.ActionIds))
	// In the usual case every request has a grant and a new action id, and needs no second query.
	allNew := len(grants) == len(keys.ActionIds)
	for i := range grants {
		grant := &grants[i].TaskGrant
		b.latest[grant.SessionKey] = b.track(grant)
		allNew = allNew && !grants[i].Repeated
	}
	if allNew {
		return nil
	}
	earlier, err := b.read.EarlierActions(ctx, keys)
	for _, row := range earlier {
		b.earlier[actionKey{row.SessionKey, row.ActionID}] = row
	}
	return err
}

func (b *batch) decide(ctx context.Context, r *request) (*api.ActionDecision, error) {
	grant := b.latest[r.session]
	if grant != nil {
		b.endGrantIfStale(grant, r.owner.Generation)
	}
	earlier, repeated := b.earlier[actionKey{r.session, r.ActionID}]
	switch {
	case repeated && !bytes.Equal(earlier.Digest, r.digest):
		return nil, api.Conflict.Errorf("this action_id was used for a different action; give each action its own")
	case r.paused:
		// Nothing is remembered, so the same call works once the pause is over.
		return b.refuse(r, api.ReasonPaused), nil
	case repeated:
		return b.answerRepeat(ctx, r, earlier)
	case r.verdict.Denied():
		b.remember(r, nil, nil)
		return b.refuse(r, r.verdict.Reason), nil
	case r.Action.Kind == api.ActionSendRequest:
		return b.decideRequest(ctx, r)
	case r.verdict.Reason != "":
		return b.ask(ctx, r, r.verdict.Reason, "")
	}
	entry := r.verdict.Site.String()
	if !b.covers(r.owner.ID, entry) {
		return b.ask(ctx, r, b.unlistedReason(), "")
	}
	if reason := whyNotCovered(grant, entry, r.verdict.Typed); reason != "" {
		return b.ask(ctx, r, reason, entry)
	}
	return b.spend(r, grant), nil
}

// unlistedReason says why an action on a site that is not on the list has to ask.
func (b *batch) unlistedReason() api.ActionReason {
	if b.Config.TaskGrantsEnabled {
		return api.ReasonSiteNotListed
	}
	return api.ReasonNoGrant
}

// whyNotCovered says why a session's latest grant does not cover a harmless action on a listed
// entry. It returns "" if the grant does.
func whyNotCovered(grant *store.TaskGrant, entry string, typed int) api.ActionReason {
	switch {
	case grant == nil:
		return api.ReasonNoGrant
	case grant.EndReason == string(api.GrantExpired):
		return api.ReasonGrantExpired
	case grant.EndReason == string(api.GrantExhausted):
		return api.ReasonGrantExhausted
	case grant.EndReason != "":
		return api.ReasonNoGrant
	case grant.Entry != entry:
		return api.ReasonOtherSite
	case int(grant.TypedCharacters)+typed > api.MaxGrantTypedCharacters:
		return api.ReasonTypingBudget
	}
	return ""
}

// actionEvent is the data of the events about one action.
type actionEvent struct {
	Kind        api.ActionKind   `json:"kind"`
	Via         string           `json:"via,omitzero"`
	Reason      api.ActionReason `json:"reason,omitzero"`
	TaskGrantID *uuid.UUID       `json:"task_grant_id,omitzero"`
	ApprovalID  *uuid.UUID       `json:"approval_id,omitzero"`
	TaskID      *uuid.UUID       `json:"task_id,omitzero"`
}

func (r *request) event(kind audit.EventType, subject uuid.UUID, data actionEvent) audit.Entry {
	data.Kind = r.Action.Kind
	data.TaskID = r.taskID
	return audit.Entry{Type: kind, Actor: r.owner.ID, Credential: r.credential, Subject: subject.String(), Data: data}
}

// spend counts an action against a grant. Promise 3 rests on the owner's lock, which is held from
// before the grant was read until this count has committed.
func (b *batch) spend(r *request, grant *store.TaskGrant) *api.ActionDecision {
	grant.ActionsUsed++
	grant.TypedCharacters += r.typed()
	b.markChanged(grant)
	b.remember(r, &grant.ID, nil)
	b.spent = append(b.spent, r.owner.ID)
	b.events = append(b.events, r.event(audit.ActionAuthorized, grant.ID, actionEvent{Via: api.ViaTaskGrant, TaskGrantID: &grant.ID}))
	if grant.ActionsUsed == api.MaxGrantActions {
		b.endGrant(uuid.Nil, grant, api.GrantExhausted)
	}
	return &api.ActionDecision{
		Decision: api.ActionAllow,
		Via:      api.ViaTaskGrant,
		NotAfter: b.now.Add(api.AllowanceLifetime),
		Grant:    grantView(grant),
	}
}

func (r *request) typed() int32 { return int32(r.verdict.Typed) } //nolint:gosec // Bounded by the size of a request.

func (b *batch) refuse(r *request, reason api.ActionReason) *api.ActionDecision {
	b.events = append(b.events, r.event(audit.ActionDenied, r.holder, actionEvent{Reason: reason}))
	return denial(reason)
}

func denial(reason api.ActionReason) *api.ActionDecision {
	return &api.ActionDecision{Decision: api.ActionDeny, Reason: reason, Detail: reason.Explain()}
}

// remember stores the action under its id, for repeats in this batch and later ones.
func (b *batch) remember(r *request, grantID, cardID *uuid.UUID) {
	b.earlier[actionKey{r.session, r.ActionID}] = store.EarlierActionsRow{
		GrantID:    grantID,
		ApprovalID: cardID,
		CreatedAt:  b.now,
		Digest:     r.digest,
	}
	var (
		grant, card uuid.UUID
		typed       int32
		facts       []byte
	)
	if grantID != nil {
		grant = *grantID
		typed = r.typed()
		facts = r.sealed
	} else if cardID != nil {
		card = *cardID
	}
	a := &b.actions
	a.CreatedAt = b.now
	a.SessionKeys = append(a.SessionKeys, r.session)
	a.ActionIds = append(a.ActionIds, r.ActionID)
	a.Ids = append(a.Ids, r.id)
	a.OwnerIds = append(a.OwnerIds, r.owner.ID)
	a.GrantIds = append(a.GrantIds, grant)
	a.ApprovalIds = append(a.ApprovalIds, card)
	a.TypedCharacters = append(a.TypedCharacters, typed)
	a.Digests = append(a.Digests, r.digest)
	a.Facts = append(a.Facts, facts)
}
