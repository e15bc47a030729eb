package console_test

import (
	"net/http"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// orderReceipt is what the order route sends. Its customer stands for any text of the site's.
func orderReceipt(task *api.Task, status api.TaskStatus) []api.SentRequest {
	customer := task.Params["customer"]
	order := api.SentRequest{Step: createStep, Method: "POST", URL: erp + "/orders/for/" + customer, Status: http.StatusOK, Fields: []api.SentField{
		{Name: "csrf_token", Secret: true},
		{Name: "customer", Value: customer},
		{Name: "quantity", Value: task.Params["quantity"]},
		{Name: "note for " + customer},
	}}
	if status != api.TaskSucceeded {
		order.Status = 0
		order.Error = "the connection closed while saving " + customer
	}
	return []api.SentRequest{order}
}

func TestAnEmployeeSeesWhatWasSentWheneverAsked(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.worker(o.mia)
	id := o.queue(o.mia, "order 40 for Lakeside")
	w.run(api.TaskOutcomeUnknown)
	sent := []string{"POST", erp + "/orders/for/Lakeside", "quantity", "40", "A secret, which is not kept", "No answer", "the connection closed", "may have saved"}
	b := o.tab(o.mia, "/inbox")
	b.sees("#cards", sent...)
	b.sees("#cards", "no such element appeared")
	b.until(`document.querySelector("#cards .screenshot").naturalWidth === 320`)

	b.open("/tasks/"+id.String()).sees("#request", sent...)
	b.press("#request", "It did not go through")
	b.press(".heading", "Resume")
	b.sees("#request", "An earlier run may have changed records", "No answer")
	b.press("#request", "Confirm and run")
	w.run(api.TaskSucceeded)
	b.sees("#receipt", "Sent to the site", "Answered (200)", "Sent in attempt 1", "No answer")
}

func TestAPageLeftOpenCannotAnswerForALaterRound(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.worker(o.mia)
	id := o.ask(o.mia, "order 40 for Lakeside")
	b := newTab(t, o.URL).become(o.mia)
	b.withoutNotices()
	runIntoDoubt := func() {
		ambittest.Call(t, o.mia.Client, api.ConfirmTask, api.ByID{ID: id})
		w.run(api.TaskOutcomeUnknown)
	}
	resume := func() {
		ambittest.Call(t, o.mia.Client, api.ReconcileTask, api.TaskReconciliation{ID: id, Outcome: api.TaskFailed})
		ambittest.Call(t, o.mia.Client, api.ResumeTask, api.ByID{ID: id})
	}

	b.open("/tasks/" + id.String())
	runIntoDoubt()
	resume()
	b.press("#request", "Confirm and run")
	b.sees("body", "The task has moved on")
	equal(t, o.task(id).Status, api.TaskAwaitingConfirmation)

	runIntoDoubt()
	b.open("/tasks/" + id.String())
	resume()
	runIntoDoubt()
	b.press("#request", "It went through")
	b.sees("body", "The task has moved on")
	equal(t, o.task(id).Status, api.TaskOutcomeUnknown)
}
