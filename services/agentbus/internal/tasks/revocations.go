package tasks

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// stopUngranted blocks the playbooks that have only read so far and whose route grant is gone.
// A worker calls the server only before a write, so nothing else would stop them.
// A playbook that has written is left to report its result.
func (s *Service) stopUngranted(ctx context.Context) error {
	running, err := s.queries(sweeping).PlaybooksOnlyReading(ctx)
	failures := []error{err}
	for runs := range slices.Chunk(running, sweepBatch) {
		questions := make([]internalapi.AccountQuery, len(runs))
		for i, run := range runs {
			questions[i] = internalapi.AccountQuery{AccountID: run.AssigneeID, Route: run.Route}
		}
		employees, err := s.Directory.AskAll(ctx, questions)
		failures = append(failures, err)
		for i, employee := range employees {
			// The tasks of an account that has ended are cancelled instead.
			if !employee.Granted && employee.Honors(runs[i].Generation) {
				failures = append(failures, s.block(ctx, runs[i]))
			}
		}
	}
	return errors.Join(failures...)
}

// block stops a run, unless it has changed since its grant was read.
func (s *Service) block(ctx context.Context, run store.PlaybooksOnlyReadingRow) error {
	return s.DB.Tx(ctx, pg.As(run.AssigneeID), func(tx *pg.Tx) error {
		if _, err := lockLease(ctx, tx, run.AssigneeID); err != nil {
			return err
		}
		t, err := s.lockTask(ctx, tx, run.AssigneeID, run.ID)
		if err != nil || t.Version != run.Version {
			return unlessMissing(err)
		}
		return s.move(ctx, tx, t, api.CauseGrantGone, uuid.Nil, t.denial("run"))
	})
}
