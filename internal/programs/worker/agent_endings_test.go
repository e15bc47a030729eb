package worker_test

import (
	"errors"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/programs/worker"
)

func TestEndingATaskEndsItsGrantAndCards(t *testing.T) {
	a := newAgent(t)
	pause := func(paused bool) {
		ambittest.Call(t, a.Admin.Client, api.UpdateSettings, api.SettingsChange{Paused: &paused})
	}
	stock := api.AccountRoute{ID: a.mia.ID, Key: "stock"}
	for _, c := range []struct {
		name      string
		end, undo func()
		refusal   api.Code
	}{
		{"cancel", func() { ambittest.Call(t, a.mia.Client, api.CancelTask, api.ByID{ID: a.task.TaskID}) }, func() {}, api.TaskNotRunning},
		{"pause", func() { pause(true) }, func() { pause(false) }, api.WorkPaused},
		{
			"route revoked", func() { ambittest.Call(t, a.Admin.Client, api.RevokeRoute, stock) },
			func() { ambittest.Call(t, a.Admin.Client, api.GrantRoute, stock) }, api.RouteDenied,
		},
		{"worker gone", func() { a.stopWorker() }, func() { a.startWorker() }, api.TaskNotRunning},
	} {
		t.Log(c.name)
		a.enter().visit("<button>Save</button>")
		a.want(api.AgentDone, a.answer(a.click("Save"), api.ApproveOnce, ""))
		card := a.card(a.navigate(home + "/orders"))
		c.end()
		ambittest.Refused(t, c.refusal, a.channel, api.SnapshotPage, a.task)
		ambittest.Refused(t, api.TaskNotRunning, a.channel, api.ScreenshotPage, a.task)
		a.await(a.task.TaskID, api.TaskOutcomeUnknown)
		ambittest.Eventually(t, "the card to be cancelled", func() bool {
			return ambittest.Call(t, a.mia.Client, api.GetApproval, api.ApprovalWait{ID: card.ID}).Status == api.ApprovalCancelled
		})
		if grant := a.grant(); *grant.TaskID != a.task.TaskID || grant.EndReason == nil || *grant.EndReason != "session_ended" {
			t.Errorf("got grant %+v", grant)
		}
		c.undo()
		a.begin()
	}

	card := a.card(a.navigate(home + "/orders"))
	ambittest.Call(t, a.channel, api.FinishTask, api.FinishRequest{AgentTask: a.task, Outcome: api.TaskFailed, Error: "No way in."})
	a.await(a.task.TaskID, api.TaskFailed)
	ambittest.Call(t, a.mia.Client, api.DeleteTask, api.ByID{ID: a.task.TaskID})
	ambittest.Eventually(t, "the card to be erased", func() bool {
		erased, err := client.Call(t.Context(), a.mia.Client, api.GetApproval, api.ApprovalWait{ID: card.ID})
		return errors.Is(err, api.NotFound) || err == nil && erased.Action.URL == ""
	})
}

func TestAnIdleAgentFreesTheQueue(t *testing.T) {
	a := newAgent(t, func(options *worker.Options) { options.AgentIdleTimeout = time.Second })
	a.await(a.queue("order 1 for Acme"), api.TaskSucceeded)
	wantText(t, a.await(a.task.TaskID, api.TaskFailed).Error, "made no call")
}

func TestOnlyTheChannelThatSentATaskDrivesIt(t *testing.T) {
	a := newAgent(t).enter()
	second := ambittest.Call(t, a.Admin.Client, api.CreateChannel, api.NewChannel{Name: "Other", AccountID: &a.mia.ID})
	other := a.Client(ambittest.Call(t, a.mia.Client, api.MintChannelToken, api.ByID{ID: second.ID}).Token)
	ambittest.Refused(t, api.NotFound, other, api.SnapshotPage, a.task)
	ambittest.Refused(t, api.NotFound, other, api.FinishTask, api.FinishRequest{AgentTask: a.task, Outcome: api.TaskSucceeded})
	playbook := api.AgentTask{TaskID: a.queue("order 1 for Acme")}
	ambittest.Refused(t, api.Conflict, a.channel, api.FinishTask, api.FinishRequest{AgentTask: playbook, Outcome: api.TaskSucceeded})

	t.Log("a token that is replaced while it waits gets nothing done")
	old := a.channel
	waited := make(chan error)
	target := a.publish(home+"/elsewhere", "Elsewhere")
	go func() {
		_, err := client.Call(t.Context(), old, api.NavigatePage, api.NavigateRequest{AgentAction: api.AgentAction{AgentTask: a.task}, URL: target})
		waited <- err
	}()
	card := a.pendingCard()
	a.mintChannelToken()
	a.resolve(card.ID, api.ApproveOnce, "")
	if err := <-waited; !errors.Is(err, api.Unauthenticated) || a.requested(target) {
		t.Errorf("got %v, and the page was requested: %v", err, a.requested(target))
	}

	t.Log("nor does an agent whose browser is signed in as someone else")
	a.signInAs("ben")
	ambittest.Refused(t, api.ERPMismatch, a.channel, api.SnapshotPage, a.task)
	ambittest.Refused(t, api.ERPMismatch, a.channel, api.NavigatePage, api.NavigateRequest{AgentAction: a.now(), URL: "/stock"})
}
