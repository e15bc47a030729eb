package agentbus

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/store"
)

// pursue sends an action to the worker and, while it is pending, waits for its card.
// The wait is here rather than in the worker, so that the channel's token is
// checked again before an approved action runs, and the browser stays free meanwhile.
func (s *agentBus) pursue(ctx context.Context, caller *auth.Caller, command api.WorkerCommand, waitSeconds *int) (*api.AgentResult, error) {
	patience := api.MaxApprovalWait
	if waitSeconds != nil {
		patience = time.Duration(*waitSeconds) * time.Second
	}
	end := time.Now().Add(patience)
	ctx, stop := s.untilHangUp(ctx, caller)
	defer stop()
	refresh := caller.LongPoll.Refresh
	for {
		answer, row, err := s.relay(ctx, caller, command)
		if err != nil || answer.Result == nil || answer.Asked == nil || time.Until(end) <= 0 {
			return answer.Result, err
		}
		decision, err := s.askGrants(ctx, row, *answer.Asked, int(math.Ceil(time.Until(end).Seconds())))
		if errors.Is(err, api.Unavailable) {
			decision = &api.ActionDecision{Decision: api.ActionAsk} // The card stands, and the agent needs its action_id.
		} else if err != nil {
			return nil, err
		}
		if caller, err = refresh(ctx); err != nil {
			return nil, err
		}
		if decision.Decision == api.ActionAsk {
			return answer.Result, nil
		}
		command = api.WorkerCommand{Kind: api.CommandResume, TaskID: command.TaskID, ActionID: answer.Result.ActionID}
	}
}

// untilHangUp ends when the agent has gone, so that no approved action runs with nobody to see its result.
func (s *agentBus) untilHangUp(ctx context.Context, caller *auth.Caller) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	hungUp, stop := s.Signals.Watch(caller.LongPoll.HangUpTopic)
	go func() {
		defer stop()
		select {
		case <-hungUp:
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}

// relay carries a command to the worker that runs the task, from whichever replica took the call.
func (s *agentBus) relay(ctx context.Context, caller *auth.Caller, command api.WorkerCommand) (answer api.WorkerAnswer, row store.Task, err error) {
	if row, err = s.agentTask(ctx, caller, api.AgentTask{TaskID: command.TaskID}); err != nil {
		return answer, row, err
	}
	if api.TaskStatus(row.Status) != api.TaskRunning {
		return answer, row, notDriveable(row)
	}
	held, err := s.with(pg.As(row.AssigneeID)).ReadLease(ctx, row.AssigneeID)
	if err != nil {
		return answer, row, err
	}
	credential := held.WorkerLease.CredentialID
	if credential == nil || held.WorkerLease.Epoch != row.Epoch {
		return answer, row, api.TaskNotRunning.Errorf("task %d has just lost its worker", row.Number)
	}
	command.Attempt = int(row.Attempt)
	body, err := api.Marshal(command)
	if err != nil {
		return answer, row, err
	}
	// The answer comes on one of the worker's own subjects, the only ones that it may publish on.
	answers, err := s.Bus.NATS.SubscribeSync(api.WorkerSubject(credential.String(), "answer."+nuid.Next()))
	if err != nil {
		return answer, row, errWorkerSilent
	}
	defer func() { _ = answers.Unsubscribe() }()
	if s.Bus.NATS.PublishRequest(api.CommandSubject(*credential, row.Epoch), answers.Subject, body) != nil {
		return answer, row, errWorkerSilent
	}
	ctx, cancel := context.WithTimeout(ctx, api.AgentAnswerTimeout)
	defer cancel()
	message, err := answers.NextMsgWithContext(ctx)
	if err != nil || json.Unmarshal(message.Data, &answer) != nil {
		return api.WorkerAnswer{}, row, errWorkerSilent
	}
	if answer.Error != nil {
		return api.WorkerAnswer{}, row, workerRefusal(answer.Error)
	}
	return answer, row, nil
}

var errWorkerSilent = api.Unavailable.Errorf("the employee's worker did not answer; an action may or may not have run, so take a snapshot before repeating it")

// workerRefusal passes on a worker's refusal, but none that would seem to be about the agent's own token.
func workerRefusal(refusal *api.Error) error {
	if status := refusal.Code.Info().Status; status == 0 || refusal.Code == api.Unauthenticated || refusal.Code == api.Internal {
		return errWorkerSilent
	}
	passed := refusal.Code.Errorf("%s", refusal.Detail).After(refusal.RetryAfter)
	passed.Details = refusal.Details
	return passed
}

func (s *agentBus) askGrants(ctx context.Context, row store.Task, question api.WorkerQuestion, waitSeconds int) (*api.ActionDecision, error) {
	return bus.Call(ctx, s.Bus, internalapi.AuthorizeTaskAction, bus.From{}, internalapi.TaskActionRequest{
		OwnerID: row.AssigneeID, TaskID: row.ID, Requester: row.ChannelName,
		ActionRequest: api.ActionRequest{
			SessionID: sessionOf(row.ID, row.Attempt), ActionID: question.ID, ActionFacts: question.ActionFacts, WaitSeconds: waitSeconds,
		},
	})
}
