package browsergrants_test

import (
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

func TestOneApprovalCarriesTheHarmlessActions(t *testing.T) {
	d := open(t)
	first := api.ActionRequest{SessionID: "tab", ActionID: "first", ActionFacts: api.ActionFacts{
		Action: api.BrowserAction{Kind: api.ActionNavigate, URL: stock.String()}, Page: api.BrowserPage{URL: "about:blank"},
	}}
	grant := d.grant(first)
	if used := d.expect("allow approval", first).Grant.ActionsUsed; used != 0 {
		t.Errorf("the action on the card cost %d", used)
	}
	typed := typing("螺栓 M8")
	d.expect("allow task_grant", next())
	d.expect("allow task_grant", typed)
	d.expect("allow task_grant", typed)
	d.expect("ask deletion", clickOn(stock, "Delete"))
	d.expect("ask grant_for_other_site", clickOn(orders, "Next"))
	d.expect("ask long_text", typing(strings.Repeat("a", api.MaxActionTypedCharacters+1)))
	d.expect("ask no_grant", inSession("other", next()))

	if got := d.read(grant); got.ActionsUsed != 2 || got.TypedCharacters != 5 || got.ExpiresAt.Sub(got.CreatedAt) != api.GrantDuration {
		t.Errorf("the grant is %+v", got)
	}
	uses := ambittest.Call(t, d.me, api.ListGrantUses, api.GrantUseQuery{ID: grant}).Items
	if len(uses) != 2 || !reflect.DeepEqual(uses[0].Action, typed.Action) || uses[1].Element.Labels[0] != "Next" {
		t.Errorf("the uses are %+v", uses)
	}
	if got := d.facts(audit.ActionAuthorized, grant, "kind"); got != "click type" {
		t.Errorf("the events are %q", got)
	}
	d.pass("30 seconds")
	d.expect("deny allowance_lapsed", typed)
}

// crowd has 64 callers send each of these actions, and counts the allows.
func (d *desk) crowd(actions []api.ActionRequest) (allowed int) {
	var taken, allows atomic.Int32
	var callers sync.WaitGroup
	for range 64 {
		callers.Go(func() {
			for i := int(taken.Add(1)); i <= len(actions); i = int(taken.Add(1)) {
				if got, err := client.Call(d.t.Context(), d.agent, api.AuthorizeAction, actions[i-1]); err != nil {
					d.t.Error(err)
				} else if got.Decision == api.ActionAllow {
					allows.Add(1)
				}
			}
		})
	}
	callers.Wait()
	return int(allows.Load())
}

func TestBudgetsAreExactUnderConcurrency(t *testing.T) {
	d := open(t)
	d.AddReplica(api.BrowserGrants)
	clicks := d.grant(next())
	texts := d.grant(inSession("texts", next()))
	repeats := d.grant(inSession("repeats", next()))
	var many, long, same []api.ActionRequest
	one := inSession("repeats", next())
	for i := range 320 {
		many = append(many, next())
		if i < 100 {
			long = append(long, inSession("texts", typing(strings.Repeat("é", 100))))
			same = append(same, one)
		}
	}
	if got := d.crowd(many); got != api.MaxGrantActions || d.read(clicks).ActionsUsed != got || len(d.Events(audit.ActionAuthorized)) != got {
		t.Errorf("%d allows: %+v", got, d.read(clicks))
	}
	d.wantEnd(clicks, api.GrantExhausted)
	d.expect("ask grant_exhausted", next())

	if got := d.crowd(long); got != 40 || d.read(texts).TypedCharacters != 4000 {
		t.Errorf("%d allows: %+v", got, d.read(texts))
	}
	d.expect("allow task_grant", inSession("texts", typing(strings.Repeat("é", 96))))
	d.expect("ask typing_budget", inSession("texts", typing("a")))
	d.expect("allow task_grant", inSession("texts", next()))

	if got := d.crowd(same); got != len(same) || d.read(repeats).ActionsUsed != 1 {
		t.Errorf("%d allows: %+v", got, d.read(repeats))
	}
}

func TestNoAllowStartsAfterARemovalHasReturned(t *testing.T) {
	d := open(t)
	d.AddReplica(api.BrowserGrants)
	for range 5 {
		d.list(stock)
		grant := d.grant(next())
		var removed atomic.Bool
		var spending, callers sync.WaitGroup
		for range 8 {
			spending.Add(1)
			callers.Go(func() {
				started := sync.OnceFunc(spending.Done)
				for late := false; !late; started() {
					late = removed.Load()
					if got, err := client.Call(t.Context(), d.agent, api.AuthorizeAction, next()); err != nil || late && got.Decision == api.ActionAllow {
						t.Errorf("got %+v, %v", got, err)
					}
				}
			})
		}
		spending.Wait()
		d.list()
		removed.Store(true)
		callers.Wait()
		if d.read(grant).Status != api.GrantEnded {
			t.Fatal("the grant outlived its site")
		}
	}
}

func TestEachWayOfEndingHappensOnce(t *testing.T) {
	d := open(t)
	d.AddReplica(api.BrowserGrants)

	revoked := d.grant(next())
	allowed := next()
	d.expect("allow task_grant", allowed)
	for range 2 {
		ambittest.Call(t, d.me, api.RevokeTaskGrant, api.ByID{ID: revoked})
	}
	d.wantEnd(revoked, api.GrantRevoked)
	d.expect("deny grant_ended", allowed)

	superseded := d.grant(next())
	closed := d.grant(clickOn(orders, "Next"))
	d.wantEnd(superseded, api.GrantSuperseded)

	expired := d.grant(inSession("other", next()))
	waiting := clickOn(orders, "Save")
	card := d.expect("ask commit", waiting).Approval
	ambittest.Call(t, d.newAgent(), api.EndBrowserSession, api.BrowserSession{SessionID: "tab"})
	d.wantStatus(card, api.ApprovalPending)
	for range 2 {
		ambittest.Call(t, d.agent, api.EndBrowserSession, api.BrowserSession{SessionID: "tab"})
	}
	d.wantEnd(closed, api.GrantSessionEnded)
	d.expect("deny approval_cancelled", waiting)

	d.pass("29 minutes")
	d.expect("allow task_grant", inSession("other", next()))
	d.pass("1 minute")
	d.expect("ask grant_expired", inSession("other", next()))
	d.list()
	d.wantEnd(expired, api.GrantExpired)
	active := ambittest.Call(t, d.me, api.ListTaskGrants, api.GrantQuery{})
	all := ambittest.Call(t, d.me, api.ListTaskGrants, api.GrantQuery{Status: "all"})
	if len(active.Items) != 0 || len(all.Items) != 4 {
		t.Errorf("%d active of %d", len(active.Items), len(all.Items))
	}
}

func TestPauseAllowsNothingAndSpendsNothing(t *testing.T) {
	d := open(t)
	grant := d.grant(next())
	action := next()
	ambittest.Call(t, d.Admin.Client, api.UpdateSettings, api.SettingsChange{Paused: new(true)})
	d.expect("deny paused", action)
	if got := d.read(grant).ActionsUsed; got != 0 {
		t.Errorf("spent %d", got)
	}
	ambittest.Call(t, d.Admin.Client, api.UpdateSettings, api.SettingsChange{Paused: new(false)})
	d.expect("allow task_grant", action)
}
