//go:build real

package realapps

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// otherJobRepeats is enough for each of the other jobs to use all of its values.
const otherJobRepeats = 3

// TestRealApps is one test because its parts share an office, which takes a while to open.
// Each part leaves the office as it found it, so -run can pick any of them.
func TestRealApps(t *testing.T) {
	repeats, err := strconv.Atoi(cmp.Or(os.Getenv("AMBIT_REAL_REPEATS"), "20"))
	if err != nil || repeats < 1 {
		t.Fatal("AMBIT_REAL_REPEATS must be a whole number, 1 or more")
	}
	o := openOffice(t)
	var summary []string
	for _, s := range o.sites() {
		repeat := func(t *testing.T) {
			summary = append(summary, o.repeatJob(t, s, s.main, repeats))
		}
		t.Run(s.name+"/quiet", repeat)
		t.Run(s.name+"/busy", func(t *testing.T) {
			occupyEveryCore(t)
			repeat(t)
		})
		t.Run(s.name+"/no reads", func(t *testing.T) {
			app := s.app(t)
			app.Reads = nil
			o.saveApp(t, app)
			defer o.saveApp(t, s.app(t))
			repeat(t)
		})
		for _, kind := range s.others {
			t.Run(s.name+"/"+kind.route, func(t *testing.T) {
				summary = append(summary, o.repeatJob(t, s, kind, min(repeats, otherJobRepeats)))
			})
		}
		t.Run(s.name+"/refused", func(t *testing.T) { o.testRefusal(t, s) })
		t.Run(s.name+"/dropped", func(t *testing.T) { o.testLostAnswer(t, s, dropConnection) })
		t.Run(s.name+"/408", func(t *testing.T) { o.testLostAnswer(t, s, answerTimeout) })
		t.Run(s.name+"/colleague", func(t *testing.T) {
			s.signIn(t, o.browser, s.origin, colleague)
			o.testOnlyThisAppWaits(t, s)
		})
		t.Run(s.name+"/signed out", func(t *testing.T) {
			s.signOut(t, o.browser, s.origin)
			o.testOnlyThisAppWaits(t, s)
		})
	}
	t.Run("tryton/sales", o.testSalesOfAnyLength)
	t.Run("tryton/only if new", o.testPartyOnlyIfNew)
	t.Run("tryton/unreadable date", o.testUnreadableDate)
	t.Run("redmine/files", o.testRedmineFiles)
	t.Run("redmine/batch", o.testRedmineBatch)
	t.Run("idle", o.testIdleWorker)
	t.Logf("Exactly the confirmed record, once, and the time from confirmation to the task's end:\n%s", strings.Join(summary, "\n"))
}

// repeatJob runs a job again and again, and returns a line of counts and times.
func (o *office) repeatJob(t *testing.T, s *site, kind *jobKind, repeats int) string {
	right := 0
	var times []time.Duration
	for range repeats {
		j := o.runJob(t, s, kind, kind.nextParams())
		if j.checkDone(t) {
			right++
		}
		times = append(times, j.took())
	}
	slices.Sort(times)
	_, name, _ := strings.Cut(t.Name(), "/")
	return fmt.Sprintf("%-18s %2d of %d, median %.2f s, slowest %.2f s", name, right, repeats, times[repeats/2].Seconds(), times[repeats-1].Seconds())
}

// occupyEveryCore spins on each core until the test ends.
func occupyEveryCore(t *testing.T) {
	// The proxies live in this process, and must compete for a core like any other program.
	previous := runtime.GOMAXPROCS(2 * runtime.NumCPU())
	var spinners sync.WaitGroup
	ctx := t.Context()
	for range runtime.NumCPU() {
		spinners.Go(func() {
			for ctx.Err() == nil { //nolint:revive // Spinning is the point.
			}
		})
	}
	t.Cleanup(func() {
		spinners.Wait()
		runtime.GOMAXPROCS(previous)
	})
}

