package main

import (
	"errors"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
)

const (
	beatTime    = 400 * time.Millisecond
	verbTimeout = 2 * time.Second
)

// erp counts the writes that reach it.
type erp struct {
	mu     sync.Mutex
	writes map[write]int
}

type write struct {
	task uuid.UUID
	step int
}

func (e *erp) write(w write) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.writes == nil {
		e.writes = map[write]int{}
	}
	e.writes[w]++
}

// worker speaks the worker protocol with no browser and no memory of earlier
// tasks, so that only the server keeps a write from being repeated.
type worker struct {
	*workload
	office *office
	id     string
	conn   *nats.Conn
	epoch  atomic.Int64
	frozen atomic.Bool
}

func (w *workload) startWorker(o *office, credential *api.WorkerCredential) {
	k := &worker{workload: w, office: o, id: credential.ID.String()}
	proxies := strings.ReplaceAll(strings.Join(w.at.gateways, ","), "http://", "ws://")
	var err error
	k.conn, err = bus.Dial("chaos worker", bus.Options{URL: proxies}, nats.Token(credential.Token), nats.CustomInboxPrefix(api.InboxPrefix(k.id)),
		nats.RetryOnFailedConnect(true), nats.IgnoreDiscoveredServers(), nats.PingInterval(time.Second), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	if err != nil {
		w.violate("a worker could not connect: %v", err)
		return
	}
	go func() {
		<-w.ctx.Done()
		k.conn.Close()
	}()
	w.repeat(beatTime, func(*rand.Rand, int) { k.beat() })
	w.repeat(20*time.Millisecond, func(random *rand.Rand, _ int) { k.work(random) })
}

// send returns api.Unavailable when there is no answer.
func send[In, Out any](k *worker, op api.Op[In, Out], in In) (*Out, error) {
	body, err := api.Marshal(in)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	answer, err := k.conn.Request(api.WorkerSubject(k.id, strings.TrimPrefix(op.Name, "worker.")), body, verbTimeout)
	if err != nil {
		return nil, api.Unavailable
	}
	if answer.Header.Get(bus.StatusHeader) != "" {
		problem := api.DecodeError(answer.Data)
		if errors.Is(problem, api.Internal) {
			k.violate("%s failed with 500 at %s", op.Name, time.Now().UTC().Format(time.TimeOnly))
		}
		return nil, problem
	}
	k.noteServed(workerVerbs, began)
	return op.DecodeOutput(answer.Data)
}

// insist sends until there is an answer, and returns when the answered request left.
func insist[In, Out any](k *worker, op api.Op[In, Out], in In) (out *Out, sent time.Time, err error) {
	for {
		sent = time.Now()
		if out, err = send(k, op, in); !errors.Is(err, api.Unavailable) || !pause(k.ctx, retryTime) {
			return out, sent, err
		}
	}
}

func (k *worker) beat() {
	if k.frozen.Load() {
		return
	}
	if reply, err := send(k, api.WorkerHeartbeat, api.HeartbeatRequest{InstanceID: k.id, ERPAccount: k.office.Username}); err == nil {
		k.epoch.Store(reply.Epoch)
	} else if errors.Is(err, api.WorkerConflict) {
		k.epoch.Store(0)
	}
}

func (k *worker) work(random *rand.Rand) {
	lease := api.Lease{InstanceID: k.id, Epoch: k.epoch.Load()}
	if lease.Epoch == 0 {
		return
	}
	claim, err := send(k, api.WorkerClaim, api.ClaimRequest{Lease: lease, WaitSeconds: 1})
	if err != nil || claim.Task == nil {
		return
	}
	task := claim.Task.ID
	// A freeze may come before or after any write, or between its acknowledgement and the click.
	moment, freezeAt := 0, random.IntN(2*len(writeSteps)+1)
	mayFreeze := func() {
		if moment++; moment-1 == freezeAt {
			k.freezeIfAsked()
		}
	}
	for _, step := range writeSteps {
		mayFreeze()
		_, sent, err := insist(k, api.WorkerStep, api.StepRequest{Lease: lease, TaskID: task, Step: step})
		if mayFreeze(); err != nil {
			return
		}
		if time.Since(sent) > api.WriteAcknowledgementLife {
			_, _, _ = insist(k, api.WorkerResult, api.ResultRequest{Lease: lease, TaskID: task, Outcome: api.TaskFailed})
			return
		}
		k.erp.write(write{task, step})
		time.Sleep(20 * time.Millisecond)
	}
	mayFreeze()
	if reply, _, err := insist(k, api.WorkerResult, api.ResultRequest{Lease: lease, TaskID: task, Outcome: api.TaskSucceeded}); err == nil && reply.Status == api.TaskSucceeded {
		k.office.tasks.mu.Lock()
		defer k.office.tasks.mu.Unlock()
		k.office.tasks.succeeded = append(k.office.tasks.succeeded, task)
	}
}

func (k *worker) freezeIfAsked() {
	select {
	case thaw := <-k.freezes:
		k.frozen.Store(true)
		<-thaw
		k.frozen.Store(false)
	default:
	}
}

// freezeWorker stops the next worker that is in the middle of a task, heartbeats and all.
func (w *workload) freezeWorker() (heal func() error, err error) {
	thaw := make(chan struct{})
	select {
	case w.freezes <- thaw:
		return func() error { close(thaw); return nil }, nil
	case <-time.After(longestOutage):
		return nil, errors.New("no worker is running a task")
	}
}
