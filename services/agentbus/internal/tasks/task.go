package tasks

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/seal"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/lifecycle"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// The sealed fields of a task.
const (
	requestField    = "request"
	planField       = "plan"
	reportField     = "report"
	screenshotField = "screenshot"
)

// request is what was asked. It never changes.
type request struct {
	Uploads    []api.TaskFile        `json:"uploads,omitempty"`
	Text       string                `json:"text"`
	Sender     string                `json:"sender"`
	Params     map[string]string     `json:"params"`
	Lists      map[string][]api.Item `json:"lists,omitzero"`
	Parameters []api.Param           `json:"parameters,omitzero"`
}

// plan is what the employee confirms. It never changes.
type plan struct {
	Origins []string   `json:"origins"`
	Steps   []api.Step `json:"steps"`
}

// report is what came of the task.
type report struct {
	// Uploads are the files that an agent has added while the task ran.
	Uploads []api.TaskFile `json:"uploads,omitempty"`

	Output          map[string]string    `json:"output,omitempty"`
	Error           string               `json:"error,omitempty"`
	FailedStep      *int                 `json:"failed_step,omitzero"`
	FailedItem      int                  `json:"failed_item,omitzero"`
	Note            string               `json:"note,omitempty"`
	LateResults     []api.TaskLateResult `json:"late_results,omitempty"`
	Receipt         []api.SentRequest    `json:"receipt,omitempty"`
	EarlierReceipts []api.EarlierReceipt `json:"earlier_receipts,omitempty"`
	Downloads       []download           `json:"downloads,omitempty"`
	Tables          shownTables          `json:"read,omitzero"`
}

// olderReceiptBytes bounds each receipt but the latest run's, so that a task with all of them still fits one answer.
const olderReceiptBytes = api.MaxReceiptBytes / 4

// forNextRun returns what is carried over from this attempt: the evidence of what may have been written.
func (r report) forNextRun(attempt int) report {
	earlier := r.EarlierReceipts
	if len(r.Receipt) > 0 {
		earlier = append(earlier, api.EarlierReceipt{Attempt: attempt, Receipt: app.CutReceipt(r.Receipt, olderReceiptBytes)})
	}
	return report{Uploads: r.Uploads, Downloads: r.Downloads, LateResults: r.LateResults, EarlierReceipts: earlier[max(0, len(earlier)-api.MaxEarlierReceipts):]}
}

// history is what has happened since the task was created. It holds no content.
type history struct {
	Moments []api.TaskMoment      `json:"moments,omitempty"`
	Writes  []api.TaskWriteRecord `json:"writes,omitempty"`
	// ResumeFrom is where the next run starts, or nil for the first step.
	ResumeFrom *api.StepPlace `json:"resume_from,omitzero"`
	// Losses counts the workers that fell silent since the task was confirmed or resumed.
	Losses int `json:"losses,omitzero"`
}

// task is a task whose row this transaction has locked.
type task struct {
	store.Task
	history history
	report  report
	// now is the database's time when the row was locked.
	now time.Time
}

// noWrite is a task's LastWrite, the step of its run's latest write, until there is one.
const noWrite = -1

func (s *Service) open(row store.Task, now time.Time) (*task, error) {
	t := &task{Task: row, now: now.UTC()}
	if err := json.Unmarshal(row.History, &t.history); err != nil {
		return nil, err
	}
	// Format 1 stored writes in order, but without their numbers.
	for i := 1; i < len(t.history.Writes); i++ {
		if before := t.history.Writes[i-1]; before.Attempt == t.history.Writes[i].Attempt {
			t.history.Writes[i].Write = before.Write + 1
		}
	}
	return t, s.Vault.OpenJSON(row.ID, reportField, row.SealedReport, &t.report)
}

func (s *Service) openPlan(id uuid.UUID, sealed []byte) (confirmed plan, err error) {
	err = s.Vault.OpenJSON(id, planField, sealed, &confirmed)
	return confirmed, err
}

// RequestText unseals the words of a task's request, and nothing else of the task.
func RequestText(vault *seal.Vault, id uuid.UUID, sealed []byte) (string, error) {
	var asked struct {
		Text string `json:"text"`
	}
	err := vault.OpenJSON(id, requestField, sealed, &asked)
	return asked.Text, err
}

func (s *Service) lockTask(ctx context.Context, tx *pg.Tx, owner, id uuid.UUID) (*task, error) {
	row, err := store.New(tx).LockTask(ctx, store.LockTaskParams{ID: id, AssigneeID: owner})
	if err != nil {
		return nil, err
	}
	return s.open(row.Task, row.Now)
}

