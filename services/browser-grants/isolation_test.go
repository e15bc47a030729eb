package browsergrants_test

import (
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/pg"
)

var tables = []string{"site_lists", "approvals", "task_grants", "actions"}

func TestAnAgentCannotWidenItself(t *testing.T) {
	d := open(t)
	grant := d.grant(next())
	card := d.expect("ask commit", clickOn(stock, "Save")).Approval
	unrelated := d.PersonalToken(&ambittest.Person{Client: d.me}, api.TaskRead)
	for _, c := range []*client.Client{d.agent, unrelated, d.Admin.Client} {
		ambittest.Refused(t, api.Forbidden, c, api.PutSites, api.SiteList{Revision: 1})
		ambittest.Refused(t, api.Forbidden, c, api.ResolveApproval, answer(card, api.ApproveOnce))
		ambittest.Refused(t, api.Forbidden, c, api.RevokeTaskGrant, api.ByID{ID: grant})
		if c != d.agent {
			ambittest.Refused(t, api.Forbidden, c, api.GetSites, api.Empty{})
			ambittest.Refused(t, api.Forbidden, c, api.ListApprovals, api.ApprovalQuery{})
			ambittest.Refused(t, api.Forbidden, c, api.AuthorizeAction, next())
		}
	}
	wantList(t, ambittest.Call(t, d.agent, api.GetSites, api.Empty{}), 1, orders, stock)
}

func TestOthersSeeNothing(t *testing.T) {
	d := open(t)
	grant := d.grant(next())
	card := d.expect("ask commit", clickOn(stock, "Save")).Approval
	lee := seat(t, d.Stack, "lee")
	secondAgent := d.newAgent()
	for _, c := range []*client.Client{lee.me, lee.agent, secondAgent} {
		ambittest.Refused(t, api.NotFound, c, api.GetApproval, api.ApprovalWait{ID: card.ID})
		ambittest.Refused(t, api.NotFound, c, api.GetTaskGrant, api.ByID{ID: grant})
		ambittest.Refused(t, api.NotFound, c, api.ListGrantUses, api.GrantUseQuery{ID: grant})
		if n := len(ambittest.Call(t, c, api.ListApprovals, api.ApprovalQuery{}).Items) + len(ambittest.Call(t, c, api.ListTaskGrants, api.GrantQuery{}).Items); n != 0 {
			t.Errorf("listed %d of another's", n)
		}
	}
	ambittest.Refused(t, api.NotFound, lee.me, api.ResolveApproval, answer(card, api.ApproveOnce))
	ambittest.Refused(t, api.NotFound, lee.me, api.RevokeTaskGrant, api.ByID{ID: grant})
	lee.expect("ask no_grant", next())
	d.agent = secondAgent
	d.expect("ask no_grant", next())
}

func TestRowLevelSecurityBindsTheServiceRole(t *testing.T) {
	d := open(t)
	d.grant(next())
	lee := d.Employee("lee")
	ours := d.Replicas[api.BrowserGrants].DB
	theirs, err := pg.Open(t.Context(), d.Config.DatabaseURL, api.BrowserGrants, "another organization")
	if err != nil {
		t.Fatal(err)
	}
	defer theirs.Close()
	for _, table := range tables {
		for name, q := range map[string]pg.Querier{
			"owner": ours.With(pg.As(d.id)), "colleague": ours.With(pg.As(lee.ID)), "nobody": ours.With(pg.Access{}),
			"sweep": ours.With(pg.For("sweep")), "other organization": theirs.With(pg.As(d.id)),
		} {
			var sees bool
			if err := q.QueryRow(t.Context(), "select exists (select from "+table+")").Scan(&sees); err != nil || sees != (name == "owner") {
				t.Errorf("%s, %s: sees rows: %v, %v", table, name, sees, err)
			}
		}
	}
	for _, forbidden := range []string{
		"insert into site_lists (owner_id) values ('" + lee.ID.String() + "')",
		"update site_lists set organization_id = 'another organization'",
		"update task_grants set actions_used = 201", "update task_grants set typed_characters = 4097",
		"update task_grants set expires_at = expires_at + interval '1 second'",
		"delete from actions", "update actions set typed_characters = 0",
	} {
		if _, err := ours.With(pg.As(d.id)).Exec(t.Context(), forbidden); err == nil {
			t.Errorf("the service may %s", forbidden)
		}
	}
}

func TestTypedTextRestsSealedAndPasswordsNowhere(t *testing.T) {
	d := open(t)
	const text = "marmalade"
	d.grant(typing(text))
	d.expect("allow task_grant", typing(text))
	password := typing(text)
	password.Element.FieldKind = api.FieldPassword
	d.expect("deny secret_field", password)
	d.expect("deny secret_field", password)
	cards := ambittest.Call(t, d.me, api.ListApprovals, api.ApprovalQuery{}).Items
	denials := d.Events(audit.ActionDenied)
	if len(cards) != 1 || len(denials) != 1 {
		t.Errorf("%d cards and %d denials", len(cards), len(denials))
	}
	conn := d.SQL()
	if _, err := conn.Exec(t.Context(), "set bytea_output = escape"); err != nil {
		t.Fatal(err)
	}
	for _, table := range append([]string{"audit_events"}, tables...) {
		var dump string
		if err := conn.QueryRow(t.Context(), "select string_agg(t::text, '') from browser_grants."+table+" t").Scan(&dump); err != nil || strings.Contains(dump, text) {
			t.Errorf("%s holds typed text, or %v", table, err)
		}
	}
}
