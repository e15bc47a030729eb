//go:build real

package realapps

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
)

// A job is a task that has ended, and what it did to its app's database.
type job struct {
	*api.Task
	// before and after are all of the site's records of the job's kind, so that a change to an old one shows too.
	before []record
	after  []record
}

func (o *office) runJob(t *testing.T, s *site, kind *jobKind, params map[string]string) job {
	t.Helper()
	before := s.records(t, kind)
	task := o.awaitEnd(t, o.confirm(t, kind, params))
	return job{Task: task, before: before, after: s.records(t, kind)}
}

func (o *office) runMainJob(t *testing.T, s *site) job {
	t.Helper()
	return o.runJob(t, s, s.main, s.main.nextParams())
}

// added returns the job's new records. It fails the test if an older one was changed or removed.
func (j job) added(t *testing.T) []record {
	t.Helper()
	kept := min(len(j.before), len(j.after))
	if !slices.EqualFunc(j.before, j.after[:kept], maps.Equal) {
		t.Errorf("%s, and changed older records from %q to %q", j, j.before, j.after[:kept])
	}
	return j.after[kept:]
}

// checkStoredOnce reports whether the app gained just one record, made by the employee, with the
// values that she confirmed and with whatever the task gave as its output.
func (j job) checkStoredOnce(t *testing.T) bool {
	t.Helper()
	want := record{"user": employee}
	maps.Copy(want, j.Params)
	maps.Copy(want, j.Output)
	for name, items := range j.Lists {
		want[name] = confirmedLines(items)
	}
	added := j.added(t)
	if len(added) != 1 {
		t.Errorf("%s, and the app gained %d records: %q", j, len(added), added)
		return false
	}
	got := maps.Clone(added[0])
	if j.Status != api.TaskSucceeded {
		// Only a task that succeeded owes an output.
		maps.DeleteFunc(got, func(column, _ string) bool { return want[column] == "" })
	}
	if !maps.Equal(got, want) {
		t.Errorf("%s, and the app holds %q, want %q", j, got, want)
		return false
	}
	return true
}

// checkDone reports whether the task succeeded, and rightly.
func (j job) checkDone(t *testing.T) bool {
	t.Helper()
	if j.Status != api.TaskSucceeded {
		t.Errorf("%s, and the app gained %q", j, j.added(t))
		return false
	}
	return j.checkStoredOnce(t)
}

// took is the time from the task's confirmation to its end.
func (j job) took() time.Duration {
	confirmed := slices.IndexFunc(j.Timeline, func(moment api.TaskMoment) bool { return moment.Cause == api.CauseConfirmed })
	return j.Timeline[len(j.Timeline)-1].At.Sub(j.Timeline[confirmed].At)
}

func (j job) String() string {
	text := fmt.Sprintf("task %d with %q is %s", j.Number, j.Params, j.Status)
	if j.FailedStep != nil {
		text += fmt.Sprintf(" at step %d", *j.FailedStep+1)
	}
	if j.Error != "" {
		text += fmt.Sprintf(" (%s)", j.Error)
	}
	return text
}
