package scopes

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/token"
	"github.com/ambitworks/ambit/services/scopes/internal/scope"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

// resolveTokens authenticates a batch of endpoint tokens. It asks the database and authz every
// time, so that a revocation or a deactivation binds the next call (promise 1).
func (s *scopes) resolveTokens(ctx context.Context, calls []*coalesce.Call[string, *auth.Caller]) error {
	tokens, places := coalesce.Distinct(calls, func(secret string) string { return secret })
	hashes := token.HashAll(tokens)
	endpoints, err := store.New(s.DB.With(lookingUp)).ResolveEndpoints(ctx, hashes)
	if err != nil {
		return err
	}
	owners := make([]uuid.UUID, len(endpoints))
	for i := range endpoints {
		owners[i] = endpoints[i].OwnerID
	}
	states, err := s.Directory.AccountStates(ctx, owners)
	if err != nil {
		return err
	}
	callers := make(map[string]*auth.Caller, len(endpoints))
	for i := range endpoints {
		endpoint := &endpoints[i]
		if owner := states[endpoint.OwnerID]; endpoint.State == api.EndpointStateActive && owner.Honors(endpoint.Generation) {
			callers[string(endpoint.TokenHash)] = &auth.Caller{
				Kind:           api.EndpointToken,
				CredentialID:   endpoint.ID,
				CredentialName: endpoint.Slug,
				Account:        owner.Principal,
				Paused:         owner.Paused,
				Verbs:          endpoint.ScopeVerbs,
				Record:         endpoint,
			}
		}
	}
	for i, call := range calls {
		call.Out = callers[string(hashes[places[i]])]
		if call.Out == nil {
			call.Err = api.Unauthenticated
		}
	}
	return nil
}

// endpointOf is the endpoint whose token is calling, or nil for a person.
func endpointOf(caller *auth.Caller) *store.Endpoint {
	endpoint, _ := caller.Record.(*store.Endpoint)
	return endpoint
}

// reachesQueue reports whether the caller may see a queue of its account.
func reachesQueue(caller *auth.Caller, queue string) bool {
	endpoint := endpointOf(caller)
	return endpoint == nil || slices.Contains(endpoint.ScopeQueues, queue)
}

// requireQueue refuses a queue that the caller has named and may not see.
func requireQueue(caller *auth.Caller, queue string) error {
	if err := scope.CheckQueue("queue", queue); err != nil || reachesQueue(caller, queue) {
		return err
	}
	return api.NotGranted.Errorf("this endpoint's queues are %s, not %s", strings.Join(endpointOf(caller).ScopeQueues, ", "), queue)
}
