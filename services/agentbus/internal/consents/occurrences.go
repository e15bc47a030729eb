package consents

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/consents/internal/store"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks"
)

// runSchedules makes the tasks that are due. Every replica runs it. An occurrence makes one task all the same,
// because the task is stored in the transaction that moves next_at past it, under the consent's lock.
func (s *server) runSchedules(ctx context.Context) error {
	if s.Disk.Low() {
		return nil // A schedule adds work, so it counts this as downtime.
	}
	for {
		rows, err := s.queries(pg.For("sweep")).DueConsents(ctx, sweepRows)
		if err != nil {
			return err
		}
		var failures []error
		for _, row := range rows {
			failures = append(failures, s.runSchedule(ctx, row))
		}
		if err := errors.Join(failures...); err != nil || len(rows) < sweepRows {
			return err
		}
	}
}

func (s *server) runSchedule(ctx context.Context, row store.StandingConsent) error {
	settled, now, err := s.settle(ctx, row)
	if err != nil || !settled[0].active() {
		return err
	}
	saved, err := now.routes.Playbook(row.Route)
	if err != nil {
		return err
	}
	preparer, err := s.routes.Preparer(ctx, saved)
	if err != nil {
		return err
	}
	_, err = s.change(ctx, row.OwnerID, row.ID, func(tx *pg.Tx, c *consent) error {
		if c.NextAt == nil || c.NextAt.After(now.time) {
			return nil // Another replica was first.
		}
		due := c.times.Due(*c.NextAt, now.time, api.MaxMissedListed)
		c.NextAt = &due.Next
		if due.Next.IsZero() || !due.Next.Before(c.ExpiresAt) {
			c.NextAt = nil
		}
		if err := s.miss(ctx, tx, c, api.MissedInDowntime, due.Missed, due.LastMissed); err != nil {
			return err
		}
		if err := s.runOccurrence(ctx, tx, c, due.Latest, now, preparer); err != nil {
			return err
		}
		return saveOccurrences(ctx, tx, c)
	})
	return err
}

func (s *server) runOccurrence(ctx context.Context, tx *pg.Tx, c *consent, at time.Time, now *present, r routes.Preparer) error {
	employee := now.employees[questionAbout(c.StandingConsent)]
	if !employee.Granted {
		return s.miss(ctx, tx, c, api.MissedGrantGone, 1, []time.Time{at})
	}
	task := api.NewID()
	spent, err := s.spend(ctx, tx, c.OwnerID, c.ID, audit.Data{"task_id": task, "occurrence": at.UTC()})
	if err != nil {
		return err
	}
	if !spent { // It expired a moment ago.
		return s.miss(ctx, tx, c, api.MissedInDowntime, 1, []time.Time{at})
	}
	if c.UsedTasks+1 == c.MaxTasks {
		c.NextAt = nil
	}
	return s.tasks.Queue(ctx, tx, tasks.Order{
		ID: task, Employee: employee.Principal, Route: r, Params: c.Schedule.Params, ConsentID: &c.ID,
		Sender: at.In(c.times.Zone()).Format("2006-01-02 15:04 ") + c.Schedule.TimeZone,
	})
}

// miss counts occurrences that made no task, and lists the latest of them. The caller saves them.
func (s *server) miss(ctx context.Context, tx *pg.Tx, c *consent, reason api.MissedReason, count int, latest []time.Time) error {
	if count == 0 {
		return nil
	}
	for _, at := range latest {
		c.missed = append(c.missed, api.MissedOccurrence{At: at.UTC(), Reason: reason})
	}
	c.missed = c.missed[max(0, len(c.missed)-api.MaxMissedListed):]
	c.MissedCount += int32(count) //nolint:gosec // A consent lasts fewer minutes.
	facts := audit.Data{"count": count, "last": latest[len(latest)-1].UTC(), "reason": reason}
	return s.record(ctx, tx, c.StandingConsent, audit.ConsentMissed, uuid.Nil, facts)
}

// missTheRest lists what a schedule still owed when it expired, as it may while Ambit is down.
func (s *server) missTheRest(ctx context.Context, tx *pg.Tx, c *consent) error {
	if c.NextAt == nil || !c.NextAt.Before(c.ExpiresAt) {
		return nil
	}
	due := c.times.Due(*c.NextAt, c.ExpiresAt.Add(-time.Microsecond), api.MaxMissedListed)
	if err := s.miss(ctx, tx, c, api.MissedInDowntime, due.Missed+1, append(due.LastMissed, due.Latest)); err != nil {
		return err
	}
	return saveOccurrences(ctx, tx, c)
}

func saveOccurrences(ctx context.Context, tx *pg.Tx, c *consent) error {
	missed, err := api.Marshal(c.missed)
	if err != nil {
		return err
	}
	return store.New(tx.Later()).SaveOccurrences(ctx, store.SaveOccurrencesParams{
		ID: c.ID, OwnerID: c.OwnerID, NextAt: c.NextAt, MissedCount: c.MissedCount, Missed: missed,
	})
}
