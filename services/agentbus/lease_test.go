package agentbus_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/config"
)

func TestOnlyOneOfManyWorkersGetsTheLease(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	var workers []*worker
	for range 6 {
		workers = append(workers, o.mia.connect())
	}
	var beats sync.WaitGroup
	var winners atomic.Int32
	for _, w := range workers {
		beats.Go(func() {
			if err := w.beat(); err == nil {
				winners.Add(1)
			} else if api.AsError(err).Code != api.WorkerConflict {
				t.Error(err)
			}
		})
	}
	beats.Wait()
	equal(t, winners.Load(), 1)
	states := map[api.WorkerState]int{}
	for _, w := range workers {
		states[w.state()]++
	}
	if states[api.WorkerIdle] != 1 || states[api.WorkerStandby] != 5 {
		t.Errorf("states: %v", states)
	}
}

func TestAFrozenWorkerIsFencedAndItsResultKeptAsEvidence(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	frozen := o.mia.start()
	spare := o.mia.connect()
	id := frozen.gets(o.mia.queue())
	is(t, spare.beat(), api.WorkerConflict)
	o.silence()
	equal(t, frozen.state(), api.WorkerOffline)
	is(t, frozen.write(id), api.StaleWorker)
	is(t, spare.beat(), nil)
	equal(t, spare.lease.Epoch, frozen.lease.Epoch+1)
	spare.gets(id)

	_, err := frozen.claim(0)
	is(t, err, api.StaleWorker)
	is(t, frozen.write(id), api.StaleWorker)
	is(t, frozen.beat(), api.WorkerConflict)
	for range 2 {
		is(t, frozen.report(id, api.TaskSucceeded), api.StaleWorker)
	}
	frozen.lease.Epoch = spare.lease.Epoch
	is(t, frozen.write(id), api.StaleWorker)
	frozen.goodbye()

	task := o.mia.task(id)
	if task.Status != api.TaskRunning || len(task.Output) != 0 || len(task.LateResults) != 1 || task.LateResults[0].Output["receipt"] != "R-77" {
		t.Fatalf("got %+v", task)
	}
	is(t, spare.write(id), nil)
}

func TestSilenceAfterAWriteIsNeverRetried(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.start()
	id := w.gets(o.mia.queue())
	o.silence()
	o.mia.await(id, api.TaskQueued)
	is(t, w.beat(), nil)
	is(t, w.write(id), api.TaskNotRunning)

	w.gets(id)
	is(t, w.write(id), nil)
	o.silence()
	equal(t, o.mia.await(id, api.TaskOutcomeUnknown).Cause, api.CauseWorkerLost)
	is(t, w.beat(), nil)
	w.gets(uuid.Nil)
	is(t, w.report(id, api.TaskSucceeded), api.TaskNotRunning)
	equal(t, len(o.mia.task(id).LateResults), 1)
	o.mia.cannot(api.Conflict, api.ResumeTask, id)
	o.mia.cannot(api.Conflict, api.DeleteTask, id)

	ambittest.Call(t, o.mia.Client, api.ReconcileTask, api.TaskReconciliation{ID: id, Outcome: api.TaskFailed, Note: "no receipt"})
	resumed := o.mia.do(api.ResumeTask, id)
	if resumed.Status != api.TaskAwaitingConfirmation || len(resumed.Writes) != 1 || resumed.Writes[0].Step != submitStep {
		t.Fatalf("got %+v", resumed)
	}
	w.gets(uuid.Nil)
}

func TestATaskThatFinishesWhileBeingReapedHasOneOutcome(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.start()
	spare := o.mia.connect()
	for range 10 {
		id := w.gets(o.mia.queue())
		is(t, w.write(id), nil)
		o.silence()
		reported := make(chan error)
		go func() { reported <- w.report(id, api.TaskSucceeded) }()
		is(t, spare.beat(), nil)
		accepted := <-reported == nil
		task := o.mia.task(id)
		if accepted && task.Status != api.TaskSucceeded || !accepted && (task.Status != api.TaskOutcomeUnknown || len(task.LateResults) != 1) {
			t.Fatalf("accepted: %v, task: %+v", accepted, task)
		}
		w, spare = spare, w
	}
}

func TestAStalledWorkerIsShownAndItsTaskHasADeadline(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.start()
	id := o.mia.queue()
	equal(t, w.state(), api.WorkerIdle)
	o.Exec(`update agentbus.tasks set waiting_since = now() - interval '1 hour'; update agentbus.worker_leases set free_since = now() - interval '1 hour'`)
	equal(t, w.state(), api.WorkerStalled)

	w.gets(id)
	equal(t, w.state(), api.WorkerWorking)
	o.Exec(`update agentbus.tasks set updated_at = now() - interval '2 minutes'`)
	equal(t, w.state(), api.WorkerStalled)
	o.Exec(`update agentbus.tasks set deadline = deadline - interval '301 seconds'`)
	equal(t, o.mia.await(id, api.TaskFailed).Cause, api.CauseDeadline)

	reply, err := send(w, api.WorkerHeartbeat, api.HeartbeatRequest{InstanceID: w.lease.InstanceID, ERPAccount: "mia"})
	is(t, err, nil)
	equal(t, reply.TaskID, nil)
	equal(t, reply.HeartbeatSeconds, 11.25)
	equal(t, ambittest.Call(t, o.Admin.Client, api.GetRouteFailures, api.ByRouteKey{Key: "restock"}).Elsewhere, 1)
}

func TestLeaseAndTaskSurviveAnOutageLongerThanTheLease(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.start()
	spare := o.mia.connect()
	id := w.gets(o.mia.queue())
	epoch := w.lease.Epoch
	is(t, w.write(id), nil)
	o.Stop()
	o.Exec(`update agentbus.service_clock set horizon = horizon - interval '1 hour';
		update agentbus.worker_leases set fresh_until = fresh_until - interval '1 hour', seen_at = seen_at - interval '1 hour';
		update agentbus.tasks set deadline = deadline - interval '1 hour'`)
	o.Restart()
	ambittest.Eventually(t, "both workers are back", func() bool { return w.conn.IsConnected() && spare.conn.IsConnected() })

	is(t, spare.beat(), api.WorkerConflict)
	is(t, w.write(id), nil)
	is(t, w.beat(), nil)
	equal(t, w.lease.Epoch, epoch)
	is(t, w.report(id, api.TaskSucceeded), nil)
}

func TestALeaseLapsesInRealTime(t *testing.T) {
	t.Parallel()
	o := newOffice(t, func(c *config.Config) { c.WorkerStaleAfter = time.Second })
	w := o.mia.start()
	spare := o.mia.connect()
	ambittest.Eventually(t, "the spare takes over", func() bool { return spare.beat() == nil })
	equal(t, w.state(), api.WorkerOffline)
}

func TestATaskFailsOnceItHasLostThreeWorkers(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.start()
	id := o.mia.queue()
	next := o.mia.queue()
	for range api.MaxWorkerLosses {
		w.gets(id)
		w.goodbye()
		is(t, w.beat(), nil)
		w.gets(id)
		o.silence()
		w.lease.InstanceID = uuid.NewString()
		is(t, w.beat(), nil)
	}
	task := o.mia.task(id)
	if task.Status != api.TaskFailed || task.Cause != api.CauseWorkerLost || task.Error == "" {
		t.Fatalf("got %+v", task)
	}
	is(t, w.report(w.gets(next), api.TaskSucceeded), nil)
	w.gets(o.mia.do(api.ResumeTask, id).ID)
	o.silence()
	o.mia.await(id, api.TaskQueued)
}