// lockRunning returns the employee's running task, or nil.
func (s *Service) lockRunning(ctx context.Context, tx *pg.Tx, owner uuid.UUID) (*task, error) {
	row, err := store.New(tx).LockRunningTask(ctx, owner)
	if err != nil {
		return nil, unlessMissing(err)
	}
	return s.open(row.Task, row.Now)
}

func unlessMissing(err error) error {
	if errors.Is(err, api.NotFound) {
		return nil
	}
	return err
}

func (t *task) status() api.TaskStatus { return api.TaskStatus(t.Status) }

func (t *task) state() lifecycle.State {
	return lifecycle.State{Status: t.status(), Wrote: t.LastWrite != noWrite, EverWrote: t.EverWrote, Losses: t.history.Losses}
}

func (t *task) event(kind audit.EventType, actor uuid.UUID, facts audit.Data) audit.Entry {
	facts["route"] = t.Route
	facts["assignee_id"] = t.AssigneeID
	facts["attempt"] = t.Attempt
	t.addSource(facts)
	return audit.Entry{Type: kind, Actor: actor, Subject: t.ID.String(), Data: facts}
}

func (t *task) denial(stage string) audit.Entry {
	return t.event(audit.TaskDenied, t.AssigneeID, audit.Data{"stage": stage, "reason": api.RouteDenied})
}

// move is the one place where a task's status changes. actor is uuid.Nil for the system.
func (s *Service) move(ctx context.Context, tx *pg.Tx, t *task, cause api.TaskCause, actor uuid.UUID, also ...audit.Entry) error {
	from := t.state()
	to, allowed := lifecycle.Next(from, cause)
	if !allowed {
		return api.Conflict.Errorf("task %d is %s, so it cannot be %s", t.Number, from.Status, verbOf(cause)).With("status", from.Status)
	}
	moment := api.TaskMoment{At: t.now, Status: to, Cause: cause}
	switch {
	case to == api.TaskRunning:
		moment.Epoch = t.Epoch
	case from.Status != api.TaskRunning || to != api.TaskQueued: // A task that is given back keeps its place.
		t.WaitingSince = t.now
	}
	t.Status = string(to)
	t.Cause = string(cause)
	t.Unresolved = to == api.TaskCancelled && lifecycle.InDoubt(from)
	t.history.Moments = appendLatest(t.history.Moments, moment, api.MaxTaskHistory)
	if from.Status == api.TaskRunning {
		if err := s.leftRunning(ctx, tx, t); err != nil {
			return err
		}
	}
	s.tellBatch(ctx, tx, t)
	if cause == api.CauseWorkerFailed || cause == api.CauseDeadline {
		if err := routes.CountFailure(ctx, tx, t.Route, t.RouteRevision, t.report.FailedStep); err != nil {
			return err
		}
	}
	moved := t.event(audit.TaskMoved[to], actor, audit.Data{"from": from.Status, "to": to, "cause": cause, "unresolved": t.Unresolved})
	return s.save(ctx, tx, t, append(also, moved)...)
}

func verbOf(cause api.TaskCause) string {
	if cause == api.CauseReconciledSucceeded || cause == api.CauseReconciledFailed {
		return "reconciled"
	}
	return string(cause)
}

func appendLatest[T any](items []T, item T, most int) []T {
	return append(items[max(0, len(items)+1-most):], item)
}

// save stores the task with the events that describe its change.
func (s *Service) save(ctx context.Context, tx *pg.Tx, t *task, events ...audit.Entry) (err error) {
	t.Version++
	t.UpdatedAt = t.now
	if t.History, err = api.Marshal(t.history); err != nil {
		return err
	}
	if t.SealedReport, err = s.Vault.SealJSON(t.ID, reportField, t.report); err != nil {
		return err
	}
	s.notify(tx, t.AssigneeID)
	return errors.Join(store.New(tx.Later()).SaveTask(ctx, store.SaveTaskParams{
		ID: t.ID, AssigneeID: t.AssigneeID, Status: t.Status, Cause: t.Cause, Version: t.Version, UpdatedAt: t.UpdatedAt,
		WaitingSince: t.WaitingSince, Generation: t.Generation, Epoch: t.Epoch, Deadline: t.Deadline, LastWrite: t.LastWrite,
		Attempt: t.Attempt, EverWrote: t.EverWrote, Unresolved: t.Unresolved, HasScreenshot: t.HasScreenshot,
		Archived: t.Archived, Reported: t.Reported, History: t.History, SealedReport: t.SealedReport,
	}), s.Audit.Record(ctx, tx, events...))
}

func dropScreenshot(ctx context.Context, tx *pg.Tx, t *task) error {
	if !t.HasScreenshot {
		return nil
	}
	t.HasScreenshot = false
	return store.New(tx.Later()).DeleteScreenshot(ctx, store.DeleteScreenshotParams{TaskID: t.ID, AssigneeID: t.AssigneeID})
}
