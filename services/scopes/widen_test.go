package scopes_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

func TestOneMoreQueueCostsNoRevend(t *testing.T) {
	f := startFixture(t)
	f.deliver(`"in flight"`)
	inFlight := f.claimOne()
	ambittest.Call(t, f.owner.Client, api.VendEndpoint, api.NewEndpoint{Slug: "sibling", ScopeQueues: []string{"extra"}})
	f.refuse(api.NotGranted, f.signed("extra", `"first"`))

	wish := api.Widening{Ref: "triage", AddWebhookQueues: []string{"extra"}}
	want := api.WideningResult{
		Before: f.endpoint.EndpointScope, After: f.endpoint.EndpointScope, Changed: []string{"webhook_queues"},
		AlsoAffects: []string{"sibling"}, Releasable: []uuid.UUID{f.held()[0].ID}, RequiresConfirmation: true,
	}
	want.After.WebhookQueues = []string{"work", "extra"}
	equal(t, "preview", *ambittest.Call(t, f.owner.Client, api.WidenEndpoint, wish), want)
	f.refuse(api.NotGranted, f.signed("extra", `"first"`))
	equal(t, "records after a preview", len(f.history())+len(f.stack.Events(audit.EndpointWidened)), 0)

	want.RequiresConfirmation = false
	want.Applied = true
	equal(t, "confirmation", *f.widen(wish), want)
	second := f.send(f.signed("extra", `"second"`))
	ambittest.Call(t, f.owner.Client, api.ReleaseDelivery, api.QuarantineRelease{ID: want.Releasable[0]})
	claimed := f.claim(api.TodoClaim{Queue: "extra", Max: 10})
	equal(t, "todos under the old token", []uuid.UUID{claimed[0].ID, claimed[1].ID}, []uuid.UUID{*second.TodoID, want.Releasable[0]})
	ambittest.Call(t, f.agent, api.CompleteTodo, api.TodoCompletion{TodoLease: leaseOf(inFlight)})
}

func TestHistoryHasOneRowForEachFieldThatMoved(t *testing.T) {
	f := startFixture(t)
	f.widen(api.Widening{AddWebhookQueues: []string{"a"}})
	f.widen(api.Widening{AddWebhookQueues: []string{"b", "b"}, AddWebhookSourceTypes: []string{"github"}, WebhookMax: new(3)})
	quiet := f.widen(api.Widening{AddWebhookQueues: []string{"a"}, AddScopeVerbs: []string{"fail"}, WebhookMax: new(3)})
	equal(t, "a no-op", *quiet, api.WideningResult{Before: quiet.After, After: quiet.Before, Changed: []string{}, AlsoAffects: []string{}, Releasable: []uuid.UUID{}})

	ambittest.Call(t, f.owner.Client, api.RevokeEndpoint, api.EndpointRef{Ref: f.endpoint.ID.String()})
	var rows []string
	for _, row := range f.history() {
		rows = append(rows, fmt.Sprintf("%s %s %s %s", row.Actor, row.Field, []byte(row.Before), []byte(row.After)))
	}
	equal(t, "history", rows, []string{
		`owner webhook_max 1 3`, `owner webhook_queues ["work","a"] ["work","a","b"]`, `owner webhook_queues ["work"] ["work","a"]`,
	})
	equal(t, "events", len(f.stack.Events(audit.EndpointWidened)), 2)
}

func TestWideningRefusals(t *testing.T) {
	f := startFixture(t)
	for body, want := range map[string]api.Code{
		`{"confirm":true}`:                                            api.InvalidRequest,
		`{"confirm":true,"add_webhook_queues":[]}`:                    api.InvalidRequest,
		`{"confirm":true,"remove_webhook_queues":["work"]}`:           api.InvalidRequest,
		`{"confirm":true,"webhook_queues":["a"]}`:                     api.InvalidRequest,
		`{"confirm":true,"add_scope_queues":["a"]}`:                   api.InvalidRequest,
		`{"confirm":true,"add_webhook_queues":["quarantine"]}`:        api.InvalidRequest,
		`{"confirm":true,"add_webhook_source_types":["ftp"]}`:         api.InvalidRequest,
		`{"confirm":true,"add_scope_verbs":["fly"]}`:                  api.InvalidRequest,
		`{"confirm":true,"add_scope_verbs":["set_rules"]}`:            api.NotWidenable,
		`{"confirm":true,"webhook_max":-1}`:                           api.ScopeNarrowing,
		`{"confirm":true,"webhook_max":0,"add_webhook_queues":["a"]}`: api.ScopeNarrowing,
	} {
		request, err := f.owner.Client.NewRequest(t.Context(), api.WidenEndpoint.Spec, api.Input{Params: url.Values{"ref": {"triage"}}, Body: []byte(body)})
		equal(t, "request", err, nil)
		response, err := http.DefaultClient.Do(request)
		equal(t, "response", err, nil)
		answer, err := io.ReadAll(response.Body)
		equal(t, "body", errors.Join(err, response.Body.Close()), nil)
		if problem := api.DecodeError(answer); response.StatusCode != http.StatusBadRequest || problem.Code != want {
			t.Errorf("%s: %s", body, answer)
		}
	}
	stranger := f.stack.Employee("stranger")
	each := func(code api.Code, c *client.Client) {
		for _, confirm := range []bool{false, true} {
			ambittest.Refused(t, code, c, api.WidenEndpoint, api.Widening{Ref: f.endpoint.ID.String(), WebhookMax: new(9), Confirm: confirm})
		}
	}
	each(api.NotFound, stranger.Client)
	each(api.Forbidden, f.agent)
	each(api.Forbidden, f.stack.Admin.Client)
	each(api.Forbidden, f.stack.PersonalToken(f.owner, api.EndpointRead))
	ambittest.Refused(t, api.NotFound, stranger.Client, api.ListWidenings, api.EndpointPage{Ref: f.endpoint.ID.String()})
	ambittest.Call(t, f.owner.Client, api.RevokeEndpoint, api.EndpointRef{Ref: "triage"})
	each(api.Conflict, f.owner.Client)
	equal(t, "history", len(f.history()), 0)
}

func TestConcurrentWideningsAllCount(t *testing.T) {
	f := startFixture(t)
	together(t, 12, nil, func(i int) error {
		_, err := client.Call(t.Context(), f.owner.Client, api.WidenEndpoint, api.Widening{Ref: "triage", AddWebhookQueues: []string{fmt.Sprint("q", i/2)}, Confirm: true})
		return err
	})
	history := f.history()
	equal(t, "rows", len(history), 6)
	for i, row := range history[1:] {
		equal(t, "each row starts where the last ended", history[i].Before, row.After)
	}
}

func TestAWidenedVerbWorksOnTheNextCall(t *testing.T) {
	f := startFixture(t)
	ambittest.Refused(t, api.Forbidden, f.agent, api.ListQueues, api.QueueQuery{})
	f.widen(api.Widening{AddScopeVerbs: []string{"queue_stats"}})
	ambittest.Call(t, f.agent, api.ListQueues, api.QueueQuery{})
	self := ambittest.Call(t, f.agent, api.GetEndpoint, api.EndpointRef{Ref: api.SelfRef})
	equal(t, "verbs", self.ScopeVerbs, append(slices.Clone(api.DefaultVerbs), "queue_stats"))
}
