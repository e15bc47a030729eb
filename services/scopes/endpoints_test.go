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
	f := startFixture(t)
	again := api.NewEndpoint{Slug: "triage", ScopeQueues: []string{"work"}}
	ambittest.Refused(t, api.Conflict, f.owner.Client, api.VendEndpoint, again)
	ambittest.Refused(t, api.Forbidden, f.agent, api.VendEndpoint, again)
	for range 2 {
		equal(t, "state", ambittest.Call(t, f.owner.Client, api.RevokeEndpoint, api.EndpointRef{Ref: "triage"}).State, api.EndpointStateRevoked)
	}
	equal(t, "events", len(f.stack.Events(audit.EndpointRevoked)), 1)
	equal(t, "vended", together(t, 6, api.Conflict, func(int) error {
		_, err := client.Call(t.Context(), f.owner.Client, api.VendEndpoint, again)
		return err
	}), 1)
	active := ambittest.Call(t, f.owner.Client, api.ListEndpoints, api.EndpointQuery{State: api.EndpointStateActive}).Items
	equal(t, "the slug's endpoint", []api.Endpoint{*ambittest.Call(t, f.owner.Client, api.GetEndpoint, api.EndpointRef{Ref: "triage"})}, active)
}

func TestRevokingEndsTheTokenAndGivesClaimsBack(t *testing.T) {
	f := startFixture(t)
	f.stack.AddReplica(api.Scopes)
	sibling := newFixture(t, f.stack, f.owner, "sibling")
	for i := range 40 {
		f.deliver(strconv.Itoa(i))
	}
	f.claimOne()
	together(t, 9, api.Unauthenticated, func(i int) (err error) {
		if i == 8 {
			_, err = client.Call(t.Context(), f.owner.Client, api.RevokeEndpoint, api.EndpointRef{Ref: "triage"})
			return err
		}
		for err == nil {
			_, err = client.Call(t.Context(), f.agent, api.ClaimTodos, api.TodoClaim{Queue: []string{"work", "extra"}[i%2], WaitSeconds: 60})
		}
		return err
	})
	back := sibling.claim(api.TodoClaim{Max: 100})
	equal(t, "todos given back", len(back), 40)
	for _, todo := range back {
		equal(t, "attempt", todo.Attempt, 1)
	}
	f.refuse(api.NotGranted, f.signed("", `"late"`))
	equal(t, "reason", f.held()[0].Reason, api.HeldEndpointEnded)
	ambittest.Call(t, f.owner.Client, api.ReleaseDelivery, api.QuarantineRelease{ID: f.held()[0].ID})
	equal(t, "payload", string(sibling.claimOne().Payload), `"late"`)
}

func TestTheGrantIsTheUnionOverTheOwnersActiveEndpoints(t *testing.T) {
	f := startFixture(t)
	feeder := api.NewEndpoint{Slug: "feeder", ScopeQueues: []string{"extra"}, WebhookQueues: []string{"extra"}}
	ambittest.Call(t, f.stack.Employee("stranger").Client, api.VendEndpoint, feeder)
	f.refuse(api.NotGranted, f.signed("extra", "1"))
	ambittest.Call(t, f.owner.Client, api.VendEndpoint, feeder)
	f.send(f.signed("extra", "2"))
	ambittest.Call(t, f.owner.Client, api.RevokeEndpoint, api.EndpointRef{Ref: "feeder"})
	f.refuse(api.NotGranted, f.signed("extra", "3"))
}

func TestDeactivationEndsEndpointsForGood(t *testing.T) {
	f := startFixture(t)
	f.deliver("1")
	f.claimOne()
	for _, active := range []bool{false, true} {
		ambittest.Call(t, f.stack.Admin.Client, api.UpdateAccount, api.AccountChange{ID: f.owner.ID, Active: &active})
		ambittest.Refused(t, api.Unauthenticated, f.agent, api.ClaimTodos, api.TodoClaim{Queue: "work"})
		f.refuse(api.NotGranted, f.signed("", strconv.FormatBool(active)))
	}
	f.owner = f.stack.SignIn("owner", ambittest.Password)
	equal(t, "held", len(f.held()), 2)
	equal(t, "state", ambittest.Call(t, f.owner.Client, api.GetEndpoint, api.EndpointRef{Ref: "triage"}).State, api.EndpointStateRevoked)
	equal(t, "claims given back", len(newFixture(t, f.stack, f.owner, "triage").claim(api.TodoClaim{WaitSeconds: 30})), 1)
}

func TestAnotherOwnerReachesNothing(t *testing.T) {
	all := slices.Concat(api.DefaultVerbs, api.NamedVerbs, api.AdministrationVerbs)
	f := startFixture(t)
	other := newFixture(t, f.stack, f.stack.Employee("stranger"), "triage", all...)
	f.deliver("1")
	f.deliver("2")
	todo := f.claimOne()
	f.refuse(api.NotGranted, f.signed("extra", "3"))
	equal(t, "seen", len(other.claim(api.TodoClaim{}))+len(other.todos(""))+len(other.held()), 0)
	for _, c := range []*client.Client{other.owner.Client, other.agent} {
		ambittest.Refused(t, api.NotFound, c, api.GetEndpoint, api.EndpointRef{Ref: f.endpoint.ID.String()})
		ambittest.Refused(t, api.NotFound, c, api.GetTodo, api.TodoID{ID: todo.ID})
		ambittest.Refused(t, api.NotFound, c, api.RequeueTodo, api.TodoID{ID: todo.ID})
		ambittest.Refused(t, api.NotFound, c, api.RotateWebhook, api.WebhookRotation{ID: f.webhook.ID})
		ambittest.Refused(t, api.NotFound, c, api.DeleteWebhook, api.WebhookID{ID: f.webhook.ID})
		ambittest.Refused(t, api.NotFound, c, api.SetRules, api.RuleList{ID: f.webhook.ID})
	}
	ambittest.Refused(t, api.NotFound, other.agent, api.CompleteTodo, api.TodoCompletion{TodoLease: leaseOf(todo)})
	ambittest.Refused(t, api.NotFound, other.owner.Client, api.RevokeEndpoint, api.EndpointRef{Ref: f.endpoint.ID.String()})
	ambittest.Refused(t, api.NotFound, other.owner.Client, api.ReleaseDelivery, api.QuarantineRelease{ID: f.held()[0].ID})
	ambittest.Refused(t, api.NotFound, other.owner.Client, api.DiscardDelivery, api.ByID{ID: f.held()[0].ID})
	equal(t, "the same body is no repeat for another owner", other.deliver("1").Duplicate, false)
}

func TestContentAndSecretsRestSealed(t *testing.T) {
	const private = "a private matter"
	f := startFixture(t)
	f.deliver(strconv.Quote(private))
	ambittest.Call(t, f.agent, api.FailTodo, api.TodoFailure{TodoLease: leaseOf(f.claimOne()), Error: private})
	f.setRules(api.RoutingRule{When: "error", Action: api.RuleDrop})
	f.deliver(strconv.Quote(private + " too"))
	equal(t, "the owner sees the fault", strings.Contains(f.held()[0].Detail, private), true)
	for _, table := range []string{"endpoints", "webhooks", "deliveries", "todos", "quarantine", "audit_events"} {
		for _, secret := range []string{private, f.webhook.Secret, f.endpoint.Token} {
			equal(t, table+" rows with "+secret, f.count(fmt.Sprintf("scopes.%s r where r::text ~ '%s|%[2]x'", table, secret)), 0)
		}
	}
}
