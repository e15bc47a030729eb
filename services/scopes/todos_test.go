package scopes_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestFiveAttemptsWithBackoffThenADeadLetter(t *testing.T) {
	f := startFixture(t)
	f.deliver("1")
	for i, wait := range []time.Duration{5, 20, 80, 320, 0} {
		todo := f.claimOne()
		equal(t, "attempt", todo.Attempt, i+1)
		failure := api.TodoFailure{TodoLease: leaseOf(todo), Error: "no\x00pe"}
		status := ambittest.Call(t, f.agent, api.FailTodo, failure)
		equal(t, "a repeat", ambittest.Call(t, f.agent, api.FailTodo, failure), status)
		ambittest.Refused(t, api.LeaseLost, f.agent, api.CompleteTodo, api.TodoCompletion{TodoLease: leaseOf(todo)})
		if got := status.DueAt.Sub(todo.LeaseExpiresAt.Add(-api.DefaultTodoLease)); got < wait*time.Second || got > wait*time.Second+ambittest.Patience {
			t.Errorf("attempt %d backs off for %v", todo.Attempt, got)
		}
		if i > 0 {
			equal(t, "claimed during the back-off", len(f.claim(api.TodoClaim{})), 0)
		}
		f.passTime(wait * time.Second)
	}
	dead := f.todos(api.TodoDead)[0]
	equal(t, "error", dead.Note, "no\x00pe")
	ambittest.Refused(t, api.Forbidden, f.agent, api.RequeueTodo, api.TodoID{ID: dead.ID})
	ambittest.Call(t, f.owner.Client, api.RequeueTodo, api.TodoID{ID: dead.ID})
	ambittest.Refused(t, api.Conflict, f.owner.Client, api.RequeueTodo, api.TodoID{ID: dead.ID})
	equal(t, "attempt", f.claimOne().Attempt, 1)
}

func TestALeaseTokenFencesItsTodo(t *testing.T) {
	f := startFixture(t)
	f.deliver("1")
	first := f.claimOne()
	f.passTime(200 * time.Second)
	ambittest.Call(t, f.agent, api.HeartbeatTodo, api.TodoHeartbeat{TodoLease: leaseOf(first)})
	f.passTime(200 * time.Second)
	equal(t, "claimed under a lease", len(f.claim(api.TodoClaim{})), 0)
	f.passTime(100 * time.Second)
	second := f.claimOne()
	equal(t, "attempt", second.Attempt, 2)

	for _, lost := range []api.TodoLease{leaseOf(first), {ID: first.ID, LeaseToken: "made up"}} {
		ambittest.Refused(t, api.LeaseLost, f.agent, api.CompleteTodo, api.TodoCompletion{TodoLease: lost})
		ambittest.Refused(t, api.LeaseLost, f.agent, api.FailTodo, api.TodoFailure{TodoLease: lost})
		ambittest.Refused(t, api.LeaseLost, f.agent, api.ReleaseTodo, lost)
		ambittest.Refused(t, api.LeaseLost, f.agent, api.HeartbeatTodo, api.TodoHeartbeat{TodoLease: lost})
	}
	ambittest.Refused(t, api.InvalidRequest, f.agent, api.ReleaseTodo, api.TodoLease{ID: first.ID})
	ambittest.Refused(t, api.LeaseLost, newFixture(t, f.stack, f.owner, "sibling").agent, api.ReleaseTodo, leaseOf(second))
	for range 2 {
		ambittest.Call(t, f.agent, api.ReleaseTodo, leaseOf(second))
	}
	third := f.claimOne()
	equal(t, "a release is not counted", third.Attempt, 2)

	missing := api.LeasedTodo{ID: api.NewID(), LeaseToken: "x"}
	held := api.LeasedTodo(leaseOf(third))
	answer := ambittest.Call(t, f.agent, api.CompleteTodos, api.TodoCompletions{Items: []api.LeasedTodo{api.LeasedTodo(leaseOf(first)), held, missing, held}})
	equal(t, "items", answer.Items, []api.CompletedTodo{
		{ID: held.ID, Code: api.LeaseLost}, {ID: held.ID, Completed: true}, {ID: missing.ID, Code: api.NotFound}, {ID: held.ID, Completed: true},
	})
}

