package agent

import (
	"context"
	"errors"
	"reflect"
	"strconv"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/browser/ledger"
	"github.com/ambitworks/ambit/internal/programs/worker/link"
)

// action is one of an agent's actions, from its first question to its result.
type action struct {
	intent api.AgentIntent
	// plan is nil once the action has been run, or never will be.
	plan     *plan
	question api.WorkerQuestion
	result   api.AgentResult
	// carded says that the question has its card.
	carded bool
	// unprompted says that the page made its requests by itself.
	unprompted bool
	// mayDownload says that the employee has agreed to the action's download.
	mayDownload bool

	// Once the agent's own part has run, these tell the cards of the later parts what led to them.
	cause   *api.CardCause
	control *browser.Element
	scene   *browser.Scene
}

func (act *action) end(status api.AgentStatus, detail string) {
	act.plan = nil
	act.question = api.WorkerQuestion{}
	act.carded = false
	act.result.Status = status
	act.result.Detail = detail
}

func (act *action) answer() api.WorkerAnswer {
	if act.plan != nil {
		return api.WorkerAnswer{Result: &act.result, Asked: &act.question}
	}
	return api.WorkerAnswer{Result: &act.result}
}

// start begins an action, or goes on with it if its id is known.
func (a *agent) start(ctx context.Context, id string, intent api.AgentIntent) (api.WorkerAnswer, error) {
	if known := a.actions[id]; known != nil {
		if !reflect.DeepEqual(known.intent, intent) {
			return api.WorkerAnswer{}, api.Conflict.Errorf("this action_id belongs to another action")
		}
		return a.resume(ctx, id)
	}
	if len(a.actions) >= api.MaxAgentActions {
		return api.WorkerAnswer{}, api.Conflict.Errorf("a task has at most %d actions; finish it", api.MaxAgentActions)
	}
	planned, err := a.plan(ctx, intent)
	if errors.Is(err, browser.ErrDialog) || errors.Is(err, browser.ErrClosed) || errors.Is(err, browser.ErrTabClosed) {
		return api.WorkerAnswer{}, err
	}
	act := a.remember(id)
	act.intent = intent
	if err != nil {
		// Even a refusal tells something of the page.
		act.conclude(err)
		return act.answer(), a.mayLook(ctx)
	}
	a.adopt(act, planned)
	err = a.advance(ctx, act, false)
	return act.answer(), err
}

// resume asks again about a pending action. One that has ended is only reported.
func (a *agent) resume(ctx context.Context, id string) (_ api.WorkerAnswer, err error) {
	switch act := a.actions[id]; {
	case act == nil:
		return api.WorkerAnswer{}, api.NotFound.Errorf("this run of the task has no such action_id, so that action has not run in it")
	case act.plan == nil:
		return act.answer(), a.mayLook(ctx)
	default:
		// What needs a card may commit a record, so the identity page is loaded anew.
		err = a.advance(ctx, act, true)
		return act.answer(), err
	}
}

func (a *agent) remember(id string) *action { return a.register(id, &action{}) }

// register gives an action its id, or the next free one if that is empty.
func (a *agent) register(id string, act *action) *action {
	for n := len(a.actions) + 1; id == "" || a.actions[id] != nil; n++ {
		id = "action-" + strconv.Itoa(n)
	}
	act.result.ActionID = id
	a.actions[id] = act
	return act
}

// adopt gives the action a question that has not been asked before.
func (a *agent) adopt(act *action, planned *plan) {
	a.asked++
	gate := planned.gate
	gate.Socket, _ = a.Tab.Sockets()
	gate.Kinds = kindsOf(planned.requests)
	act.plan = planned
	if planned.keepsDownload {
		a.downloading = act
	}
	act.question = api.WorkerQuestion{ID: strconv.Itoa(a.asked), ActionFacts: planned.facts, Gate: &gate}
	act.result.Status = api.AgentPending
}

