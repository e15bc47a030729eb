package tasks

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/lifecycle"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

const (
	sweepBatch        = 200
	slowSweepInterval = 5 * time.Second
)

var sweeping = pg.For("sweep")

// StartSweeps starts the work that no request asks for. Batches and Consents must be set.
func (s *Service) StartSweeps() {
	tick := min(time.Second, s.Config.WorkerStaleAfter/10)
	s.Every(tick, "advance the service clock", s.advanceClock)
	s.Every(tick, "take tasks from lost workers", s.stopOverdueRuns, bus.SettingsTopic)
	slowTick := min(slowSweepInterval, s.Config.WorkerStaleAfter)
	s.Every(slowTick, "cancel tasks that waited too long", s.expire)
	s.Every(slowTick, "stop playbooks whose route grant is gone", s.stopUngranted, bus.RevocationsTopic)
	s.Every(deliveryRetry, "end the grants of finished runs", s.deliverEndedRuns)
	s.OnDeactivation(s.endAccount)
}

// advanceClock moves the service clock on, but only while NATS, authz and the database
// all answer. Leases run on that clock, so an outage of Ambit costs no worker its lease.
func (s *Service) advanceClock(ctx context.Context) error {
	if _, err := s.settings(ctx); err != nil {
		return err
	}
	beat := s.Config.WorkerStaleAfter.Seconds() / api.BeatsPerLease
	return s.queries(pg.Access{}).AdvanceClock(ctx, store.AdvanceClockParams{AheadSeconds: beat, GraceSeconds: 2 * beat})
}

// stopOverdueRuns stops the runs whose worker is silent or whose time is up. A pause stops
// only those that have not written: the others may be about to report.
func (s *Service) stopOverdueRuns(ctx context.Context) error {
	settings, err := s.settings(ctx)
	if err != nil {
		return err
	}
	employees, err := s.queries(sweeping).EmployeesWithOverdueRuns(ctx, settings.Paused)
	failures := []error{err}
	for _, employee := range employees {
		failures = append(failures, s.DB.Tx(ctx, pg.As(employee), func(tx *pg.Tx) error {
			l, err := lockLease(ctx, tx, employee)
			if err != nil {
				return err
			}
			switch t, err := s.lockRunning(ctx, tx, employee); {
			case t == nil || err != nil:
				return err
			case !l.fresh() && l.FreshUntil.Before(t.Deadline):
				return s.loseWorker(ctx, tx, t)
			case l.serviceNow.After(t.Deadline):
				return s.timeOut(ctx, tx, t)
			case settings.Paused && t.LastWrite == noWrite:
				return s.move(ctx, tx, t, api.CausePaused, uuid.Nil)
			}
			return nil
		}))
	}
	return errors.Join(failures...)
}

func (s *Service) timeOut(ctx context.Context, tx *pg.Tx, t *task) error {
	t.report.Error = fmt.Sprintf("The task did not finish within %d seconds.", t.TimeoutSeconds)
	return s.move(ctx, tx, t, api.CauseDeadline, uuid.Nil)
}

func (s *Service) expire(ctx context.Context) error {
	return s.cancelAll(ctx, api.CauseExpired,
		func() ([]store.ExpiredTasksRow, error) {
			return s.queries(sweeping).ExpiredTasks(ctx, store.ExpiredTasksParams{LimitSeconds: api.TaskWaitLimit.Seconds(), RowLimit: sweepBatch})
		},
		func(t *task) bool { return t.now.Sub(t.WaitingSince) > api.TaskWaitLimit })
}

// endAccount revokes the workers and cancels the tasks of an employee who was deactivated or made
// an administrator. It only tidies up: their calls are refused from the moment of the change.
func (s *Service) endAccount(ctx context.Context, ended internalapi.Deactivation) error {
	owner := pg.As(ended.AccountID)
	err := s.DB.Tx(ctx, owner, func(tx *pg.Tx) error {
		which := store.RevokeCredentialsParams{AccountID: ended.AccountID, BeforeGeneration: ended.Generation}
		return s.revoke(ctx, tx, which, api.CauseDeactivated, uuid.Nil)
	})
	if err != nil {
		return err
	}
	return s.cancelAll(ctx, api.CauseDeactivated,
		func() (found []store.ExpiredTasksRow, _ error) {
			rows, err := s.queries(owner).EndedTasks(ctx, store.EndedTasksParams{AssigneeID: ended.AccountID, Generation: ended.Generation, RowLimit: sweepBatch})
			for _, row := range rows {
				found = append(found, store.ExpiredTasksRow(row))
			}
			return found, err
		},
		func(t *task) bool { return t.Generation < ended.Generation })
}

// cancelAll moves the tasks that find returns, a batch at a time, if they are still due once locked.
func (s *Service) cancelAll(ctx context.Context, cause api.TaskCause, find func() ([]store.ExpiredTasksRow, error), due func(*task) bool) error {
	for {
		found, err := find()
		if len(found) == 0 || err != nil {
			return err
		}
		var batch store.LockTasksParams
		for _, row := range found {
			batch.Ids = append(batch.Ids, row.ID)
			batch.Owners = append(batch.Owners, row.AssigneeID)
		}
		err = s.DB.Tx(ctx, pg.As(batch.Owners...), func(tx *pg.Tx) error {
			rows, err := store.New(tx).LockTasks(ctx, batch)
			if err != nil {
				return err
			}
			for _, row := range rows {
				t, err := s.open(row.Task, row.Now)
				if err != nil {
					return err
				}
				if _, allowed := lifecycle.Next(t.state(), cause); !allowed || !due(t) {
					continue
				}
				if err := s.move(ctx, tx, t, cause, uuid.Nil); err != nil {
					return err
				}
			}
			return nil
		})
		if len(found) < sweepBatch || err != nil {
			return err
		}
	}
}
