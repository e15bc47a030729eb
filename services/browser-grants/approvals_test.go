package browsergrants_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

func answer(card *api.Approval, decision api.ApprovalAnswer) api.ApprovalResolution {
	return api.ApprovalResolution{ID: card.ID, Decision: decision}
}

func TestApproveOnceAllowsExactlyThatAction(t *testing.T) {
	d := open(t)
	forty := typing("40")
	card := d.expect("ask no_grant", forty).Approval
	if card.Action.Text != "40" || card.Element.Labels[0] != "Quantity" || card.Requester != "a program" || card.TaskGrantOffer.Site != stock {
		t.Fatalf("the card is %+v", card)
	}
	if again := d.expect("ask no_grant", forty).Approval; again.ID != card.ID {
		t.Fatal("a repeat made a second card")
	}
	d.Restart()
	for range 2 {
		ambittest.Call(t, d.me, api.ResolveApproval, answer(card, api.ApproveOnce))
	}
	more := forty
	renamed := forty
	more.Action.Text = "400"
	renamed.Element = &api.BrowserElement{Role: "textbox", FieldKind: api.FieldText, Labels: []string{"Price"}}
	ambittest.Refused(t, api.Conflict, d.agent, api.AuthorizeAction, more)
	ambittest.Refused(t, api.Conflict, d.agent, api.AuthorizeAction, renamed)
	first := d.expect("allow approval", forty)
	second := d.expect("allow approval", forty)
	if !first.NotAfter.Equal(second.NotAfter) {
		t.Errorf("a repeat moved not_after from %s to %s", first.NotAfter, second.NotAfter)
	}
	d.expect("ask no_grant", typing("40"))
	d.pass("30 seconds")
	d.expect("deny allowance_lapsed", forty)
	if got := d.facts(audit.ApprovalResolved, card.ID, "decision") + ", " + d.facts(audit.ActionAuthorized, card.ID, "via"); got != "approve_once, approval" {
		t.Errorf("the events are %q", got)
	}
}

func TestWaitersHearOfADenialAndItsNote(t *testing.T) {
	d := open(t)
	d.AddReplica(api.BrowserGrants)
	action := clickOn(stock, "Delete")
	card := d.expect("ask deletion", action).Approval
	action.WaitSeconds = 20
	var waiters sync.WaitGroup
	waiters.Go(func() {
		if got, err := client.Call(t.Context(), d.agent, api.AuthorizeAction, action); err != nil || outcome(got) != "deny denied" || got.Note != "Archive it" {
			t.Errorf("got %+v, %v", got, err)
		}
	})
	waiters.Go(func() {
		if got, err := client.Call(t.Context(), d.agent, api.GetApproval, api.ApprovalWait{ID: card.ID, WaitSeconds: 20}); err != nil || got.Status != api.ApprovalDenied {
			t.Errorf("got %+v, %v", got, err)
		}
	})
	if got := ambittest.Call(t, d.me, api.GetApproval, api.ApprovalWait{ID: card.ID, WaitSeconds: 1}); got.Status != api.ApprovalPending {
		t.Errorf("an unanswered card is %s", got.Status)
	}
	ambittest.Call(t, d.me, api.ResolveApproval, api.ApprovalResolution{ID: card.ID, Decision: api.DenyAction, Note: "Archive it"})
	waiters.Wait()
}

func TestOfTwoAnswersOneWinsAndTheOtherLearnsWhich(t *testing.T) {
	d := open(t)
	d.AddReplica(api.BrowserGrants)
	for range 10 {
		card := ambittest.Call(t, d.agent, api.AuthorizeAction, inSession(next().ActionID, next())).Approval
		answers := [2]api.ApprovalResolution{forTask(card), answer(card, api.DenyAction)}
		var errs [2]error
		var both sync.WaitGroup
		for i := range answers {
			both.Go(func() { _, errs[i] = client.Call(t.Context(), d.me, api.ResolveApproval, answers[i]) })
		}
		both.Wait()
		lost := errors.Join(errs[:]...)
		if (errs[0] == nil) == (errs[1] == nil) || !errors.Is(lost, api.Conflict) {
			t.Fatalf("got %v", errs)
		}
		told := api.AsError(lost).Details["decision"]
		recorded := d.facts(audit.ApprovalResolved, card.ID, "decision")
		if told != recorded {
			t.Fatalf("the loser was told %v, and the events say %q", told, recorded)
		}
	}
}

