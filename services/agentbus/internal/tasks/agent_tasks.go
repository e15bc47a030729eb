package tasks

import (
	"context"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// AgentRun is one run of an agent's task.
type AgentRun struct {
	TaskID, Employee uuid.UUID
	Attempt          int32
	// Worker and Epoch name the credential and the lease under which it runs.
	Worker      uuid.UUID
	Epoch       int64
	ChannelName string
}

func agentRun(row store.Task, worker uuid.UUID) AgentRun {
	return AgentRun{TaskID: row.ID, Employee: row.AssigneeID, Attempt: row.Attempt, Worker: worker, Epoch: row.Epoch, ChannelName: row.ChannelName}
}

// FindAgentRun returns the present run of a task that the caller's channel sent, or says why there is none.
func (s *Service) FindAgentRun(ctx context.Context, caller *auth.Caller, id uuid.UUID) (AgentRun, error) {
	row, err := s.agentTask(ctx, caller, api.AgentTask{TaskID: id})
	if err != nil {
		return AgentRun{}, err
	}
	if api.TaskStatus(row.Status) != api.TaskRunning {
		return AgentRun{}, notDriveable(row)
	}
	held, err := s.queries(pg.As(row.AssigneeID)).ReadLease(ctx, row.AssigneeID)
	if err != nil {
		return AgentRun{}, err
	}
	if held.WorkerLease.CredentialID == nil || held.WorkerLease.Epoch != row.Epoch {
		return AgentRun{}, api.TaskNotRunning.Errorf("task %d has just lost its worker", row.Number)
	}
	return agentRun(row, *held.WorkerLease.CredentialID), nil
}

// AskGrants asks browser-grants whether an action of this run is allowed, and waits this long for a card.
func (s *Service) AskGrants(ctx context.Context, run AgentRun, question api.WorkerQuestion, waitSeconds int) (*api.ActionDecision, error) {
	return bus.Call(ctx, s.Bus, internalapi.AuthorizeTaskAction, bus.From{}, run.question(question, waitSeconds))
}

func (run AgentRun) question(question api.WorkerQuestion, waitSeconds int) internalapi.TaskActionRequest {
	return internalapi.TaskActionRequest{
		OwnerID: run.Employee, TaskID: run.TaskID, Requester: run.ChannelName, Gate: question.Gate,
		ActionRequest: api.ActionRequest{
			SessionID: sessionOf(run.TaskID, run.Attempt), ActionID: question.ID, ActionFacts: question.ActionFacts, WaitSeconds: waitSeconds,
		},
	}
}

// agentTask returns a task that the caller's channel sent, on an agent route.
func (s *Service) agentTask(ctx context.Context, caller *auth.Caller, in api.AgentTask) (store.Task, error) {
	row, err := s.readTask(ctx, caller, in.TaskID)
	if err == nil && api.RouteKind(row.Kind) != api.RouteAgent {
		return row, api.Conflict.Errorf("task %d runs a playbook, which no agent drives", row.Number)
	}
	return row, err
}

// notDriveable says why an agent cannot act on a task in this status, and what to do instead.
func notDriveable(row store.Task) error {
	advice := "its browser is no longer available"
	if status := api.TaskStatus(row.Status); status == api.TaskAwaitingConfirmation || status == api.TaskQueued {
		advice = "get the task with wait_seconds until it is running"
	}
	return api.TaskNotRunning.Errorf("task %d is %s; %s", row.Number, row.Status, advice).With("status", row.Status)
}

// finishTask does not go through the worker, so that the result is kept even if the worker is out of reach.
func (s *Service) finishTask(ctx context.Context, caller *auth.Caller, in *api.FinishRequest) (*api.Task, error) {
	result := &api.ResultRequest{TaskID: in.TaskID, Outcome: in.Outcome, Output: in.Output, Error: in.Error}
	if err := boundResult(result); err != nil {
		return nil, err
	}
	if _, err := s.agentTask(ctx, caller, in.AgentTask); err != nil {
		return nil, err
	}
	owner := caller.Account.ID
	var t *task
	err := s.DB.Tx(ctx, pg.As(owner), func(tx *pg.Tx) (err error) {
		if _, err = lockLease(ctx, tx, owner); unlessMissing(err) != nil {
			return err
		}
		if t, err = s.lockTask(ctx, tx, owner, in.TaskID); err != nil {
			return err
		}
		if t.status() == api.TaskRunning {
			return s.finish(ctx, tx, t, result)
		}
		if t.Reported == string(in.Outcome) && (t.status().Finished() || t.status() == api.TaskOutcomeUnknown) {
			return nil // A repeat.
		}
		return notDriveable(t.Task)
	})
	if err != nil {
		return nil, err
	}
	return s.viewFor(caller, t.Task)
}
