package browsergrants_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/config"
)

func wantList(t *testing.T, got *api.SiteList, revision int64, sites ...api.Site) {
	t.Helper()
	if got.Revision != revision || !slices.Equal(got.Scopes, sites) {
		t.Fatalf("got %+v, want revision %d with %v", got, revision, sites)
	}
}

func TestEditsAreRevisioned(t *testing.T) {
	s := ambittest.Start(t)
	kim := s.Employee("kim")
	put := func(revision int64, sites ...api.Site) *api.SiteList {
		return ambittest.Call(t, kim.Client, api.PutSites, api.SiteList{Revision: revision, Scopes: sites})
	}
	wantList(t, ambittest.Call(t, kim.Client, api.GetSites, api.Empty{}), 0)
	wantList(t, put(0), 0)
	wantList(t, put(0, api.Site{Origin: "https://ERP.example.com:443/", PathPrefix: "/stock"}, orders), 1, orders, stock)
	wantList(t, put(0, stock, orders), 1, orders, stock) // a replay
	wantList(t, put(1, stock, orders), 1, orders, stock) // a no-op
	for _, stale := range []api.SiteList{{Revision: 0, Scopes: []api.Site{stock}}, {Revision: 2, Scopes: []api.Site{orders, stock}}} {
		ambittest.Refused(t, api.Conflict, kim.Client, api.PutSites, stale)
	}
	refusal := ambittest.Refused(t, api.InvalidRequest, kim.Client, api.PutSites, api.SiteList{Revision: 1, Scopes: []api.Site{{Origin: "*.example.com", PathPrefix: "/a"}}})
	if !strings.Contains(refusal.Detail, "https://erp.example.com") {
		t.Errorf("%q does not show the accepted form", refusal.Detail)
	}
	wantList(t, put(1), 2)
	wantList(t, put(2, orders, stock), 3, orders, stock)
	ambittest.Refused(t, api.Conflict, kim.Client, api.PutSites, api.SiteList{Revision: 0, Scopes: []api.Site{orders, stock}})

	d := desk{Stack: s, t: t}
	if got := d.facts(audit.SitesUpdated, kim.ID, "revision"); got != "1 2 3" {
		t.Errorf("the events have revisions %q", got)
	}
	wantList(t, ambittest.Call(t, s.Employee("lee").Client, api.GetSites, api.Empty{}), 0)
}

func TestOneOfManyConcurrentEditsWins(t *testing.T) {
	s := ambittest.Start(t)
	s.AddReplica(api.BrowserGrants)
	kim := s.Employee("kim")
	var won atomic.Int32
	var edits sync.WaitGroup
	for i := range 16 {
		edits.Go(func() {
			list := api.SiteList{Scopes: []api.Site{{Origin: stock.Origin, PathPrefix: fmt.Sprint("/p", i)}}}
			if _, err := client.Call(t.Context(), kim.Client, api.PutSites, list); err == nil {
				won.Add(1)
			} else if !errors.Is(err, api.Conflict) {
				t.Error(err)
			}
		})
	}
	edits.Wait()
	if events := s.Events(audit.SitesUpdated); won.Load() != 1 || len(events) != 1 {
		t.Errorf("%d edits won, with %d events", won.Load(), len(events))
	}
}

func TestRemovalEndsGrantsAndReaddingRevivesNothing(t *testing.T) {
	d := open(t)
	removed := d.grant(next())
	kept := d.grant(inSession("other", clickOn(orders, "Next")))
	allowed := next()
	d.expect("allow task_grant", allowed)
	stale := d.expect("ask no_grant", inSession("third", next())).Approval

	d.list(orders)
	d.wantEnd(removed, api.GrantScopeRemoved)
	d.expect("deny grant_ended", allowed)
	if offer := d.expect("ask site_not_listed", next()).Approval.TaskGrantOffer; offer != nil {
		t.Errorf("offered %v", offer)
	}
	ambittest.Refused(t, api.TaskGrantUnavailable, d.me, api.ResolveApproval, forTask(stale))
	d.wantStatus(stale, api.ApprovalPending)

	d.list(stock, orders)
	d.wantEnd(removed, api.GrantScopeRemoved)
	d.expect("deny grant_ended", allowed)
	if d.expect("ask no_grant", next()).Approval.TaskGrantOffer == nil {
		t.Error("a listed site is not offered")
	}
	if got := d.expect("allow task_grant", inSession("other", clickOn(orders, "Next"))).Grant.ID; got != kept {
		t.Errorf("spent %s", got)
	}
}

