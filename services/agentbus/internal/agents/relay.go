package agents

import (
	"context"
	"crypto/rand"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks"
)

// actionIDLength gives 50 random bits, so that two of a task's actions do not meet.
const actionIDLength = 10

// act sends an action to the worker and, while it is pending, waits for its card.
// The wait is here rather than in the worker, so that the channel's token is
// checked again before an approved action runs, and the browser stays free meanwhile.
//
// The call ends after api.AgentCallTime whatever happens. The action has its id from the
// start, so that the agent can then collect its result and need not send it again.
func (s *server) act(ctx context.Context, caller *auth.Caller, command api.WorkerCommand, waitSeconds *int) (*api.AgentResult, error) {
	if command.ActionID == "" {
		command.ActionID = "action-" + strings.ToLower(rand.Text()[:actionIDLength])
	}
	ctx, cancel := context.WithTimeout(ctx, api.AgentCallTime)
	defer cancel()
	result, err := s.actAndWait(ctx, caller, command, waitSeconds)
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return &api.AgentResult{
			ActionID: command.ActionID, Status: api.AgentPending,
			Detail: "The action is still under way. Do not send it again: await_approval gives its result.",
		}, nil
	case errors.Is(err, api.Unavailable):
		return nil, api.Unavailable.Errorf("%s; await_approval with action_id %q tells what became of the action", api.AsError(err).Detail, command.ActionID).
			With("action_id", command.ActionID)
	}
	return result, err
}

func (s *server) actAndWait(ctx context.Context, caller *auth.Caller, command api.WorkerCommand, waitSeconds *int) (*api.AgentResult, error) {
	wait := api.MaxApprovalWait
	if waitSeconds != nil {
		wait = time.Duration(*waitSeconds) * time.Second
	}
	end := time.Now().Add(wait)
	ctx, stop := s.untilHangUp(ctx, caller)
	defer stop()
	refresh := caller.LongPoll.Refresh
	for {
		answer, run, err := s.relay(ctx, caller, command)
		if err != nil || answer.Result == nil || answer.Asked == nil || time.Until(end) <= 0 {
			return answer.Result, err
		}
		decision, err := s.tasks.AskGrants(ctx, run, *answer.Asked, int(math.Ceil(time.Until(end).Seconds())))
		if errors.Is(err, api.Unavailable) {
			decision = &api.ActionDecision{Decision: api.ActionAsk} // The card is still open, and the agent needs its action_id.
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

// untilHangUp returns a context that ends when the agent has gone, so that no approved action runs with nobody to see its result.
func (s *server) untilHangUp(ctx context.Context, caller *auth.Caller) (context.Context, func()) {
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
func (s *server) relay(ctx context.Context, caller *auth.Caller, command api.WorkerCommand) (answer api.WorkerAnswer, run tasks.AgentRun, err error) {
	if run, err = s.tasks.FindAgentRun(ctx, caller, command.TaskID); err != nil {
		return answer, run, err
	}
	command.Attempt = int(run.Attempt)
	body, err := api.Marshal(command)
	if err != nil {
		return answer, run, err
	}
	// The answer comes on one of the worker's own subjects, the only ones that it may publish on.
	answers, err := s.Bus.NATS.SubscribeSync(api.WorkerSubject(run.Worker.String(), "answer."+nuid.Next()))
	if err != nil {
		return answer, run, errWorkerSilent
	}
	defer func() { _ = answers.Unsubscribe() }()
	if s.Bus.NATS.PublishRequest(api.CommandSubject(run.Worker, run.Epoch), answers.Subject, body) != nil {
		return answer, run, errWorkerSilent
	}
	ctx, cancel := context.WithTimeout(ctx, api.AgentAnswerTimeout)
	defer cancel()
	message, err := answers.NextMsgWithContext(ctx)
	if err != nil || json.Unmarshal(message.Data, &answer) != nil {
		return api.WorkerAnswer{}, run, errWorkerSilent
	}
	if answer.Error != nil {
		return api.WorkerAnswer{}, run, workerRefusal(answer.Error)
	}
	return answer, run, nil
}

var errWorkerSilent = api.Unavailable.Errorf("the employee's worker did not answer")

// workerRefusal passes on a worker's refusal, but none that would seem to be about the agent's own token.
func workerRefusal(refusal *api.Error) error {
	if status := refusal.Code.Info().Status; status == 0 || refusal.Code == api.Unauthenticated || refusal.Code == api.Internal {
		return errWorkerSilent
	}
	passed := refusal.Code.Errorf("%s", refusal.Detail).After(refusal.RetryAfter)
	passed.Details = refusal.Details
	return passed
}
