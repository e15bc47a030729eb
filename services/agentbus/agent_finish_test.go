package agentbus_test

import (
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// A worker that hears of the finish from a heartbeat, and not from the command to stop, knows no outcome.
func TestAWorkersFailureAfterItsAgentHasFinishedOnlyAddsTheReceipt(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	ambittest.Call(t, o.Admin.Client, api.SaveRoute, api.RouteChange{Key: "look", RouteDefinition: api.RouteDefinition{
		Title: "Look", Kind: api.RouteAgent, Origins: []string{originOf("stock")}, Match: []string{"^look "},
	}})
	ambittest.Call(t, o.Admin.Client, api.GrantRoute, api.AccountRoute{ID: o.mia.ID, Key: "look"})
	w := o.mia.start()
	_, channel := o.mia.channel()
	id := ambittest.Call(t, channel, api.SendMessage, message("1", "look around")).ID
	w.gets(o.mia.do(api.ConfirmTask, id).ID)
	ambittest.Call(t, channel, api.FinishTask, api.FinishRequest{AgentTask: api.AgentTask{TaskID: id}, Outcome: api.TaskSucceeded})

	is(t, w.reportSent(id, api.TaskFailed, receiptOf("12")), nil)
	task := o.mia.task(id)
	equal(t, task.Status, api.TaskSucceeded)
	equal(t, len(task.Receipt), 1)
	equal(t, len(task.LateResults), 0)
}