func TestAnEditCommitsWithItsEndingsAndEventsOrNotAtAll(t *testing.T) {
	d := open(t)
	grant := d.grant(next())
	// The audit rows are written last, so this fails the transaction at its very end.
	d.Exec(`create function browser_grants.refuse() returns trigger language plpgsql as $$ begin raise disk_full; end $$;
		create trigger refuse before insert on browser_grants.audit_events execute function browser_grants.refuse()`)
	ambittest.Refused(t, api.Unavailable, d.me, api.PutSites, api.SiteList{Revision: 1})
	ambittest.Refused(t, api.Unavailable, d.agent, api.AuthorizeAction, next())
	wantList(t, ambittest.Call(t, d.me, api.GetSites, api.Empty{}), 1, orders, stock)
	if got := d.read(grant); got.Status != api.GrantActive || got.ActionsUsed != 0 {
		t.Errorf("the grant became %+v", got)
	}
}

func TestTheEnvironmentSeedsOnce(t *testing.T) {
	s := ambittest.Start(t, func(c *config.Config) {
		c.TaskGrantOwner = "KIM"
		c.TaskGrantScopes = stock.String() + " , " + orders.String() + "/,"
	})
	kim := s.Employee("kim")
	lee := s.Employee("lee")
	wantList(t, ambittest.Call(t, kim.Client, api.GetSites, api.Empty{}), 1, orders, stock)
	wantList(t, ambittest.Call(t, lee.Client, api.GetSites, api.Empty{}), 0)
	ambittest.Call(t, kim.Client, api.PutSites, api.SiteList{Revision: 1})

	s.Restart()
	wantList(t, ambittest.Call(t, kim.Client, api.GetSites, api.Empty{}), 2)

	s.Restart(func(c *config.Config) { c.TaskGrantOwner = "lee" })
	d := desk{Stack: s, t: t}
	ambittest.Eventually(t, "start-up seeds an account that exists", func() bool { return d.facts(audit.SitesUpdated, lee.ID, "revision") == "1" })
}

func TestTheFlagTurnsGrantsOff(t *testing.T) {
	d := open(t)
	grant := api.ByID{ID: d.grant(next())}
	offered := d.expect("ask no_grant", inSession("other", next())).Approval
	d.Restart(func(c *config.Config) { c.TaskGrantsEnabled = false })

	ambittest.Refused(t, api.NotFound, d.me, api.GetSites, api.Empty{})
	ambittest.Refused(t, api.NotFound, d.me, api.PutSites, api.SiteList{Revision: 1})
	ambittest.Refused(t, api.NotFound, d.me, api.ListTaskGrants, api.GrantQuery{})
	ambittest.Refused(t, api.NotFound, d.me, api.GetTaskGrant, grant)
	ambittest.Refused(t, api.NotFound, d.me, api.ListGrantUses, api.GrantUseQuery{ID: grant.ID})
	ambittest.Refused(t, api.NotFound, d.me, api.RevokeTaskGrant, grant)
	ambittest.Refused(t, api.TaskGrantUnavailable, d.me, api.ResolveApproval, forTask(offered))

	action := next()
	card := d.expect("ask no_grant", action).Approval
	if card.TaskGrantOffer != nil {
		t.Errorf("offered %v", card.TaskGrantOffer)
	}
	ambittest.Call(t, d.me, api.ResolveApproval, api.ApprovalResolution{ID: card.ID, Decision: api.ApproveOnce})
	d.expect("allow approval", action)
}
