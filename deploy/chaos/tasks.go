package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

// writeSteps are the steps of orderRoute that change the ERP.
var writeSteps = []int{1, 2}

func orderRoute(key string) api.RouteChange {
	return api.RouteChange{Key: key, RouteDefinition: api.RouteDefinition{
		Title: key, Kind: api.RoutePlaybook, Origins: []string{"https://erp.example.com"}, Match: []string{"^" + key + " "},
		Steps: []api.Step{
			{Do: api.StepNavigate, URL: "https://erp.example.com/" + key},
			{Do: api.StepClick, Role: "button", Name: "Create"},
			{Do: api.StepClick, Role: "button", Name: "Send"},
		},
	}}
}

type taskRecords struct {
	mu sync.Mutex
	// confirmed holds the tasks whose creation and confirmation were acknowledged, by their text.
	confirmed map[string]uuid.UUID
	// succeeded holds those whose worker was told that its success counted.
	succeeded []uuid.UUID
}

func (w *workload) startTasks(e *employee) {
	must(w.caller, w.admin, api.GrantRoute, api.AccountRoute{ID: e.ID, Key: "order"})
	// Two workers compete for the lease.
	for _, name := range []string{"desk", "laptop"} {
		w.startModelWorker(e, must(w.caller, e.token, api.CreateWorkerCredential, api.NewWorkerCredential{Name: name}))
	}
	w.repeat(250*time.Millisecond, func(_ *rand.Rand, n int) {
		w.createAndConfirm(e, api.TaskRequest{Text: fmt.Sprintf("order %d", n)})
	})
}

// createAndConfirm queues a task. No other task of the employee may have the same text.
func (w *workload) createAndConfirm(e *employee, request api.TaskRequest) uuid.UUID {
	task := must(w.caller, e.token, api.CreateTask, api.NewTask{IdempotencyKey: request.Text, TaskRequest: request})
	_, repeated, err := call(w.caller, e.token, api.ConfirmTask, api.ByID{ID: task.ID})
	// A repeat is a conflict if the first try took effect, and the task has already moved on.
	if err != nil && (!repeated || !errors.Is(err, api.Conflict)) {
		w.violate("task %s could not be confirmed: %v", task.ID, err)
	}
	e.tasks.confirmed[request.Text] = task.ID
	return task.ID
}

// revokeRoute grants a route, takes it away, and at once tries to use it.
func (w *workload) revokeRoute(e *employee, n int) {
	grant := api.AccountRoute{ID: e.ID, Key: "refund"}
	_, grantRepeated, err := call(w.caller, w.admin, api.GrantRoute, grant)
	if err != nil {
		w.violate("a route could not be granted: %v", err)
	}
	if grantRepeated {
		// The try that got no answer may still be on its way, and would rightly grant the route again.
		sleep(w.running, callTimeout/2)
		return
	}
	if _, _, err := call(w.caller, w.admin, api.RevokeRoute, grant); err != nil && !errors.Is(err, api.NotFound) {
		w.violate("a route could not be revoked: %v", err)
	}
	w.count("revocations tested", 1)
	if _, _, err := call(w.caller, e.token, api.CreateTask, api.NewTask{TaskRequest: api.TaskRequest{Text: fmt.Sprintf("refund %d", n)}}); !errors.Is(err, api.RouteDenied) {
		w.violate("promise 1: a task on a revoked route got %v", err)
	}
}

// checkTasks holds what an employee's clients were told against the tasks that Ambit has stored.
func (f *findings) checkTasks(records *taskRecords, stored []api.Task, log auditLog) {
	byText := map[string]api.Task{}
	for _, task := range stored {
		if _, twice := byText[task.Text]; twice {
			f.violate("promise 5: %q became two tasks", task.Text)
		}
		byText[task.Text] = task
		f.count("tasks "+string(task.Status), 1)
		if created := log.count(audit.TaskCreated, task.ID); created != 1 {
			f.violate("promise 2: task %s has %d records of its creation", task.ID, created)
		}
		if task.Status != api.TaskSucceeded && slices.Contains(records.succeeded, task.ID) {
			f.violate("promise 5: task %s is %s, and its success was acknowledged", task.ID, task.Status)
		}
	}
	for text, id := range records.confirmed {
		if task := byText[text]; task.ID != id || task.Status == api.TaskAwaitingConfirmation {
			f.violate("promise 5: task %s or its confirmation was acknowledged and is lost", id)
		}
	}
}

// checkWrites judges a modelled worker's task by the writes that reached the modelled ERP.
func (f *findings) checkWrites(task api.Task, written map[write]int) {
	for _, step := range writeSteps {
		times := written[write{task.ID, step}]
		f.count("ERP writes", times)
		announced := slices.ContainsFunc(task.Writes, func(w api.TaskWriteRecord) bool { return w.Step == step })
		mayHaveWritten := task.Status == api.TaskSucceeded || task.Status == api.TaskOutcomeUnknown || task.Status == api.TaskRunning
		switch {
		case times > 1:
			f.violate("promise 4: step %d of task %s was written %d times", step, task.ID, times)
		case times == 1 && (!announced || !mayHaveWritten):
			f.violate("promise 4: step %d of task %s was written, and the task is %s with writes %v", step, task.ID, task.Status, task.Writes)
		case times == 0 && task.Status == api.TaskSucceeded:
			f.violate("promise 4: task %s succeeded without step %d", task.ID, step)
		}
	}
}
