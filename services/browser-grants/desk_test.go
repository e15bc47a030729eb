package browsergrants_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/config"
)

func TestMain(m *testing.M) { ambittest.Main(m) }

var (
	stock  = api.Site{Origin: "https://erp.example.com", PathPrefix: "/stock"}
	orders = api.Site{Origin: "https://erp.example.com", PathPrefix: "/orders"}
)

// A desk is an employee, whose list has stock and orders, and their agent.
type desk struct {
	*ambittest.Stack
	t     testing.TB
	me    *client.Client
	id    uuid.UUID
	agent *client.Client
}

func open(t testing.TB, tweaks ...func(*config.Config)) *desk {
	t.Helper()
	return seat(t, ambittest.Start(t, tweaks...), "kim")
}

func seat(t testing.TB, s *ambittest.Stack, username string) *desk {
	t.Helper()
	person := s.Employee(username)
	d := &desk{Stack: s, t: t, me: person.Client, id: person.ID}
	d.agent = d.newAgent()
	d.list(stock, orders)
	return d
}

func (d *desk) newAgent() *client.Client {
	return d.PersonalToken(&ambittest.Person{Client: d.me}, api.BrowserActionRequest, api.ApprovalRead, api.BrowserGrantRead)
}

func (d *desk) list(sites ...api.Site) {
	d.t.Helper()
	revision := ambittest.Call(d.t, d.me, api.GetSites, api.Empty{}).Revision
	ambittest.Call(d.t, d.me, api.PutSites, api.SiteList{Revision: revision, Scopes: sites})
}

var actionIDs atomic.Int64

func clickOn(where api.Site, label string) api.ActionRequest {
	return api.ActionRequest{SessionID: "tab", ActionID: fmt.Sprint(actionIDs.Add(1)), ActionFacts: api.ActionFacts{
		Action:  api.BrowserAction{Kind: api.ActionClick},
		Page:    api.BrowserPage{URL: where.String() + "/7"},
		Element: &api.BrowserElement{Role: "button", Labels: []string{label}},
	}}
}

func next() api.ActionRequest { return clickOn(stock, "Next") }

func typing(text string) api.ActionRequest {
	r := next()
	r.Action = api.BrowserAction{Kind: api.ActionType, Text: text}
	r.Element = &api.BrowserElement{Role: "textbox", FieldKind: api.FieldText, Labels: []string{"Quantity"}}
	return r
}

func inSession(id string, r api.ActionRequest) api.ActionRequest {
	r.SessionID = id
	return r
}

func outcome(d *api.ActionDecision) string {
	return fmt.Sprintf("%s %s%s", d.Decision, d.Via, d.Reason)
}

// expect authorizes an action, and wants an outcome such as "ask no_grant" or "allow approval".
func (d *desk) expect(want string, r api.ActionRequest) *api.ActionDecision {
	d.t.Helper()
	decision := ambittest.Call(d.t, d.agent, api.AuthorizeAction, r)
	if outcome(decision) != want {
		d.t.Fatalf("got %s, want %s", outcome(decision), want)
	}
	return decision
}

func forTask(card *api.Approval) api.ApprovalResolution {
	return api.ApprovalResolution{ID: card.ID, Decision: api.ApproveForTask, TaskGrant: &card.TaskGrantOffer.Site}
}

// grant has the employee accept the grant that this action's card offers.
func (d *desk) grant(r api.ActionRequest) uuid.UUID {
	d.t.Helper()
	card := ambittest.Call(d.t, d.agent, api.AuthorizeAction, r).Approval
	return *ambittest.Call(d.t, d.me, api.ResolveApproval, forTask(card)).TaskGrantID
}

func (d *desk) read(grant uuid.UUID) *api.TaskGrant {
	d.t.Helper()
	return ambittest.Call(d.t, d.me, api.GetTaskGrant, api.ByID{ID: grant})
}

func (d *desk) wantStatus(card *api.Approval, want api.ApprovalStatus) {
	d.t.Helper()
	if got := ambittest.Call(d.t, d.me, api.GetApproval, api.ApprovalWait{ID: card.ID}).Status; got != want {
		d.t.Fatalf("the card is %s, want %s", got, want)
	}
}

// facts returns one field of each event of a type about a subject, joined by spaces.
func (d *desk) facts(kind audit.EventType, subject uuid.UUID, field string) string {
	d.t.Helper()
	var values []string
	for _, event := range d.Events(kind) {
		var data map[string]any
		if err := json.Unmarshal(event.Data, &data); err != nil {
			d.t.Fatal(err)
		}
		if event.Subject == subject.String() {
			values = append(values, fmt.Sprint(data[field]))
		}
	}
	return strings.Join(values, " ")
}

// wantEnd checks that a grant has ended for this reason, with exactly one event.
func (d *desk) wantEnd(grant uuid.UUID, want api.GrantEnd) {
	d.t.Helper()
	if got := d.read(grant); got.Status != api.GrantEnded || *got.EndReason != want {
		d.t.Fatalf("got %+v, want it ended as %s", got, want)
	}
	if got := d.facts(audit.TaskGrantEnded, grant, "reason"); got != string(want) {
		d.t.Fatalf("the events of its end are %q, want one %s", got, want)
	}
}

// pass moves every stored time back, which is all that the passing of time does.
func (d *desk) pass(interval string) {
	d.t.Helper()
	d.Exec(strings.ReplaceAll(`set search_path = browser_grants; select from site_lists for update;
		update task_grants set created_at = created_at - @, expires_at = expires_at - @;
		update approvals set expires_at = expires_at - @, not_after = not_after - @;
		update actions set created_at = created_at - @`, "@", "interval '"+interval+"'"))
}
