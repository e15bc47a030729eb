package agentbus_test

import (
	"fmt"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestAWorkerThatKnowsNoAppsGetsNoTaskOfOne(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.saveApp(appAt("wiki"))
	o.mia.learn("wiki", "wiki")
	w := o.mia.start()
	held := o.mia.queueOn("wiki")
	id := w.gets(o.mia.queue())
	equal(t, o.mia.task(held).Hold.Reason, api.HoldOldWorker)
	is(t, w.write(id), nil)
	o.saveApp(appAt("stock"))
	is(t, w.write(id), api.ERPMismatch)
}

// sendText sends a body as it is written, as a worker that shares no Go types with this server does.
func (w *worker) sendText(verb, format string, args ...any) (answer map[string]any) {
	w.t.Helper()
	reply, err := w.conn.Request(api.WorkerSubject(w.credential.ID.String(), verb), fmt.Appendf(nil, format, args...), ambittest.Patience)
	is(w.t, err, nil)
	is(w.t, json.Unmarshal(reply.Data, &answer), nil)
	return answer
}

// learnStrict saves and grants a route whose closing check the first workers would get backwards.
func (e *employee) learnStrict() {
	strict := restock()
	strict.Key = "strict"
	strict.Match = nil
	strict.Params = nil
	strict.Steps = []api.Step{
		{Do: api.StepNavigate, URL: originOf("stock")},
		{Do: api.StepClick, Selector: "#save"},
		{Do: api.StepExpect, Text: "Draft", Exact: true, Absent: true},
	}
	ambittest.Call(e.t, e.Admin.Client, api.SaveRoute, strict)
	e.grant("strict")
}

func TestAWorkerOfTheFirstProtocolRunsWhatItKnowsAndNothingElse(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.mia.learnStrict()
	held := o.mia.queueOn("strict")
	id := o.mia.queue()
	w := o.mia.connect()

	beat := w.sendText("heartbeat", `{"instance_id": "old", "erp_account": "mia"}`)
	lease := fmt.Sprintf(`"instance_id": "old", "epoch": %v`, beat["epoch"])
	task, _ := w.sendText("claim", `{%s, "wait_seconds": 5}`, lease)["task"].(map[string]any)
	equal(t, task["id"], any(id.String()))
	steps, _ := task["steps"].([]any)
	for i, step := range steps {
		fields, _ := step.(map[string]any)
		equal(t, fields["write"], any(i == submitStep))
	}
	equal(t, len(w.sendText("step", `{%s, "task_id": %q, "step": %d}`, lease, id, submitStep)), 0)
	result := w.sendText("result", `{%s, "task_id": %q, "outcome": "succeeded", "output": {"receipt": "R-1"}}`, lease, id)
	equal(t, result["status"], any("succeeded"))

	equal(t, w.sendText("claim", `{%s}`, lease)["task"], nil)
	equal(t, w.sendText("heartbeat", `{"instance_id": "old", "erp_account": "mia"}`)["task_waits"], any(false))
	equal(t, *o.mia.task(held).Hold, api.TaskHold{
		Reason: api.HoldOldWorker,
		Needs:  "absent, exact",
		Detail: "its steps use what the worker does not know (absent, exact); update the worker",
	})
	equal(t, len(w.sendText("goodbye", `{%s}`, lease)), 0)
}

func TestAWorkerGetsOnlyTheStepsThatItSaysItKnows(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.mia.learnStrict()
	id := o.mia.queueOn("strict")
	w := o.mia.connect()
	says := api.HeartbeatRequest{ERPAccount: "mia", Version: "v9.0.0", Steps: []api.StepKind{"navigate", "expect"}, StepFields: []string{"exact"}}
	_, err := w.say(says)
	is(t, err, nil)
	w.gets(uuid.Nil)
	equal(t, o.mia.task(id).Hold.Needs, "click, absent")
	equal(t, ambittest.Call(t, o.mia.Client, api.GetWorkerCredential, api.ByID{ID: w.credential.ID}).Version, "v9.0.0")

	// A worker from a later version knows more than this server does.
	says.Steps = append(says.Steps, "click", "sing")
	says.StepFields = append(says.StepFields, "absent", "loudly")
	_, err = w.say(says)
	is(t, err, nil)
	w.gets(id)
}

func TestAServerRefusesByNameWhatALaterWorkerAddsToAMessage(t *testing.T) {
	t.Parallel()
	w := newOffice(t).mia.connect()
	refusal := w.sendText("heartbeat", `{"instance_id": "new", "erp_account": "mia", "only_on_weekdays": true}`)
	equal(t, refusal["code"], any("invalid_request"))
	equal(t, refusal["field"], any("only_on_weekdays"))
}
