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

// overlappingRound is how many requests make it worth starting a round before the last has committed.
const overlappingRound = 24

type decisionCall = coalesce.Call[*request, *api.ActionDecision]

type actionKey struct {
	session  uuid.UUID
	actionID string
}

// A round decides a batch of requests in order, each seeing the effects of
// those before it. Spending needs no statement of its own.
type round struct {
	*ledger
	latest  map[uuid.UUID]*store.TaskGrant // by session
	earlier map[actionKey]store.EarlierActionsRow
	actions store.CreateActionsParams
	spent   []uuid.UUID // owners
}

func (s *server) decideAll(ctx context.Context, calls []*decisionCall) error {
	keys := store.EarlierActionsParams{
		OwnerIds:    coalesce.Inputs(calls, func(r *request) uuid.UUID { return r.owner.ID }),
		SessionKeys: coalesce.Inputs(calls, func(r *request) uuid.UUID { return r.session }),
		ActionIds:   coalesce.Inputs(calls, func(r *request) string { return r.ActionID }),
	}
	var d round
	var grants []store.LatestGrantsRow
	readGrants := func(read *store.Queries) (err error) {
		grants, err = read.LatestGrants(ctx, store.LatestGrantsParams(keys))
		return err
	}
	err := s.changeAfter(ctx, keys.OwnerIds, readGrants, func(l *ledger) (err error) {
		d.ledger = l
		if err := d.load(ctx, keys, grants); err != nil {
			return err
		}
		for _, call := range calls {
			call.Out, err = d.decide(ctx, call.In)
			// A refusal is one call's own; any other failure has spoilt the transaction.
			if refusal, ok := err.(*api.Error); ok { //nolint:errorlint // The database's errors wrap refusals.
				call.Err = refusal
			} else if err != nil {
				return err
			}
		}
		if len(d.actions.Ids) == 0 {
			return nil
		}
		return l.write.CreateActions(ctx, d.actions)
	})
	s.meters.moved(d.spent)
	return err
}

func (d *round) load(ctx context.Context, keys store.EarlierActionsParams, grants []store.LatestGrantsRow) error {
	d.latest = make(map[uuid.UUID]*store.TaskGrant, len(grants))
	d.earlier = make(map[actionKey]store.EarlierActionsRow, len(keys.ActionIds))
	allNew := len(grants) == len(keys.ActionIds)
	for i := range grants {
		grant := &grants[i].TaskGrant
		d.latest[grant.SessionKey], allNew = d.track(grant), allNew && !grants[i].Repeated
	}
	if allNew {
		return nil
	}
	earlier, err := d.read.EarlierActions(ctx, keys)
	for _, row := range earlier {
		d.earlier[actionKey{row.SessionKey, row.ActionID}] = row
	}
	return err
}

func (d *round) decide(ctx context.Context, r *request) (*api.ActionDecision, error) {
	grant := d.latest[r.session]
	if grant != nil {
		d.lapseGrant(grant, r.owner.Generation)
	}
	earlier, repeated := d.earlier[actionKey{r.session, r.ActionID}]
	switch {
	case repeated && !bytes.Equal(earlier.Digest, r.digest):
		return nil, api.Conflict.Errorf("this action_id was used for a different action; give each action its own")
	case r.paused:
		// Nothing is remembered, so the same call works once the pause is over.
		return d.refuse(r, api.ReasonPaused), nil
	case repeated:
		return d.repeat(ctx, r, earlier)
	case r.verdict.Denied():
		d.remember(r, nil, nil)
		return d.refuse(r, r.verdict.Reason), nil
	case r.verdict.Reason != "":
		return d.ask(ctx, r, r.verdict.Reason, "")
	}
	entry := r.verdict.Site.String()
	if !d.covers(r.owner.ID, entry) {
		return d.ask(ctx, r, d.uncovered(), "")
	}
	if reason := shortfall(grant, entry, r.verdict.Typed); reason != "" {
		return d.ask(ctx, r, reason, entry)
	}
	return d.spend(r, grant), nil
}

func (d *round) uncovered() api.ActionReason {
	if d.Config.TaskGrantsEnabled {
		return api.ReasonSiteNotListed
	}
	return api.ReasonNoGrant
}

// shortfall says why a session's latest grant does not cover a harmless action on a listed entry.
func shortfall(grant *store.TaskGrant, entry string, typed int) api.ActionReason {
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
	data.Kind, data.TaskID = r.Action.Kind, r.taskID
	return audit.Entry{Type: kind, Actor: r.owner.ID, Credential: r.credential, Subject: subject.String(), Data: data}
}

func (d *round) spend(r *request, grant *store.TaskGrant) *api.ActionDecision {
	grant.ActionsUsed++
	grant.TypedCharacters += r.typed()
	d.touch(grant)
	d.remember(r, &grant.ID, nil)
	d.spent = append(d.spent, r.owner.ID)
	d.events = append(d.events, r.event(audit.ActionAuthorized, grant.ID, actionEvent{Via: api.ViaTaskGrant, TaskGrantID: &grant.ID}))
	if grant.ActionsUsed == api.MaxGrantActions {
		d.endGrant(uuid.Nil, grant, api.GrantExhausted)
	}
	return &api.ActionDecision{Decision: api.ActionAllow, Via: api.ViaTaskGrant, NotAfter: d.now.Add(api.AllowanceLifetime), Grant: grantView(grant)}
}

func (r *request) typed() int32 { return int32(r.verdict.Typed) } //nolint:gosec // Bounded by the size of a request.

func (d *round) refuse(r *request, reason api.ActionReason) *api.ActionDecision {
	d.events = append(d.events, r.event(audit.ActionDenied, r.holder, actionEvent{Reason: reason}))
	return denial(reason)
}

func denial(reason api.ActionReason) *api.ActionDecision {
	return &api.ActionDecision{Decision: api.ActionDeny, Reason: reason, Detail: reason.Explain()}
}

// remember stores the action under its id, for repeats in this round and later ones.
func (d *round) remember(r *request, grantID, cardID *uuid.UUID) {
	d.earlier[actionKey{r.session, r.ActionID}] = store.EarlierActionsRow{GrantID: grantID, ApprovalID: cardID, CreatedAt: d.now, Digest: r.digest}
	var (
		grant, card uuid.UUID
		typed       int32
		facts       []byte
	)
	if grantID != nil {
		grant, typed, facts = *grantID, r.typed(), r.sealed
	} else if cardID != nil {
		card = *cardID
	}
	a := &d.actions
	a.CreatedAt = d.now
	a.SessionKeys, a.ActionIds = append(a.SessionKeys, r.session), append(a.ActionIds, r.ActionID)
	a.Ids, a.OwnerIds = append(a.Ids, r.id), append(a.OwnerIds, r.owner.ID)
	a.GrantIds, a.ApprovalIds = append(a.GrantIds, grant), append(a.ApprovalIds, card)
	a.TypedCharacters, a.Digests, a.Facts = append(a.TypedCharacters, typed), append(a.Digests, r.digest), append(a.Facts, facts)
}
