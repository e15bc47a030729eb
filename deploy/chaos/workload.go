package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest/flood"
)

// modelledEmployees is how many employees have modelled workers, and all the other kinds of client.
const modelledEmployees = 3

// workload is the clients, and all that they record.
type workload struct {
	*caller
	plan plan
	// abort ends every call at once.
	abort context.CancelFunc
	// running ends with stopClients, after which each client finishes what it is doing.
	running     context.Context
	stopClients context.CancelFunc
	clients     sync.WaitGroup
	// streams counts the streams of random numbers that clients have taken.
	streams uint64

	admin string
	// employees are those with modelled workers.
	employees      []*employee
	browserWorkers []*browserWorker
	erp            erp
	floods         []flood.Flood
	// freezes asks a modelled worker to freeze until the channel that it receives is closed.
	freezes chan chan struct{}
}

// employee is an account, and the records of the clients that work for it.
type employee struct {
	api.Account
	token  string
	tasks  taskRecords
	rounds []*grantRound
	queue  queueRecords
	widens []widenRecord
}

func newWorkload(ctx context.Context, p plan, at *access) *workload {
	w := &workload{plan: p, freezes: make(chan chan struct{})}
	ctx, w.abort = context.WithCancel(ctx)
	w.running, w.stopClients = context.WithCancel(ctx)
	w.caller = &caller{
		ctx: ctx, at: at, served: map[api.Service]time.Time{},
		http: &http.Client{Timeout: callTimeout, Transport: &http.Transport{MaxIdleConnsPerHost: 64}},
	}
	return w
}

// bounded runs the set-up or the checks, for a limited time.
// They get a goroutine of their own, because must and call may end it.
func (w *workload) bounded(what string, work func()) error {
	finished := false
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		work()
		finished = true
	}()
	defer time.AfterFunc(3*longestOutage, w.abort).Stop()
	<-ended
	if !finished || w.ctx.Err() != nil {
		return errors.Join(fmt.Errorf("could not %s", what), errors.New(strings.Join(w.violations, "\n")))
	}
	return nil
}

func (w *workload) begin() error {
	if _, _, err := w.await(nil); err != nil {
		return err
	}
	err := w.bounded("set up", func() {
		w.admin = must(w.caller, "", api.SignIn, api.Login{Username: "admin", Password: w.at.adminPassword}).Token
		must(w.caller, w.admin, api.SaveRoute, orderRoute("order"))
		must(w.caller, w.admin, api.SaveRoute, orderRoute("refund"))
		w.prepareFloods()
		for i := range modelledEmployees {
			e := w.hire(fmt.Sprintf("employee%d", i))
			w.employees = append(w.employees, e)
			w.startTasks(e)
			w.startQueue(e)
			w.repeat(200*time.Millisecond, func(random *rand.Rand, n int) { w.spendGrant(e, random, n) })
			w.repeat(time.Second, func(_ *rand.Rand, n int) { w.widenAndRevoke(e, n) })
			w.repeat(200*time.Millisecond, func(_ *rand.Rand, n int) { w.revokeRoute(e, n) })
		}
		if !w.plan.browsers {
			return
		}
		for i, http2 := range []bool{false, true} {
			b := w.newBrowserWorker(w.hire(fmt.Sprintf("browser%d", i)), http2)
			w.browserWorkers = append(w.browserWorkers, b)
			w.startInvoices(b)
		}
	})
	if err != nil {
		return err
	}
	if err := w.eachBrowserWorker((*browserWorker).start); err != nil {
		return err
	}
	// A browser starts slowly, and the first faults would otherwise find it with no work under way.
	if err := w.eachBrowserWorker((*browserWorker).awaitFirstInvoice); err != nil {
		return err
	}
	_, _, err = w.awaitService()
	return err
}

func (w *workload) hire(name string) *employee {
	// A repeated try is refused as a conflict, so signing in is what shows that the account is there.
	_, _, _ = call(w.caller, w.admin, api.CreateAccount, api.NewAccount{Username: name, Password: w.at.adminPassword, Role: api.RoleUser, ERPAccount: name})
	session := must(w.caller, "", api.SignIn, api.Login{Username: name, Password: w.at.adminPassword})
	return &employee{Account: session.Account, token: session.Token, tasks: taskRecords{confirmed: map[string]uuid.UUID{}}}
}

// nextRandom gives a client numbers of its own, so that its choices do not depend on the others' timing.
func (w *workload) nextRandom() *rand.Rand {
	w.streams++
	return w.plan.random(w.streams)
}

// repeat starts a client that takes one step after another, with a rest between, until stopClients.
func (w *workload) repeat(rest time.Duration, step func(random *rand.Rand, n int)) {
	random := w.nextRandom()
	w.clients.Go(func() {
		for n := 0; n == 0 || sleep(w.running, rest); n++ {
			step(random, n)
		}
	})
}

// finish stops the clients and holds their records against what the stack now says.
func (w *workload) finish(r *result) error {
	w.stopClients()
	err := w.bounded("check the records", func() {
		w.clients.Wait()
		if err := w.eachBrowserWorker((*browserWorker).stop); err != nil {
			w.violate("%v", err)
		}
		log := w.readAudit()
		for _, b := range w.browserWorkers {
			tasks := listAll(w.caller, b.token, api.ListTasks, api.TaskQuery{})
			w.checkTasks(&b.tasks, tasks, log)
			w.checkInvoices(tasks, b.site.records())
		}
		for _, e := range w.employees {
			tasks := listAll(w.caller, e.token, api.ListTasks, api.TaskQuery{})
			w.checkTasks(&e.tasks, tasks, log)
			for _, task := range tasks {
				w.checkWrites(task, w.erp.writes)
			}
			w.checkQueue(&e.queue, listAll(w.caller, e.token, api.ListTodos, api.TodoQuery{}))
			for _, round := range e.rounds {
				w.checkGrant(round, must(w.caller, e.token, api.GetTaskGrant, api.ByID{ID: round.grant}), log)
			}
			for _, widen := range e.widens {
				ref := widen.endpoint.String()
				w.checkWidens(widen, must(w.caller, e.token, api.GetEndpoint, api.EndpointRef{Ref: ref}),
					listAll(w.caller, e.token, api.ListWidenings, api.EndpointPage{Ref: ref}), log)
			}
		}
		w.checkStream(log.ids, w.readStream(log.ids), w.readAudit().ids)
	})
	r.counts = w.counts
	r.violations = w.violations
	r.refusals = w.refusals
	return err
}

// close ends whatever a run that stopped early has left running.
func (w *workload) close() {
	w.abort()
	_ = w.eachBrowserWorker((*browserWorker).stop)
}