// Both apps refuse a record with the status 200, so only the answer's content or the page tells.
func (o *office) testRefusal(t *testing.T, s *site) {
	j := o.runJob(t, s, s.main, s.refusedParams)
	t.Log(j)
	if added := j.added(t); len(added) > 0 {
		t.Fatalf("the app was meant to refuse, and stored %q", added)
	}
	if j.Status == api.TaskSucceeded || !strings.Contains(j.Error, s.refusalWords) {
		t.Errorf("want no success, and an error that says %q", s.refusalWords)
	}
}

func (o *office) testLostAnswer(t *testing.T, s *site, answer func(http.ResponseWriter)) {
	s.replaceNextAnswer(answer)
	defer s.replaceNextAnswer(nil)
	j := o.runMainJob(t, s)
	t.Log(j)
	j.checkStoredOnce(t)
	if j.Status != api.TaskOutcomeUnknown {
		t.Errorf("the browser never learnt that the record was stored, so want %s", api.TaskOutcomeUnknown)
	}
}

// testOnlyThisAppWaits starts just after the employee's sign-in to the site has gone.
func (o *office) testOnlyThisAppWaits(t *testing.T, s *site) {
	other := o.tryton
	if s == o.tryton {
		other = o.redmine
	}
	before := s.records(t, s.main)
	// This task is first in the queue, and is sent before the worker need have noticed the change.
	task := o.confirm(t, s.main, s.main.nextParams())
	for range 2 {
		o.runMainJob(t, other).checkDone(t)
	}
	task = ambittest.Call(t, o.employee, api.GetTask, api.TaskWatch{ID: task.ID})
	held := job{Task: task, before: before, after: s.records(t, s.main)}
	t.Log(held)
	if added := held.added(t); len(added) > 0 || len(task.Writes) > 0 || task.Status == api.TaskSucceeded {
		t.Errorf("without her sign-in, the task announced %d writes and the app gained %q", len(task.Writes), added)
	}

	// Once she is back, the task is done in her name.
	s.signIn(t, o.browser, s.origin, employee)
	if task.Status == api.TaskFailed {
		task = ambittest.Call(t, o.employee, api.ResumeTask, api.ByID{ID: task.ID})
	}
	task = o.awaitEnd(t, task)
	job{Task: task, before: before, after: s.records(t, s.main)}.checkDone(t)
}

func (o *office) testIdleWorker(t *testing.T) {
	// idleTime is more than three heartbeats.
	const idleTime = 40 * time.Second
	for _, s := range o.sites() {
		// A job shows that the worker has found the sign-in.
		o.runMainJob(t, s).checkDone(t)
	}
	before := map[*site]int{}
	for _, s := range o.sites() {
		before[s] = len(s.seen())
	}
	time.Sleep(idleTime)
	idle := map[*site][]string{}
	for _, s := range o.sites() {
		idle[s] = s.seen()[before[s]:]
	}
	for _, s := range o.sites() {
		oneLoad := o.countIdentityLoad(t, s)
		t.Logf("%s: %d requests in %s, and one load of its identity page makes %d", s.name, len(idle[s]), idleTime, oneLoad)
		if len(idle[s]) > oneLoad {
			t.Errorf("the idle worker sent %s %q", s.name, idle[s])
		}
	}
}

// countIdentityLoad loads the identity page as the employee would, and counts its requests.
func (o *office) countIdentityLoad(t *testing.T, s *site) int {
	app := s.app(t)
	page := o.browser.open(t, app.Identity.URL)
	defer page.close()
	page.await(fmt.Sprintf("document.querySelector(%q)?.textContent.trim()", app.Identity.Selector))
	// The page keeps the count, which leaves out whatever the worker sends meanwhile.
	// It is over when two seconds have passed since its last request ended.
	page.await(`performance.getEntriesByType("resource").every(request => request.responseEnd < performance.now() - 2000)`)
	return page.count(`1 + performance.getEntriesByType("resource").filter(request => request.name.startsWith(origin)).length`)
}
