package scopes

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/scopes/internal/scope"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

// widen previews and applies by the same steps, so the two cannot disagree. It touches no credential.
func (s *scopes) widen(ctx context.Context, caller *auth.Caller, in *api.Widening) (*api.WideningResult, error) {
	result := &api.WideningResult{}
	return result, s.change(ctx, caller, func(tx *pg.Tx, q *store.Queries) error {
		endpoint, err := lockActiveEndpoint(ctx, q, caller, in.Ref)
		if err != nil {
			return err
		}
		result.Before = scopeOf(endpoint)
		if result.After, err = scope.Widen(result.Before, in); err != nil {
			return err
		}
		changes := scope.Changes(result.Before, result.After)
		if len(changes) == 0 {
			return nil
		}
		for _, change := range changes {
			result.Changed = append(result.Changed, change.Field)
		}
		if err := describeGains(ctx, q, caller, endpoint.ID, result); err != nil {
			return err
		}
		result.Applied = in.Confirm
		result.RequiresConfirmation = !in.Confirm
		if !in.Confirm {
			return nil
		}
		if err := storeWidening(ctx, store.New(tx.Later()), caller, endpoint.ID, result.After, changes); err != nil {
			return err
		}
		return s.record(ctx, tx, caller, audit.EndpointWidened, endpoint.ID,
			audit.Data{"slug": endpoint.Slug, "changed": result.Changed, "before": result.Before, "after": result.After})
	})
}

// describeGains fills in what else the widening affects. All of an owner's webhooks may route to a
// queue that any of their endpoints has, so a new queue is a gain for the other endpoints too.
func describeGains(ctx context.Context, q *store.Queries, caller *auth.Caller, widened uuid.UUID, result *api.WideningResult) error {
	granted, err := grantedQueues(ctx, q, caller)
	gained := slices.DeleteFunc(slices.Clone(result.After.WebhookQueues), func(queue string) bool { return slices.Contains(granted, queue) })
	if err != nil || len(gained) == 0 {
		return err
	}
	active, err := activeEndpoints(ctx, q, caller)
	if err != nil {
		return err
	}
	for _, other := range active {
		if other.ID != widened {
			result.AlsoAffects = append(result.AlsoAffects, other.Slug)
		}
	}
	result.Releasable, err = q.HeldForQueues(ctx, store.HeldForQueuesParams{OwnerID: caller.Account.ID, Queues: gained})
	return err
}

func storeWidening(ctx context.Context, q *store.Queries, caller *auth.Caller, id uuid.UUID, after api.EndpointScope, changes []scope.Change) error {
	owner := caller.Account
	for _, change := range changes {
		encodedBefore, errBefore := api.Marshal(change.Before)
		encodedAfter, errAfter := api.Marshal(change.After)
		err := errors.Join(errBefore, errAfter, q.RecordWidening(ctx, store.RecordWideningParams{
			ID:         api.NewID(),
			OwnerID:    owner.ID,
			EndpointID: id,
			ActorID:    owner.ID,
			Actor:      owner.Username,
			Field:      change.Field,
			Before:     encodedBefore,
			After:      encodedAfter,
		}))
		if err != nil {
			return err
		}
	}
	return q.WidenEndpoint(ctx, store.WidenEndpointParams{
		OwnerID:            owner.ID,
		ID:                 id,
		ScopeVerbs:         after.ScopeVerbs,
		WebhookQueues:      after.WebhookQueues,
		WebhookSourceTypes: after.WebhookSourceTypes,
		WebhookMax:         toInt32(after.WebhookMax),
	})
}

func (s *scopes) listWidenings(ctx context.Context, caller *auth.Caller, in *api.EndpointPage) (*api.List[api.WideningRecord], error) {
	q := s.read(caller)
	endpoint, err := findEndpoint(ctx, q, caller, in.Ref)
	if err != nil {
		return nil, err
	}
	rows, err := q.ListWidenings(ctx, store.ListWideningsParams{
		OwnerID:    caller.Account.ID,
		EndpointID: endpoint.ID,
		BeforeID:   paging.Before(in.Cursor),
		RowLimit:   paging.RowLimit(in.Limit),
	})
	if err != nil {
		return nil, err
	}
	return paging.NewList(in.Page, rows, func(row store.EndpointScopeWidening) (api.WideningRecord, uuid.UUID, error) {
		return api.WideningRecord{
			Field:     row.Field,
			Before:    row.Before,
			After:     row.After,
			Actor:     row.Actor,
			ActorID:   row.ActorID,
			CreatedAt: row.CreatedAt,
		}, row.ID, nil
	})
}