func TestALastAttemptThatLapsesIsADeadLetter(t *testing.T) {
	f := startFixture(t)
	f.deliver("1")
	for range api.MaxTodoAttempts {
		f.claimOne()
		f.passTime(api.DefaultTodoLease)
	}
	equal(t, "a sixth claim", len(f.claim(api.TodoClaim{})), 0)
	ambittest.Eventually(t, "it is dead", func() bool { return len(f.todos(api.TodoDead)) == 1 })
	ambittest.Call(t, f.owner.Client, api.DiscardTodo, api.TodoID{ID: f.todos("")[0].ID})
	equal(t, "state", f.todos("")[0].State, api.TodoDiscarded)
}

func TestWaitingClaimsOnTwoReplicasGetEachTodoOnce(t *testing.T) {
	const todos = 200
	const agents = 8
	f := startFixture(t)
	f.stack.AddReplica(api.Scopes)
	ctx, finish := context.WithCancel(t.Context())
	defer finish()
	var done atomic.Int32
	together(t, agents+todos, context.Canceled, func(i int) error {
		if i >= agents {
			_, err := client.Call(t.Context(), f.stack.Client(""), api.Deliver, f.signed("", strconv.Itoa(i)))
			return err
		}
		for {
			claimed, err := client.Call(ctx, f.agent, api.ClaimTodos, api.TodoClaim{Queue: "work", Max: 1 + i, WaitSeconds: 30})
			if err != nil || len(claimed.Items) == 0 {
				return err
			}
			for _, todo := range claimed.Items {
				// A heartbeat that meets the completion in one batch must not make it fail.
				together(t, 2, api.LeaseLost, func(j int) (err error) {
					if j == 0 {
						_, err = client.Call(t.Context(), f.agent, api.HeartbeatTodo, api.TodoHeartbeat{TodoLease: leaseOf(todo)})
					} else if _, err := client.Call(t.Context(), f.agent, api.CompleteTodo, api.TodoCompletion{TodoLease: leaseOf(todo)}); err != nil {
						t.Error(err)
					}
					return err
				})
				if done.Add(1) == todos {
					finish()
				}
			}
		}
	})
	equal(t, "claimed and done at the first attempt", []int{int(done.Load()), f.count("scopes.todos where state = 'done' and attempt = 1")}, []int{todos, todos})
}

func TestClaimsThatWaitTogetherEachGetTheirOwnShare(t *testing.T) {
	const claims = 16
	first := startFixture(t)
	fixtures := []*fixture{first, newFixture(t, first.stack, first.stack.Employee("other"), "triage")}
	for _, f := range fixtures {
		f.widen(api.Widening{AddWebhookQueues: []string{"extra"}})
	}
	together(t, 2*claims, nil, func(i int) error {
		f := fixtures[i%2]
		queue := []string{"work", "extra"}[i/2%2]
		if i >= claims {
			_, err := client.Call(t.Context(), f.stack.Client(""), api.Deliver, f.signed(queue, strconv.Itoa(i)))
			return err
		}
		claimed, err := client.Call(t.Context(), f.agent, api.ClaimTodos, api.TodoClaim{Queue: queue, WaitSeconds: 60, LeaseSeconds: 1000 + i})
		if err != nil || len(claimed.Items) != 1 {
			return fmt.Errorf("claim %d got %v, %w", i, claimed, err)
		}
		sent, err := strconv.Atoi(string(claimed.Items[0].Payload))
		own := fmt.Sprintf("scopes.todos where id = '%s' and endpoint_id = '%s' and lease_seconds = %d", claimed.Items[0].ID, f.endpoint.ID, 1000+i)
		if sent%4 != i%4 || f.count(own) != 1 {
			t.Errorf("claim %d got delivery %d, or another's lease", i, sent)
		}
		return err
	})
}

