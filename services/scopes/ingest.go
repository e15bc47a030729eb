package scopes

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/services/scopes/internal/rules"
	"github.com/ambitworks/ambit/services/scopes/internal/scope"
	"github.com/ambitworks/ambit/services/scopes/internal/source"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

// urlSecretSeparator separates a generic webhook's id from its secret in the URL.
const urlSecretSeparator = "_"

var errNoHook = api.NotFound.Errorf("no webhook has this URL")

// hook is a webhook with its secrets opened. It is read afresh for each batch of deliveries, so a
// revocation binds every delivery that arrives after it (promise 1).
type hook struct {
	store.Webhook
	secrets []string
	routing rules.Routing
	// revoked is set if its endpoint is revoked, or its owner was deactivated or made an administrator.
	revoked bool
	// now is the database's time, by which a signature's age is judged.
	now time.Time
}

func (s *scopes) deliver(ctx context.Context, _ *auth.Caller, in *api.Delivery) (*api.DeliveryReceipt, error) {
	h, delivery, err := s.verify(ctx, in)
	if err != nil {
		return nil, err
	}
	routing := h.routing
	if in.Queue != "" {
		if !h.QueueFromUrl {
			return nil, api.Invalid("queue", "this webhook was not created with queue_from_url")
		}
		if err := scope.CheckQueue("queue", in.Queue); err != nil {
			return nil, err
		}
		routing.Queue = in.Queue
	}
	if delivery.Ping {
		outcome := api.DeliveryOutcome{Outcome: api.DeliveryPing}
		return &api.DeliveryReceipt{DeliveryOutcome: outcome, Challenge: delivery.Challenge, Empty: delivery.EmptyAnswer}, nil
	}

	a := s.newArrival(h, delivery, routing.Queue)
	if h.revoked {
		// The agent that held the endpoint may know the secret. So the delivery is held
		// even if another of the owner's endpoints has the queue.
		a.verdict = rules.Verdict{
			Action: api.RuleQuarantine,
			Queue:  routing.Queue,
			Reason: api.HeldEndpointEnded,
			Detail: "the webhook's endpoint has ended",
		}
	} else {
		a.verdict = routing.Route(delivery.Event, delivery.Payload.JSON)
	}
	outcome, err := s.takeIn(ctx, a)
	if errors.Is(err, errBodySeen) {
		a.identifyByIDAlone()
		if !delivery.IsDispatch() {
			a.holdAsReplay()
		}
		outcome, err = s.takeIn(ctx, a)
	}
	notGranted := outcome.Outcome == api.DeliveryQuarantined && (h.revoked || a.verdict.Reason == api.HeldNotGranted)
	if notGranted && !source.StopsAfterRefusals(h.SourceType) {
		return nil, api.NotGranted.Errorf("%s; the delivery waits in its owner's quarantine", a.verdict.Detail).With("queue", a.verdict.Queue)
	}
	return &api.DeliveryReceipt{DeliveryOutcome: outcome, Empty: delivery.EmptyAnswer}, err
}

// takeIn stores a delivery where its verdict says.
func (s *scopes) takeIn(ctx context.Context, a *arrival) (api.DeliveryOutcome, error) {
	if err := s.holdIfOverQuota(ctx, a); err != nil {
		return api.DeliveryOutcome{}, err
	}
	if a.verdict.Action == api.RuleQuarantine {
		return s.holds.Do(ctx, a)
	}
	return s.accepted.Do(ctx, a)
}

// verify finds the webhook and checks the delivery's signature. It stores nothing.
func (s *scopes) verify(ctx context.Context, in *api.Delivery) (*hook, source.Delivery, error) {
	name, urlSecret, _ := strings.Cut(in.Hook, urlSecretSeparator)
	id, err := uuid.Parse(name)
	if err != nil {
		return nil, source.Delivery{}, errNoHook
	}
	if encoding := in.Header.Get("Content-Encoding"); encoding != "" && !strings.EqualFold(encoding, "identity") {
		return nil, source.Delivery{}, api.UnsupportedEncoding.Errorf("send the body uncompressed, without a Content-Encoding")
	}
	h, err := s.hooks.Do(ctx, id)
	if err != nil {
		return nil, source.Delivery{}, err
	}
	delivery, err := source.Open(h.SourceType, source.Request{Header: in.Header.Get, Body: in.Body, URLSecret: urlSecret}, h.secrets, h.now)
	switch {
	case err == nil:
		return h, delivery, nil
	case h.SourceType == source.Generic:
		// Its secret is part of its URL, so a wrong one must look like any other unknown URL.
		return nil, delivery, errNoHook
	default:
		return nil, delivery, api.Unauthenticated.Errorf("%s: %v", h.SourceType, err)
	}
}

// resolveHooks reads each webhook of a batch once, with its owner's account and granted queues.
func (s *scopes) resolveHooks(ctx context.Context, calls []*coalesce.Call[uuid.UUID, *hook]) error {
	hooks := map[uuid.UUID]*hook{}
	for _, call := range calls {
		hooks[call.In] = nil
	}
	rows, err := store.New(s.DB.With(lookingUp)).ResolveWebhooks(ctx, slices.Collect(maps.Keys(hooks)))
	if err != nil {
		return err
	}
	owners := make([]uuid.UUID, len(rows))
	for i := range rows {
		owners[i] = rows[i].Webhook.OwnerID
	}
	states, err := s.Directory.AccountStates(ctx, owners)
	if err != nil {
		return err
	}
	failures := map[uuid.UUID]error{}
	for _, row := range rows {
		hooks[row.Webhook.ID], failures[row.Webhook.ID] = s.openHook(row, states[row.Webhook.OwnerID])
	}
	for _, call := range calls {
		call.Out = hooks[call.In]
		call.Err = failures[call.In]
		if call.Out == nil && call.Err == nil {
			call.Err = errNoHook
		}
	}
	return nil
}

func (s *scopes) openHook(row store.ResolveWebhooksRow, owner internalapi.AccountState) (*hook, error) {
	h := &hook{
		Webhook: row.Webhook,
		now:     row.Now,
		revoked: !owner.Honors(row.Generation),
		routing: rules.Routing{Queue: row.Webhook.Queue, Granted: row.Granted},
	}
	sealed := [][]byte{h.Secret}
	if h.OldSecretUntil != nil && h.now.Before(*h.OldSecretUntil) {
		sealed = append(sealed, h.OldSecret)
	}
	for _, box := range sealed {
		secret, err := s.Vault.Open(h.ID, secretField, box)
		if err != nil {
			return nil, err
		}
		h.secrets = append(h.secrets, string(secret))
	}
	return h, json.Unmarshal(h.Rules, &h.routing.Rules)
}
