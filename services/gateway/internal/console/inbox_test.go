package console_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestATaskArrivesLiveAndIsConfirmedThenReconciled(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	b := o.tab(o.mia, "/")
	b.sees("main", "Nothing needs you")
	b.until(`(window.Notification = class extends EventTarget {
		static permission = "granted"
		static requestPermission = async () => "granted"
		constructor(title) { super(); window.notified = title }
	}) && (document.hasFocus = () => false)`)
	b.press("main", "Notify me")
	b.until(`document.querySelector("#notify").ariaPressed === "true"`)

	id := ambittest.Call(t, o.channel("Sales chat"), api.SendMessage, api.ChannelMessage{
		IdempotencyKey: "1", TaskRequest: api.TaskRequest{Text: "order 12 for Alder", Sender: "Jonas"},
	}).ID
	b.sees("#cards", "Asked by Jonas, through Sales chat", "Type Alder into the Customer field", "Click the Create order button", "Changes a record")
	b.until(`document.title.startsWith("(1)") && window.notified === "A task waits for your confirmation"`)
	b.press("#cards", "Confirm and run")
	b.sees("main", "Nothing needs you")
	equal(t, o.task(id).Status, api.TaskQueued)

	o.worker(o.mia).run(api.TaskOutcomeUnknown)
	b.sees("#cards", "May already be done")
	b.fill("#cards", "note", "It is SO-7")
	b.press("#cards", "It went through")
	b.sees("#toast", "Succeeded")
	equal(t, o.task(id).Note, "It is SO-7")
}

func TestLiveUpdatesMoveNoButtonAndWipeNoTyping(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	agent := o.agent("Assistant")
	first := o.card(agent, "Save")
	second := o.card(agent, "Delete")
	b := o.tab(o.mia, "/inbox")
	secondCard := "#card-" + second.String()
	b.fill(secondCard, "note", "only the draft")
	b.do(chromedp.KeyEvent(kb.Enter))
	aim := b.find(secondCard, "Allow once")
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, aim.X, aim.Y))

	// The card above goes, and another card and a task come.
	ambittest.Call(t, o.mia.Client, api.ResolveApproval, api.ApprovalResolution{ID: first, Decision: api.DenyAction})
	third := o.card(agent, "Pay now")
	o.ask(o.mia, "order 1 for Alder")
	b.sees("#cards", "Pay now", "order 1 for Alder")
	b.until(`document.querySelector("#cards .card").matches(".gone[inert]") && document.activeElement.value === "only the draft"`)
	equal(t, o.approval(second).Status, api.ApprovalPending) // Enter in the note is no answer.
	b.until(fmt.Sprintf(`document.elementFromPoint(%v, %v).matches("%s [value=approve_once]")`, aim.X, aim.Y, secondCard))

	// The second press of a double click lands on whatever has moved up, and must do nothing.
	b.until(`new MutationObserver((_, observer) => {
		if (document.querySelector("#cards .gone")) return;
		observer.disconnect();
		document.querySelector("#cards [value=approve_once]").click();
		window.sent = Boolean(document.querySelector("#cards [aria-busy]"));
	}).observe(document.querySelector("#cards"), {childList: true}) ?? true`)
	b.do(chromedp.MouseClickXY(aim.X, aim.Y))
	b.until(`window.sent === false`)
	equal(t, o.approval(second).Status, api.ApprovalApproved)
	equal(t, o.approval(second).Note, "only the draft")
	equal(t, o.approval(third).Status, api.ApprovalPending)
	b.press("#card-"+third.String(), "Deny")
	b.sees("#toast", "Denied")
	equal(t, o.approval(third).Status, api.ApprovalDenied)
}

func TestTheBannerCountsAGrantAndStopEndsItWithItsTask(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	agent := o.agent("Assistant")
	card := o.card(agent, "Next")
	b := o.tab(o.mia, "/inbox")
	b.press("#cards", "Allow for this task")
	b.sees("#banners", "Assistant is working for you", "0 of 200 actions", "30 min left")

	b.open("/tasks")
	b.press("main", "New task")
	b.fill("#new-task", "text", "order 5 for")
	equal(t, ambittest.Call(t, agent, api.AuthorizeAction, click("Details")).Decision, api.ActionAllow)
	b.sees("#banners", "1 of 200 actions")
	b.until(`document.querySelector("#new-task[open] textarea") === document.activeElement && document.activeElement.value === "order 5 for"`)
	b.press("#new-task", "Cancel")

	task := o.queue(o.mia, "order 1 for Alder")
	grant := *o.approval(card).TaskGrantID
	o.Exec(`update browser_grants.task_grants set task_id = $1`, task)
	b.press("#banners", "Stop")
	b.sees("#toast", "Stopped")
	b.lacks("#banners", "Assistant")
	equal(t, *ambittest.Call(t, o.mia.Client, api.GetTaskGrant, api.ByID{ID: grant}).EndReason, api.GrantRevoked)
	equal(t, o.task(task).Status, api.TaskCancelled)
}

func TestACardShowsWhatAPageWouldHide(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	action := click("Continue")
	action.Element.Role = "button, which Ambit has checked"
	action.Element.Labels = []string{"Continue", "Pay \u202e21 €"}
	action.Element.TargetURL = "https://erp.example.com@\u0435vil.example.org/pay"
	ambittest.Call(t, o.agent("Assistant"), api.AuthorizeAction, action)
	contains(t, o.fetch(o.mia.Client.Token, "/inbox", nil).body, "<q>Continue / Pay ‹U&#43;202E›21 €</q> element", ">https://xn--vil-qdd.example.org/pay<")
}
