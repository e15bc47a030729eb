package agent

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
)

// Inbox holds agents' calls until their turn. One may arrive before the answer to the claim has been read.
type Inbox struct {
	commands chan command
	// stop is told of a command to stop, which waits for no turn.
	stop func(api.WorkerCommand)
}

// NewInbox returns an empty Inbox.
func NewInbox(stop func(api.WorkerCommand)) *Inbox {
	return &Inbox{commands: make(chan command, api.MaxWaitingAgentCalls), stop: stop}
}

// Receive handles a message on the worker's command subject.
func (i *Inbox) Receive(message *nats.Msg) {
	c := command{message: message, arrived: time.Now()}
	if err := json.Unmarshal(message.Data, &c.WorkerCommand); err != nil {
		c.refuse(api.Conflict.Errorf("the employee's worker is too old for this call"))
		return
	}
	if c.Kind == api.CommandStop {
		i.stop(c.WorkerCommand)
		return
	}
	select {
	case i.commands <- c:
	default:
		c.refuse(api.RateLimited.Errorf("too many calls are waiting for this browser; send one at a time").After(1))
	}
}

func (i *Inbox) refuseWaiting() {
	for len(i.commands) > 0 {
		(<-i.commands).refuse(api.TaskNotRunning)
	}
}

// command is an agent's call, as it waits for its turn.
type command struct {
	api.WorkerCommand
	message *nats.Msg
	arrived time.Time
}

func (c command) answer(answer api.WorkerAnswer) {
	if body, err := api.Marshal(answer); err == nil {
		_ = c.message.Respond(body) // If it is lost, the agent is told that nobody answered.
	}
}

func (c command) refuse(err error) { c.answer(api.WorkerAnswer{Error: refusalOf(err)}) }

func refusalOf(err error) *api.Error {
	if refusal := api.AsError(err); refusal != nil {
		return refusal
	}
	return api.PageFailed.Errorf("%v", err)
}
