package tasks

import (
	"maps"
	"slices"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
)

// noteMade records the worker's evidence that a write of this run was made. place may be nil. The caller saves the task.
func (t *task) noteMade(place *api.StepPlace) {
	for i, write := range slices.Backward(t.history.Writes) {
		if place == nil || write.Attempt != int(t.Attempt) {
			return
		}
		if write.Place() == *place {
			t.history.Writes[i].Made = true
			return
		}
	}
}

// noteLastWrite records what the employee has found of the last write, if they have said. Their word counts over the worker's.
func (t *task) noteLastWrite(made *bool) {
	if last := len(t.history.Writes) - 1; made != nil && last >= 0 {
		t.history.Writes[last].Made = *made
	}
}

// agreesOnLastWrite tells a repeated reconciliation from one that says something else.
func (t *task) agreesOnLastWrite(made *bool) bool {
	last := len(t.history.Writes) - 1
	return made == nil || last < 0 || t.history.Writes[last].Made == *made
}

// planResumption decides where a failed task goes on. One whose route marks no place starts over, once that is confirmed.
func (s *Service) planResumption(t *task) error {
	if t.status() != api.TaskFailed || len(t.history.Writes) == 0 {
		return nil
	}
	confirmed, err := s.openPlan(t.ID, t.SealedPlan)
	if err != nil || !route.MarksResume(confirmed.Steps) {
		return err
	}
	var stopped *api.StepPlace
	if t.report.FailedStep != nil {
		stopped = &api.StepPlace{Step: *t.report.FailedStep, Item: t.report.FailedItem}
	}
	from, err := route.ResumeFrom(confirmed.Steps, t.history.Writes, stopped)
	if err != nil {
		return api.Conflict.Errorf("task %d cannot go on: %v", t.Number, err).With("resumable", false)
	}
	t.history.ResumeFrom = &from
	return nil
}

// with adds a run's tables to those that the runs before a resumption have read.
func (earlier shownTables) with(later shownTables) shownTables {
	if earlier.Rows == nil {
		return later
	}
	maps.Copy(earlier.Rows, later.Rows)
	maps.Copy(earlier.Columns, later.Columns)
	return earlier
}
