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
	heartbeatInterval = 400 * time.Millisecond
	verbTimeout       = 2 * time.Second
)

// erp counts the writes of the modelled workers.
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

// modelWorker speaks the worker protocol with no browser and no memory of earlier
// tasks, so that only the server keeps a write from being repeated.
type modelWorker struct {
	*workload
	employee *employee
	id       string
	conn     *nats.Conn
	epoch    atomic.Int64
	frozen   atomic.Bool
}

func (w *workload) startModelWorker(e *employee, credential *api.WorkerCredential) {
	m := &modelWorker{workload: w, employee: e, id: credential.ID.String()}
	gateways := strings.ReplaceAll(strings.Join(w.at.gateways, ","), "http://", "ws://")
	var err error
	m.conn, err = bus.Dial("chaos worker", bus.Options{URL: gateways}, nats.Token(credential.Token), nats.CustomInboxPrefix(api.InboxPrefix(m.id)),
		nats.RetryOnFailedConnect(true), nats.IgnoreDiscoveredServers(), nats.PingInterval(time.Second), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	if err != nil {
		w.violate("a worker could not connect: %v", err)
		return
	}
	go func() {
		<-w.ctx.Done()
		m.conn.Close()
	}()
	w.repeat(heartbeatInterval, func(*rand.Rand, int) { m.heartbeat() })
	w.repeat(20*time.Millisecond, func(random *rand.Rand, _ int) { m.work(random) })
}

// send returns api.Unavailable when there is no answer.
func send[In, Out any](m *modelWorker, op api.Op[In, Out], in In) (*Out, error) {
	body, err := api.Marshal(in)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	answer, err := m.conn.Request(api.WorkerSubject(m.id, strings.TrimPrefix(op.Name, "worker.")), body, verbTimeout)
	if err != nil {
		return nil, api.Unavailable
	}
	if answer.Header.Get(bus.StatusHeader) != "" {
		problem := api.DecodeError(answer.Data)
		if errors.Is(problem, api.Internal) {
			m.violate("%s failed with 500 at %s", op.Name, time.Now().UTC().Format(time.TimeOnly))
		}
		return nil, problem
	}
	m.noteServed(workerVerbs, began)
	return op.DecodeOutput(answer.Data)
}

// sendUntilAnswered also returns the time at which the request that was answered was sent.
func sendUntilAnswered[In, Out any](m *modelWorker, op api.Op[In, Out], in In) (out *Out, sent time.Time, err error) {
	for {
		sent = time.Now()
		out, err = send(m, op, in)
		if !errors.Is(err, api.Unavailable) || !sleep(m.ctx, retryDelay) {
			return out, sent, err
		}
	}
}

func (m *modelWorker) heartbeat() {
	if m.frozen.Load() {
		return
	}
	if reply, err := send(m, api.WorkerHeartbeat, api.HeartbeatRequest{InstanceID: m.id, ERPAccount: m.employee.Username}); err == nil {
		m.epoch.Store(reply.Epoch)
	} else if errors.Is(err, api.WorkerConflict) {
		m.epoch.Store(0)
	}
}

func (m *modelWorker) work(random *rand.Rand) {
	lease := api.Lease{InstanceID: m.id, Epoch: m.epoch.Load()}
	if lease.Epoch == 0 {
		return
	}
	claim, err := send(m, api.WorkerClaim, api.ClaimRequest{Lease: lease, WaitSeconds: 1})
	if err != nil || claim.Task == nil {
		return
	}
	task := claim.Task.ID
	// A freeze may come before or after any write, or between the server's permission and the click.
	chancesToSkip := random.IntN(2*len(writeSteps) + 1)
	mayFreeze := func() {
		if chancesToSkip == 0 {
			m.freezeIfAsked()
		}
		chancesToSkip--
	}
	for _, step := range writeSteps {
		mayFreeze()
		_, sent, err := sendUntilAnswered(m, api.WorkerStep, api.StepRequest{Lease: lease, TaskID: task, Step: step})
		mayFreeze()
		if err != nil {
			return
		}
		// Promise 4 asks this much of a worker: it does not act on a permission that has run out.
		if time.Since(sent) > api.WriteAcknowledgementLife {
			_, _, _ = sendUntilAnswered(m, api.WorkerResult, api.ResultRequest{Lease: lease, TaskID: task, Outcome: api.TaskFailed})
			return
		}
		m.erp.write(write{task, step})
		time.Sleep(20 * time.Millisecond)
	}
	mayFreeze()
	if reply, _, err := sendUntilAnswered(m, api.WorkerResult, api.ResultRequest{Lease: lease, TaskID: task, Outcome: api.TaskSucceeded}); err == nil && reply.Status == api.TaskSucceeded {
		m.employee.tasks.mu.Lock()
		defer m.employee.tasks.mu.Unlock()
		m.employee.tasks.succeeded = append(m.employee.tasks.succeeded, task)
	}
}

func (m *modelWorker) freezeIfAsked() {
	select {
	case thaw := <-m.freezes:
		m.frozen.Store(true)
		<-thaw
		m.frozen.Store(false)
	default:
	}
}

// freezeWorker stops the next modelled worker that is in the middle of a task, heartbeats and all.
func (w *workload) freezeWorker() (heal func() error, err error) {
	thaw := make(chan struct{})
	select {
	case w.freezes <- thaw:
		return func() error { close(thaw); return nil }, nil
	case <-time.After(longestOutage):
		return nil, errors.New("no worker is running a task")
	}
}