func TestAWaitingClaimGetsATodoWhoseBackoffEnds(t *testing.T) {
	f := startFixture(t)
	f.deliver("1")
	ambittest.Call(t, f.agent, api.FailTodo, api.TodoFailure{TodoLease: leaseOf(f.claimOne()), RetryAfterSeconds: new(1)})
	equal(t, "claimed", len(f.claim(api.TodoClaim{WaitSeconds: 30})), 1)
}

func TestNothingIsClaimedWhilePaused(t *testing.T) {
	f := startFixture(t)
	ambittest.Call(t, f.stack.Admin.Client, api.UpdateSettings, api.SettingsChange{Paused: new(true)})
	f.deliver("1")
	equal(t, "claim", *ambittest.Call(t, f.agent, api.ClaimTodos, api.TodoClaim{Queue: "work"}), api.ClaimedTodos{Items: []api.ClaimedTodo{}, Paused: true})
	ambittest.Call(t, f.stack.Admin.Client, api.UpdateSettings, api.SettingsChange{Paused: new(false)})
	f.claimOne()
}

func TestListsAndCountsKeepToTheCallersQueues(t *testing.T) {
	f := startFixture(t, "default", "queue_stats")
	f.widen(api.Widening{AddWebhookQueues: []string{"extra", "hidden"}})
	hidden := f.send(f.signed("hidden", `"hidden"`))
	var newestFirst []uuid.UUID
	for i := range 9 {
		newestFirst = slices.Insert(newestFirst, 0, *f.send(f.signed([]string{"work", "work", "extra"}[i%3], strconv.Itoa(i))).TodoID)
	}
	ambittest.Call(t, f.agent, api.CompleteTodo, api.TodoCompletion{TodoLease: leaseOf(f.claimOne())})
	ambittest.Call(t, f.agent, api.FailTodo, api.TodoFailure{TodoLease: leaseOf(f.claimOne()), RetryAfterSeconds: new(3600)})
	ambittest.Call(t, f.agent, api.FailTodo, api.TodoFailure{TodoLease: leaseOf(f.claimOne()), Permanent: true})
	f.claimOne()

	var listed []uuid.UUID
	for todo, err := range client.All(t.Context(), f.agent, api.ListTodos, api.TodoQuery{Page: api.Page{Limit: 2}}) {
		equal(t, "error", err, nil)
		listed = append(listed, todo.ID)
	}
	equal(t, "listed", listed, newestFirst)
	ambittest.Refused(t, api.NotFound, f.agent, api.GetTodo, api.TodoID{ID: *hidden.TodoID})
	ambittest.Refused(t, api.NotGranted, f.agent, api.ListTodos, api.TodoQuery{Queue: "hidden"})
	ambittest.Refused(t, api.NotGranted, f.agent, api.ClaimTodos, api.TodoClaim{Queue: "hidden"})

	stats := ambittest.Call(t, f.owner.Client, api.ListQueues, api.QueueQuery{}).Items
	equal(t, "the endpoint's share", ambittest.Call(t, f.agent, api.ListQueues, api.QueueQuery{}).Items, []api.QueueStats{stats[0], stats[2]})
	equal(t, "counts", stats[1:], []api.QueueStats{
		{Queue: "hidden", Ready: 1, OldestReady: new(ambittest.Call(t, f.owner.Client, api.GetTodo, api.TodoID{ID: *hidden.TodoID}).DueAt)},
		{Queue: "work", Ready: 2, Delayed: 1, Leased: 1, Dead: 1, OldestReady: stats[2].OldestReady, Claimable: true},
	})
	f.deliver("10")
	equal(t, "counts up to 2", ambittest.Call(t, f.owner.Client, api.ListQueues, api.QueueQuery{CountUpTo: 2}).Items[1:], []api.QueueStats{
		stats[1], {Queue: "work", Ready: 2, Delayed: 1, Leased: 1, Dead: 1, Capped: true, OldestReady: stats[2].OldestReady, Claimable: true},
	})
}
