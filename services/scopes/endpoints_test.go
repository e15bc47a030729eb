package scopes_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

func TestASlugIsVendedOnceUntilItIsRevoked(t *testing.T) {
	l := startLane(t)
	again := api.NewEndpoint{Slug: "lane", ScopeQueues: []string{"work"}}
	ambittest.Refused(t, api.Conflict, l.owner.Client, api.VendEndpoint, again)
	ambittest.Refused(t, api.Forbidden, l.agent, api.VendEndpoint, again)
	for range 2 {
		equal(t, "state", ambittest.Call(t, l.owner.Client, api.RevokeEndpoint, api.EndpointRef{Ref: "lane"}).State, api.EndpointStateRevoked)
	}
	equal(t, "events", len(l.stack.Events(audit.EndpointRevoked)), 1)
	equal(t, "vended", together(t, 6, api.Conflict, func(int) error {
		_, err := client.Call(t.Context(), l.owner.Client, api.VendEndpoint, again)
		return err
	}), 1)
	active := ambittest.Call(t, l.owner.Client, api.ListEndpoints, api.EndpointQuery{State: api.EndpointStateActive}).Items
	equal(t, "the slug's endpoint", []api.Endpoint{*ambittest.Call(t, l.owner.Client, api.GetEndpoint, api.EndpointRef{Ref: "lane"})}, active)
}

func TestRevokingEndsTheTokenAndGivesClaimsBack(t *testing.T) {
	l := startLane(t)
	l.stack.AddReplica(api.Scopes)
	sibling := newLane(t, l.stack, l.owner, "sibling")
	for i := range 40 {
		l.deliver(strconv.Itoa(i))
	}
	l.claimOne()
	together(t, 9, api.Unauthenticated, func(i int) (err error) {
		if i == 8 {
			_, err = client.Call(t.Context(), l.owner.Client, api.RevokeEndpoint, api.EndpointRef{Ref: "lane"})
			return err
		}
		for err == nil {
			_, err = client.Call(t.Context(), l.agent, api.ClaimTodos, api.TodoClaim{Queue: []string{"work", "extra"}[i%2], WaitSeconds: 60})
		}
		return err
	})
	back := sibling.claim(api.TodoClaim{Max: 100})
	equal(t, "todos given back", len(back), 40)
	for _, todo := range back {
		equal(t, "attempt", todo.Attempt, 1)
	}
	l.refuse(api.NotGranted, l.signed("", `"late"`))
	equal(t, "reason", l.held()[0].Reason, api.HeldEndpointEnded)
	ambittest.Call(t, l.owner.Client, api.ReleaseDelivery, api.QuarantineRelease{ID: l.held()[0].ID})
	equal(t, "payload", string(sibling.claimOne().Payload), `"late"`)
}

func TestTheGrantIsTheUnionOverTheOwnersActiveEndpoints(t *testing.T) {
	l := startLane(t)
	feeder := api.NewEndpoint{Slug: "feeder", ScopeQueues: []string{"extra"}, WebhookQueues: []string{"extra"}}
	ambittest.Call(t, l.stack.Employee("stranger").Client, api.VendEndpoint, feeder)
	l.refuse(api.NotGranted, l.signed("extra", "1"))
	ambittest.Call(t, l.owner.Client, api.VendEndpoint, feeder)
	l.send(l.signed("extra", "2"))
	ambittest.Call(t, l.owner.Client, api.RevokeEndpoint, api.EndpointRef{Ref: "feeder"})
	l.refuse(api.NotGranted, l.signed("extra", "3"))
}

func TestDeactivationEndsEndpointsForGood(t *testing.T) {
	l := startLane(t)
	l.deliver("1")
	l.claimOne()
	for _, active := range []bool{false, true} {
		ambittest.Call(t, l.stack.Admin.Client, api.UpdateAccount, api.AccountChange{ID: l.owner.ID, Active: &active})
		ambittest.Refused(t, api.Unauthenticated, l.agent, api.ClaimTodos, api.TodoClaim{Queue: "work"})
		l.refuse(api.NotGranted, l.signed("", strconv.FormatBool(active)))
	}
	l.owner = l.stack.SignIn("owner", ambittest.Password)
	equal(t, "held", len(l.held()), 2)
	equal(t, "state", ambittest.Call(t, l.owner.Client, api.GetEndpoint, api.EndpointRef{Ref: "lane"}).State, api.EndpointStateRevoked)
	equal(t, "claims given back", len(newLane(t, l.stack, l.owner, "lane").claim(api.TodoClaim{WaitSeconds: 30})), 1)
}

func TestAnotherOwnerReachesNothing(t *testing.T) {
	all := slices.Concat(api.DefaultVerbs, api.NamedVerbs, api.AdministrationVerbs)
	l := startLane(t)
	other := newLane(t, l.stack, l.stack.Employee("stranger"), "lane", all...)
	l.deliver("1")
	l.deliver("2")
	todo := l.claimOne()
	l.refuse(api.NotGranted, l.signed("extra", "3"))
	equal(t, "seen", len(other.claim(api.TodoClaim{}))+len(other.todos(""))+len(other.held()), 0)
	for _, c := range []*client.Client{other.owner.Client, other.agent} {
		ambittest.Refused(t, api.NotFound, c, api.GetEndpoint, api.EndpointRef{Ref: l.endpoint.ID.String()})
		ambittest.Refused(t, api.NotFound, c, api.GetTodo, api.TodoID{ID: todo.ID})
		ambittest.Refused(t, api.NotFound, c, api.RequeueTodo, api.TodoID{ID: todo.ID})
		ambittest.Refused(t, api.NotFound, c, api.RotateWebhook, api.WebhookRotation{ID: l.webhook.ID})
		ambittest.Refused(t, api.NotFound, c, api.DeleteWebhook, api.WebhookID{ID: l.webhook.ID})
		ambittest.Refused(t, api.NotFound, c, api.SetRules, api.RuleList{ID: l.webhook.ID})
	}
	ambittest.Refused(t, api.NotFound, other.agent, api.CompleteTodo, api.TodoCompletion{TodoLease: leaseOf(todo)})
	ambittest.Refused(t, api.NotFound, other.owner.Client, api.RevokeEndpoint, api.EndpointRef{Ref: l.endpoint.ID.String()})
	ambittest.Refused(t, api.NotFound, other.owner.Client, api.ReleaseDelivery, api.QuarantineRelease{ID: l.held()[0].ID})
	ambittest.Refused(t, api.NotFound, other.owner.Client, api.DiscardDelivery, api.ByID{ID: l.held()[0].ID})
	equal(t, "the same body is no repeat for another owner", other.deliver("1").Duplicate, false)
}

func TestContentAndSecretsRestSealed(t *testing.T) {
	const private = "a private matter"
	l := startLane(t)
	l.deliver(strconv.Quote(private))
	ambittest.Call(t, l.agent, api.FailTodo, api.TodoFailure{TodoLease: leaseOf(l.claimOne()), Error: private})
	l.setRules(api.RoutingRule{When: "error", Action: api.RuleDrop})
	l.deliver(strconv.Quote(private + " too"))
	equal(t, "the owner sees the fault", strings.Contains(l.held()[0].Detail, private), true)
	for _, table := range []string{"endpoints", "webhooks", "deliveries", "todos", "quarantine", "audit_events"} {
		for _, secret := range []string{private, l.webhook.Secret, l.endpoint.Token} {
			equal(t, table+" rows with "+secret, l.count(fmt.Sprintf("scopes.%s r where r::text ~ '%s|%[2]x'", table, secret)), 0)
		}
	}
}
