package worker

import (
	"context"
	"errors"
	"strconv"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

// action is one of an agent's actions, from its first question to its result.
type action struct {
	intent api.AgentIntent
	// plan is nil once the action has been run, or never will be.
	plan     *plan
	question api.WorkerQuestion
	result   api.AgentResult
}

func (act *action) end(status api.AgentStatus, detail string) {
	act.plan, act.question = nil, api.WorkerQuestion{}
	act.result.Status, act.result.Detail = status, detail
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
		if known.intent != intent {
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
	if act.intent = intent; err != nil {
		// Even a refusal tells something of the page.
		act.conclude(err)
		return act.answer(), a.mayLook(ctx)
	}
	a.adopt(act, planned)
	err = a.advance(ctx, act, a.identity.Recall)
	return act.answer(), err
}

// resume asks again about a pending action. One that has ended is only reported.
func (a *agent) resume(ctx context.Context, id string) (_ api.WorkerAnswer, err error) {
	switch act := a.actions[id]; {
	case act == nil:
		return api.WorkerAnswer{}, api.NotFound.Errorf("this run of the task has no such action_id")
	case act.plan == nil:
		return act.answer(), a.mayLook(ctx)
	default:
		// What needs a card may commit a record, so the identity page is loaded anew.
		err = a.advance(ctx, act, a.identity.Read)
		return act.answer(), err
	}
}

func (a *agent) remember(id string) *action {
	for n := len(a.actions) + 1; id == "" || a.actions[id] != nil; n++ {
		id = "action-" + strconv.Itoa(n)
	}
	a.actions[id] = &action{result: api.AgentResult{ActionID: id}}
	return a.actions[id]
}

// adopt gives the action a question that has not been asked before.
func (a *agent) adopt(act *action, planned *plan) {
	a.asked++
	act.plan, act.question = planned, api.WorkerQuestion{ID: strconv.Itoa(a.asked), ActionFacts: planned.facts}
}

// advance asks Ambit about the action and runs it if it is allowed. It returns
// with the action ended or pending, or with an error and the action as it was.
func (a *agent) advance(ctx context.Context, act *action, identity func(context.Context) (string, error)) error {
	for act.plan != nil {
		if act.plan.dialog == nil && a.tab.Dialog() != nil {
			return browser.ErrDialog
		}
		decision, ack, err := a.authorize(ctx, act.question, identity)
		if err != nil {
			return err
		}
		act.result.Reason, act.result.Note, act.result.Via = decision.Reason, decision.Note, decision.Via
		if decision.Approval != nil {
			act.result.ApprovalID = &decision.Approval.ID
		}
		switch decision.Decision {
		case api.ActionAsk:
			act.result.Status, act.result.Detail = api.AgentPending, decision.Detail
			return nil
		case api.ActionAllow:
			if err := act.plan.run(ctx, ack.permit); !errors.Is(err, errUnannounced) {
				act.conclude(err)
			}
		default:
			if act.plan.dialog != nil {
				_ = a.tab.Answer(ctx, act.plan.dialog, false, nil)
			}
			act.end(api.AgentDenied, decision.Detail)
		}
		// The dialog that an action opens is its next part, and needs a card of its own.
		if dialog := a.tab.Dialog(); dialog != nil && act.result.Status == api.AgentDone {
			a.adopt(act, a.planDialog(dialog))
			a.dialog = act
		}
	}
	act.result.Notices = append(act.result.Notices, a.tab.Notes()...)
	if page, err := a.tab.Page(ctx); err == nil {
		act.result.Page = new(pageFacts(page))
	}
	return nil
}

func (a *agent) authorize(ctx context.Context, question api.WorkerQuestion, identity func(context.Context) (string, error),
) (decision *api.ActionDecision, ack acknowledgement, err error) {
	a.asked++
	request := api.WorkerActionRequest{StepRequest: api.StepRequest{Lease: a.lease, TaskID: a.task.ID, Step: a.asked}, Question: question}
	err = a.insist(ctx, func() error {
		if err := a.checkIdentity(ctx, identity); err != nil {
			return err
		}
		ack = startAcknowledgement()
		decision, err = Call(context.WithoutCancel(ctx), a.link, api.WorkerAuthorize, request)
		return err
	})
	if errors.Is(err, errPageSilent) {
		err = api.Unavailable.Errorf("the action could not be decided in time, so nothing was done")
	}
	return decision, ack, err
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
		act.end(api.AgentFailed, sentence(err))
	}
}

// explainDialog tells the agent which action to await. A dialog that no action opened gets one of its own.
func (a *agent) explainDialog(ctx context.Context) error {
	dialog := a.tab.Dialog()
	if dialog == nil {
		return api.PageFailed.Errorf("the page showed a dialog for a moment; try again")
	}
	if a.dialog == nil || a.dialog.plan == nil || a.dialog.plan.dialog != dialog {
		a.dialog = a.remember("")
		a.adopt(a.dialog, a.planDialog(dialog))
		if err := a.advance(ctx, a.dialog, a.identity.Recall); err != nil {
			return err
		}
	}
	id := a.dialog.result.ActionID
	return api.DialogOpen.Errorf("the page has opened a confirm dialog, which the employee must answer: await the approval of action_id %q", id).With("action_id", id)
}
