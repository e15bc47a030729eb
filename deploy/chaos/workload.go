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

	"github.com/ambitworks/ambit/api"
)

const employees = 3

// workload is the clients, and all that they record.
type workload struct {
	*caller
	plan    plan
	abandon context.CancelFunc
	// busy ends when the clients should finish what they are doing.
	busy     context.Context
	windDown context.CancelFunc
	clients  sync.WaitGroup
	streams  uint64

	admin   string
	offices []*office
	erp     erp
	freezes chan chan struct{}
}

// office is one employee, and the records of the clients that work for them.
type office struct {
	api.Account
	token  string
	tasks  taskRecords
	rounds []*grantRound
	queue  queueRecords
	widens []widenRecord
}

func newWorkload(ctx context.Context, p plan, at *addresses) *workload {
	w := &workload{plan: p, freezes: make(chan chan struct{})}
	ctx, w.abandon = context.WithCancel(ctx)
	w.busy, w.windDown = context.WithCancel(ctx)
	w.caller = &caller{
		ctx: ctx, at: at, served: map[api.Service]time.Time{},
		http: &http.Client{Timeout: hangTime, Transport: &http.Transport{MaxIdleConnsPerHost: 64}},
	}
	return w
}

// bounded runs the set-up or the checks, which must and ask may end like any client.
func (w *workload) bounded(what string, work func()) error {
	finished, ended := false, make(chan struct{})
	go func() {
		defer close(ended)
		work()
		finished = true
	}()
	defer time.AfterFunc(3*longestOutage, w.abandon).Stop()
	if <-ended; !finished || w.ctx.Err() != nil {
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
		for i := range employees {
			o := w.hire(fmt.Sprintf("employee%d", i))
			w.startTasks(o)
			w.startQueue(o)
			w.repeat(200*time.Millisecond, func(random *rand.Rand, n int) { w.spendGrant(o, random, n) })
			w.repeat(time.Second, func(_ *rand.Rand, n int) { w.widenAndRevoke(o, n) })
			w.repeat(200*time.Millisecond, func(_ *rand.Rand, n int) { w.revokeRoute(o, n) })
		}
	})
	if err == nil {
		_, _, err = w.awaitService()
	}
	return err
}

func (w *workload) hire(name string) *office {
	// A repeat is a conflict, and signing in shows whether the account is there.
	_, _, _ = ask(w.caller, w.admin, api.CreateAccount, api.NewAccount{Username: name, Password: w.at.adminPassword, Role: api.RoleUser, ERPAccount: name})
	session := must(w.caller, "", api.SignIn, api.Login{Username: name, Password: w.at.adminPassword})
	o := &office{Account: session.Account, token: session.Token}
	w.offices = append(w.offices, o)
	return o
}

// repeat starts a client that takes one step after another, with a rest between, until the wind-down.
func (w *workload) repeat(rest time.Duration, step func(random *rand.Rand, n int)) {
	w.streams++
	random := w.plan.random(w.streams)
	w.clients.Go(func() {
		for n := 0; n == 0 || pause(w.busy, rest); n++ {
			step(random, n)
		}
	})
}

// finish stops the clients and holds their records against what the stack now says.
func (w *workload) finish(r *result) error {
	w.windDown()
	err := w.bounded("check the records", func() {
		w.clients.Wait()
		log := w.readAudit()
		for _, o := range w.offices {
			w.checkTasks(&o.tasks, all(w.caller, o.token, api.ListTasks, api.TaskQuery{}), w.erp.writes, log)
			w.checkQueue(&o.queue, all(w.caller, o.token, api.ListTodos, api.TodoQuery{}))
			for _, round := range o.rounds {
				w.checkGrant(round, must(w.caller, o.token, api.GetTaskGrant, api.ByID{ID: round.grant}), log)
			}
			for _, widen := range o.widens {
				ref := widen.endpoint.String()
				w.checkWidens(widen, must(w.caller, o.token, api.GetEndpoint, api.EndpointRef{Ref: ref}),
					all(w.caller, o.token, api.ListWidenings, api.EndpointPage{Ref: ref}), log)
			}
		}
		w.checkStream(log.ids, w.readStream(log.ids), w.readAudit().ids)
	})
	r.counts, r.violations, r.refusals = w.counts, w.violations, w.refusals
	return err
}
