package worker_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
	"github.com/ambitworks/ambit/internal/programs/worker"
)

func TestAMessageBecomesOneOrder(t *testing.T) {
	o := newOffice(t)
	const customer = `O'Neil & "Sons" <b>{{quantity}}</b> 北京`
	for i, address := range []string{o.Config.NATSURL, o.URL} {
		stop := o.startWorker(func(options *worker.Options) { options.NATS = address })
		task := o.await(o.queue("order 12 for "+customer), api.TaskSucceeded)
		stop()
		o.wantOrders(i + 1)
		order := o.erp.Orders()[i]
		if task.Output["order_number"] != order.Number || order.Customer != customer || order.Quantity != 12 || order.CreatedBy != "mia" {
			t.Errorf("got output %v and order %+v", task.Output, order)
		}
		if len(task.Writes) != 1 || task.Writes[0].Step != 3 {
			t.Errorf("got writes %+v, want step 3 alone", task.Writes)
		}
	}
}

// play runs steps as a route of their own, after opening page.
func (o *office) play(page string, steps ...api.Step) uuid.UUID {
	o.offer("trial", api.RouteDefinition{
		Title: "Trial", Kind: api.RoutePlaybook, Origins: []string{home}, Match: []string{"^trial$"},
		Steps: slices.Insert(steps, 0, api.Step{Do: api.StepNavigate, URL: page}),
	})
	return o.queue("trial")
}

func TestEveryKindOfStep(t *testing.T) {
	o := newOffice(t)
	o.startWorker()
	task := o.await(o.play(home+"/orders/new",
		api.Step{Do: api.StepSelect, Role: "combobox", Name: "Shipping", Option: "Express", Repeatable: true},
		api.Step{Do: api.StepCheck, Name: "Gift wrap", Repeatable: true},
		api.Step{Do: api.StepCheck, Name: "Gift wrap"},
		api.Step{Do: api.StepType, Selector: "#customer", Text: "Acme", Repeatable: true},
		api.Step{Do: api.StepType, Selector: "#qty", Text: "3"},
		api.Step{Do: api.StepPress, Key: "Enter"},
		api.Step{Do: api.StepExpect, Role: "status", Text: "created"},
	), api.TaskSucceeded)
	if order := o.erp.Orders()[0]; order.Shipping != "Express" || !order.GiftWrap || len(task.Writes) != 2 {
		t.Errorf("got order %+v and writes %+v", order, task.Writes)
	}

	asking := o.publish(home+"/asking", `<button onclick="if (confirm('Book it?')) { alert('Booked'); setTimeout(() => out.textContent = 'B-7', 200) }">Book</button><p id=out>&nbsp;</p>`)
	book := api.Step{Do: api.StepClick, Role: "button", Name: "Book", Repeatable: true}
	task = o.await(o.play(asking, book,
		api.Step{Do: api.StepExpect, Text: "Book it?"},
		api.Step{Do: api.StepClick, Role: "button", Name: "OK"},
		api.Step{Do: api.StepExpect, Text: "Booked"},
		api.Step{Do: api.StepRead, Selector: "#out", As: "booking"},
	), api.TaskSucceeded)
	wantText(t, task.Output["booking"], "B-7")
	wantText(t, o.await(o.play(asking, book), api.TaskFailed).Error, `the page asks "Book it?"`)
}

func TestAFailureKeepsAReasonAndAScreenshot(t *testing.T) {
	o := newOffice(t)
	o.startWorker()
	away := o.publish(foreign+"/away", "Elsewhere")
	page := o.publish(home+"/broken", `<button>Twin</button><button>Twin</button><button disabled>Save</button><a href="`+away+`">Away</a>`)
	for name, want := range map[string]string{"Twin": "more than one", "Save": "disabled", "Missing": "there is no element"} {
		// None of these may count as a write, so the outcome is not in doubt.
		task := o.await(o.play(page, api.Step{Do: api.StepClick, Name: name, TimeoutSeconds: 1}), api.TaskFailed)
		wantText(t, task.Error, want)
		shot := ambittest.Call(t, o.mia.Client, api.GetTaskScreenshot, api.ByID{ID: task.ID})
		if *task.FailedStep != 1 || !bytes.HasPrefix(shot.Body, []byte("\xff\xd8")) {
			t.Errorf("got failed step %d and a screenshot of %d bytes", *task.FailedStep, len(shot.Body))
		}
	}
	wantText(t, o.await(o.play(page, api.Step{Do: api.StepClick, Name: "Away"}), api.TaskOutcomeUnknown).Error, foreign+" is outside the route's origins")
	if o.requested(away) {
		t.Error("the worker left the route's origins")
	}
}

func TestTheIdentityIsCheckedAgainBeforeAWrite(t *testing.T) {
	o := newOffice(t)
	o.startWorker()
	reached, release := o.hold(home + "/orders/new")
	id := o.queue("order 1 for Acme")
	<-reached
	// The ERP changes whose session it is, and no cookie tells.
	o.publish(home+sampleerp.IdentityPath, `<p id=whoami>ben</p>`)
	release()
	wantText(t, o.await(id, api.TaskFailed).Error, `signed in as "ben"`)
	o.wantOrders(0)

	id = o.queue("order 2 for Acme")
	o.awaitWorkerState("erp_mismatch")
	o.await(id, api.TaskQueued)
	o.pages.Delete(home + sampleerp.IdentityPath)
	o.await(id, api.TaskSucceeded)
	o.wantOrders(1)
}

func (o *office) awaitWorkerState(want api.WorkerState) {
	o.t.Helper()
	ambittest.Eventually(o.t, "the worker to be "+string(want), func() bool {
		return ambittest.Call(o.t, o.mia.Client, api.ListWorkerCredentials, api.Page{}).Items[0].State == want
	})
}
