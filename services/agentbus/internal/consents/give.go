package consents

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/services/agentbus/internal/consents/internal/bounds"
	"github.com/ambitworks/ambit/services/agentbus/internal/consents/internal/store"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
	"github.com/ambitworks/ambit/services/agentbus/internal/schedules"
)

func (s *server) give(ctx context.Context, caller *auth.Caller, in *api.NewStandingConsent) (*api.StandingConsent, error) {
	if (in.ChannelID == nil) == (in.Schedule == nil) {
		return nil, api.Invalid("channel_id", "give either this or schedule")
	}
	wanted := store.StandingConsent{OwnerID: caller.Account.ID, Route: in.Route, ChannelID: in.ChannelID}
	now, err := s.readPresent(ctx, wanted)
	if err != nil {
		return nil, err
	}
	r, err := s.allowedRoute(ctx, wanted, now)
	if err != nil {
		return nil, err
	}
	given := now.basisOf(wanted)
	switch {
	case !in.RouteUpdatedAt.IsZero() && !in.RouteUpdatedAt.Equal(r.UpdatedAt):
		return nil, api.Conflict.Errorf("the route has changed since you saw it; read it again")
	case given.Binding < 0:
		return nil, api.NotFound.Errorf("no channel of yours has this channel_id")
	case !in.ExpiresAt.After(now.time) || in.ExpiresAt.Sub(now.time) > api.MaxConsentLifetime:
		return nil, api.Invalid("expires_at", "must lie in the next %.0f days", api.MaxConsentLifetime.Hours()/24)
	}
	limits, err := bounds.Compile(in.Bounds, r.Parameters())
	if err != nil {
		return nil, routes.Invalid(err)
	}
	row := store.CreateConsentParams{
		ID: api.NewID(), OwnerID: wanted.OwnerID, Route: r.Key, RouteTitle: r.Title, ChannelID: in.ChannelID,
		MaxTasks: int32(in.MaxTasks), ExpiresAt: in.ExpiresAt, //nolint:gosec // The schema bounds it.
	}
	facts := audit.Data{"route_revision": r.Revision(), "max_tasks": in.MaxTasks, "expires_at": in.ExpiresAt.UTC(), "bounded": slices.Sorted(maps.Keys(in.Bounds))}
	if in.ChannelID != nil {
		row.ChannelName = now.channels[*in.ChannelID].Name
		facts["channel_id"] = in.ChannelID
	} else {
		if err := s.checkSchedule(ctx, in.Schedule, r, limits, now, &row); err != nil {
			return nil, err
		}
		facts["cron"] = in.Schedule.Cron
		facts["time_zone"] = in.Schedule.TimeZone
	}
	if err := s.seal(&row, in.ConsentTerms, given); err != nil {
		return nil, err
	}
	stored, err := s.store(ctx, row, facts)
	if err != nil {
		return nil, err
	}
	c, err := s.open(stored)
	if err != nil {
		return nil, err
	}
	return new(c.view()), nil
}

func (s *server) allowedRoute(ctx context.Context, wanted store.StandingConsent, now *present) (*routes.Saved, error) {
	r, err := now.routes.Playbook(wanted.Route)
	switch {
	case err != nil:
		return nil, err
	case !now.employees[questionAbout(wanted)].Granted:
		denial := audit.Entry{Type: audit.TaskDenied, Actor: wanted.OwnerID, Subject: r.Key, Data: audit.Data{
			"stage": "consent", "reason": api.RouteDenied, "route": r.Key,
		}}
		return nil, cmp.Or[error](s.Audit.RecordAlone(ctx, denial), routes.NotGranted(r.Key))
	case !r.Unattended:
		return nil, api.Conflict.Errorf("route %s takes a confirmation for each task; an administrator can mark it `unattended`", r.Key)
	}
	return r, nil
}

// checkSchedule completes a schedule with its time zone and its defaults, and writes its first occurrence into row.
func (s *server) checkSchedule(ctx context.Context, schedule *api.Schedule, r *routes.Saved, limits bounds.Bounds, now *present, row *store.CreateConsentParams) error {
	if schedule.TimeZone == "" {
		settings, err := bus.Call(ctx, s.Bus, internalapi.ReadSettings, bus.From{}, api.Empty{})
		if err != nil {
			return err
		}
		schedule.TimeZone = settings.TimeZone
	}
	times, err := schedules.Parse(schedule.Cron, schedule.TimeZone)
	if errors.Is(err, schedules.ErrZone) {
		return api.Invalid("schedule.time_zone", "%v", err)
	}
	if err != nil {
		return api.Invalid("schedule.cron", "%v", err)
	}
	first := times.Next(now.time)
	if first.IsZero() || !first.Before(row.ExpiresAt) {
		return api.Invalid("expires_at", "comes before the schedule's first occurrence")
	}
	row.NextAt = &first

	preparer, err := s.routes.Preparer(ctx, r)
	if err != nil {
		return err
	}
	schedule.Params, err = preparer.Keep(schedule.Params)
	if wrong, ok := errors.AsType[*route.FieldError](err); ok {
		return api.Invalid("schedule."+wrong.Field, "%s", wrong.Message)
	}
	values, err := preparer.Bind(route.Message{}, schedule.Params, preparer.Locale)
	if name := limits.Outside(values); err == nil && name != "" {
		return api.Invalid("schedule.params."+name, "lies outside its bound")
	}
	return err
}

func (s *server) seal(row *store.CreateConsentParams, agreed api.ConsentTerms, given basis) (err error) {
	if row.Basis, err = api.Marshal(given); err != nil {
		return err
	}
	canonical, err := json.Marshal([]any{agreed, given}, json.Deterministic(true))
	if err != nil {
		return err
	}
	row.Digest = s.Vault.Digest(canonical)
	row.SealedTerms, err = s.Vault.SealJSON(row.ID, termsField, terms{Schedule: agreed.Schedule, Bounds: agreed.Bounds})
	return err
}

// store stores a consent, or returns the one in force that has the same terms.
// Promise 5: a request that is sent twice must not make a schedule that runs twice.
func (s *server) store(ctx context.Context, row store.CreateConsentParams, facts audit.Data) (stored store.StandingConsent, _ error) {
	err := s.DB.Tx(ctx, pg.As(row.OwnerID), func(tx *pg.Tx) error {
		if err := store.New(tx.Later()).LockOwner(ctx, row.OwnerID); err != nil {
			return err
		}
		queries := store.New(tx)
		inForce, err := queries.ActiveDigests(ctx, row.OwnerID)
		if err != nil {
			return err
		}
		for _, other := range inForce {
			if bytes.Equal(other.Digest, row.Digest) {
				stored, err = queries.GetConsent(ctx, store.GetConsentParams{ID: other.ID, OwnerID: row.OwnerID})
				return err
			}
		}
		if len(inForce) >= api.MaxStandingConsents {
			return api.Conflict.Errorf("you already have %d standing consents in force; revoke one", api.MaxStandingConsents)
		}
		if stored, err = queries.CreateConsent(ctx, row); err != nil {
			return err
		}
		return s.record(ctx, tx, stored, audit.ConsentGiven, row.OwnerID, facts)
	})
	return stored, err
}
