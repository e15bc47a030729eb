package console_test

import (
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/route"
)

func TestATaskWithLinesIsConfirmedAsATableAndGoesOnHalfway(t *testing.T) {
	t.Parallel()
	const book = 2
	o := newOffice(t)
	ambittest.Call(t, o.Admin.Client, api.SaveRoute, api.RouteChange{Key: "book", RouteDefinition: api.RouteDefinition{
		Title: "Book deliveries", Kind: api.RoutePlaybook, Origins: []string{erp},
		Params: []api.Param{
			{Name: "delivered_on", Type: api.ParamDate, Default: new("2031-03-04")},
			{Name: "lines", Type: api.ParamList, Fields: []api.Param{{Name: "item", Label: "Article"}, {Name: "count", Type: api.ParamNumber}}},
		},
		Steps: []api.Step{{Do: api.StepEach, In: "lines", Steps: []api.Step{
			{Do: api.StepNavigate, URL: erp + "/stock", ResumeHere: true},
			{Do: api.StepClick, Role: "button", Name: "Book {{count}}", Within: api.StepScope{Text: "{{item}}"}},
			{Do: api.StepRead, Selector: "#code", As: "code"},
		}}},
	}})
	o.grant(o.mia, "book")

	b := o.tab(o.mia, "/tasks")
	b.press("main", "New task")
	b.fill("#new-task", "route", "book", "param.lines", "Bolt; 12\n<b>Nut</b>; 0,5\nPin; 3")
	b.press("#new-task", "Show the steps")
	b.sees("#request .job", "Delivered on", "4 March 2031")
	b.sees("#request thead", "Article", "Count")
	b.sees("#request tbody tr:nth-child(2)", "<b>Nut</b>", "0.5")
	b.sees(`#request [data-number="1"] [data-number="3"]`, "in the row that holds {{item}}", "Changes a record")
	b.press("#request", "Confirm and run")
	b.sees("main", "Cancel task", "Queued")

	w := o.worker(o.mia)
	send(w, api.WorkerHeartbeat, api.HeartbeatRequest{InstanceID: w.lease.InstanceID, ERPAccount: o.mia.ERPAccount, Steps: route.Kinds(), StepFields: route.AddedFields()})
	id := send(w, api.WorkerClaim, api.ClaimRequest{Lease: w.lease, WaitSeconds: 20}).Task.ID
	send(w, api.WorkerStep, api.StepRequest{Lease: w.lease, TaskID: id, Step: book, Item: 1, Write: new(0)})
	send(w, api.WorkerStep, api.StepRequest{Lease: w.lease, TaskID: id, Step: book, Item: 2, Write: new(1), Made: &api.StepPlace{Step: book, Item: 1}})
	send(w, api.WorkerResult, api.ResultRequest{
		Lease: w.lease, TaskID: id, Outcome: api.TaskFailed, Error: "no answer", FailedStep: new(book), FailedItem: 2, Output: map[string]string{"code.1": "B-1"},
	})
	b.open("/tasks/" + id.String())
	b.sees("#request tbody tr:nth-child(1)", "Written")
	b.sees("#request tbody tr:nth-child(2)", "May already be done")
	b.sees("#request tbody tr:nth-child(3)", "Not written")
	b.press("#request", "The last change went through")
	b.press("main", "Resume")
	b.sees("#request", "Confirming goes on from step 2 for item 3")
	b.press("#request", "Confirm and run")

	resumed := send(w, api.WorkerClaim, api.ClaimRequest{Lease: w.lease, WaitSeconds: 20}).Task
	equal(t, *resumed.ResumeFrom, api.StepPlace{Step: 1, Item: 3})
	equal(t, resumed.Output["code.1"], "B-1")
}
