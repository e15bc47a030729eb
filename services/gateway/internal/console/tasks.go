package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/wording"
)

// taskView is a task with what is known of each step.
type taskView struct {
	api.Task
	Rows []*stepRow
}

// InDoubt reports whether the employee is asked something whose answer depends on what the task has sent.
func (t *taskView) InDoubt() bool {
	return t.Status == api.TaskOutcomeUnknown || t.Status == api.TaskAwaitingConfirmation && len(t.Writes) > 0
}

// LastWrite returns the place of the last write, if the employee is to be asked about that one by itself.
func (t *taskView) LastWrite() *api.StepPlace {
	if !wording.IsHalfway(t.Task) {
		return nil
	}
	return new(t.Writes[len(t.Writes)-1].Place())
}

func viewTask(task api.Task) *taskView {
	task = wording.WithFileNames(task)
	writes := wording.Writes(task)
	rows := stepRows(task.Steps, func(row *stepRow) {
		row.Failed = task.FailedStep != nil && *task.FailedStep == row.Index
		for place, progress := range writes {
			if place.Step != row.Index {
				continue
			}
			row.Progress = max(row.Progress, progress)
			if progress == wording.Made && place.Item > 0 {
				row.MadeFor++
			}
		}
	})
	return &taskView{Task: task, Rows: rows}
}

func showTasks(v *visit) error {
	number, err := v.number("number")
	if err != nil {
		return err
	}
	var calls errgroup.Group
	routes := startAll(&calls, v, api.ListRoutes, api.Page{})
	tasks := start(&calls, v, api.ListTasks, api.TaskQuery{
		Page: v.page(), Status: v.field("status"), Route: v.field("route"), Number: int64(number), Archived: v.field("archived") != "",
	})
	if err := calls.Wait(); err != nil {
		return err
	}
	sortRoutes(routes.Items)
	return v.show("tasks", v.t("Tasks"), view{
		"Tasks": tasks.Items, "Pager": v.pager(tasks.NextCursor), "Routes": routes.Items, "Statuses": api.TaskStatuses,
		"Filtered": v.field("status")+v.field("route")+v.field("number") != "", "Key": api.NewID(),
		// An agent route is driven by whoever sent the task, which the console cannot do.
		"Playbooks": slices.DeleteFunc(slices.Clone(routes.Items), func(route api.Route) bool { return route.Kind != api.RoutePlaybook }),
	})
}

func createTask(v *visit) error {
	request := api.TaskRequest{Text: v.field("text"), Route: v.field("route"), Params: map[string]string{}}
	var given []string
	for _, name := range v.r.PostForm["params"] {
		if value := v.field("param." + name); value != "" {
			request.Params[name] = value
			given = append(given, cmp.Or(v.field("name-of.param."+name), value))
		}
	}
	// A long list is in the params, and need not fit the text too.
	request.Text = cmp.Or(request.Text, fmt.Sprintf("%.500s", strings.Join(append([]string{v.field("title")}, given...), " · ")))
	task, err := call(v, api.CreateTask, api.NewTask{TaskRequest: request, IdempotencyKey: v.field("key")})
	if err != nil {
		return err
	}
	return v.doneAt(nil, "/tasks/"+task.ID.String(), v.t("Check the steps, then confirm."))
}

func showTask(v *visit) error {
	task, err := call(v, api.GetTask, api.TaskWatch{ID: v.id()})
	if err != nil {
		return err
	}
	data := view{"Task": viewTask(*task)}
	if task.Kind == api.RouteAgent {
		var calls errgroup.Group
		data["Cards"] = start(&calls, v, api.ListApprovals, api.ApprovalQuery{TaskID: task.ID})
		if v.config.TaskGrantsEnabled {
			data["Grants"] = start(&calls, v, api.ListTaskGrants, api.GrantQuery{TaskID: task.ID, Status: "all"})
		}
		if err := calls.Wait(); err != nil {
			return err
		}
	}
	return v.show("task", v.t("Task #{1}", task.Number), data)
}

var taskVerbs = map[string]api.Op[api.ByID, api.Task]{
	"cancel": api.CancelTask, "resume": api.ResumeTask,
	"archive": api.ArchiveTask, "restore": api.RestoreTask, "delete": api.DeleteTask,
}

func moveTask(v *visit) error {
	verb := v.param("verb")
	op, known := taskVerbs[verb]
	if !known {
		return api.NotFound
	}
	task, err := call(v, op, api.ByID{ID: v.id()})
	switch {
	case err != nil:
		return v.rewordTaskConflict(err)
	case verb == "delete":
		return v.doneAt(nil, "/tasks", v.t("Task #{1} was deleted.", task.Number))
	case verb == "archive":
		return v.done(nil, v.t("Task #{1} was archived.", task.Number))
	case verb == "restore":
		return v.done(nil, v.t("Task #{1} was restored.", task.Number))
	}
	return v.taskMoved(task)
}

// confirmTask and reconcileTask name the version that the page showed, so that
// a page left open cannot answer for a later round of the task.
func confirmTask(v *visit) error {
	seen, err := v.number("version")
	if err != nil {
		return err
	}
	task, err := call(v, api.ConfirmTaskVersion, api.TaskConfirmation{ID: v.id(), Version: int64(seen)})
	if err != nil {
		return v.rewordTaskConflict(err)
	}
	return v.taskMoved(task)
}

func reconcileTask(v *visit) error {
	seen, err := v.number("version")
	if err != nil {
		return err
	}
	found := api.TaskReconciliation{ID: v.id(), Outcome: api.TaskStatus(v.field("outcome")), Note: v.field("note"), Version: int64(seen)}
	if made := v.field("last_write_made"); made != "" {
		found.Outcome = api.TaskFailed
		found.LastWriteMade = new(made == "true")
	}
	task, err := call(v, api.ReconcileTask, found)
	if err != nil {
		return v.rewordTaskConflict(err)
	}
	return v.taskMoved(task)
}

func (v *visit) taskMoved(task *api.Task) error {
	return v.done(nil, v.t("Task #{1}: {2}", task.Number, v.language.Term("status", task.Status)))
}

func (v *visit) rewordTaskConflict(err error) error {
	if problem := api.AsError(err); problem != nil && problem.Details["resumable"] == false {
		return reword(err, api.Conflict, v.t("There is no place from which it can go on without repeating or skipping a change. Do what is left by hand."))
	}
	return reword(err, api.Conflict, v.t("The task has moved on since you last saw it, so nothing was changed."))
}
