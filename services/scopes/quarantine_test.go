package scopes_test

import (
	"errors"
	"strconv"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

func TestAHeldDeliveryBecomesOneTodoWhicheverComesFirst(t *testing.T) {
	f := startFixture(t)
	resent := f.signed("extra", `"resent"`)
	released := f.signed("extra", `"released"`)
	for _, delivery := range []api.Delivery{resent, resent, released} {
		f.refuse(api.NotGranted, delivery)
	}
	equal(t, "held", len(f.held()), 2)
	release := api.QuarantineRelease{ID: f.held()[0].ID}
	equal(t, "payload", string(ambittest.Call(t, f.owner.Client, api.GetHeldDelivery, api.ByID{ID: release.ID}).Payload), `"released"`)
	ambittest.Refused(t, api.NotGranted, f.owner.Client, api.ReleaseDelivery, release)

	f.widen(api.Widening{AddWebhookQueues: []string{"extra"}})
	equal(t, "the resent one is new", f.send(resent).Duplicate, false)
	together(t, 8, nil, func(int) error {
		_, err := client.Call(t.Context(), f.owner.Client, api.ReleaseDelivery, release)
		return err
	})
	equal(t, "the released one", f.send(released).DeliveryOutcome, api.DeliveryOutcome{Outcome: "queued", TodoID: &release.ID, Duplicate: true})
	equal(t, "a repeat to an ungranted queue", f.send(f.signed("other", `"resent"`)).Duplicate, true)
	equal(t, "todos, held, events", []int{len(f.todos("")), len(f.held()), len(f.stack.Events(audit.DeliveryReleased))}, []int{2, 0, 1})
}

func TestTheQuarantineIsBoundedForEachOwner(t *testing.T) {
	f := startFixture(t)
	f.stack.AddReplica(api.Scopes)
	f.refuse(api.NotGranted, f.signed("extra", `"first"`))
	first := f.held()[0].ID
	f.stack.Exec(`insert into scopes.quarantine (owner_id, id, webhook_id, size, queue, default_queue, reason, event, format, detail, payload)
		select owner_id, gen_random_uuid(), webhook_id, 1, queue, queue, reason, event, format, '', '' from scopes.quarantine, generate_series(1, $1::int)`,
		api.MaxHeldDeliveries-4)
	equal(t, "held of 12", together(t, 12, api.QuarantineFull, func(i int) error {
		_, err := client.Call(t.Context(), f.stack.Client(""), api.Deliver, f.signed("extra", strconv.Itoa(i)))
		if errors.Is(err, api.NotGranted) {
			return nil
		}
		return err
	}), 3)
	f.deliver(`"granted deliveries still pass"`)
	other := newFixture(t, f.stack, f.stack.Employee("other"), "triage")
	other.refuse(api.NotGranted, other.signed("extra", "1"))

	ambittest.Call(t, f.owner.Client, api.DiscardDelivery, api.ByID{ID: first})
	f.refuse(api.NotGranted, f.signed("extra", `"room again"`))
	f.stack.Exec(`update scopes.quarantine set size = $1 where owner_id = $2`, api.MaxHeldBytes, other.owner.ID)
	other.refuse(api.QuarantineFull, other.signed("extra", "2"))
}

func TestPruningKeepsDeadLettersAndTheMemoryOfRepeats(t *testing.T) {
	f := startFixture(t)
	f.setRules(api.RoutingRule{When: `. == "noise"`, Action: api.RuleDrop})
	populate := func(suffix string) {
		f.deliver(`"done` + suffix + `"`)
		ambittest.Call(t, f.agent, api.CompleteTodo, api.TodoCompletion{TodoLease: leaseOf(f.claimOne())})
		f.deliver(`"dead` + suffix + `"`)
		ambittest.Call(t, f.agent, api.FailTodo, api.TodoFailure{TodoLease: leaseOf(f.claimOne()), Permanent: true})
		f.deliver(`"noise"`)
		f.refuse(api.NotGranted, f.signed("extra", `"held`+suffix+`"`))
	}
	populate(" long ago")
	f.passTime(api.FinishedTodoLifetime)
	f.stack.Exec(`update scopes.deliveries set created_at = created_at - $1::interval`, api.FinishedTodoLifetime)
	f.stack.Exec(`update scopes.quarantine set created_at = created_at - $1::interval`, api.QuarantineLifetime)
	populate(" lately")

	f.stack.Restart()
	ambittest.Eventually(t, "the old ones are pruned", func() bool {
		return len(f.todos(api.TodoDone)) == 1 && len(f.held()) == 1 && f.count("scopes.deliveries where dropped") == 1
	})
	equal(t, "dead letters", len(f.todos(api.TodoDead)), 2)
	equal(t, "payloads erased", f.count("scopes.deliveries where payload is null"), 1)
	equal(t, "a repeat after pruning", f.deliver(`"done long ago"`).Duplicate, true)
}