// advance asks Ambit about the action and runs it if it is allowed. It returns
// with the action ended or pending, or with an error and the action as it was.
func (a *agent) advance(ctx context.Context, act *action, freshIdentity bool) error {
	for act.plan != nil {
		switch {
		case act.holdsRequests() && !a.Tab.AnyWaits(act.plan.requests):
			a.withdraw(ctx, act)
			continue
		case act.plan.dialog != nil:
		case a.Tab.Dialog() != nil, !act.holdsRequests() && a.Tab.Frozen():
			return browser.ErrDialog
		}
		decision, permit, err := a.decide(ctx, act, freshIdentity)
		if err != nil && act.holdsRequests() {
			return a.undecided(act, err)
		}
		if err != nil {
			return err
		}
		if decision == nil {
			break
		}
		act.result.Reason = decision.Reason
		act.result.Note = decision.Note
		act.result.Via = decision.Via
		if decision.Approval != nil {
			act.result.ApprovalID = &decision.Approval.ID
		}
		switch decision.Decision {
		case api.ActionAsk:
			act.carded = true
			act.result.Detail = decision.Detail
			return nil
		case api.ActionAllow:
			act.mayDownload = act.mayDownload || coversDownload(act.plan.facts, decision)
			if err := a.perform(ctx, act, decision, permit); !errors.Is(err, link.ErrLapsed) {
				act.conclude(err)
			}
		default:
			a.refuse(ctx, act, decision)
		}
		// The dialog that an action opens is its next part, and so are the requests that the gate stopped, and its download.
		if act.plan != nil || act.result.Status != api.AgentDone {
			continue
		}
		freshIdentity = false
		switch dialog := a.Tab.Dialog(); {
		case dialog != nil && dialog.Prompt:
			act.result.Prompt = promptOf(dialog)
		case dialog != nil:
			a.adopt(act, a.planDialog(dialog))
		case !a.adoptRequests(act, true):
			a.followDownload(ctx, act)
		}
	}
	if !act.unprompted {
		act.result.Notices = append(act.result.Notices, a.takeNotices()...)
	}
	if page, err := a.Tab.Page(ctx); err == nil {
		act.result.Page = new(pageFacts(page))
	}
	return nil
}

// decide asks Ambit, and gathers what a card shows only if the action needs one.
// If the action turns out to be impossible, it ends that and returns no decision.
func (a *agent) decide(ctx context.Context, act *action, freshIdentity bool) (*api.ActionDecision, link.WritePermit, error) {
	decision, permit, err := a.authorize(ctx, a.request(act), freshIdentity)
	if err != nil || decision.Decision != api.ActionAsk || decision.Approval != nil {
		return decision, permit, err
	}
	if act.plan.check != nil {
		if impossible := act.plan.check(ctx); impossible != nil {
			act.conclude(impossible)
			return nil, permit, nil
		}
	}
	request := a.request(act)
	request.Card = a.describe(ctx, act)
	return a.authorize(ctx, request, false)
}

// refuse ends an action that was denied, and lets its page go on.
func (a *agent) refuse(ctx context.Context, act *action, decision *api.ActionDecision) {
	detail := decision.Detail
	if act.plan.dialog != nil {
		_ = a.Tab.WithConsent(browser.LoadsOnly, func() error { return a.Tab.Answer(ctx, act.plan.dialog, false, nil) })
	}
	if act.plan.keepsDownload {
		a.Tab.DropDownload()
	}
	if act.holdsRequests() {
		a.Tab.Drop(act.plan.requests, errNotApproved)
		_ = a.Tab.Settle(ctx)
		detail += " The page's request was not sent, though the page may show the change."
	}
	act.end(api.AgentDenied, detail)
}

