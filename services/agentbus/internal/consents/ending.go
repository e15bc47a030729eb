package consents

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/agentbus/internal/apps"
	"github.com/ambitworks/ambit/services/agentbus/internal/consents/internal/store"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
)

// basis is the state of everything that a consent was given on. It is compared with the present before
// each use, so a change ends the consent at once, although whoever makes it knows nothing of consents.
// It holds counts and times of changes, so undoing one revives nothing.
type basis struct {
	Generation        int64  `json:"generation"`
	CredentialEndings int64  `json:"credential_endings"`
	RouteRevision     int64  `json:"route_revision"`
	Apps              string `json:"apps"`
	Accounts          string `json:"accounts"`
	// Binding is 0 for a schedule, and -1 for a channel that is not the employee's.
	Binding int64 `json:"binding"`
}

// lapse returns how a consent that was given on one basis stands on another.
func lapse(then, now basis) api.ConsentStatus {
	switch {
	case now.Generation != then.Generation || now.CredentialEndings != then.CredentialEndings:
		return api.ConsentCredentialsEnded
	case now.RouteRevision != then.RouteRevision:
		return api.ConsentRouteChanged
	case now.Apps != then.Apps:
		return api.ConsentAppChanged
	case now.Accounts != then.Accounts:
		return api.ConsentAccountChanged
	case now.Binding != then.Binding:
		return api.ConsentChannelRebound
	}
	return api.ConsentActive
}

// present is what some consents depend on, read afresh. No lock may be held meanwhile.
type present struct {
	time      time.Time
	routes    *routes.Set
	apps      *apps.Set
	employees map[internalapi.AccountQuery]internalapi.AccountState
	channels  map[uuid.UUID]store.ReadChannelsRow
}

func questionAbout(c store.StandingConsent) internalapi.AccountQuery {
	return internalapi.AccountQuery{AccountID: c.OwnerID, Route: c.Route, WithAppAccounts: true, WithChanges: true}
}

func (s *server) readPresent(ctx context.Context, rows ...store.StandingConsent) (*present, error) {
	now := &present{employees: map[internalapi.AccountQuery]internalapi.AccountState{}, channels: map[uuid.UUID]store.ReadChannelsRow{}}
	var questions []internalapi.AccountQuery
	var wanted store.ReadChannelsParams
	for _, row := range rows {
		questions = append(questions, questionAbout(row))
		wanted.Owners = append(wanted.Owners, row.OwnerID)
		if row.ChannelID != nil {
			wanted.Ids = append(wanted.Ids, *row.ChannelID)
		}
	}
	states, err := s.Directory.AskAll(ctx, questions)
	if err != nil {
		return nil, err
	}
	for i, state := range states {
		now.employees[questions[i]] = state
	}
	queries := s.queries(pg.As(wanted.Owners...))
	channels, err := queries.ReadChannels(ctx, wanted)
	if err != nil {
		return nil, err
	}
	for _, channel := range channels {
		now.channels[channel.ID] = channel
	}
	if now.routes, err = s.routes.Current(ctx); err != nil {
		return nil, err
	}
	if now.apps, err = s.apps.Current(ctx); err != nil {
		return nil, err
	}
	now.time, err = queries.Now(ctx)
	return now, err
}

func (now *present) basisOf(c store.StandingConsent) basis {
	employee := now.employees[questionAbout(c)]
	b := basis{Generation: employee.Generation, CredentialEndings: employee.Changes[internalapi.CredentialsEnded]}
	if c.ChannelID != nil {
		b.Binding = -1
		if channel, found := now.channels[*c.ChannelID]; found {
			b.Binding = channel.Binding
		}
	}
	if _, err := now.routes.Playbook(c.Route); err == nil {
		b.RouteRevision = now.routes.Revision(c.Route)
	}
	for _, origin := range now.routes.Origins([]string{c.Route}) {
		var key string
		if app := now.apps.ByOrigin[origin]; app != nil {
			key = app.Key
			b.Apps += fmt.Sprintf("%s %d;", key, app.UpdatedAt.UnixMicro())
			b.Accounts += fmt.Sprintf("%s %d;", key, employee.Changes[internalapi.AppAccountChanged+key])
		}
		if employee.AppAccounts[key] == "" {
			b.Accounts += fmt.Sprintf("%d;", employee.Changes[internalapi.ERPAccountChanged])
		}
	}
	return b
}

