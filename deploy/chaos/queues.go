package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

const inbox = "inbox"

type queueRecords struct {
	// delivered holds the todo that each acknowledged delivery became, by its body.
	delivered map[string]uuid.UUID

	mu     sync.Mutex
	claims []claimRecord
}

type claimRecord struct {
	todo      uuid.UUID
	attempt   int
	body      string
	completed bool
}

type widenRecord struct {
	endpoint uuid.UUID
	queues   []string
}

// vend creates an endpoint. If the answer is lost, so is its token, and another is made under a new slug.
func (w *workload) vend(e *employee, name string) *api.VendedEndpoint {
	for try := 0; ; try++ {
		endpoint, repeated, err := call(w.caller, e.token, api.VendEndpoint, api.NewEndpoint{
			Slug: fmt.Sprintf("%s-%d", name, try), ScopeQueues: []string{name}, WebhookQueues: []string{name}, WebhookSourceTypes: []string{"generic"}, WebhookMax: 100,
		})
		if err == nil {
			return endpoint
		}
		if !repeated || !errors.Is(err, api.Conflict) {
			w.violate("an endpoint could not be vended: %v", err)
			runtime.Goexit()
		}
	}
}

func (w *workload) startQueue(e *employee) {
	endpoint := w.vend(e, inbox)
	hook := must(w.caller, e.token, api.CreateWebhook, api.NewWebhook{Ref: endpoint.Slug, SourceType: "generic", Queue: inbox})
	e.queue.delivered = map[string]uuid.UUID{}
	w.repeat(100*time.Millisecond, func(random *rand.Rand, n int) {
		body := fmt.Sprintf(`{"n":%d}`, n)
		delivery := api.Delivery{Hook: path.Base(hook.IngestURL), Body: []byte(body), Header: http.Header{"Idempotency-Key": {fmt.Sprint(n)}}}
		e.queue.delivered[body] = *must(w.caller, "", api.Deliver, delivery).TodoID
		if random.IntN(5) == 0 && *must(w.caller, "", api.Deliver, delivery).TodoID != e.queue.delivered[body] {
			w.violate("promise 5: delivery %s became another todo when it was sent again", body)
		}
	})
	for range 2 {
		w.repeat(50*time.Millisecond, func(*rand.Rand, int) { w.consume(&e.queue, endpoint.Token) })
	}
}

func (w *workload) consume(records *queueRecords, token string) {
	for _, todo := range must(w.caller, token, api.ClaimTodos, api.TodoClaim{Queue: inbox, Max: 5, WaitSeconds: 1, LeaseSeconds: 2}).Items {
		_, _, err := call(w.caller, token, api.CompleteTodo, api.TodoCompletion{TodoLease: api.TodoLease{ID: todo.ID, LeaseToken: todo.LeaseToken}})
		if err != nil && !errors.Is(err, api.LeaseLost) {
			w.violate("todo %s could not be completed: %v", todo.ID, err)
		}
		records.mu.Lock()
		records.claims = append(records.claims, claimRecord{todo.ID, todo.Attempt, string(todo.Payload), err == nil})
		records.mu.Unlock()
	}
}

// widenAndRevoke widens a new endpoint a few times, revokes it, and at once tries its token.
func (w *workload) widenAndRevoke(e *employee, n int) {
	name := fmt.Sprintf("queue%d", n)
	endpoint := w.vend(e, name)
	record := widenRecord{endpoint: endpoint.ID, queues: []string{name + "a", name + "b", name + "c"}}
	for _, queue := range record.queues {
		must(w.caller, e.token, api.WidenEndpoint, api.Widening{Ref: endpoint.Slug, AddWebhookQueues: []string{queue}, Confirm: true})
	}
	e.widens = append(e.widens, record)
	must(w.caller, endpoint.Token, api.ClaimTodos, api.TodoClaim{Queue: name})
	must(w.caller, e.token, api.RevokeEndpoint, api.EndpointRef{Ref: endpoint.Slug})
	w.count("revocations tested", 1)
	if _, _, err := call(w.caller, endpoint.Token, api.ClaimTodos, api.TodoClaim{Queue: name}); !errors.Is(err, api.Unauthenticated) {
		w.violate("promise 1: a revoked endpoint's claim got %v", err)
	}
}

func (f *findings) checkQueue(records *queueRecords, stored []api.Todo) {
	todos := map[uuid.UUID]api.Todo{}
	for _, todo := range stored {
		todos[todo.ID] = todo
	}
	f.count("deliveries", len(records.delivered))
	if len(stored) != len(records.delivered) {
		f.violate("promise 5: %d deliveries became %d todos", len(records.delivered), len(stored))
	}
	for body, id := range records.delivered {
		if _, kept := todos[id]; !kept {
			f.violate("promise 5: delivery %s was acknowledged and is lost", body)
		}
	}
	seen := map[claimRecord]bool{}
	for _, claim := range records.claims {
		attempt := claimRecord{todo: claim.todo, attempt: claim.attempt}
		todo := todos[claim.todo]
		switch {
		case records.delivered[claim.body] != claim.todo:
			f.violate("promise 5: todo %s carries %s, which is not its delivery", claim.todo, claim.body)
		case seen[attempt]:
			f.violate("promise 5: attempt %d of todo %s went to two claims", claim.attempt, claim.todo)
		case claim.completed && (todo.State != api.TodoDone || todo.Attempt != claim.attempt):
			f.violate("promise 5: todo %s was completed in attempt %d, and is %s in attempt %d", claim.todo, claim.attempt, todo.State, todo.Attempt)
		case claim.completed:
			f.count("todos completed", 1)
		}
		seen[attempt] = true
	}
}

func (f *findings) checkWidens(record widenRecord, stored *api.Endpoint, history []api.WideningRecord, log auditLog) {
	f.count("widenings", len(record.queues))
	for _, queue := range record.queues {
		if !slices.Contains(stored.WebhookQueues, queue) {
			f.violate("promise 5: the widening of endpoint %s to %s was acknowledged and is lost", record.endpoint, queue)
		}
	}
	if events := log.count(audit.EndpointWidened, record.endpoint); events != len(record.queues) || len(history) != len(record.queues) {
		f.violate("promise 2: endpoint %s was widened %d times, with %d in its history and %d on record", record.endpoint, len(record.queues), len(history), events)
	}
}
