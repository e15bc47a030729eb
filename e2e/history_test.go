package e2e

import (
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// addHistory adds what comes only with use: an account in an app, a widening, and a task that has run.
// The app has the route's key, which is the one that samples name.
func (h *holdings) addHistory(t *testing.T, s *ambittest.Stack) {
	h.failAfterAWrite(t, s)
	ambittest.Call(t, h.Client, api.ReconcileTask, api.TaskReconciliation{ID: h.taskID, Outcome: api.TaskSucceeded, Note: "it is order 7"})
	h.raiseRequestCard(t, s)
	ambittest.Call(t, h.Client, api.WidenEndpoint, api.Widening{Ref: "lane", AddWebhookQueues: []string{"later"}, Confirm: true})
	ambittest.Call(t, s.Admin.Client, api.SaveApp, api.AppChange{Key: routeKey, AppDefinition: api.AppDefinition{
		Title:    "Wiki",
		Origins:  []string{"https://wiki.example.com"},
		Identity: api.AppIdentity{URL: "https://wiki.example.com/me", Selector: "#user"},
	}})
	ambittest.Call(t, s.Admin.Client, api.SetAppAccount, api.AppAccountChange{ID: h.ID, Key: routeKey, Account: "wiki-" + h.Username})
}

// failAfterAWrite runs the employee's first task as far as an unknown outcome, with a receipt and a picture.
func (h *holdings) failAfterAWrite(t *testing.T, s *ambittest.Stack) {
	ambittest.Call(t, h.Client, api.ConfirmTask, api.ByID{ID: h.taskID})
	lease := api.Lease{InstanceID: "first", Epoch: 1}
	h.fileID = api.NewID()
	download := api.FileWriteRequest{Lease: lease, TaskID: h.taskID, FileID: h.fileID, Name: h.private, Last: true, Bytes: []byte("file of " + h.private)}
	result := api.ResultRequest{
		Lease:      lease,
		TaskID:     h.taskID,
		Outcome:    api.TaskFailed,
		Error:      "no number appeared",
		FailedStep: new(3),
		Tables:     map[string]api.Table{"lines": {Columns: []string{"Note"}, Rows: [][]string{{"table of " + h.private}}}},
		Screenshot: []byte("picture of " + h.private),
		Receipt: []api.SentRequest{{
			Step:   2,
			Method: "POST",
			URL:    site.Origin + "/orders",
			Fields: []api.SentField{{Name: "note", Value: "receipt of " + h.private}},
		}},
	}
	h.sendAsWorker(t, s, []workerMessage{
		{"heartbeat", api.HeartbeatRequest{InstanceID: lease.InstanceID, ERPAccount: h.ERPAccount}},
		{"claim", lease},
		{"step", api.StepRequest{Lease: lease, TaskID: h.taskID, Step: 2}},
		{"write_file", download},
		{"result", result},
		{"goodbye", lease},
	})
}

// raiseRequestCard has an agent's task hold a request. Its card has a picture.
func (h *holdings) raiseRequestCard(t *testing.T, s *ambittest.Stack) {
	ambittest.Call(t, s.Admin.Client, api.SaveRoute, api.RouteChange{Key: "look", RouteDefinition: api.RouteDefinition{
		Title: "Look", Kind: api.RouteAgent, Origins: []string{site.Origin}, Match: []string{"^look "},
	}})
	ambittest.Call(t, s.Admin.Client, api.GrantRoute, api.AccountRoute{ID: h.ID, Key: "look"})
	task := ambittest.Call(t, h.channel, api.SendMessage, api.ChannelMessage{TaskRequest: api.TaskRequest{Text: "look around"}, IdempotencyKey: "look"})
	ambittest.Call(t, h.Client, api.ConfirmTask, api.ByID{ID: task.ID})
	lease := api.Lease{InstanceID: "second", Epoch: 2}
	question := api.WorkerQuestion{ID: "1", Gate: &api.GateFacts{}, ActionFacts: api.ActionFacts{
		Action: api.BrowserAction{Kind: api.ActionSendRequest, Method: "POST", URL: site.String()},
		Page:   api.BrowserPage{URL: site.String()},
	}}
	h.sendAsWorker(t, s, []workerMessage{
		{"heartbeat", api.HeartbeatRequest{InstanceID: lease.InstanceID, ERPAccount: h.ERPAccount}},
		{"claim", lease},
		{"authorize", api.WorkerActionRequest{
			StepRequest: api.StepRequest{Lease: lease, TaskID: task.ID},
			Question:    question,
			Card:        &api.WorkerCard{CardContext: api.CardContext{Row: "row of " + h.private}, Screenshot: []byte("card of " + h.private)},
		}},
		{"result", api.ResultRequest{Lease: lease, TaskID: task.ID, Outcome: api.TaskSucceeded}},
		{"goodbye", lease},
	})
	h.picturedCardID = ambittest.Call(t, h.Client, api.ListApprovals, api.ApprovalQuery{TaskID: task.ID}).Items[0].ID
}

type workerMessage struct {
	verb string
	body any
}

func (h *holdings) sendAsWorker(t *testing.T, s *ambittest.Stack, messages []workerMessage) {
	conn, _ := h.dialWorker(t, s.Config.NATSURL)
	for _, message := range messages {
		body, err := api.Marshal(message.body)
		must(t, err)
		reply, err := conn.Request(api.WorkerSubject(h.workerID.String(), message.verb), body, ambittest.Patience)
		must(t, err)
		if problem := api.DecodeError(reply.Data); problem != nil {
			t.Fatalf("%s: %v", message.verb, problem)
		}
	}
}