// perform runs an action that Ambit has allowed, and tells the agent if the site then refused a write.
// Every action goes through here, and so through the gate.
func (a *agent) perform(ctx context.Context, act *action, decision *api.ActionDecision, permit link.WritePermit) error {
	if err := a.Tab.Intend(ctx, ledger.Cause{Step: a.asked, Intent: ledger.MayWrite}); err != nil {
		return err
	}
	card := decision.Approval
	a.unannounced.Store(int64(a.asked))
	if act.holdsRequests() || card != nil && card.Reason.Consequential() {
		a.unannounced.Store(0)
	}
	// A card that gave a grant has promised that saving still asks, and a request's card covers only what it shows.
	consent := browser.LoadsOnly
	if card != nil && card.Decision == api.ApproveOnce && !act.holdsRequests() {
		consent = browser.Approved
	}
	_, socketWrites := a.Tab.Sockets()
	err := a.Tab.WithConsent(consent, func() error {
		return act.plan.run(ctx, func() error {
			a.noteScene(ctx, act)
			return permit.Check()
		})
	})
	if act.holdsRequests() && !errors.Is(err, link.ErrLapsed) {
		a.Tab.Drop(act.plan.requests, errNotApproved) // Any that a failure has left behind.
	}
	if _, now := a.Tab.Sockets(); now > socketWrites {
		err = errors.Join(err, a.announce(ctx))
	}
	if refusal := a.Tab.Outcome().Refusal; err == nil && refusal != nil {
		act.result.Notices = append(act.result.Notices, "A request failed: "+refusal.Error()+".")
	}
	return err
}

// noteScene reads the page just before the agent's own part of an action, since it may be frozen afterwards.
func (a *agent) noteScene(ctx context.Context, act *action) {
	if act.plan.dialog != nil || act.holdsRequests() {
		return
	}
	act.cause = &api.CardCause{Action: act.plan.facts.Action, Element: act.plan.facts.Element}
	act.control = act.plan.element
	if act.plan.facts.Action.Kind != api.ActionNavigate {
		act.scene, _ = a.Tab.BeforeAction(ctx, act.control)
	}
}

// request numbers a new call about the action's question.
func (a *agent) request(act *action) api.WorkerActionRequest {
	a.asked++
	return api.WorkerActionRequest{StepRequest: api.StepRequest{Lease: a.Lease, TaskID: a.Task.ID, Step: a.asked}, Question: act.question}
}

func (a *agent) authorize(ctx context.Context, request api.WorkerActionRequest, freshIdentity bool,
) (decision *api.ActionDecision, permit link.WritePermit, err error) {
	err = a.AsEmployee(ctx, a.Task.Origins, freshIdentity, func() error {
		permit = link.StartPermit()
		decision, err = link.Call(context.WithoutCancel(ctx), a.Link, api.WorkerAuthorize, request)
		return err
	})
	if errors.Is(err, errPageSilent) {
		err = api.Unavailable.Errorf("the action could not be decided in time, so nothing was done")
	}
	return decision, permit, err
}

// conclude ends the action with what the browser made of it.
func (act *action) conclude(err error) {
	_, outside := errors.AsType[*browser.OutsideError](err)
	switch {
	case err == nil:
		act.end(api.AgentDone, "")
	case errors.Is(err, browser.ErrChanged):
		act.end(api.AgentChanged, "The element has changed or is gone, so nothing was done. Take a new snapshot.")
	case outside || errors.Is(err, browser.ErrDownload):
		act.end(api.AgentDenied, "The browser stayed where it was: "+err.Error()+".")
	default:
		act.end(api.AgentFailed, link.Sentence(err))
	}
}

// explainDialog tells the agent which action to await. A dialog that no action opened gets one of its own.
func (a *agent) explainDialog(ctx context.Context) error {
	dialog := a.Tab.Dialog()
	if dialog == nil {
		return api.PageFailed.Errorf("the page showed a dialog for a moment; try again")
	}
	act := a.answering(dialog)
	if act == nil && dialog.Prompt {
		if err := a.mayLook(ctx); err != nil {
			return err
		}
		return api.DialogOpen.Errorf("the page asks for a text; answer with browser_handle_dialog").With("prompt", promptOf(dialog))
	}
	if act == nil {
		act = a.remember("")
		a.adopt(act, a.planDialog(dialog))
		if err := a.advance(ctx, act, false); err != nil {
			return err
		}
	}
	id := act.result.ActionID
	return api.DialogOpen.Errorf("the page has opened a dialog, which the employee must answer: await the approval of action_id %q", id).With("action_id", id)
}
