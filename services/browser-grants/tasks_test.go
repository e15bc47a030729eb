package browsergrants_test

import (
	"errors"
	"log/slog"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

// asAgentBus connects as the only NATS user that may call the task operations.
func (d *desk) asAgentBus() *bus.Conn {
	d.t.Helper()
	options, err := d.BusOptions(api.AgentBus)
	if err != nil {
		d.t.Fatal(err)
	}
	conn, err := bus.Connect(api.AgentBus, options, slog.Default())
	if err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(conn.Close)
	return conn
}

// forTaskOf authorizes an action as agentbus does.
func (d *desk) forTaskOf(task uuid.UUID, r api.ActionRequest) (*api.ActionDecision, error) {
	in := internalapi.TaskActionRequest{OwnerID: d.id, TaskID: task, Requester: "Sales chat", ActionRequest: r}
	return bus.Call(d.t.Context(), d.asAgentBus(), internalapi.AuthorizeTaskAction, bus.From{}, in)
}

func (d *desk) expectOfTask(want string, task uuid.UUID, r api.ActionRequest) *api.ActionDecision {
	d.t.Helper()
	decision, err := d.forTaskOf(task, r)
	if err != nil || outcome(decision) != want {
		d.t.Fatalf("got %+v, %v; want %s", decision, err, want)
	}
	return decision
}

func (d *desk) endTask(in internalapi.TaskSessions) {
	d.t.Helper()
	in.OwnerID = d.id
	if _, err := bus.Call(d.t.Context(), d.asAgentBus(), internalapi.EndTaskSessions, bus.From{}, in); err != nil {
		d.t.Fatal(err)
	}
}

func TestATaskEndsItsGrantAndCardsAndCanBeErased(t *testing.T) {
	d := open(t)
	task := api.NewID()
	grant := *ambittest.Call(t, d.me, api.ResolveApproval, forTask(d.expectOfTask("ask no_grant", task, next()).Approval)).TaskGrantID
	if got := d.expectOfTask("allow task_grant", task, typing("bolts")).Grant; *got.TaskID != task || got.Requester != "Sales chat" {
		t.Errorf("the grant is %+v", got)
	}
	unrelated := d.expectOfTask("ask no_grant", api.NewID(), next()).Approval
	dialog := next()
	dialog.Action.Kind = api.ActionAcceptDialog
	dialog.Element = &api.BrowserElement{Dialog: "Continue?"}
	card := d.expectOfTask("ask page_dialog", task, dialog).Approval

	d.endTask(internalapi.TaskSessions{TaskID: task, SessionID: "an earlier attempt"})
	d.wantStatus(card, api.ApprovalPending)
	d.endTask(internalapi.TaskSessions{TaskID: task})
	d.endTask(internalapi.TaskSessions{TaskID: task, Erase: true})
	d.wantEnd(grant, api.GrantSessionEnded)
	d.wantStatus(card, api.ApprovalCancelled)
	d.wantStatus(unrelated, api.ApprovalPending)

	cards := ambittest.Call(t, d.me, api.ListApprovals, api.ApprovalQuery{TaskID: task}).Items
	uses := ambittest.Call(t, d.me, api.ListGrantUses, api.GrantUseQuery{ID: grant}).Items
	if len(cards) != 2 || cards[0].Element != nil || len(uses) != 1 || uses[0].Action.Text != "" {
		t.Errorf("left %+v and %+v", cards, uses)
	}
}

func TestDeactivationEndsEverythingForGood(t *testing.T) {
	d := open(t)
	d.AddReplica(api.BrowserGrants)
	task := api.NewID()
	grant := *ambittest.Call(t, d.me, api.ResolveApproval, forTask(d.expectOfTask("ask no_grant", task, next()).Approval)).TaskGrantID
	card := d.expect("ask no_grant", next()).Approval

	ambittest.Call(t, d.Admin.Client, api.UpdateAccount, api.AccountChange{ID: d.id, Active: new(false)})
	ambittest.Refused(t, api.Unauthenticated, d.agent, api.AuthorizeAction, next())
	if _, err := d.forTaskOf(task, next()); !errors.Is(err, api.Forbidden) {
		t.Errorf("got %v", err)
	}
	ambittest.Eventually(t, "the card is cancelled", func() bool { return d.facts(audit.ApprovalLapsed, card.ID, "status") == "cancelled" })

	ambittest.Call(t, d.Admin.Client, api.UpdateAccount, api.AccountChange{ID: d.id, Active: new(true)})
	d.me = d.SignIn("kim", ambittest.Password).Client
	d.expectOfTask("ask no_grant", task, next())
	d.wantEnd(grant, api.GrantSessionEnded)
}
