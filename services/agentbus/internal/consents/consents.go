// Package consents holds standing consent: an employee's agreement, given once, that
// one channel or one schedule may run a playbook without asking each time.
package consents

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/agentbus/internal/apps"
	"github.com/ambitworks/ambit/services/agentbus/internal/consents/internal/store"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
	"github.com/ambitworks/ambit/services/agentbus/internal/schedules"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks"
)

type server struct {
	*service.Env
	routes *routes.Catalog
	apps   *apps.Catalog
	tasks  *tasks.Service
}

const (
	// scheduleInterval is how late an occurrence may be.
	scheduleInterval = 2 * time.Second
	// lapseInterval is how late the end of a consent may be audited. No refusal waits for it.
	lapseInterval = 30 * time.Second
	sweepRows     = 200
)

// Start serves the operations on standing consent, and runs the schedules.
func Start(env *service.Env, routeCatalog *routes.Catalog, appCatalog *apps.Catalog, taskService *tasks.Service) {
	s := &server{Env: env, routes: routeCatalog, apps: appCatalog, tasks: taskService}
	taskService.Consents = s
	bus.Handle(env.Server, api.GiveConsent, s.give)
	bus.Handle(env.Server, api.ListConsents, s.list)
	bus.Handle(env.Server, api.GetConsent, s.get)
	bus.Handle(env.Server, api.ListConsentTasks, s.listTasks)
	bus.Handle(env.Server, api.RevokeConsent, s.revoke)
	env.Keep(service.Kept{Kind: api.KeptTasks, Measure: measure, Prune: prune})
	env.Every(min(scheduleInterval, env.Config.WorkerStaleAfter/10), "run schedules", s.runSchedules)
	env.Every(lapseInterval, "end the standing consents that no longer hold", s.sweep, apps.ChangedTopic, bus.DeactivationsTopic)
}

// termsField is the sealed field of a consent.
const termsField = "terms"

// terms are the part of a consent that may hold business values. They never change.
type terms struct {
	Schedule *api.Schedule        `json:"schedule,omitzero"`
	Bounds   map[string]api.Bound `json:"bounds,omitempty"`
}

// consent is a stored consent, unsealed.
type consent struct {
	store.StandingConsent
	terms
	basis  basis
	missed []api.MissedOccurrence
	// times is nil for a channel's consent.
	times *schedules.Schedule
}

func (s *server) open(row store.StandingConsent) (*consent, error) {
	c := &consent{StandingConsent: row}
	err := s.Vault.OpenJSON(row.ID, termsField, row.SealedTerms, &c.terms)
	if err == nil {
		err = json.Unmarshal(row.Basis, &c.basis)
	}
	if err == nil {
		err = json.Unmarshal(row.Missed, &c.missed)
	}
	if err == nil && c.Schedule != nil {
		c.times, err = schedules.Parse(c.Schedule.Cron, c.Schedule.TimeZone)
	}
	return c, err
}

func (c *consent) active() bool { return api.ConsentStatus(c.Status) == api.ConsentActive }

// queries runs each query as a transaction of its own.
func (s *server) queries(access pg.Access) *store.Queries { return store.New(s.DB.With(access)) }

// change runs work on a consent that is locked, unless it has ended. It returns the consent as work has left it.
func (s *server) change(ctx context.Context, owner, id uuid.UUID, work func(*pg.Tx, *consent) error) (c *consent, err error) {
	err = s.DB.Tx(ctx, pg.As(owner), func(tx *pg.Tx) error {
		row, err := store.New(tx).LockConsent(ctx, store.LockConsentParams{ID: id, OwnerID: owner})
		if err != nil {
			return err
		}
		if c, err = s.open(row); err != nil || !c.active() {
			return err
		}
		return work(tx, c)
	})
	return c, err
}

// record audits a change, and wakes the employee's live pages once it has committed. actor is uuid.Nil for the system.
func (s *server) record(ctx context.Context, tx *pg.Tx, c store.StandingConsent, kind audit.EventType, actor uuid.UUID, facts audit.Data) error {
	tx.AfterCommit(func() { s.Signals.Notify(bus.AccountTopic(c.OwnerID)) })
	return s.Audit.Record(ctx, tx, event(c, kind, actor, facts))
}

func event(c store.StandingConsent, kind audit.EventType, actor uuid.UUID, facts audit.Data) audit.Entry {
	facts["route"] = c.Route
	facts["assignee_id"] = c.OwnerID
	return audit.Entry{Type: kind, Actor: actor, Subject: c.ID.String(), Data: facts}
}

func (s *server) get(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.StandingConsent, error) {
	c, err := s.read(ctx, caller.Account.ID, in.ID)
	if err != nil {
		return nil, err
	}
	return new(c.view()), nil
}

// read returns one consent as it now stands.
func (s *server) read(ctx context.Context, owner, id uuid.UUID) (*consent, error) {
	row, err := s.queries(pg.As(owner)).GetConsent(ctx, store.GetConsentParams{ID: id, OwnerID: owner})
	if err != nil {
		return nil, err
	}
	settled, _, err := s.settle(ctx, row)
	if err != nil {
		return nil, err
	}
	return settled[0], nil
}

func (s *server) list(ctx context.Context, caller *auth.Caller, page *api.Page) (*api.List[api.StandingConsent], error) {
	owner := caller.Account.ID
	rows, err := s.queries(pg.As(owner)).ListConsents(ctx, store.ListConsentsParams{
		OwnerID: owner, Before: paging.Before(page.Cursor), RowLimit: paging.RowLimit(page.Limit),
	})
	if err != nil {
		return nil, err
	}
	settled, _, err := s.settle(ctx, rows...)
	if err != nil {
		return nil, err
	}
	fitted := paging.Fit(*page, settled, api.MaxTaskPageBytes, func(c *consent) int { return len(c.SealedTerms) + len(c.Missed) })
	return paging.NewList(fitted, settled, func(c *consent) (api.StandingConsent, uuid.UUID, error) { return c.view(), c.ID, nil })
}

func (s *server) listTasks(ctx context.Context, caller *auth.Caller, in *api.ConsentPage) (*api.List[api.Task], error) {
	if _, err := s.read(ctx, caller.Account.ID, in.ID); err != nil {
		return nil, err
	}
	return s.tasks.OfConsent(ctx, caller, in)
}

func (c *consent) view() api.StandingConsent {
	shown := api.StandingConsent{
		ID: c.ID, Status: api.ConsentStatus(c.Status), RouteTitle: c.RouteTitle, ChannelName: c.ChannelName,
		ConsentTerms: api.ConsentTerms{
			Route: c.Route, ChannelID: c.ChannelID, Schedule: c.Schedule, Bounds: c.Bounds, MaxTasks: int(c.MaxTasks), ExpiresAt: c.ExpiresAt.UTC(),
		},
		UsedTasks: int(c.UsedTasks), LastUsedAt: c.LastUsedAt, MissedCount: int(c.MissedCount), Missed: c.missed,
		CreatedAt: c.CreatedAt.UTC(), EndedAt: c.EndedAt,
	}
	left := int(c.MaxTasks - c.UsedTasks)
	if left == 0 && (c.active() || shown.Status == api.ConsentExpired) {
		shown.Status = api.ConsentUsedUp
	}
	if c.NextAt != nil {
		const runsShown = 3
		shown.NextRuns = c.times.Upcoming(*c.NextAt, c.ExpiresAt, min(left, runsShown))
	}
	return shown
}
