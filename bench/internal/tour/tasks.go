package tour

import (
	"bytes"
	"image"
	"image/jpeg"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/bench/internal/deployment"
)

var screenshot = func() []byte {
	var picture bytes.Buffer
	_ = jpeg.Encode(&picture, image.NewGray(image.Rect(0, 0, 1280, 800)), nil)
	return picture.Bytes()
}()

func (t *Tour) tasks() {
	ask(t, api.WorkerHeartbeat, t.worker.Beat)
	text := deployment.Order(0)
	id := call(t, t.employee, api.CreateTask, api.NewTask{TaskRequest: api.TaskRequest{Text: text}}, "task", "create", text).ID
	t.pages(t.employee, id, "/inbox", "/frame", "/tasks", "/tasks/{id}", "/workers", "/dashboard")
	t.start(id)
	ask(t.with("failed, with a screenshot"), api.WorkerResult, api.ResultRequest{Lease: t.worker.Lease, TaskID: id, Outcome: api.TaskFailed, Screenshot: screenshot})
	call(t, t.employee, api.GetTaskScreenshot, byID(id))
	call(t, t.employee, api.ResumeTask, byID(id), "task", "resume", id)
	t.claim(id)
	t.write(id)
	call(t, t.employee, api.CancelTask, byID(id), "task", "cancel", id)
	call(t, t.employee, api.ReconcileTask, api.TaskReconciliation{ID: id, Outcome: api.TaskSucceeded}, "task", "reconcile", id, api.TaskSucceeded)
	number := call(t, t.employee, api.GetTask, api.TaskWatch{ID: id}, "task", "show", id).Number
	call(t, t.employee, api.ArchiveTask, byID(id), "task", "archive", id)
	call(t.with("archived"), t.employee, api.ListTasks, api.TaskQuery{Archived: true})
	call(t, t.employee, api.RestoreTask, byID(id), "task", "restore", id)
	call(t.with("by number"), t.employee, api.ListTasks, api.TaskQuery{Number: number})
	call(t, t.employee, api.DeleteTask, byID(id), "task", "delete", id, "--yes")

	id = call(t, t.employee, api.CreateTask, api.NewTask{TaskRequest: api.TaskRequest{Text: text}}).ID
	t.start(id)
	t.write(id)
	ask(t, api.WorkerResult, api.ResultRequest{Lease: t.worker.Lease, TaskID: id, Outcome: api.TaskSucceeded, Output: map[string]string{"reference": "SO-20417"}, Tables: tables})
	call(t, t.employee, api.ExportTaskTable, api.TaskTableRef{ID: id, Table: "lines"}, "task", "table", id, "lines", "-")
	call(t.with("as XLSX"), t.employee, api.ExportTaskTable, api.TaskTableRef{ID: id, Table: "lines", Format: "xlsx"})

	call(t, t.employee, api.ListTasks, api.TaskQuery{}, "task", "list")
	call(t.with("by rare status"), t.employee, api.ListTasks, api.TaskQuery{Status: string(api.TaskBlocked)})
	call(t.with("by unused route"), t.employee, api.ListTasks, api.TaskQuery{Route: deployment.RouteKey(1)})
	t.dashboard()
	t.workerCredentials()
}

func (t *Tour) start(id uuid.UUID) {
	call(t, t.employee, api.ConfirmTask, byID(id), "task", "confirm", id, "--yes")
	t.claim(id)
}

func (t *Tour) claim(id uuid.UUID) {
	task := ask(t, api.WorkerClaim, api.ClaimRequest{Lease: t.worker.Lease}).Task
	t.expect(task != nil && task.ID == id, "the worker to be given the task")
}

func (t *Tour) write(id uuid.UUID) {
	const click = 3
	ask(t, api.WorkerStep, api.StepRequest{Lease: t.worker.Lease, TaskID: id, Step: click})
}

func (t *Tour) dashboard() {
	one := api.DashboardFilter{Employee: deployment.EmployeeName(1), From: time.Now().Add(-historySpan).Format(time.DateOnly)}
	call(t, t.employee, api.GetDashboard, api.DashboardQuery{}, "dashboard")
	call(t.with("one employee's year"), t.employee, api.GetDashboard, api.DashboardQuery{DashboardFilter: one})
	call(t.with("everyone's year"), t.employee, api.GetDashboard, api.DashboardQuery{DashboardFilter: api.DashboardFilter{From: one.From}})
	call(t, t.employee, api.ExportDashboard, one, "dashboard", "export", "--employee", one.Employee, "--from", one.From)
}

func (t *Tour) workerCredentials() {
	name := t.name()
	id := call(t, t.d.Employee(1), api.CreateWorkerCredential, api.NewWorkerCredential{Name: name}, "worker", "create", name).ID
	call(t, t.employee, api.ListWorkerCredentials, api.Page{}, "worker", "list")
	call(t, t.d.Employee(1), api.GetWorkerCredential, byID(id))
	call(t, t.d.Employee(1), api.RevokeWorkerCredential, byID(id), "worker", "revoke", id)
	ask(t, api.WorkerGoodbye, t.worker.Lease)
	t.worker.Lease.Epoch = ask(t.with("taking the lease"), api.WorkerHeartbeat, t.worker.Beat).Epoch
}