// settle unseals consents, and ends those that no longer hold. The present is nil if all had ended before.
func (s *server) settle(ctx context.Context, rows ...store.StandingConsent) (settled []*consent, now *present, _ error) {
	for _, row := range rows {
		c, err := s.open(row)
		if err == nil && c.active() && now == nil {
			now, err = s.readPresent(ctx, rows...)
		}
		if err == nil && c.active() {
			c, err = s.endIfLapsed(auth.WithCredential(ctx, auth.System), c, now)
		}
		if err != nil {
			return nil, nil, err
		}
		settled = append(settled, c)
	}
	return settled, now, nil
}

func (s *server) endIfLapsed(ctx context.Context, c *consent, now *present) (*consent, error) {
	status := lapse(c.basis, now.basisOf(c.StandingConsent))
	if !now.time.Before(c.ExpiresAt) {
		status = api.ConsentExpired
	}
	if status == api.ConsentActive {
		return c, nil
	}
	return s.change(ctx, c.OwnerID, c.ID, func(tx *pg.Tx, c *consent) error {
		if status == api.ConsentExpired {
			if err := s.missTheRest(ctx, tx, c); err != nil {
				return err
			}
		}
		return s.end(ctx, tx, c, status, uuid.Nil)
	})
}

// end ends a consent that is locked. Promise 1: its tasks leave the queue in the same transaction.
func (s *server) end(ctx context.Context, tx *pg.Tx, c *consent, status api.ConsentStatus, actor uuid.UUID) (err error) {
	c.StandingConsent, err = store.New(tx).EndConsent(ctx, store.EndConsentParams{ID: c.ID, OwnerID: c.OwnerID, Status: string(status)})
	if err != nil {
		return err
	}
	if err := s.record(ctx, tx, c.StandingConsent, audit.ConsentEnded, actor, audit.Data{"reason": status, "used": c.UsedTasks}); err != nil {
		return err
	}
	return s.tasks.WithdrawConsent(ctx, tx, c.OwnerID, c.ID, actor)
}

// revoke needs nothing but this service's own database.
func (s *server) revoke(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.StandingConsent, error) {
	c, err := s.change(ctx, caller.Account.ID, in.ID, func(tx *pg.Tx, c *consent) error {
		return s.end(ctx, tx, c, api.ConsentRevoked, c.OwnerID)
	})
	if err != nil {
		return nil, err
	}
	return new(c.view()), nil
}

// Check implements tasks.Consents.
func (s *server) Check(ctx context.Context, owner, id uuid.UUID) error {
	_, err := s.read(ctx, owner, id)
	if errors.Is(err, api.NotFound) {
		return nil // It has ended and been pruned since the task was looked at, so the task has left the queue.
	}
	return err
}

// sweep ends the consents that have lapsed and that nobody has used or looked at since, so that the audit log says so.
func (s *server) sweep(ctx context.Context) error {
	page := store.ActiveConsentsParams{RowLimit: sweepRows}
	var failures []error
	for {
		rows, err := s.queries(pg.For("sweep")).ActiveConsents(ctx, page)
		if len(rows) == 0 || err != nil {
			return errors.Join(append(failures, err)...)
		}
		_, _, err = s.settle(ctx, rows...)
		failures = append(failures, err)
		page.After = rows[len(rows)-1].ID
	}
}

// AfterRestore ends every consent, since any may have been spent or revoked after the backup. tx is the schema owner's.
func AfterRestore(ctx context.Context, env *service.Env, tx *pg.Tx, report *restore.Report) error {
	ended, err := store.New(tx).EndRestoredConsents(ctx)
	if err != nil {
		return err
	}
	events := make([]audit.Entry, len(ended))
	for i, c := range ended {
		events[i] = event(c, audit.ConsentEnded, uuid.Nil, audit.Data{"reason": c.Status, "used": c.UsedTasks})
	}
	report.ConsentsEnded = len(ended)
	return env.Audit.Record(ctx, tx, events...)
}
