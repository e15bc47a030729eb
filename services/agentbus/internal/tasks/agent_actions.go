package tasks

import (
	"context"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// runningTask makes the checks of whileAllowed, but takes no lock when a plain
// read shows all to be well: that is enough for what stores nothing.
func (s *Service) runningTask(ctx context.Context, credential uuid.UUID, named api.Lease, id uuid.UUID) (row store.Task, at sites, err error) {
	w, err := s.identify(ctx, credential)
	if err != nil {
		return row, at, err
	}
	checker, err := checkLease(&w.unlockedLease, w, named)
	if err == nil && w.nextTask == id && w.employee.Granted && !w.employee.Paused {
		row, err = s.queries(pg.As(w.employee.ID)).GetTask(ctx, store.GetTaskParams{ID: id, AssigneeID: w.employee.ID})
		if err != nil {
			return row, at, err
		}
		if api.TaskStatus(row.Status) == api.TaskRunning && row.Epoch == named.Epoch && w.unlockedLease.serviceNow.Before(row.Deadline) {
			at, err = s.checkSites(checker, row)
			return row, at, err
		}
	}
	err = s.whileAllowed(ctx, credential, named, id, func(_ *pg.Tx, t *task, checked sites) error {
		row = t.Task
		at = checked
		return nil
	})
	return row, at, err
}

func (s *Service) look(ctx context.Context, caller *auth.Caller, in *api.LookRequest) (*api.Empty, error) {
	_, _, err := s.runningTask(ctx, caller.CredentialID, in.Lease, in.TaskID)
	return nil, err
}

// authorize decides an agent's action: first whether the task may go on, then by asking browser-grants.
func (s *Service) authorize(ctx context.Context, caller *auth.Caller, in *api.WorkerActionRequest) (*api.ActionDecision, error) {
	row, at, err := s.runningTask(ctx, caller.CredentialID, in.Lease, in.TaskID)
	if err != nil {
		return nil, err
	}
	if api.RouteKind(row.Kind) != api.RouteAgent {
		return nil, api.Conflict.Errorf("task %d runs a playbook", row.Number)
	}
	if err := at.checkWriteAt(in.Origin); err != nil {
		return nil, err
	}
	question := agentRun(row, caller.CredentialID).question(in.Question, 0)
	question.Card = in.Card
	question.Withdraw = in.Withdraw
	question.Apps = at.appOrigins()
	if in.Card != nil {
		text, err := RequestText(s.Vault, row.ID, row.SealedRequest)
		if err != nil {
			return nil, err
		}
		question.TaskText = app.CardText(text)
	}
	decision, err := bus.Call(ctx, s.Bus, internalapi.AuthorizeTaskAction, bus.From{}, question)
	switch {
	case err != nil:
		return nil, err
	case decision.Decision == api.ActionAsk && decision.Approval != nil:
		// If the run ended meanwhile, its cards were cancelled before this one was made.
		if _, _, err = s.runningTask(ctx, caller.CredentialID, in.Lease, in.TaskID); err != nil {
			s.endIfOver(ctx, row)
		}
	case decision.Decision == api.ActionAllow && isStoredAsWrite(in.Question, decision, row.LastWrite == noWrite):
		err = s.whileAllowed(ctx, caller.CredentialID, in.Lease, in.TaskID, func(tx *pg.Tx, t *task, _ sites) error {
			return s.announceWrite(ctx, tx, t, api.StepPlace{Step: in.Step}, nil)
		})
	}
	return decision, err
}

// isStoredAsWrite reports whether an allowed action joins the task's writes. The first that may write must,
// so that the run is never retried. Of the later ones only those with a card do: browser-grants records the others.
func isStoredAsWrite(question api.WorkerQuestion, allow *api.ActionDecision, first bool) bool {
	switch {
	case question.Gate == nil:
		return first || allow.Via == api.ViaApproval
	case allow.Approval != nil:
		// If any other action sends a write after all, its worker announces that first.
		return allow.Approval.Reason.Consequential()
	}
	return first && question.Action.Kind == api.ActionSendRequest
}

// appOrigins returns what the apps say of the task's origins, for browser-grants.
func (at sites) appOrigins() (described []internalapi.AppOrigin) {
	for _, origin := range at.Origins {
		if site := at.checker.AppAt[origin]; site != nil && (site.TaskGrants || len(site.Ordinary) > 0) {
			described = append(described, internalapi.AppOrigin{Origin: origin, TaskGrants: site.TaskGrants, Ordinary: site.Ordinary})
		}
	}
	return described
}

// endIfOver ends the grant and cards of the run in row, unless it still runs.
func (s *Service) endIfOver(ctx context.Context, row store.Task) {
	now, err := s.queries(pg.As(row.AssigneeID)).GetTask(ctx, store.GetTaskParams{ID: row.ID, AssigneeID: row.AssigneeID})
	if err == nil && (api.TaskStatus(now.Status) != api.TaskRunning || now.Attempt != row.Attempt) {
		_ = s.deliverEndedRun(ctx, store.EndedRunsRow{TaskID: row.ID, Attempt: row.Attempt, AssigneeID: row.AssigneeID})
	}
}
