package agentbus

import (
	"context"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/store"
)

// runningTask passes the fence of whileAllowed, but takes no lock when a plain
// read shows all to be well: that is enough for what stores nothing.
func (s *agentBus) runningTask(ctx context.Context, credential uuid.UUID, quoted api.Lease, id uuid.UUID) (row store.Task, err error) {
	w, err := s.identify(ctx, credential)
	if err != nil {
		return row, err
	}
	if w.glimpse.admits(w, quoted) == nil && w.head == id && w.employee.Granted && !w.employee.Paused {
		row, err = s.with(pg.As(w.employee.ID)).GetTask(ctx, store.GetTaskParams{ID: id, AssigneeID: w.employee.ID})
		if err != nil || api.TaskStatus(row.Status) == api.TaskRunning && row.Epoch == quoted.Epoch && w.glimpse.clock.Before(row.Deadline) {
			return row, err
		}
	}
	err = s.whileAllowed(ctx, credential, quoted, id, func(_ *pg.Tx, t *task) error {
		row = t.Task
		return nil
	})
	return row, err
}

func (s *agentBus) look(ctx context.Context, caller *auth.Caller, in *api.LookRequest) (*api.Empty, error) {
	_, err := s.runningTask(ctx, caller.CredentialID, in.Lease, in.TaskID)
	return nil, err
}

// authorize decides an agent's action: first the fence, then browser-grants.
func (s *agentBus) authorize(ctx context.Context, caller *auth.Caller, in *api.WorkerActionRequest) (*api.ActionDecision, error) {
	row, err := s.runningTask(ctx, caller.CredentialID, in.Lease, in.TaskID)
	if err != nil {
		return nil, err
	}
	if api.RouteKind(row.Kind) != api.RouteAgent {
		return nil, api.Conflict.Errorf("task %d runs a playbook", row.Number)
	}
	decision, err := s.askGrants(ctx, row, in.Question, 0)
	switch {
	case err != nil:
		return nil, err
	case decision.Decision == api.ActionAsk:
		// If the run ended meanwhile, its cards were cancelled before this one was made.
		if _, err = s.runningTask(ctx, caller.CredentialID, in.Lease, in.TaskID); err != nil {
			s.endIfOver(ctx, row)
		}
	case decision.Decision == api.ActionAllow && (row.LastWrite == noWrite || decision.Via == api.ViaApproval):
		// After the first write the run can only end in doubt, and browser-grants has
		// each covered action on record, so only those that the employee approved are listed.
		err = s.whileAllowed(ctx, caller.CredentialID, in.Lease, in.TaskID, func(tx *pg.Tx, t *task) error {
			return s.announceWrite(ctx, tx, t, in.Step)
		})
	}
	return decision, err
}

// endIfOver ends the grant and cards of the run in row, unless it still runs.
func (s *agentBus) endIfOver(ctx context.Context, row store.Task) {
	now, err := s.with(pg.As(row.AssigneeID)).GetTask(ctx, store.GetTaskParams{ID: row.ID, AssigneeID: row.AssigneeID})
	if err == nil && (api.TaskStatus(now.Status) != api.TaskRunning || now.Attempt != row.Attempt) {
		_ = s.deliverEnding(ctx, store.EndedRunsRow{TaskID: row.ID, Attempt: row.Attempt, AssigneeID: row.AssigneeID})
	}
}
