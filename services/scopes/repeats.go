package scopes

import (
	"cmp"
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/services/scopes/internal/rules"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

// errBodySeen says that nothing was stored, because the delivery's body came before under another id.
// It may still be a new event, so it must be taken in again after identifyByIDAlone.
var errBodySeen = errors.New("the body came before under another id")

// repeats tells from which of its identities are known whether the delivery has come before.
func (a *arrival) repeats(firstKnown, secondKnown bool) (bool, error) {
	hasID := a.identities[1] != uuid.Nil
	if hasID && firstKnown && !secondKnown {
		return false, errBodySeen
	}
	return firstKnown || secondKnown, nil
}

func (a *arrival) identifyByIDAlone() { a.identities[0] = a.identities[1] }

func (a *arrival) holdAsReplay() {
	a.verdict = rules.Verdict{
		Action: api.RuleQuarantine,
		Queue:  a.verdict.Queue,
		Reason: api.HeldAsReplay,
		Detail: "the same body came before under another delivery id",
	}
}

// answerRepeats answers each call whose delivery or body has become a todo before, and returns the others.
func answerRepeats(ctx context.Context, q *store.Queries, calls []*arrivalCall) ([]*arrivalCall, error) {
	if len(calls) == 0 {
		return nil, nil
	}
	earlier, err := q.FindDeliveries(ctx, store.FindDeliveriesParams{
		OwnerIds:        ownersOf(calls),
		Identities:      coalesce.Inputs(calls, func(a *arrival) uuid.UUID { return a.identities[0] }),
		OtherIdentities: coalesce.Inputs(calls, func(a *arrival) uuid.UUID { return a.identities[1] }),
	})
	todos := map[uuid.UUID]*uuid.UUID{}
	for _, row := range earlier {
		todos[idOrZero(row.Identity)] = &row.ID
		todos[idOrZero(row.OtherIdentity)] = &row.ID
	}
	delete(todos, uuid.Nil)
	var others []*arrivalCall
	for _, call := range calls {
		first := todos[call.In.identities[0]]
		second := todos[call.In.identities[1]]
		switch repeat, bodySeen := call.In.repeats(first != nil, second != nil); {
		case bodySeen != nil:
			call.Out = api.DeliveryOutcome{}
			call.Err = bodySeen
		case repeat:
			id := cmp.Or(second, first)
			call.Out = api.DeliveryOutcome{Outcome: api.DeliveryQueued, TodoID: id, Duplicate: *id != call.In.id}
		default:
			others = append(others, call)
		}
	}
	return others, err
}

// storeReleased stores a held delivery that its owner wants, even if the same body has become a todo meanwhile.
func storeReleased(ctx context.Context, q *store.Queries, call *arrivalCall) error {
	err := storeDeliveries(ctx, q, []*arrivalCall{call})
	if err != nil || !errors.Is(call.Err, errBodySeen) {
		return err
	}
	call.In.identifyByIDAlone()
	call.Err = nil
	return storeDeliveries(ctx, q, []*arrivalCall{call})
}
