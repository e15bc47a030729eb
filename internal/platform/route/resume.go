package route

import (
	"errors"
	"slices"

	"github.com/ambitworks/ambit/api"
)

// The reasons for which a task cannot go on.
var (
	ErrNoSafePlace = errors.New("its route marks no safe place from which to go on without repeating or skipping a write")
	ErrAllWritten  = errors.New("all of its writes were made")
)

// MarksResume reports whether a task of these steps goes on from a marked place, and does not start over.
func MarksResume(steps []api.Step) bool {
	return slices.ContainsFunc(Flatten(steps), func(step Numbered) bool { return step.ResumeHere })
}

// ResumeFrom returns the place from which a task goes on after these writes, of which there must be some.
// stopped is where its last run failed, or nil.
//
// If the last write was made, that is a marked place after it, with no write in between. If not, it is the
// last marked place before it, or the first step, with no write in between that may have been made.
func ResumeFrom(steps []api.Step, writes []api.TaskWriteRecord, stopped *api.StepPlace) (api.StepPlace, error) {
	run, err := Unroll(steps)
	if err != nil {
		return api.StepPlace{}, err
	}
	last := writes[len(writes)-1]
	at := IndexOf(run, last.Place())
	if at < 0 {
		return api.StepPlace{}, ErrNoSafePlace
	}
	if last.Made {
		return placeAfter(run, at, stopped)
	}
	from := at
	for from > 0 && !run[from].ResumeHere {
		from--
	}
	announced := map[api.StepPlace]bool{}
	for _, write := range writes {
		announced[write.Place()] = true
	}
	if slices.ContainsFunc(run[from:at], func(step Planned) bool { return announced[step.Place] }) {
		return api.StepPlace{}, ErrNoSafePlace
	}
	return run[from].Place, nil
}

// placeAfter finds the place after the write at that index.
func placeAfter(run []Planned, written int, stopped *api.StepPlace) (api.StepPlace, error) {
	reached := written
	if stopped != nil {
		reached = max(written, IndexOf(run, *stopped))
	}
	for i := reached; i > written; i-- {
		if run[i].ResumeHere {
			return run[i].Place, nil
		}
	}
	// The run has passed the writes before the one that it reached without making them.
	for _, step := range run[max(written+1, reached):] {
		switch {
		case step.ResumeHere:
			return step.Place, nil
		case IsWrite(step.Step) && !inOtherBranch(run, reached, step.Index):
			return api.StepPlace{}, ErrNoSafePlace
		}
	}
	return api.StepPlace{}, ErrAllWritten
}

// inOtherBranch reports whether one step is under an if's then, and a later one under its else.
func inOtherBranch(run []Planned, earlier, later int) bool {
	return slices.ContainsFunc(run[:earlier], func(step Planned) bool { return earlier < step.ElseAt && step.ElseAt <= later && later < step.End })
}

// StartAt returns the part of a run that is left from a marked place. A resumed run
// has a new tab, so unless that step opens a page, the one that was opened last comes first.
func StartAt(run []Planned, place api.StepPlace) ([]Planned, error) {
	from := IndexOf(run, place)
	if from < 0 {
		return nil, errors.New("the task is to go on from a step that it does not have")
	}
	if run[from].Do == api.StepNavigate {
		return run[from:], nil
	}
	for _, step := range slices.Backward(run[:from]) {
		if step.Do == api.StepNavigate && step.Depth == 0 && !IsWrite(step.Step) {
			return append([]Planned{step}, run[from:]...), nil
		}
	}
	return run[from:], nil
}
