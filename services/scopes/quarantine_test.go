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
	l := startLane(t)
	resent, released := l.signed("extra", `"resent"`), l.signed("extra", `"released"`)
	for _, delivery := range []api.Delivery{resent, resent, released} {
		l.refuse(api.NotGranted, delivery)
	}
	equal(t, "held", len(l.held()), 2)
	release := api.QuarantineRelease{ID: l.held()[0].ID}
	equal(t, "payload", string(ambittest.Call(t, l.owner.Client, api.GetHeldDelivery, api.ByID{ID: release.ID}).Payload), `"released"`)
	ambittest.Refused(t, api.NotGranted, l.owner.Client, api.ReleaseDelivery, release)

	l.widen(api.Widening{AddWebhookQueues: []string{"extra"}})
	equal(t, "the resent one is new", l.send(resent).Duplicate, false)
	together(t, 8, nil, func(int) error {
		_, err := client.Call(t.Context(), l.owner.Client, api.ReleaseDelivery, release)
		return err
	})
	equal(t, "the released one", l.send(released).DeliveryOutcome, api.DeliveryOutcome{Outcome: "queued", TodoID: &release.ID, Duplicate: true})
	equal(t, "a repeat to an ungranted queue", l.send(l.signed("other", `"resent"`)).Duplicate, true)
	equal(t, "todos, held, events", []int{len(l.todos("")), len(l.held()), len(l.stack.Events(audit.DeliveryReleased))}, []int{2, 0, 1})
}

func TestTheQuarantineIsBoundedForEachOwner(t *testing.T) {
	l := startLane(t)
	l.stack.AddReplica(api.Scopes)
	l.refuse(api.NotGranted, l.signed("extra", `"first"`))
	first := l.held()[0].ID
	l.stack.Exec(`insert into scopes.quarantine (owner_id, id, webhook_id, size, queue, default_queue, reason, event, format, detail, payload)
		select owner_id, gen_random_uuid(), webhook_id, 1, queue, queue, reason, event, format, '', '' from scopes.quarantine, generate_series(1, $1::int)`,
		api.MaxHeldDeliveries-4)
	equal(t, "held of 12", together(t, 12, api.QuarantineFull, func(i int) error {
		_, err := client.Call(t.Context(), l.stack.Client(""), api.Deliver, l.signed("extra", strconv.Itoa(i)))
		if errors.Is(err, api.NotGranted) {
			return nil
		}
		return err
	}), 3)
	l.deliver(`"granted deliveries still pass"`)
	other := newLane(t, l.stack, l.stack.Employee("other"), "lane")
	other.refuse(api.NotGranted, other.signed("extra", "1"))

	ambittest.Call(t, l.owner.Client, api.DiscardDelivery, api.ByID{ID: first})
	l.refuse(api.NotGranted, l.signed("extra", `"room again"`))
	l.stack.Exec(`update scopes.quarantine set size = $1 where owner_id = $2`, api.MaxHeldBytes, other.owner.ID)
	other.refuse(api.QuarantineFull, other.signed("extra", "2"))
}

func TestPruningKeepsDeadLettersAndTheMemoryOfRepeats(t *testing.T) {
	l := startLane(t)
	l.setRules(api.RoutingRule{When: `. == "noise"`, Action: api.RuleDrop})
	populate := func(suffix string) {
		l.deliver(`"done` + suffix + `"`)
		ambittest.Call(t, l.agent, api.CompleteTodo, api.TodoCompletion{TodoLease: leaseOf(l.claimOne())})
		l.deliver(`"dead` + suffix + `"`)
		ambittest.Call(t, l.agent, api.FailTodo, api.TodoFailure{TodoLease: leaseOf(l.claimOne()), Permanent: true})
		l.deliver(`"noise"`)
		l.refuse(api.NotGranted, l.signed("extra", `"held`+suffix+`"`))
	}
	populate(" long ago")
	l.passTime(api.FinishedTodoLifetime)
	l.stack.Exec(`update scopes.deliveries set created_at = created_at - $1::interval`, api.FinishedTodoLifetime)
	l.stack.Exec(`update scopes.quarantine set created_at = created_at - $1::interval`, api.QuarantineLifetime)
	populate(" lately")

	l.stack.Restart()
	ambittest.Eventually(t, "the old ones are pruned", func() bool {
		return len(l.todos(api.TodoDone)) == 1 && len(l.held()) == 1 && l.count("scopes.deliveries where dropped") == 1
	})
	equal(t, "dead letters", len(l.todos(api.TodoDead)), 2)
	equal(t, "payloads erased", l.count("scopes.deliveries where payload is null"), 1)
	equal(t, "a repeat after pruning", l.deliver(`"done long ago"`).Duplicate, true)
}