func TestAGrantMustRepeatTheOffer(t *testing.T) {
	d := open(t)
	card := d.expect("ask no_grant", next()).Approval
	sensitive := d.expect("ask payment", clickOn(stock, "Pay")).Approval
	ambittest.Refused(t, api.InvalidRequest, d.me, api.ResolveApproval, answer(card, api.ApproveForTask))
	ambittest.Refused(t, api.TaskGrantUnavailable, d.me, api.ResolveApproval, api.ApprovalResolution{ID: card.ID, Decision: api.ApproveForTask, TaskGrant: &orders})
	ambittest.Refused(t, api.TaskGrantUnavailable, d.me, api.ResolveApproval, api.ApprovalResolution{ID: sensitive.ID, Decision: api.ApproveForTask, TaskGrant: &stock})
	first := ambittest.Call(t, d.me, api.ResolveApproval, forTask(card))
	second := ambittest.Call(t, d.me, api.ResolveApproval, forTask(card))
	if *first.TaskGrantID != *second.TaskGrantID || len(d.Events(audit.TaskGrantCreated)) != 1 {
		t.Error("approving twice made two grants")
	}
}

func TestCardsAndUncollectedApprovalsExpireOnce(t *testing.T) {
	d := open(t)
	d.AddReplica(api.BrowserGrants)
	ignored := next()
	uncollected := next()
	pending := d.expect("ask no_grant", ignored).Approval
	approved := d.expect("ask no_grant", uncollected).Approval
	ambittest.Call(t, d.me, api.ResolveApproval, answer(approved, api.ApproveOnce))

	d.pass("2 minutes")
	d.expect("deny approval_expired", uncollected)
	d.wantStatus(pending, api.ApprovalPending)
	d.pass("8 minutes")
	ambittest.Eventually(t, "the sweep expires a card that nobody reads", func() bool { return d.facts(audit.ApprovalLapsed, pending.ID, "status") != "" })
	ambittest.Refused(t, api.Conflict, d.me, api.ResolveApproval, answer(pending, api.ApproveOnce))
	d.expect("deny approval_expired", ignored)
	for _, card := range []*api.Approval{pending, approved} {
		if got := d.facts(audit.ApprovalLapsed, card.ID, "status"); got != "expired" {
			t.Errorf("the events are %q", got)
		}
	}
}

func TestPendingCardsAreBoundedAndDoNotSuspendAGrant(t *testing.T) {
	d := open(t)
	d.grant(next())
	huge := clickOn(stock, "Delete")
	for range 31 {
		huge.Element.Labels = append(huge.Element.Labels, strings.Repeat("é ", api.MaxLabelLength/2))
	}
	for i := range api.MaxPendingApprovals {
		action := clickOn(stock, "Delete")
		if i < 48 { // together more than one message holds
			action.Element = huge.Element
		}
		d.expect("ask deletion", action)
	}
	ambittest.Refused(t, api.RateLimited, d.agent, api.AuthorizeAction, clickOn(stock, "Delete"))
	d.expect("allow task_grant", next())
	listed := 0
	for _, err := range client.All(t.Context(), d.me, api.ListApprovals, api.ApprovalQuery{Status: "pending", Page: api.Page{Limit: api.MaxPageSize}}) {
		if listed++; err != nil {
			t.Fatal(err)
		}
	}
	if listed != api.MaxPendingApprovals {
		t.Errorf("listed %d cards", listed)
	}
}
