package demo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

// agent takes a model's place. It knows Ambit only as MCP tools, and follows a script.
type agent struct {
	narrator
	// queue has the tools of its endpoint.
	queue Tools
	// browser has the tools of its channel.
	browser Tools
	// asked is told of each card before the agent waits for the answer.
	asked func(ctx context.Context, card uuid.UUID) error

	todo   api.ClaimedTodo
	ticket ticket
	task   *api.Task
	// found is what it will report, by item.
	found map[string]string
}

// errDenied is an action that the employee or a rule refused.
var errDenied = errors.New("denied")

// takeTodo claims the next todo and asks the employee for a task to do it in.
func (a *agent) takeTodo(ctx context.Context) error {
	claimed, err := callTool[api.ClaimedTodos](ctx, a.queue, "claim_next", arguments{
		"queue":         stockQueue,
		"wait_seconds":  30,
		"lease_seconds": 86400,
	})
	if err != nil {
		return err
	}
	if len(claimed.Items) == 0 {
		return errors.New("there is no todo to claim")
	}
	a.todo = claimed.Items[0]
	a.found = map[string]string{}
	if err := json.Unmarshal(a.todo.Payload, &a.ticket); err != nil {
		return err
	}
	// The todo's id is the idempotency key, so claiming the todo again would make no second task.
	a.task, err = callTool[api.Task](ctx, a.browser, "submit_task", arguments{
		"text":            a.ticket.Title,
		"idempotency_key": a.todo.ID,
		"sender":          "Warehouse ticket",
	})
	if err != nil {
		return err
	}
	a.say("Agent", "claims the todo over MCP, and asks Mei for task %d: %q", a.task.Number, a.task.Text)
	return nil
}

// awaitBrowser waits until the task is confirmed and the worker has opened a tab for it.
func (a *agent) awaitBrowser(ctx context.Context) error {
	for a.task.Status == api.TaskAwaitingConfirmation || a.task.Status == api.TaskQueued {
		task, err := callTool[api.Task](ctx, a.browser, "get_task", arguments{
			"id":           a.task.ID,
			"version":      a.task.Version,
			"wait_seconds": 30,
		})
		if err != nil {
			return err
		}
		a.task = task
	}
	if a.task.Status != api.TaskRunning {
		return unexpectedStatus(a.task)
	}
	return nil
}

// act performs a browser action, waiting for the employee if it asks.
func (a *agent) act(ctx context.Context, tool string, given arguments) error {
	maps.Copy(given, arguments{"task_id": a.task.ID, "wait_seconds": 0})
	result, err := callTool[api.AgentResult](ctx, a.browser, tool, given)
	if err == nil && result.Status == api.AgentPending {
		err = a.asked(ctx, *result.ApprovalID)
	}
	for err == nil && result.Status == api.AgentPending {
		result, err = callTool[api.AgentResult](ctx, a.browser, "await_approval", arguments{"task_id": a.task.ID, "action_id": result.ActionID})
	}
	switch {
	case err != nil:
		return err
	case result.Status == api.AgentDenied:
		return fmt.Errorf("%w, with the note %q", errDenied, result.Note)
	case result.Status != api.AgentDone:
		return fmt.Errorf("%s is %s: %s", tool, result.Status, result.Detail)
	}
	return nil
}

// read takes a snapshot and returns what the pattern's group finds in it.
func (a *agent) read(ctx context.Context, pattern string) (string, error) {
	page, err := a.browser.text(ctx, "browser_snapshot", arguments{"task_id": a.task.ID})
	if err != nil {
		return "", err
	}
	found := regexp.MustCompile(pattern).FindStringSubmatch(page)
	if found == nil {
		return "", fmt.Errorf("nothing matches %s on this page: %.1500s", pattern, page)
	}
	return found[1], nil
}

// actOn performs a browser action on the element with this role and name.
func (a *agent) actOn(ctx context.Context, role, name, tool string, given arguments) (err error) {
	if given["ref"], err = a.read(ctx, regexp.QuoteMeta(fmt.Sprintf("%s %q [", role, name))+`(\w+)`); err != nil {
		return err
	}
	return a.act(ctx, tool, given)
}

func (a *agent) click(ctx context.Context, role, name string) error {
	return a.actOn(ctx, role, name, "browser_click", arguments{})
}

// finish reports what was found, on the task and on the todo.
func (a *agent) finish(ctx context.Context) (err error) {
	if a.task, err = callTool[api.Task](ctx, a.browser, "finish_task", arguments{
		"task_id": a.task.ID,
		"outcome": api.TaskSucceeded,
		"output":  a.found,
	}); err != nil {
		return err
	}
	_, err = a.queue.text(ctx, "complete", arguments{
		"id":          a.todo.ID,
		"lease_token": a.todo.LeaseToken,
		"result":      fmt.Sprintf("See task %d.", a.task.Number),
	})
	if err == nil {
		a.say("Agent", "finishes task %d with what it found, and completes the todo", a.task.Number)
	}
	return err
}

// giveUp fails the task and the todo, with the cause. Either may have ended already, so refusals do not matter.
func (a *agent) giveUp(ctx context.Context, cause error) {
	_, _, _ = a.browser(ctx, "finish_task", arguments{"task_id": a.task.ID, "outcome": api.TaskFailed, "error": cause.Error()})
	_, _, _ = a.queue(ctx, "fail", arguments{"id": a.todo.ID, "lease_token": a.todo.LeaseToken, "error": cause.Error(), "permanent": true})
	a.say("Agent", "gives up: %v", cause)
}
