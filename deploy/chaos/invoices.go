package main

import (
	"fmt"
	"math/rand/v2"

	"github.com/ambitworks/ambit/api"
)

// maxInvoicesAfterFaults bounds the tasks that are sent only so that the site has given every reply.
const maxInvoicesAfterFaults = 16

var customers = []string{"Acme", "Müller & Söhne", "华为（北京）", `O'Neill "Ltd" + 100%`}

func invoiceRoute(key, origin string) api.RouteChange {
	fill := func(field, param string) api.Step {
		return api.Step{Do: api.StepType, Role: "textbox", Name: field, Text: "{{" + param + "}}", Repeatable: true}
	}
	return api.RouteChange{Key: key, RouteDefinition: api.RouteDefinition{
		Title:          "Store an invoice",
		Kind:           api.RoutePlaybook,
		Origins:        []string{origin},
		TimeoutSeconds: 60,
		Params:         []api.Param{{Name: "style"}, {Name: "reference"}, {Name: "customer"}, {Name: "amount"}},
		Steps: []api.Step{
			{Do: api.StepNavigate, URL: origin + "/invoices/new?style={{style}}"},
			fill("Reference", "reference"),
			fill("Customer", "customer"),
			fill("Amount", "amount"),
			{Do: api.StepClick, Role: "button", Name: "Save"},
			{Do: api.StepExpect, Text: "Invoice saved", TimeoutSeconds: 3},
			{Do: api.StepRead, Selector: "#number", As: "number"},
		},
	}}
}

// startInvoices gives a browser worker one task after another.
func (w *workload) startInvoices(b *browserWorker) {
	route := "invoice-" + b.Username
	must(w.caller, w.admin, api.SaveRoute, invoiceRoute(route, b.site.URL))
	must(w.caller, w.admin, api.GrantRoute, api.AccountRoute{ID: b.ID, Key: route})
	random := w.nextRandom()
	w.clients.Go(func() {
		afterFaults := 0
		for n := 0; afterFaults < maxInvoicesAfterFaults; n++ {
			style, metEveryReply := b.site.leastTriedStyle()
			if w.running.Err() != nil {
				if metEveryReply {
					return
				}
				afterFaults++
			}
			w.runInvoiceTask(b, route, invoiceParams(random, n, style))
		}
	})
}

func invoiceParams(random *rand.Rand, n int, style string) map[string]string {
	return map[string]string{
		"style":     style,
		"reference": fmt.Sprintf("INV-%d", n),
		"customer":  customers[random.IntN(len(customers))],
		"amount":    fmt.Sprintf("%d.%02d", random.IntN(5000), random.IntN(100)),
	}
}

func (w *workload) runInvoiceTask(b *browserWorker, route string, params map[string]string) {
	id := w.createAndConfirm(b.employee, api.TaskRequest{Text: params["reference"], Route: route, Params: params})
	task := must(w.caller, b.token, api.GetTask, api.TaskWatch{ID: id})
	for task.Status == api.TaskQueued || task.Status == api.TaskRunning {
		task = must(w.caller, b.token, api.GetTask, api.TaskWatch{ID: id, Version: task.Version, WaitSeconds: 2})
	}
}

// checkInvoices judges a browser worker's tasks by what its site stored.
func (f *findings) checkInvoices(tasks []api.Task, stored []storedInvoice) {
	byReference := map[string][]storedInvoice{}
	for _, record := range stored {
		byReference[record.reference] = append(byReference[record.reference], record)
	}
	for _, task := range tasks {
		f.count("browser tasks "+string(task.Status), 1)
		f.checkInvoice(task, byReference[task.Params["reference"]])
		delete(byReference, task.Params["reference"])
	}
	for _, records := range byReference {
		f.violate("wrong record: the site stored %+v, which no task asked for", records[0].invoice)
	}
}

func (f *findings) checkInvoice(task api.Task, records []storedInvoice) {
	succeeded := task.Status == api.TaskSucceeded
	if len(records) == 0 {
		if succeeded {
			f.violate("false success: task %s succeeded, and the site stored nothing", task.ID)
		}
		return
	}
	first := records[0]
	confirmed := invoice{reference: task.Params["reference"], customer: task.Params["customer"], amount: task.Params["amount"]}
	switch {
	case len(records) > 1:
		f.violate("promise 4: task %s is %s, and its invoice was stored %d times (%s, %s)", task.ID, task.Status, len(records), first.style, first.reply)
	case first.invoice != confirmed:
		f.violate("wrong record: task %s confirmed %+v, and the site stored %+v", task.ID, confirmed, first.invoice)
	case len(task.Writes) == 0 || (!succeeded && task.Status != api.TaskOutcomeUnknown):
		f.violate("promise 4: the invoice of task %s was stored, and the task is %s with writes %v", task.ID, task.Status, task.Writes)
	case succeeded && first.reply != answered:
		f.violate("false success: task %s succeeded, though its write was %s", task.ID, first.reply)
	case succeeded && task.Output["number"] != first.number:
		f.violate("false success: task %s gives %v for invoice number %s", task.ID, task.Output, first.number)
	}
}
